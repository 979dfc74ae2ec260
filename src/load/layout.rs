//! Where in a snapshot there is configuration.

use rayon::prelude::*;

use super::names;
use crate::repo::{Node, RepoPath, Snapshot};

/// Each list is in the order of a walk by name. Links to directories are not followed.
#[derive(Default)]
pub(crate) struct Layout {
    /// The directories that hold configuration.
    pub(crate) dirs: Vec<RepoPath>,
    pub(crate) variable_files: Vec<RepoPath>,
    pub(super) test_files: Vec<RepoPath>,
}

impl Layout {
    pub(super) fn of(snapshot: &Snapshot) -> Self {
        Self::beneath(snapshot, RepoPath::top(), snapshot.top())
    }

    fn beneath(snapshot: &Snapshot, path: RepoPath, node: &Node) -> Self {
        let Some(dir) = snapshot.open(node) else {
            return Self::default();
        };
        let (dirs, files): (Vec<_>, Vec<_>) =
            dir.entries().iter().partition(|entry| entry.node.is_dir());
        let named = |is_wanted: fn(&str) -> bool| {
            files
                .iter()
                .filter(|entry| is_wanted(&entry.name))
                .map(|entry| path.child(&entry.name))
                .collect()
        };
        let (variable_files, test_files) =
            (named(names::is_variable_file), named(names::is_test_file));
        let here = Self {
            dirs: names::holds_configuration(dir)
                .then(|| path.clone())
                .into_iter()
                .collect(),
            variable_files,
            test_files,
        };
        let inner = dirs
            .par_iter()
            .map(|entry| Self::beneath(snapshot, path.child(&entry.name), &entry.node));
        here.followed_by(inner.reduce(Self::default, Self::followed_by))
    }

    fn followed_by(mut self, mut later: Self) -> Self {
        self.dirs.append(&mut later.dirs);
        self.variable_files.append(&mut later.variable_files);
        self.test_files.append(&mut later.test_files);
        self
    }
}
