//! What the `terraform` block adds to a run: hooks, variable files and variables.

use super::config::{Config, Part};
use crate::eval::syntax::{Block, Name};
use crate::eval::{HOLE, Value};
use crate::graph::{Sense, Via};
use crate::load::arguments::PathArguments;
use crate::load::locate::{Located, locate_each};
use crate::load::terraform::VariableFile;
use crate::repo::RepoPath;

#[derive(Default)]
pub(super) struct Extras {
    /// Each with whether it is certainly passed to a plan.
    pub(super) files: Vec<(VariableFile, bool)>,
    /// From `-var` and `TF_VAR_`.
    pub(super) variables: Vec<(Name, Value)>,
}

impl Config<'_> {
    /// `run_dir` is where Terraform runs, and so where relative variable files and commands start.
    pub(super) fn extras(&self, run_dir: &RepoPath) -> Extras {
        let mut extras = Extras::default();
        for part in self
            .merged_files()
            .rev()
            .flat_map(|file| file.parts_of("terraform"))
        {
            for block in part
                .block()
                .iter()
                .flat_map(|block| &block.body.blocks)
                .filter(|block| self.is_in_force(block))
            {
                match &*block.kind {
                    "extra_arguments" => self.extra_arguments(part, block, run_dir, &mut extras),
                    _ => self.hook(part, block, run_dir),
                }
            }
        }
        extras
    }

    /// A block replaces one of the same type and name in an include.
    fn is_in_force(&self, block: &Block) -> bool {
        let winners = self.in_force(|file| {
            let mut blocks = file
                .parts_of("terraform")
                .filter_map(Part::block)
                .flat_map(|terraform| &terraform.body.blocks);
            blocks.find(|other| other.kind == block.kind && other.labels == block.labels)
        });
        winners
            .into_iter()
            .any(|winner| std::ptr::eq(winner, block))
    }

    fn setting(&self, part: Part<'_>, block: &Block, name: &str) -> (Value, u32) {
        block
            .body
            .attribute(name)
            .map_or((Value::Null, block.line), |attribute| {
                (self.evaluate(part, attribute), attribute.line)
            })
    }

    fn hook(&self, part: Part<'_>, block: &Block, run_dir: &RepoPath) {
        let (command, line) = self.setting(part, block, "execute");
        let chosen = locate_each(&self.dir, &self.setting(part, block, "working_dir").0);
        let chosen = chosen.iter().filter_map(|located| {
            if let Located::Exact(dir) = located {
                Some(dir)
            } else {
                None
            }
        });
        // Some hooks run in the unit and the others in the module's copy.
        for dir in [&self.dir, run_dir].into_iter().chain(chosen) {
            let origin = self.reader(part).origin(Via::Hook, line);
            PathArguments {
                view: self.view,
                origin,
                trail: None,
                dir,
                own_dir: &self.dir,
            }
            .note("execute", &command);
        }
    }

    fn extra_arguments(
        &self,
        part: Part<'_>,
        block: &Block,
        run_dir: &RepoPath,
        extras: &mut Extras,
    ) {
        let commands = self.setting(part, block, "commands").0;
        let is_for_plan = !commands.is_known() || commands.any_text(&|command| command == "plan");
        let variables = &mut extras.variables;
        let mut add_file = |path: &Value, line: u32, is_certain: bool| {
            let (origin, places) = (
                self.reader(part).origin(Via::VarFile, line),
                locate_each(run_dir, path),
            );
            let is_certain = is_certain && is_for_plan && matches!(places[..], [Located::Exact(_)]);
            for file in places
                .iter()
                .flat_map(|place| self.view.look(&origin, place, Sense::Parsed, None))
            {
                extras
                    .files
                    .extend(self.view.document(&file).map(|document| {
                        (
                            VariableFile {
                                path: file.real,
                                document,
                            },
                            is_certain,
                        )
                    }));
            }
        };
        let (arguments, line) = self.setting(part, block, "arguments");
        for words in arguments.alternatives().iter().map(elements) {
            for (flag, value) in options(&words) {
                match (
                    flag.as_str(),
                    value
                        .to_text()
                        .as_deref()
                        .and_then(|text| text.split_once('=')),
                ) {
                    ("var", Some((name, value))) => {
                        variables.push((name.into(), Value::text(value)))
                    }
                    ("var-file", _) => add_file(&value, line, matches!(arguments, Value::List(_))),
                    ("backend-config", None) => {
                        let origin = self.reader(part).origin(Via::Argument, line);
                        locate_each(run_dir, &value).iter().for_each(|place| {
                            drop(self.view.look(&origin, place, Sense::Parsed, None))
                        });
                    }
                    _ => {}
                }
            }
        }
        for name in ["required_var_files", "optional_var_files"] {
            let (paths, line) = self.setting(part, block, name);
            paths
                .alternatives()
                .iter()
                .flat_map(elements)
                .for_each(|path| add_file(&path, line, matches!(paths, Value::List(_))));
        }
        for environment in self.setting(part, block, "env_vars").0.alternatives() {
            let entries = if let Value::Map(map) = environment {
                Some(&map.entries)
            } else {
                None
            };
            let named = entries.into_iter().flatten().filter_map(|(name, value)| {
                Some((name.strip_prefix("TF_VAR_")?.into(), value.clone()))
            });
            variables.extend(named);
        }
    }
}

fn elements(list: &Value) -> Vec<Value> {
    list.rounds()
        .into_iter()
        .flatten()
        .map(|round| round.value)
        .collect()
}

/// Each `-flag=value` and `-flag value`, without the dashes.
fn options(words: &[Value]) -> Vec<(String, Value)> {
    let mut options = Vec::new();
    for (index, word) in words.iter().enumerate() {
        for text in word
            .alternatives()
            .iter()
            .filter_map(Value::to_text)
            .filter(|text| text.starts_with('-'))
        {
            options.push(match text.trim_start_matches('-').split_once(['=', ' ']) {
                Some((flag, value)) => (flag.to_owned(), Value::text(value)),
                None => (
                    text.trim_matches(['-', HOLE]).to_owned(),
                    words.get(index + 1).cloned().unwrap_or(Value::Null),
                ),
            });
        }
    }
    options
}
