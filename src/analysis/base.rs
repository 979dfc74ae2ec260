//! Runs discovery on the base. A directory whose inputs are unchanged was then as it is now, so its work is reused.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::Analysis;
use crate::discover::{Setup, Survey, VariableFileFacts, discover};
use crate::graph::{ChangeSet, Deployment};
use crate::load::{Loaded, Shortcuts, Store};
use crate::names;
use crate::repo::RepoPath;

/// The deployments as they were before the change.
pub(super) struct Base {
    /// Sorted by path.
    pub(super) deployments: Vec<Arc<Deployment>>,
    pub(super) loose_files: Vec<RepoPath>,
}

impl Base {
    /// `store` holds the base's snapshot.
    pub(super) fn new(head: &Analysis, store: &Store, changes: &ChangeSet) -> Self {
        let reuse = Reuse {
            head,
            store,
            changes,
        };
        let discovery = discover(&reuse.surveys(), &reuse.variable_files(), &head.rules);
        let setups = discovery.setups.par_iter();
        Self {
            deployments: setups
                .map(|setup| reuse.load(setup).deployment.clone())
                .collect(),
            loose_files: discovery.loose_files,
        }
    }

    pub(super) fn has_root(&self, dir: &RepoPath) -> bool {
        let found = self.deployments.binary_search_by(|old| old.path.cmp(dir));
        found.is_ok()
    }
}

struct Reuse<'a> {
    head: &'a Analysis,
    store: &'a Store,
    changes: &'a ChangeSet,
}

impl Reuse<'_> {
    fn is_current(&self, loaded: &Loaded) -> bool {
        self.store.shortcuts == Shortcuts::On
            && self
                .changes
                .hits(loaded.deployment.inputs.iter())
                .is_empty()
    }

    fn surveys(&self) -> Vec<Arc<Survey>> {
        let mut stale_dirs = self.dirs_with_changed_setup();
        let (mut surveys, stale): (Vec<_>, Vec<_>) =
            self.head.surveys.par_iter().cloned().partition(|survey| {
                !stale_dirs.contains(survey.dir()) && self.is_current(&survey.loaded)
            });
        stale_dirs.extend(stale.iter().map(|survey| survey.dir().clone()));
        tracing::debug!("{} directories surveyed at the base", stale_dirs.len());

        let stale_dirs = Vec::from_iter(stale_dirs);
        surveys.extend(Survey::of_each(self.store, &stale_dirs, &self.head.rules));
        surveys
    }

    /// A survey also depends on which files its directory has and on its tests, which need not be inputs.
    fn dirs_with_changed_setup(&self) -> BTreeSet<RepoPath> {
        let mut dirs = BTreeSet::new();
        for file in self.changes.files() {
            let path = file.path();
            if names::is_configuration(path.name()) || names::is_variable_file(path.name()) {
                dirs.insert(path.dir());
            } else if names::is_test_file(path.name()) {
                dirs.extend(names::nearest_module(&self.store.snapshot, path));
            }
        }
        dirs
    }

    fn variable_files(&self) -> Vec<VariableFileFacts> {
        let changed = self.changes.files().iter().map(|file| file.path());
        let mut paths: Vec<RepoPath> = changed
            .filter(|path| names::is_variable_file(path.name()))
            .chain(&self.head.layout.variable_files)
            .filter(|path| self.store.snapshot.node(path).is_some())
            .cloned()
            .collect();
        paths.sort_unstable();
        paths.dedup();
        VariableFileFacts::of_each(self.store, &paths, &self.head.rules)
    }

    fn load(&self, setup: &Setup) -> Arc<Loaded> {
        let head = self.head;
        if let Some(id) = head.graph.find(setup.dir())
            && setup.is_same_as(&head.setups[id])
            && self.is_current(&head.loaded[id])
        {
            return head.loaded[id].clone();
        }
        setup.load(self.store, &head.rules)
    }
}
