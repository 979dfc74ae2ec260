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

    /// [`Self::search_upward`] for names that most repositories lack. It takes one pass from the top to see that.
    pub(crate) fn search_upward_for_rare(
        &self,
        origin: &Origin,
        names: &Arc<[Name]>,
        start: &RepoPath,
        aspect: Aspect,
    ) -> Option<SearchResult> {
        if !self.takes_shortcuts()
            || !self.mounts.borrow().0.is_empty()
            || self.may_lie_above(names, start)
        {
            return self.search_upward(origin, names, start, aspect);
        }
        let search = Search {
            names: names.clone(),
            nearest: start.clone(),
            farthest: RepoPath::top(),
        };
        self.add_input(origin, FileSet::Search(Arc::new(search)), aspect, None);
        None
    }

    /// Also true when there is anything but plain directories on the way to `start`.
    fn may_lie_above(&self, names: &[Name], start: &RepoPath) -> bool {
        let snapshot = &self.store.snapshot;
        let mut way = start.components();
        let mut node = Some(snapshot.top());
        while let Some(dir) = node.and_then(|node| snapshot.open(node)) {
            let mut first_names = names.iter().filter_map(|name| name.split('/').next());
            if first_names.any(|name| dir.get(name).is_some()) {
                return true;
            }
            let Some(next) = way.next() else {
                return false;
            };
            node = dir.get(next);
        }
        true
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
