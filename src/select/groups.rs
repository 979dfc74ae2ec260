//! The groups that `--group-by` makes.

use rustc_hash::FxHashSet;

use crate::graph::{Graph, Rules};
use crate::repo::RepoPath;

/// The nearest directory at or above `root` that `--group-by` matches.
pub(crate) fn group_dir(root: &RepoPath, rules: &Rules) -> Option<RepoPath> {
    if rules.group_by.is_empty() {
        return None;
    }
    root.ancestors()
        .find(|dir| !dir.is_top() && rules.group_by.matches(dir))
}

pub(crate) struct Groups<'a> {
    rules: &'a Rules,
    /// Those of the whole repository, so that no name depends on which roots are listed.
    names: FxHashSet<String>,
}

impl<'a> Groups<'a> {
    pub(crate) fn new(graph: &Graph, rules: &'a Rules) -> Self {
        let dirs = graph.root_paths().filter_map(|root| group_dir(root, rules));
        Self {
            rules,
            names: dirs.map(|dir| dir.name().to_owned()).collect(),
        }
    }

    /// The name of its group's directory. A root in no group is one of its own, under a name that no other has.
    pub(crate) fn name_for(&self, root: &RepoPath) -> String {
        match group_dir(root, self.rules) {
            Some(dir) => dir.name().to_owned(),
            None if self.names.contains(root.as_str()) => format!("./{root}"),
            None => root.to_string(),
        }
    }
}
