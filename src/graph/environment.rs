//! The settings with which a root is deployed, when it is deployed several times.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::file_set::FileSet;
use crate::repo::{RepoPath, Site};

/// What tells a deployment from every other. Names sort by root, and then by environment.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct DeploymentName {
    pub(crate) root: RepoPath,
    /// `None` for a root that has no environments, and for a root taken as a whole.
    pub(crate) environment: Option<Arc<str>>,
    /// For one unit of a Terragrunt stack, where it is generated.
    pub(crate) unit: Option<RepoPath>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Environment {
    pub(crate) name: Arc<str>,
    pub(crate) source: EnvironmentSource,
    /// The block that declares it, or the start of its first file.
    pub(crate) site: Site,
    pub(crate) settings: Settings,
    /// The user's own data, which is only passed on.
    pub(crate) meta: serde_json::Map<String, serde_json::Value>,
    /// The folder of the root that is named after it, whose files are no other environment's.
    pub(crate) folder: Option<RepoPath>,
    /// The files that state its name and settings. Empty when it was found by the files that it passes.
    pub(crate) defined_by: Arc<[FileSet]>,
    pub(crate) doubt: Option<Doubt>,
}

/// Why a command with an environment's settings may not do what its pipeline does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    /// A script, a shell variable or the server's own configuration gives some of them.
    HiddenSettings,
    /// The pipeline's `-var` wins over a variable file, and `vars` do not.
    OutrankedVariable,
    /// It is the root's only one, and the root may also be deployed with its automatic variable files alone.
    UnnamedSibling,
    /// This file from outside the root sets a variable that the environment's own files do not.
    UnpassedFile(RepoPath),
}

/// Follows the environment's name in a message.
impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::HiddenSettings => {
                f.write_str("may get settings from its workflow that cannot be seen")
            }
            Self::OutrankedVariable => f.write_str(
                "gets a `-var` from its workflow that a variable file would win over here",
            ),
            Self::UnnamedSibling => {
                f.write_str("may have the state that the root has without its variable files")
            }
            Self::UnpassedFile(file) => {
                write!(f, "may also need `\"/{file}\"` in its `var_files`")
            }
        }
    }
}

/// Where environments come from. For each root, the first source that gives any decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum EnvironmentSource {
    /// An `environments` block.
    Declared,
    Atlantis,
    /// A `tfe_workspace` resource.
    Hcp,
    /// The root's own variable files and backend files.
    Layout,
    /// Loose files that are taken to be for the root.
    Guess,
}

/// What the pipeline gives Terraform.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Settings {
    pub(crate) workspace: Option<String>,
    /// A later file wins.
    pub(crate) var_files: Vec<RepoPath>,
    /// Each value as the text of a `TF_VAR_` variable.
    pub(crate) vars: BTreeMap<String, String>,
    /// A later setting wins.
    pub(crate) backend_config: Vec<BackendSetting>,
    pub(crate) env: BTreeMap<String, String>,
}

/// One `-backend-config` option.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum BackendSetting {
    File(RepoPath),
    Pair { key: String, value: String },
}

/// `PATH`, or `PATH:NAME`. A unit goes by its own directory.
impl fmt::Display for DeploymentName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.environment {
            Some(environment) => write!(f, "{}:{environment}", self.root),
            None => self.dir().fmt(f),
        }
    }
}

impl DeploymentName {
    /// Of the root at `path` as a whole.
    pub(crate) fn of_root(path: &RepoPath) -> Self {
        Self {
            root: path.clone(),
            environment: None,
            unit: None,
        }
    }

    /// Where it is run.
    pub(crate) fn dir(&self) -> &RepoPath {
        self.unit.as_ref().unwrap_or(&self.root)
    }

    /// `name`, followed by the environment if there is one.
    pub(crate) fn qualify(&self, name: &str) -> String {
        match &self.environment {
            Some(environment) => format!("{name}:{environment}"),
            None => name.to_owned(),
        }
    }

    /// `PATH` or `PATH:NAME`, with the path relative to `start`.
    pub(crate) fn relative_to(&self, start: &RepoPath) -> String {
        self.qualify(&self.dir().relative_to(start))
    }

    pub(crate) fn environment_or_default(&self) -> &str {
        self.environment.as_deref().unwrap_or(Environment::DEFAULT)
    }
}

impl Environment {
    /// What `--environment` calls a root that has no environments.
    pub(crate) const DEFAULT: &str = "default";

    pub(crate) fn new(name: &str, source: EnvironmentSource, site: Site) -> Self {
        Self {
            name: name.into(),
            source,
            site,
            settings: Settings::default(),
            meta: serde_json::Map::new(),
            folder: None,
            defined_by: Arc::new([]),
            doubt: None,
        }
    }

    /// Whether it is known to pass options that win over its variable files.
    pub(crate) fn outranks_files(&self) -> bool {
        let passes_variables = |(name, text): (&String, &String)| {
            name.starts_with("TF_CLI_ARGS") && text.contains("-var")
        };
        self.doubt == Some(Doubt::OutrankedVariable)
            || self.settings.env.iter().any(passes_variables)
    }

    /// Whether `name` can stand in a line of output and in an environment variable.
    pub(crate) fn is_valid_name(name: &str) -> bool {
        !name.trim().is_empty() && !name.contains(char::is_control)
    }
}

impl EnvironmentSource {
    /// Programs match on these, so a name never changes.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Declared => "declared",
            Self::Atlantis => "atlantis",
            Self::Hcp => "hcp",
            Self::Layout => "layout",
            Self::Guess => "guess",
        }
    }

    /// Whether such an environment exists only because its files do.
    pub(crate) fn is_from_files(self) -> bool {
        matches!(self, Self::Layout | Self::Guess)
    }
}

impl Settings {
    pub(crate) fn backend_files(&self) -> impl Iterator<Item = &RepoPath> {
        self.backend_config
            .iter()
            .filter_map(|setting| match setting {
                BackendSetting::File(file) => Some(file),
                BackendSetting::Pair { .. } => None,
            })
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &RepoPath> {
        self.var_files.iter().chain(self.backend_files())
    }

    /// The options of `init`, for a Terraform that starts in `root`.
    pub(crate) fn init_arguments(&self, root: &RepoPath) -> Vec<String> {
        let option = |setting: &BackendSetting| match setting {
            BackendSetting::File(file) => format!("-backend-config={}", file.relative_to(root)),
            BackendSetting::Pair { key, value } => format!("-backend-config={key}={value}"),
        };
        self.backend_config.iter().map(option).collect()
    }

    /// The options of `plan`, for a Terraform that starts in `root`.
    pub(crate) fn plan_arguments(&self, root: &RepoPath) -> Vec<String> {
        let option = |file: &RepoPath| format!("-var-file={}", file.relative_to(root));
        self.var_files.iter().map(option).collect()
    }

    /// The environment variables that give Terraform the workspace, `vars` and `env`.
    pub(crate) fn process_variables(&self) -> BTreeMap<String, String> {
        let mut variables = self.env.clone();
        for (name, text) in &self.vars {
            variables.insert(format!("TF_VAR_{name}"), text.clone());
        }
        if let Some(workspace) = &self.workspace {
            variables.insert("TF_WORKSPACE".to_owned(), workspace.clone());
        }
        variables
    }
}
