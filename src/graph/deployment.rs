//! What is known of one deployment: a root, with the settings that it is run with.

use std::sync::Arc;

use super::environment::{DeploymentName, Environment};
use super::file_set::FileGlob;
use super::inputs::Inputs;
use super::relation::{Label, Relation};
use super::state::Address;
use super::unit::Unit;
use crate::eval::LossCause;
use crate::repo::{RepoPath, Site};
use crate::warning::{Code, Warning};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum RootKind {
    Terraform,
    Terragrunt,
    TerragruntStack,
    Stack,
}

impl RootKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Terraform => "terraform",
            Self::Terragrunt => "terragrunt",
            Self::TerragruntStack => "terragrunt-stack",
            Self::Stack => "stack",
        }
    }

    pub(crate) fn is_terragrunt(self) -> bool {
        matches!(self, Self::Terragrunt | Self::TerragruntStack)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Deployment {
    /// The root's directory.
    pub(crate) path: RepoPath,
    /// `None` for a root that has no environments, and for a root taken as a whole.
    pub(crate) environment: Option<Arc<Environment>>,
    /// `None` for all but one unit of a Terragrunt stack.
    pub(crate) unit: Option<Arc<Unit>>,
    /// The root's.
    pub(crate) kind: RootKind,
    pub(crate) inputs: Inputs,
    pub(crate) references: Vec<Reference>,
    pub(crate) labels: Vec<Label>,
    /// Where its state may be. A Terragrunt stack has the states of all its units.
    pub(crate) states: Vec<State>,
    /// The type of its backend, or `cloud`.
    pub(crate) backend: Option<Arc<str>>,
    pub(crate) has_tofu_files: bool,
    /// The directories that a Terragrunt stack generates.
    pub(crate) units: Vec<RepoPath>,
    /// The mistakes that loading found, apart from syntax errors.
    pub(crate) warnings: Vec<Warning>,
    /// Where a path comes wholly from outside the repository.
    pub(crate) unknown_paths: Vec<Site>,
    /// Where loading gave up. Its inputs hold all that it could have missed there.
    pub(crate) widenings: Vec<Widening>,
}

impl Deployment {
    /// Where a Terragrunt stack puts its units, unless they have `no_dot_terragrunt_stack`.
    pub(crate) const GENERATED: &str = ".terragrunt-stack";

    pub(crate) fn name(&self) -> DeploymentName {
        DeploymentName {
            root: self.path.clone(),
            environment: self
                .environment
                .as_ref()
                .map(|environment| environment.name.clone()),
            unit: self.unit_dir().cloned(),
        }
    }

    /// Where it is run.
    pub(crate) fn dir(&self) -> &RepoPath {
        self.unit_dir().unwrap_or(&self.path)
    }

    pub(crate) fn unit_dir(&self) -> Option<&RepoPath> {
        self.unit.as_ref().map(|unit| &unit.dir)
    }

    /// Whether it stands for all the units of a Terragrunt stack.
    pub(crate) fn is_whole_stack(&self) -> bool {
        self.unit.is_none() && !self.units.is_empty()
    }

    pub(crate) fn environment_name(&self) -> Option<&str> {
        self.environment
            .as_ref()
            .map(|environment| &*environment.name)
    }

    /// Whether the pipeline or a wrapper must say where its state is.
    pub(crate) fn has_open_backend(&self) -> bool {
        let is_open = |state: &State| state.site.is_none() || !state.address.key_names_something();
        self.kind == RootKind::Terraform && self.states.iter().all(is_open)
    }

    /// A path in Terragrunt's configuration that is unknown, or that we gave up on, may be a dependency's.
    pub(crate) fn may_have_unseen_dependency(&self) -> bool {
        let given_up = self.widenings.iter().map(|widening| &widening.site);
        let mut sites = self.unknown_paths.iter().chain(given_up);
        sites.any(|site| site.file.name().ends_with(".hcl"))
    }

    pub(crate) fn has_passed_limit(&self) -> bool {
        self.widenings.iter().any(Widening::is_limit)
    }

    /// The notes that `why` and `check` give for [`Self::unknown_paths`].
    pub(crate) fn unknown_path_notes(&self) -> impl Iterator<Item = Warning> {
        const CAUSE: &str = "no part of this path is known, so it is taken to lie in the root or outside the repository";
        self.unknown_paths
            .iter()
            .map(|site| Warning::new(Code::UnknownPath, CAUSE).at(site))
    }
}

/// A place where loading gave up, and took in more files instead.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Widening {
    pub(crate) site: Site,
    pub(crate) cause: LossCause,
}

impl Widening {
    pub(crate) fn is_limit(&self) -> bool {
        matches!(self.cause, LossCause::Limit(_))
    }

    pub(crate) fn warning(&self) -> Warning {
        let cause = &self.cause;
        let warning = if self.is_limit() {
            let effect = "every change is assumed to affect the roots that use it";
            Warning::new(Code::Limit, format!("{cause}, so {effect}"))
        } else {
            let effect = "every file that it could name is assumed to affect the roots that use it";
            let cure = match cause {
                LossCause::Filtered(file) => file.cure(),
                LossCause::Syntax => Some("Correct the syntax to narrow the answer"),
                LossCause::Document => Some("Check that the file can be read and is well formed"),
                _ => None,
            };
            Warning::new(Code::Unevaluated, format!("{cause}, so {effect}"))
                .with_cure(cure.unwrap_or("Write the path without it to narrow the answer"))
        };
        warning.at(&self.site)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct State {
    pub(crate) address: Address,
    /// The backend's block; `None` for the local state of a root that has none.
    pub(crate) site: Option<Site>,
}

/// A deployment's reference to another, before it is matched.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reference {
    pub(crate) to: Referent,
    pub(crate) relation: Relation,
    pub(crate) site: Site,
    /// It may be switched off, or its target made by the pipeline, so it is no mistake when nothing is there.
    pub(crate) is_optional: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Referent {
    Directory(RepoPath),
    /// A path with an unknown part, or one that stands for all beneath it.
    Directories(Arc<FileGlob>),
    /// Those that have labels, among them all of `with` and none of `without`.
    Labelled {
        with: Vec<Label>,
        without: Vec<Label>,
    },
    State(Address),
}
