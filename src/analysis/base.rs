//! Runs discovery on the base. A directory whose inputs are unchanged was then as it is now, so its work is reused.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::Analysis;
use crate::discover::{
    self, LoadedRoot, SettingsFile, Setup, StatedEnvironments, Survey, discover,
    pass_through_idle_stacks,
};
use crate::graph::ChangeSet;
use crate::load::{Loaded, Shortcuts, Store};
use crate::names;
use crate::repo::RepoPath;

/// The deployments as they were before the change.
pub(super) struct Base {
    /// Sorted by path.
    pub(super) roots: Vec<LoadedRoot>,
    /// One for each of `roots`.
    setups: Vec<Setup>,
    pub(super) loose_files: Vec<RepoPath>,
    /// Its `environments` blocks have a mistake, so nothing says how the head's differ from them.
    pub(super) has_unknown_declarations: bool,
}

impl Base {
    /// `store` holds the base's snapshot.
    pub(super) fn new(head: &Analysis, store: &Store, changes: &ChangeSet) -> Self {
        let reuse = Reuse {
            head,
            store,
            changes,
        };
        let roots = discover::roots(&reuse.surveys(), &head.rules);
        // A mistake that the change has mended must not stop it, so the base then gets the head's.
        let stated = StatedEnvironments::read(store, &roots).ok();
        let stated_or_heads = stated.as_ref().unwrap_or(&head.stated);
        let discovery = discover(
            &roots,
            &reuse.settings_files(),
            stated_or_heads,
            &head.rules,
        );
        let loaded = discovery.setups.par_iter().map(|setup| reuse.load(setup));
        let is_terramates = |path: &RepoPath| names::is_terramate_file(path.name());
        let tool_files = reuse.files(&head.layout.tool_files, is_terramates);
        Self {
            roots: pass_through_idle_stacks(store, &tool_files, loaded.collect()),
            setups: discovery.setups,
            loose_files: discovery.loose_files,
            has_unknown_declarations: stated.is_none(),
        }
    }

    pub(super) fn setup(&self, dir: &RepoPath) -> Option<&Setup> {
        let found = self.setups.binary_search_by(|setup| setup.dir().cmp(dir));
        self.setups.get(found.ok()?)
    }

    pub(super) fn root(&self, dir: &RepoPath) -> Option<&LoadedRoot> {
        let found = self
            .roots
            .binary_search_by(|old| old.whole.deployment.path.cmp(dir));
        self.roots.get(found.ok()?)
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

    /// The survey of `setup` has been found current already, and most roots are loaded just as they were surveyed.
    fn is_current_beyond_survey(&self, setup: &Setup, whole: &Arc<Loaded>) -> bool {
        Arc::ptr_eq(setup.surveyed(), whole) || self.is_current(whole)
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

    /// A survey also depends on which files its directory has, on its tests and on which tools claim it.
    /// None of these need be inputs.
    fn dirs_with_changed_setup(&self) -> BTreeSet<RepoPath> {
        let mut dirs = BTreeSet::new();
        if self.has_atmos_changed() {
            dirs.extend(self.head.layout.dirs.iter().cloned());
        }
        for file in self.changes.files() {
            let path = file.path();
            let name = path.name();
            if names::is_configuration(name)
                || names::is_variable_file(name)
                || names::is_terramate_file(name)
            {
                dirs.insert(path.dir());
            } else if names::is_test_file(path.name()) {
                dirs.extend(names::nearest_module(&self.store.snapshot, path));
            }
        }
        dirs
    }

    /// Its configuration says which directories are components.
    fn has_atmos_changed(&self) -> bool {
        let mut changed = self.changes.files().iter();
        let inputs = self.head.atmos.iter().flat_map(|atmos| atmos.inputs.iter());
        changed.any(|file| names::is_atmos_file(file.path().name()))
            || !self.changes.hits(inputs).is_empty()
    }

    fn settings_files(&self) -> Vec<SettingsFile> {
        let at_head = &self.head.layout.settings_files;
        let paths = self.files(at_head, names::may_be_settings_file);
        SettingsFile::of_each(self.store, &paths, &self.head.rules)
    }

    /// The base's files of a kind, given those of the head.
    fn files(&self, at_head: &[RepoPath], is_of_kind: fn(&RepoPath) -> bool) -> Vec<RepoPath> {
        let changed = self.changes.files().iter().map(|file| file.path());
        let mut paths: Vec<RepoPath> = changed
            .filter(|path| is_of_kind(path))
            .chain(at_head)
            .filter(|path| self.store.snapshot.node(path).is_some())
            .cloned()
            .collect();
        paths.sort_unstable();
        paths.dedup();
        paths
    }

    fn load(&self, setup: &Setup) -> LoadedRoot {
        let head = self.head;
        if let Some(id) = head.graph.find(setup.dir())
            && setup.is_same_as(&head.setups[id])
            && self.is_current_beyond_survey(setup, &head.loaded[id].whole)
        {
            return head.loaded[id].clone();
        }
        setup.load(self.store, &head.rules)
    }
}
