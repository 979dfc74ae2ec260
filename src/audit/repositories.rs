//! Which workspaces follow this repository. Nothing says what it is called, so their paths must show it.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Analysis;
use crate::graph::{Filter, Repository, Workspace};
use crate::repo::RepoPath;

/// A repository, with the root that speaks of it when its name is not known.
type Key<'a> = (&'a Repository, Option<usize>);

pub(super) struct Ours<'a>(FxHashSet<Key<'a>>);

fn key(root: usize, workspace: &Workspace) -> Key<'_> {
    (
        &workspace.repository,
        matches!(workspace.repository, Repository::Written { .. }).then_some(root),
    )
}

impl<'a> Ours<'a> {
    pub(super) fn new(analysis: &'a Analysis) -> Self {
        let configured: FxHashSet<&RepoPath> = analysis.store.layout().dirs.iter().collect();
        // Every repository has a top, so there the triggers must name something that is here.
        let names_something = |filter: &Filter| {
            let (Filter::Patterns(texts) | Filter::Prefixes(texts)) = filter else {
                return false;
            };
            let firsts = texts
                .iter()
                .filter_map(|text| text.split('/').find(|name| !matches!(*name, "" | ".")));
            firsts.into_iter().any(|name| {
                analysis
                    .store
                    .snapshot
                    .dir(&RepoPath::top().child(name))
                    .is_some()
            })
        };
        let mut dirs = FxHashMap::<Key<'a>, [FxHashSet<&RepoPath>; 2]>::default();
        for (root, candidate) in analysis.roots.iter().enumerate() {
            for workspace in candidate.workspaces() {
                let Some(dir) = &workspace.working_directory else {
                    continue;
                };
                let [here, elsewhere] = dirs.entry(key(root, workspace)).or_default();
                let is_here = configured.contains(dir)
                    && (!dir.is_top() || names_something(&workspace.filter));
                if is_here { here } else { elsewhere }.insert(dir);
            }
        }
        let fits = dirs.into_iter().filter(|(_, [here, _])| !here.is_empty());
        let fits =
            fits.map(|(key, [here, elsewhere])| (key, (here.len(), Reverse(elsewhere.len()))));
        let (named, unnamed): (Vec<_>, Vec<_>) = fits.partition(|((_, root), _)| root.is_none());
        // Only one name can be this repository's. When two fit equally well, there is no telling which.
        let best = named.iter().map(|(_, fit)| *fit).max();
        let winners: Vec<_> = named
            .into_iter()
            .filter(|(_, fit)| Some(*fit) == best)
            .collect();
        let winner = winners.first().filter(|_| winners.len() == 1);
        Self(unnamed.iter().chain(winner).map(|(key, _)| *key).collect())
    }

    /// `root` is the one that declares the workspace.
    pub(super) fn has(&self, root: usize, workspace: &Workspace) -> bool {
        self.0.contains(&key(root, workspace))
    }
}
