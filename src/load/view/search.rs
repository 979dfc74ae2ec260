//! Searches in the directories above a path.

use std::sync::Arc;

use super::origin::Origin;
use crate::eval::syntax::Name;
use crate::graph::{Aspect, FileSet, Search};
use crate::repo::RepoPath;

use super::door::View;

/// Where an upward search ended.
pub(crate) struct SearchResult {
    pub(crate) dir: RepoPath,
    /// What was found there, in the order of the names.
    pub(crate) paths: Vec<RepoPath>,
}

impl View<'_> {
    /// Finds the nearest directory at or above `start` that has any of `names`.
    ///
    /// Every place that it tries is an input, since a file there would win.
    pub(crate) fn search_upward(
        &self,
        origin: &Origin,
        names: &Arc<[Name]>,
        start: &RepoPath,
        aspect: Aspect,
    ) -> Option<SearchResult> {
        let add_search = |origin: &Origin, nearest: &RepoPath, farthest: &RepoPath| {
            let search = Search {
                names: names.clone(),
                nearest: nearest.clone(),
                farthest: farthest.clone(),
            };
            self.add_input(
                origin,
                FileSet::Search(Arc::new(search)),
                aspect.clone(),
                None,
            );
        };
        for dir in start.ancestors() {
            let mut paths = Vec::new();
            for real in self.real_bases(origin, &dir) {
                if real != dir {
                    add_search(&origin.incidental(), &real, &real);
                }
                let present = names
                    .iter()
                    .filter(|name| self.has_entry(origin, &real, name));
                paths.extend(present.map(|name| dir.child(name)));
            }
            if !paths.is_empty() {
                add_search(origin, start, &dir);
                return Some(SearchResult { dir, paths });
            }
        }
        add_search(origin, start, &RepoPath::top());
        None
    }

    /// The caller records the place `name` in `dir`.
    fn has_entry(&self, origin: &Origin, dir: &RepoPath, name: &str) -> bool {
        let first = name.split('/').next().unwrap_or_default();
        match self
            .store
            .snapshot
            .dir(dir)
            .and_then(|entries| entries.get(first))
        {
            None => false,
            Some(node) if first == name && !node.redirects() => true,
            Some(_) => self.exists(&origin.incidental(), &dir.child(name)),
        }
    }
}
