//! The files of a snapshot that a file set holds.

use super::file_set::{FileSet, Leaf};
use super::rules::Rules;
use crate::repo::{Node, RepoPath, Snapshot};

impl FileSet {
    /// What is there of the set, with any link or submodule on the way to it. Only a search holds directories.
    pub(crate) fn members<'a>(
        &self,
        snapshot: &'a Snapshot,
        rules: &Rules,
    ) -> Vec<(RepoPath, &'a Node)> {
        let mut members = Vec::new();
        for place in self.places() {
            // Without following links, the nearest thing that exists is the place or what blocks the way to it.
            let nearest = place
                .ancestors()
                .find_map(|path| Some((snapshot.node(&path)?, path)));
            let Some((node, path)) = nearest else {
                continue;
            };
            if path != place && !node.redirects() {
                continue;
            }
            if matches!(self, Self::Search(_)) {
                members.push((path, node));
                continue;
            }
            snapshot.for_each_leaf(&path, node, &mut |path, node| {
                let leaf = Leaf {
                    owner: rules.owner_of(snapshot, &path),
                    redirects: node.redirects(),
                    hides_target: node.redirects(),
                    outermost_dir: None,
                    path,
                };
                if self.covers(&leaf) {
                    members.push((leaf.path, node));
                }
            });
        }
        members
    }
}
