//! What the `terraform` block adds to a run: hooks, variable files and variables.

use super::config::{Config, ConfigFile, Part};
use crate::eval::Value;
use crate::eval::syntax::Block;
use crate::graph::{Aspect, Via};
use crate::load::Role;
use crate::load::location::Location;
use crate::load::paths::{PathArguments, options};
use crate::load::variables::{RootVariables, VariableFile};
use crate::load::view::Origin;
use crate::repo::RepoPath;

/// Records what the hooks name, and adds what `extra_arguments` pass to `variables`.
///
/// `run_dir` is where Terraform runs, and so where relative variable files and commands start.
pub(super) fn apply(config: &Config<'_>, run_dir: &RepoPath, variables: &mut RootVariables<'_>) {
    for file in config.merged_files().rev() {
        for (part, block) in nested_blocks(file) {
            if !is_in_force(config, file, block) {
                continue;
            }
            let extra = Extra {
                config,
                part,
                block,
                run_dir,
            };
            if &*block.kind == "extra_arguments" {
                extra.add_arguments(variables);
            } else {
                extra.note_hook();
            }
        }
    }
}

pub(super) fn nested_blocks(file: &ConfigFile) -> impl Iterator<Item = (Part<'_>, &Block)> {
    file.parts_of("terraform").flat_map(|part| {
        let blocks = part
            .block()
            .into_iter()
            .flat_map(|terraform| &terraform.body.blocks);
        blocks.map(move |block| (part, block))
    })
}

/// A block replaces those of the same type and name in an include, but not those in its own file.
fn is_in_force(config: &Config<'_>, file: &ConfigFile, block: &Block) -> bool {
    let is_namesake =
        |(_, other): (Part<'_>, &Block)| other.kind == block.kind && other.labels == block.labels;
    let winners = config.in_force(|candidate| {
        nested_blocks(candidate)
            .any(is_namesake)
            .then_some(candidate)
    });
    winners.into_iter().any(|winner| std::ptr::eq(winner, file))
}

/// A block within `terraform`.
struct Extra<'a> {
    config: &'a Config<'a>,
    part: Part<'a>,
    block: &'a Block,
    run_dir: &'a RepoPath,
}

impl Extra<'_> {
    fn setting(&self, name: &str) -> Value {
        match self.block.body.attribute(name) {
            Some(attribute) => self.config.evaluate(self.part, attribute),
            None => Value::Null,
        }
    }

    fn origin(&self, via: Via, name: &str) -> Origin {
        let line = self
            .block
            .body
            .attribute(name)
            .map_or(self.block.line, |attribute| attribute.line);
        self.part.origin(via, line)
    }

    fn note_hook(&self) {
        let (view, unit_dir) = (self.config.view, &self.config.dir);
        let origin = self.origin(Via::Hook, "execute");
        // Some hooks run in the unit and the others in the module's copy.
        let command = self.setting("execute");
        let paths = PathArguments {
            view,
            origin: &origin,
            dir: unit_dir,
            own_dir: unit_dir,
        };
        paths.note_as(Role::Command, &command);
        paths.note_command_in(&self.setting("working_dir"), &command);
        if self.run_dir != unit_dir {
            PathArguments {
                dir: self.run_dir,
                ..paths
            }
            .note_as(Role::Command, &command);
        }
    }

    fn add_arguments(&self, variables: &mut RootVariables<'_>) {
        self.add_options("arguments", &self.setting("arguments"), variables);
        for name in ["required_var_files", "optional_var_files"] {
            let lists = self.setting(name);
            for path in lists.alternatives().iter().flat_map(elements) {
                self.add_files(name, &lists, &path, variables);
            }
        }
        for environment in self.setting("env_vars").alternatives() {
            let Value::Map(environment) = environment else {
                continue;
            };
            for (name, text) in &environment.entries {
                if let Some(variable) = name.strip_prefix("TF_VAR_") {
                    variables.add_option(variable.into(), text.clone());
                } else if name.starts_with("TF_CLI_ARGS") {
                    self.add_options("env_vars", &text.each(split_into_words), variables);
                } else {
                    let paths = PathArguments {
                        view: self.config.view,
                        origin: &self.origin(Via::Argument, "env_vars"),
                        dir: self.run_dir,
                        own_dir: &self.config.dir,
                    };
                    paths.note_as(Role::Other, text);
                }
            }
        }
    }

    /// `arguments` are words for Terraform's command line, from the argument `name`.
    fn add_options(&self, name: &str, arguments: &Value, variables: &mut RootVariables<'_>) {
        let view = self.config.view;
        // A word that we lost may be any option.
        if let Some(loss) = arguments.loss() {
            view.widen(loss, &self.origin(Via::VarFile, name).site);
        }
        let is_certain = name == "arguments"
            && arguments.is_known()
            && self.part.file.is_certain()
            && self.is_for_plans();
        let lists = arguments.alternatives().iter();
        for (option, value) in lists.flat_map(|words| options(&elements(words))) {
            let text = value.to_text().unwrap_or_default();
            match (option.as_str(), text.split_once('=')) {
                ("var", Some((name, text))) if is_certain => {
                    variables.add_certain_option(name.into(), Value::text(text));
                }
                ("var", Some((name, text))) => variables.add_option(name.into(), Value::text(text)),
                ("var-file", _) => self.add_files(name, arguments, &value, variables),
                ("backend-config", None) => {
                    let origin = self.origin(Via::Argument, name);
                    for location in view.locations(&origin, self.run_dir, &value) {
                        view.find(&origin, &location, Aspect::Syntax, None);
                    }
                }
                _ => {}
            }
        }
    }

    /// Adds the files that `path` may name. It is an element of `list`, the value of the argument `name`.
    fn add_files(&self, name: &str, list: &Value, path: &Value, variables: &mut RootVariables<'_>) {
        let view = self.config.view;
        let origin = self.origin(Via::VarFile, name);
        let locations = view.locations(&origin, self.run_dir, path);
        let is_certain = matches!(list, Value::List(_))
            && matches!(locations[..], [Location::Exact(_)])
            && self.part.file.is_certain()
            && self.is_for_plans();
        for location in &locations {
            // The values in a file that we cannot find may be any paths.
            if let Location::Lost(lost) = location {
                view.widen(&lost.loss, &origin.site);
                continue;
            }
            let files = view.find(&origin, location, Aspect::Syntax, None);
            for file in files
                .iter()
                .filter_map(|file| VariableFile::load(view, file))
            {
                if is_certain && files.len() == 1 {
                    variables.add_certain_file(file);
                } else {
                    variables.add_optional_file(file);
                }
            }
        }
    }

    /// The list is usually `get_terraform_commands_that_need_vars()`, which we do not spell out.
    fn is_for_plans(&self) -> bool {
        let commands = self.setting("commands");
        commands == Value::Unknown
            || (commands.is_known() && commands.any_text(&|command| command == "plan"))
    }
}

fn split_into_words(line: &Value) -> Value {
    match line {
        Value::Text(line) => Value::list(shlex::split(line).into_iter().flatten().map(Value::text)),
        other => other.clone(),
    }
}

fn elements(list: &Value) -> Vec<Value> {
    list.rounds()
        .into_iter()
        .flatten()
        .map(|round| round.value)
        .collect()
}
