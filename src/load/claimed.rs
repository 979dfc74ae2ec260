//! The files that some environment of a root names. They count only where they are passed.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::module::Module;
use crate::graph::Environment;
use crate::repo::RepoPath;

#[derive(Default)]
pub(crate) struct ClaimedFiles {
    files: FxHashSet<RepoPath>,
    /// The root's directory, with what [`Self::left_in`] gives for it. A root may have a thousand environments.
    left_in_root: Option<(RepoPath, Vec<RepoPath>)>,
}

impl ClaimedFiles {
    /// `all` are the environments of the root whose files are `own`.
    pub(crate) fn new(all: &[Arc<Environment>], own: &Module) -> Self {
        let files = all.iter().flat_map(|one| one.settings.files());
        let mut claimed = Self {
            files: files.cloned().collect(),
            left_in_root: None,
        };
        claimed.left_in_root = Some((own.dir.clone(), claimed.left_in(own)));
        claimed
    }

    /// The variable files and backend files of `module` that no environment names, and those that Terraform loads unasked.
    pub(crate) fn left_in(&self, module: &Module) -> Vec<RepoPath> {
        if let Some((root, left)) = &self.left_in_root
            && *root == module.dir
            && !module.listing.settings.is_empty()
        {
            return left.clone();
        }
        let settings = module.listing.settings.iter();
        let left =
            settings.filter(|file| !self.files.contains(*file) || module.loads_unasked(file));
        left.cloned().collect()
    }
}
