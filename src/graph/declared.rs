//! Archives and HCP Terraform workspaces, as a root declares them.

use super::Target;
use crate::repo::{RepoPath, Site};

/// One instance of an `archive_file` that packs files from disk.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Archive {
    /// Within its module, such as `data.archive_file.lambda["api"]`.
    pub(crate) address: String,
    pub(crate) site: Site,
    /// What it may pack, less its `excludes`. The links on the way are among them.
    pub(crate) sources: Vec<Target>,
    /// Whether `output_file_mode` is set; `None` when that is not known.
    pub(crate) has_mode: Option<bool>,
    /// Where it is written, when that is one known place in the repository.
    pub(crate) output: Option<RepoPath>,
    /// It packs one known `source_dir`, and all of its `excludes` are known.
    pub(crate) is_known_dir: bool,
}

/// An HCP Terraform workspace that follows a VCS repository.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Workspace {
    /// Its name, with `*` for an unknown part, or else its address.
    pub(crate) name: String,
    /// Its entry in the map that declares it, or else its block.
    pub(crate) site: Site,
    pub(crate) repository: Repository,
    /// `None` when it is not known.
    pub(crate) working_directory: Option<RepoPath>,
    pub(crate) filter: Filter,
}

/// Workspaces of one root for which this is equal follow the same repository.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Repository {
    Named(String),
    /// The expression that gives the unknown name, and the module instance or workspace that it stands in.
    Written {
        expression: String,
        scope: String,
    },
}

/// Which pushes start a run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Filter {
    /// File triggers are on, with neither patterns nor prefixes.
    Empty,
    Patterns(Vec<String>),
    /// The working directory counts as one of them.
    Prefixes(Vec<String>),
    /// Every push, those with a tag, or it is not known.
    Other,
}
