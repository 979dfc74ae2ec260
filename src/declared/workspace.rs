//! An HCP Terraform workspace that runs a directory of some repository.

use crate::graph::ScopeId;
use crate::repo::{RepoPath, Site};

pub(crate) struct Workspace {
    /// Its name, with `*` for an unknown part, or else its address.
    pub(crate) name: String,
    pub(crate) is_name_known: bool,
    /// Its entry in the map that declares it, or else its block.
    pub(crate) site: Site,
    pub(crate) repository: Repository,
    /// `None` when it is not known.
    pub(crate) working_directory: Option<RepoPath>,
    pub(crate) filter: Filter,
}

/// Workspaces of one deployment for which this is equal follow the same repository.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Repository {
    /// Its runs start from the command line or the API.
    None,
    /// The identifier, in lower case.
    Named(String),
    /// The identifier is unknown, but one expression has one value within a module instance.
    Written {
        expression: String,
        /// The module instance: its scope, and where its arguments are written.
        scope: (ScopeId, Option<Site>),
        /// The workspace's address, when the expression depends on `each` or `count`.
        instance: Option<String>,
    },
}

/// Which pushes start a run.
pub(crate) enum Filter {
    /// File triggers are on, with neither patterns nor prefixes.
    Empty,
    Patterns(Vec<String>),
    /// The working directory counts as one of them.
    Prefixes(Vec<String>),
    /// Every push, those with a tag, or it is not known.
    Other,
}
