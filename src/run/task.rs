//! One deployment to work in, and what its programs are told about it.

use std::collections::BTreeSet;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::graph::{BackendSetting, Deployment, DeploymentName, Environment, RootKind};
use crate::repo::RepoPath;

/// The commands of Terraform that take `-var-file`. The others refuse it, so `TF_CLI_ARGS` will not do.
const COMMANDS_WITH_VARIABLES: [&str; 7] = [
    "plan", "apply", "destroy", "refresh", "import", "console", "test",
];

/// What an environment's name may not hold when it names a folder.
const UNSAFE_IN_FOLDER: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

#[derive(Clone, Debug)]
pub(crate) struct Task {
    pub(crate) name: DeploymentName,
    pub(super) kind: RootKind,
    pub(super) environment: Option<Arc<Environment>>,
    /// The top of the checkout on this machine.
    pub(super) top: PathBuf,
    /// The positions of the tasks that must succeed first.
    pub(crate) follows: Vec<usize>,
    /// The Terragrunt stacks that must be generated first.
    pub(crate) stacks: BTreeSet<RepoPath>,
}

impl Task {
    /// It follows no other yet.
    pub(crate) fn new(deployment: &Deployment, top: &Path) -> Self {
        Self {
            name: deployment.name(),
            kind: deployment.kind,
            environment: deployment.environment.clone(),
            top: top.to_owned(),
            follows: Vec::new(),
            stacks: BTreeSet::new(),
        }
    }

    /// What the record calls it. A unit has no entry there, so its stack stands for it.
    pub(crate) fn recorded_name(&self) -> DeploymentName {
        DeploymentName {
            unit: None,
            ..self.name.clone()
        }
    }

    pub(super) fn dir(&self) -> PathBuf {
        self.name.dir().to_host(&self.top)
    }

    pub(super) fn is_whole_stack(&self) -> bool {
        self.kind == RootKind::TerragruntStack && self.name.unit.is_none()
    }

    /// Whether a stack comes out the same for both. Its file may read the variables that an environment sets.
    pub(super) fn generates_like(&self, other: &Self) -> bool {
        let ours = self.environment.as_ref().map(|one| &one.settings.env);
        let theirs = other.environment.as_ref().map(|one| &one.settings.env);
        self.name.environment == other.name.environment && ours == theirs
    }

    pub(super) fn may_run_beside(&self, other: &Self) -> bool {
        if !self.kind.is_terragrunt() || !other.kind.is_terragrunt() {
            return true;
        }
        // Terragrunt generates an environment's backend into the files of the unit and of its dependencies, where a
        // run for another environment would pick it up.
        self.name.environment == other.name.environment
            && !self.regenerates_stack_of(other)
            && !other.regenerates_stack_of(self)
    }

    /// Whether it rewrites units that `other` may be reading.
    fn regenerates_stack_of(&self, other: &Self) -> bool {
        (self.is_whole_stack() && other.stacks.contains(&self.name.root))
            || (!self.stacks.is_disjoint(&other.stacks) && !self.generates_like(other))
    }

    /// `program`, set to start in the root. A relative path to it starts there too, on every system.
    pub(super) fn command(&self, program: &OsStr) -> Command {
        let dir = self.dir();
        let is_path = Path::new(program).components().nth(1).is_some();
        let mut command = if is_path {
            Command::new(dir.join(program))
        } else {
            Command::new(program)
        };
        command
            .current_dir(&dir)
            .env("PWD", &dir)
            .env("TFAFFECTED_ROOT", self.name.root.to_string());
        if let Some(unit) = &self.name.unit {
            command.env("TFAFFECTED_UNIT", unit.to_string());
        }
        if let Some(environment) = &self.environment {
            self.pass_settings(environment, &mut command);
        }
        command
    }

    /// Files get absolute paths, since Terragrunt runs Terraform in another directory.
    fn pass_settings(&self, environment: &Environment, command: &mut Command) {
        let settings = &environment.settings;
        command
            .envs(settings.process_variables())
            .env("TFAFFECTED_ENVIRONMENT", &*environment.name);
        let data_dir = self.data_dir(value_for(command, "TF_DATA_DIR"), &environment.name);
        command.env("TF_DATA_DIR", data_dir);

        for setting in &settings.backend_config {
            let value = match setting {
                BackendSetting::File(file) => file.to_host(&self.top).display().to_string(),
                BackendSetting::Pair { key, value } => format!("{key}={value}"),
            };
            append_argument(command, "init", &format!("-backend-config={value}"));
        }
        for file in &settings.var_files {
            let argument = format!("-var-file={}", file.to_host(&self.top).display());
            for subcommand in COMMANDS_WITH_VARIABLES {
                append_argument(command, subcommand, &argument);
            }
        }
    }

    /// A folder inside the usual one, which git ignores. It lasts, so one run can `init` and the next `apply`.
    fn data_dir(&self, chosen: Option<OsString>, environment: &str) -> PathBuf {
        let usual = chosen.map_or_else(|| PathBuf::from(".terraform"), PathBuf::from);
        let mut dir = usual.join("tfaffected");
        if usual.is_absolute() {
            dir = self.name.root.to_host(&dir);
        }
        dir.join(utf8_percent_encode(environment, UNSAFE_IN_FOLDER).to_string())
    }
}

/// The value that `command` would find in the variable `name`, unless that is empty.
fn value_for(command: &Command, name: &str) -> Option<OsString> {
    let value = match command.get_envs().find(|(key, _)| *key == name) {
        Some((_, value)) => value.map(OsStr::to_owned),
        None => env::var_os(name),
    };
    value.filter(|value| !value.is_empty())
}

/// Puts `argument` after those that the user has set for Terraform's `subcommand`.
fn append_argument(command: &mut Command, subcommand: &str, argument: &str) {
    let name = format!("TF_CLI_ARGS_{subcommand}");
    let mut arguments = value_for(command, &name).unwrap_or_default();
    if !arguments.is_empty() {
        arguments.push(" ");
    }
    // Only a NUL cannot be quoted, and with one the command fails to start.
    arguments.push(&*shlex::try_quote(argument).unwrap_or(argument.into()));
    command.env(name, arguments);
}
