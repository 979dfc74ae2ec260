//! Searches in the directories above a path.

use std::sync::Arc;

use super::origin::Origin;
use crate::eval::syntax::Name;
use crate::graph::{Aspect, Deployment, FileSet, Search};
use crate::repo::{Dir, RepoPath};

use super::door::View;

/// Where an upward search ended.
pub(crate) struct SearchResult {
    pub(crate) dir: RepoPath,
    /// What was found there, in the order of the names.
    pub(crate) paths: Vec<RepoPath>,
}

/// What lies nearest at or above a directory, as far as the repository shows.
#[derive(Clone)]
pub(crate) struct Nearest {
    pub(crate) path: Option<RepoPath>,
    /// The pipeline may write one that git ignores in a nearer place.
    pub(crate) may_be_overtaken: bool,
}

impl View<'_> {
    /// [`Self::search_upward`] for whatever has one of `names`. Sibling units ask the same, and share the answer.
    pub(crate) fn nearest(
        &self,
        origin: &Origin,
        names: &Arc<[Name]>,
        start: &RepoPath,
    ) -> Nearest {
        let may_share = self.takes_shortcuts() && self.mounts.borrow().0.is_empty();
        let slot = self.store.searches.cell((names.clone(), start.clone()));
        if may_share && let Some((tried, nearest)) = slot.get() {
            self.add_input(origin, tried.clone(), Aspect::Existence, None);
            return nearest.clone();
        }

        let earlier_inputs = self.log.borrow().inputs.iter().len();
        let found = self.search_upward(origin, names, start, Aspect::Existence);
        // A pipeline writes nothing among the files that a stack generates.
        let mut tried_in_vain = start
            .ancestors()
            .take_while(|dir| found.as_ref().is_none_or(|found| found.dir != *dir))
            .filter(|dir| dir.components().all(|name| name != Deployment::GENERATED))
            .flat_map(|dir| names.iter().map(move |name| dir.child(name)));
        let nearest = Nearest {
            may_be_overtaken: tried_in_vain.any(|path| self.may_appear(&path)),
            path: found
                .as_ref()
                .and_then(|found| found.paths.first().cloned()),
        };
        // A search that has met a link has recorded more than the places that it tried.
        if may_share && let [tried] = &self.log.borrow().inputs.iter().as_slice()[earlier_inputs..]
        {
            slot.get_or_init(|| (tried.files.clone(), nearest.clone()));
        }
        nearest
    }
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
        let first = self.first_to_try(names, start);
        for dir in first.iter().flat_map(RepoPath::ancestors) {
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

    /// The nearest directory at or above `start` in which the search may find something, or must follow a link.
    ///
    /// Every root searches for a dozen names that are seldom there, so this rules the others out in one descent.
    fn first_to_try(&self, names: &[Name], start: &RepoPath) -> Option<RepoPath> {
        let listings = self.store.snapshot.listings_down_to(start);
        let Some(listings) = listings.filter(|_| self.mounts.borrow().0.is_empty()) else {
            return Some(start.clone());
        };
        let may_have_one =
            |dir: &&Dir| names.iter().any(|name| dir.get(first_name(name)).is_some());
        listings
            .iter()
            .rposition(may_have_one)
            .map(|depth| start.first_names(depth))
    }

    /// The caller records the place `name` in `dir`.
    fn has_entry(&self, origin: &Origin, dir: &RepoPath, name: &str) -> bool {
        let first = first_name(name);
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

fn first_name(path: &str) -> &str {
    path.split(['/']).next().unwrap_or_default()
}
