//! What a workflow of Atlantis gives Terraform when it plans one project.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{elements, text_of};
use crate::dialect;
use crate::eval::Value;
use crate::graph::{BackendSetting, Doubt, Settings};
use crate::load::Store;
use crate::load::paths::options;
use crate::repo::RepoPath;

/// `$NAME` or `${NAME}`.
static SHELL_VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$(\w+)|\$\{(\w+)\}").expect("the pattern is valid"));

pub(super) struct Workflow<'a> {
    dir: &'a RepoPath,
    workspace: &'a str,
    settings: Settings,
    /// The variables that are set with `-var`.
    overrides: BTreeSet<String>,
    doubt: Option<Doubt>,
}

impl<'a> Workflow<'a> {
    /// The default workflow, for the project in `dir`.
    pub(super) fn new(dir: &'a RepoPath, workspace: &'a str) -> Self {
        Self {
            dir,
            workspace,
            settings: Settings {
                workspace: Some(workspace.to_owned()),
                ..Settings::default()
            },
            overrides: BTreeSet::new(),
            doubt: None,
        }
    }

    /// Takes the steps of the workflow `name`. One that the server defines is not among `workflows`.
    pub(super) fn follow(&mut self, name: &str, workflows: &Value) {
        let definition = workflows.get(name);
        if !matches!(definition, Value::Map(_)) && name != "default" {
            self.doubt = Some(Doubt::HiddenSettings);
            return;
        }
        let steps = elements(&definition.get("plan").get("steps"));
        for step in &steps {
            self.add_variable(&step.get("env"));
            for command in ["init", "plan"] {
                self.add_arguments(&elements(&step.get(command).get("extra_args")));
            }
        }
        let has = |kind: &str| steps.iter().any(|step| is_of_kind(step, kind));
        let script_runs_terraform = has("run") && !(has("init") && has("plan"));
        if script_runs_terraform || has("multienv") {
            self.doubt = Some(Doubt::HiddenSettings);
        }
    }

    pub(super) fn finish(mut self, store: &Store) -> (Settings, Option<Doubt>) {
        // Atlantis passes this file unasked.
        let name = format!("{}.tfvars", self.workspace);
        let own_file = self.dir.child("env").child(&name);
        if store.snapshot.node(&own_file).is_some() && !self.settings.var_files.contains(&own_file)
        {
            self.settings.var_files.push(own_file);
        }
        if self.is_override_in_a_file(store) {
            self.doubt = Some(Doubt::OutrankedVariable);
        }
        (self.settings, self.doubt)
    }

    /// `-var` wins over variable files, but the `TF_VAR_` variable that stands for it here does not.
    fn is_override_in_a_file(&self, store: &Store) -> bool {
        if self.overrides.is_empty() {
            return false;
        }
        let module = store.module(self.dir);
        let automatic = module.automatic_variable_files();
        for path in automatic.chain(&self.settings.var_files) {
            if let Some(Ok(code)) = dialect::code_at(store, path)
                && code
                    .document
                    .items()
                    .any(|item| self.overrides.contains(item.kind()))
            {
                return true;
            }
        }
        false
    }

    /// An `env` step. One that runs a command has no value here.
    fn add_variable(&mut self, step: &Value) {
        let Some(name) = text_of(&step.get("name")) else {
            return;
        };
        let Some(value) = text_of(&step.get("value")) else {
            if name.starts_with("TF_VAR_") || name.starts_with("TF_CLI_ARGS") {
                self.doubt = Some(Doubt::HiddenSettings);
            }
            return;
        };
        match name.strip_prefix("TF_VAR_") {
            Some(variable) => self.settings.vars.insert(variable.to_owned(), value),
            None => self.settings.env.insert(name, value),
        };
    }

    /// Atlantis joins `extra_args` with spaces, and hands them to a shell.
    fn add_arguments(&mut self, extra_args: &[Value]) {
        let arguments = extra_args.iter().filter_map(text_of);
        let line: Vec<String> = arguments.map(|text| self.expand(&text)).collect();
        let Some(words) = shlex::split(&line.join(" ")) else {
            self.doubt = Some(Doubt::HiddenSettings);
            return;
        };
        let words: Vec<Value> = words
            .iter()
            .map(|word| Value::text(word.as_str()))
            .collect();
        for (option, value) in options(&words) {
            if !matches!(option.as_str(), "var-file" | "var" | "backend-config") {
                continue;
            }
            let known = value.as_exact().filter(|text| !text.contains(['$', '`']));
            if known
                .and_then(|text| self.add_option(&option, text))
                .is_none()
            {
                self.doubt = Some(Doubt::HiddenSettings);
            }
        }
    }

    /// `None` for a file outside the repository, or a `-var` with no value.
    fn add_option(&mut self, option: &str, text: &str) -> Option<()> {
        if text.starts_with(['/', '~']) {
            return None;
        }
        let settings = &mut self.settings;
        match (option, text.split_once('=')) {
            ("var-file", _) => settings.var_files.push(self.dir.join(text)?),
            ("var", Some((name, value))) => {
                settings.vars.insert(name.to_owned(), value.to_owned());
                self.overrides.insert(name.to_owned());
            }
            ("backend-config", Some((key, value))) => {
                settings.backend_config.push(BackendSetting::Pair {
                    key: key.to_owned(),
                    value: value.to_owned(),
                });
            }
            ("backend-config", None) => {
                let file = self.dir.join(text)?;
                settings.backend_config.push(BackendSetting::File(file));
            }
            _ => return None,
        }
        Some(())
    }

    /// Fills in the variables that are known, as the shell would. The others stay as they are written.
    fn expand(&self, argument: &str) -> String {
        // These may keep the shell from filling in anything.
        if argument.contains(['\'', '\\']) {
            return argument.to_owned();
        }
        let value_of = |found: &Captures<'_>| {
            let (written, [name]) = found.extract();
            match self.settings.env.get(name) {
                Some(value) => value.clone(),
                None if name == "WORKSPACE" => self.workspace.to_owned(),
                None => written.to_owned(),
            }
        };
        SHELL_VARIABLE.replace_all(argument, value_of).into_owned()
    }
}

/// A step is its kind alone, or a map from its kind to its settings.
fn is_of_kind(step: &Value, kind: &str) -> bool {
    match step {
        Value::Map(map) => map.entries.contains_key(kind),
        _ => step.as_exact() == Some(kind),
    }
}
