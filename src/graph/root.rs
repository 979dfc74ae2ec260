//! What is known of one root.

use std::sync::Arc;

use super::{Address, Files, Inputs};
use crate::repo::{RepoPath, Site};
use crate::warning::Warning;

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
}

#[derive(Debug, PartialEq)]
pub(crate) struct Root {
    pub(crate) path: RepoPath,
    pub(crate) kind: RootKind,
    pub(crate) inputs: Inputs,
    pub(crate) needs: Vec<Need>,
    /// Where its state may be. A Terragrunt stack has the states of all its units.
    pub(crate) states: Vec<State>,
    /// The type of its backend, or `cloud`.
    pub(crate) backend: Option<Arc<str>>,
    pub(crate) has_tofu_files: bool,
    /// The directories that a Terragrunt stack generates.
    pub(crate) units: Vec<RepoPath>,
    /// What loading it found, apart from syntax errors.
    pub(crate) warnings: Vec<Warning>,
    /// Where analysis passed a limit. Its inputs are then incomplete, and any change selects it.
    pub(crate) cut_short: Option<Site>,
}

impl Root {
    /// Where a Terragrunt stack puts its units, unless they have `no_dot_terragrunt_stack`.
    pub(crate) const GENERATED: &str = ".terragrunt-stack";
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct State {
    pub(crate) address: Address,
    /// The backend's block; `None` for the local state of a root that has none.
    pub(crate) site: Option<Site>,
}

/// A root's reference to another, before it is matched.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Need {
    pub(crate) wanted: Wanted,
    pub(crate) site: Site,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Wanted {
    Dir(RepoPath),
    /// A path with an unknown part.
    Dirs(Arc<Files>),
    State(Address),
}
