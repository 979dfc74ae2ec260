//! Where in a snapshot there is configuration.

use rayon::prelude::*;

use crate::names;
use crate::repo::{Node, RepoPath, Snapshot};

/// Each list is in the order of a walk by name. Links to directories are not followed.
#[derive(Clone, Default)]
pub(crate) struct Layout {
    /// The directories that hold configuration.
    pub(crate) dirs: Vec<RepoPath>,
    /// Variable files, and what may be backend files.
    pub(crate) settings_files: Vec<RepoPath>,
    /// Those of Terramate and Atmos.
    pub(crate) tool_files: Vec<RepoPath>,
}

impl Layout {
    pub(crate) fn of(snapshot: &Snapshot) -> Self {
        Self::beneath(snapshot, RepoPath::top(), snapshot.top())
    }

    fn beneath(snapshot: &Snapshot, path: RepoPath, node: &Node) -> Self {
        let mut here = Self::default();
        let Some(dir) = snapshot.open(node) else {
            return here;
        };
        if names::holds_configuration(dir) {
            here.dirs.push(path.clone());
        }
        let mut subdirs = Vec::new();
        let has_settings_name = names::settings_names_in(&path);
        for entry in dir.entries() {
            if entry.node.is_dir() {
                subdirs.push(entry);
            } else if names::is_terramate_file(&entry.name) || names::is_atmos_file(&entry.name) {
                here.tool_files.push(path.child(&entry.name));
            } else if has_settings_name(&entry.name) {
                let file = path.child(&entry.name);
                if names::may_be_settings_file(&file) {
                    here.settings_files.push(file);
                }
            }
        }
        let inner = subdirs
            .par_iter()
            .map(|entry| Self::beneath(snapshot, path.child(&entry.name), &entry.node))
            .reduce(Self::default, Self::followed_by);
        here.followed_by(inner)
    }

    fn followed_by(mut self, mut later: Self) -> Self {
        self.dirs.append(&mut later.dirs);
        self.settings_files.append(&mut later.settings_files);
        self.tool_files.append(&mut later.tool_files);
        self
    }
}
