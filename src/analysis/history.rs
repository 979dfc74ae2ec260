//! The difference between the deployments of the base and those of the head.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::base::Base;
use super::environments::Snapshots;
use super::head::graphs;
use super::{Analysis, environments, moves, units};
use crate::dialect;
use crate::discover::LoadedRoot;
use crate::eval::LossCause;
use crate::graph::{
    ChangeSet, Deployment, DeploymentId, DeploymentName, Graph, Input, Order, RootKind, State, Via,
    Widening,
};
use crate::load::{Store, Use};
use crate::names;
use crate::repo::{ChangeKind, RepoPath, Snapshot};
use crate::select::{Graphs, History, RemovedRoot};
use crate::warning::{Code, Warning};

/// Also gives warnings, each with the root that it is about. `store` holds the base's snapshot.
pub(super) fn compare(
    head: &Analysis,
    base: &Base,
    store: &Store,
    changes: &ChangeSet,
) -> (History, Vec<(RepoPath, Warning)>) {
    let mut difference = Difference {
        head,
        base: &store.snapshot,
        changes,
        unread: store
            .snapshot
            .withheld()
            .keys()
            .map(RepoPath::dir)
            .collect(),
        history: History::default(),
        vacated: Vec::new(),
        warnings: Vec::new(),
    };
    let moved_to = difference.compare_roots(base, store);
    for old in &base.roots {
        let path = &old.whole.deployment.path;
        difference.compare_deployments(old, moved_to.get(path).unwrap_or(path));
    }
    difference.history.vacated = difference.vacated.into();
    (difference.history, difference.warnings)
}

struct Difference<'a> {
    head: &'a Analysis,
    base: &'a Snapshot,
    changes: &'a ChangeSet,
    /// The directories whose old files are missing or encrypted. Each is taken to have been what it is.
    unread: FxHashSet<RepoPath>,
    history: History,
    vacated: Vec<Arc<Deployment>>,
    warnings: Vec<(RepoPath, Warning)>,
}

impl Difference<'_> {
    /// Finds the added and the removed roots, and gives where each that has moved is now.
    fn compare_roots(&mut self, base: &Base, store: &Store) -> FxHashMap<RepoPath, RepoPath> {
        let head = self.head;
        let mut added = Vec::new();
        for new in head.loaded.values() {
            let whole = &new.whole.deployment;
            if base.root(&whole.path).is_none() && !self.unread.contains(&whole.path) {
                added.push(whole);
                self.history.added.insert(whole.name());
                self.history
                    .added
                    .extend(new.deployments().iter().map(|one| one.deployment.name()));
            }
        }
        let mut gone = Vec::new();
        for old in base.roots.iter().map(|root| &root.whole.deployment) {
            if self.is_still_root(&old.path) {
                continue;
            }
            if is_only_demoted(head, old, self.changes) {
                self.warnings.push((old.path.clone(), no_longer_root(old)));
            } else {
                gone.push(old);
            }
        }
        let mut moved_to = moves::pair(&store.snapshot, &gone, &head.store.snapshot, &added);
        moves::add_takeovers(&gone, &head.graph, &mut moved_to);
        self.history.removed = removed_roots(head, base, &gone, &moved_to);
        moved_to
    }

    fn is_still_root(&self, dir: &RepoPath) -> bool {
        let entries = || self.head.store.snapshot.dir(dir);
        self.head.graph.find(dir).is_some()
            || (self.unread.contains(dir) && entries().is_some_and(names::holds_configuration))
            || self.has_broken_code(dir)
    }

    /// What made `dir` a root may stand in the part that does not parse, so nobody must be told to destroy it.
    fn has_broken_code(&self, dir: &RepoPath) -> bool {
        let store = &self.head.store;
        let Some(listing) = store.snapshot.dir(dir) else {
            return false;
        };
        for entry in listing.entries() {
            if (names::is_configuration(&entry.name) || names::is_terramate_file(&entry.name))
                && let Some(Ok(code)) = dialect::code_at(store, &dir.child(&entry.name))
                && code.document.fault().is_some()
            {
                return true;
            }
        }
        false
    }

    /// `successor` is where the root `old` is now, if it is anywhere.
    fn compare_deployments(&mut self, old: &LoadedRoot, successor: &RepoPath) {
        let head = self.head;
        let path = &old.whole.deployment.path;
        let in_place = head.graph.find(path).map(|id| &head.loaded[id]);
        let snapshots = Snapshots {
            base: self.base,
            head: &head.store.snapshot,
        };
        if let Some(new) = in_place {
            if Arc::ptr_eq(&old.whole, &new.whole) {
                return;
            }
            if !self.unread.contains(path) {
                let warnings = environments::compare(
                    old,
                    new,
                    &head.stated,
                    snapshots,
                    self.changes,
                    &mut self.history,
                );
                self.warnings
                    .extend(warnings.into_iter().map(|warning| (path.clone(), warning)));
                self.compare_units(old, new);
            }
        } else if let Some(id) = head.graph.find(successor) {
            let new = &head.loaded[id];
            for warning in
                environments::left_behind(old, new, &head.stated, snapshots, self.changes)
            {
                self.warnings.push((successor.clone(), warning));
            }
        }
        for loaded in old.environments.iter().chain([&old.whole]) {
            self.add_reached_changes(&loaded.deployment);
        }
        for loaded in old.environments_or_whole() {
            let old = &loaded.deployment;
            let name = DeploymentName {
                root: successor.clone(),
                ..old.name()
            };
            let new = head
                .environments
                .find_named(&name)
                .map(|id| &head.environments[id]);
            let has_moved_state = new.is_some_and(|new| self.compare_states(old, new));
            let is_gone = in_place.is_none() || (new.is_none() && old.environment.is_some());
            if is_gone || has_moved_state {
                self.vacated.push(old.clone());
            }
        }
    }

    fn compare_units(&mut self, old: &LoadedRoot, new: &LoadedRoot) {
        let (Some(before), Some(now)) = (&old.units, &new.units) else {
            return;
        };
        let head = self.head;
        let fates = units::compare(before, now, self.changes, &mut self.history);
        for (before, now) in fates.kept {
            self.compare_states(before, now);
        }
        self.vacated.extend(fates.gone.iter().copied().cloned());

        let stack = &old.whole.deployment.path;
        if fates.gone.is_empty() {
            return;
        }
        let graph = Graph::new(
            before.iter().map(|unit| unit.deployment.clone()).collect(),
            &head.rules,
        );
        let exclusion = graph.exclusion(&head.rules);
        let gone = fates
            .gone
            .iter()
            .filter(|unit| !exclusion.covers(unit))
            .filter_map(|unit| graph.find_named(&unit.name()));
        for id in dependents_first(&graph, gone.collect()) {
            let unit = &graph[id];
            let renamed = fates.moved.get(unit.dir()).map(|new| new.dir().clone());
            self.history.removed.push(RemovedRoot {
                path: unit.dir().clone(),
                kind: RootKind::Terragrunt,
                moved_to: moves::new_place_of_unit(unit, &head.deployments).or(renamed),
                stack: Some(stack.clone()),
                environments: Vec::new(),
            });
        }
    }

    /// Gives whether a state of `old` is certainly none of those of `new`, and warns if that holds for all.
    fn compare_states(&mut self, old: &Deployment, new: &Deployment) -> bool {
        // A file that cannot be read may hold the backend.
        let is_wholly_read = self
            .head
            .store
            .module(&new.path)
            .listing
            .unreadable
            .is_empty();
        if self.unread.contains(&old.path) || old.has_passed_limit() || !is_wholly_read {
            return false;
        }
        let is_kept = |state: &State| {
            new.states
                .iter()
                .any(|now| now.address.may_equal(&state.address))
        };
        if old.states.iter().all(is_kept) {
            return false;
        }
        if !old.states.iter().any(is_kept)
            && let Some(warning) = state_changed(old, new)
        {
            self.warnings.push((new.path.clone(), warning));
        }
        true
    }

    /// Notes the changes of which only the base can tell that they concern `old`.
    fn add_reached_changes(&mut self, old: &Deployment) {
        let is_gone = self.head.graph.find(&old.path).is_none();
        for hit in self.changes.hits(old.inputs.iter()) {
            if is_gone || self.changes[hit.change].kind == ChangeKind::Deleted {
                self.history.reached.push(hit.change);
            }
            if !is_gone && hit.input.is_loose() {
                let former = self.history.former_inputs.entry(old.name()).or_default();
                former.push(hit.input.clone());
            }
        }
    }
}

/// Whether nothing has happened to `old` but that another root now includes, links to or reads its files,
/// or that the configuration of Atmos or Terramate no longer shows it to be a component or a stack.
///
/// That makes it look like a shared file, but it may well go on being deployed, so nobody must be told to destroy it.
fn is_only_demoted(head: &Analysis, old: &Deployment, changes: &ChangeSet) -> bool {
    let is_run_by_another = |(dir, how): &(RepoPath, Use)| {
        *dir == old.path && matches!(how, Use::Called | Use::Source | Use::Template)
    };
    let mut uses = head
        .surveys
        .iter()
        .flat_map(|survey| &survey.loaded.usage.uses);
    let is_untouched = changes.hits(old.inputs.iter()).is_empty();
    // Every component has the manifests among its inputs, and every stack its triggers.
    let is_of_tool = |input: &Input| matches!(input.via, Via::Manifest | Via::Trigger);
    let was_named_by_tool = old.kind == RootKind::Terraform && old.inputs.iter().any(is_of_tool);
    let has_code = !head.store.module(&old.path).files.is_empty();
    // A broken Terramate file makes any module pass for a stack, even one that others call.
    let may_hide_stack = |widening: &Widening| {
        widening.cause == LossCause::Syntax && names::is_terramate_file(widening.site.file.name())
    };
    if has_code && old.widenings.iter().any(may_hide_stack) {
        return true;
    }
    (is_untouched || (was_named_by_tool && has_code)) && !uses.any(is_run_by_another)
}

fn no_longer_root(old: &Deployment) -> Warning {
    let cause = format!(
        "{} is no longer taken for a root, though its code is still there",
        old.path
    );
    Warning::new(Code::NoLongerRoot, cause).with_cure(format!(
        "If it is still deployed, name it under `roots` in {}",
        names::CONFIG_FILE
    ))
}

/// This is the order in which to destroy them. `ids` must be sorted.
fn dependents_first(graph: &Graph, mut ids: Vec<DeploymentId>) -> Vec<DeploymentId> {
    let waves = Order::new(graph).waves(|id| ids.binary_search(&id).is_ok());
    ids.sort_by_key(|id| Reverse(waves[*id]));
    ids
}

fn removed_roots(
    head: &Analysis,
    base: &Base,
    gone: &[&Arc<Deployment>],
    moved_to: &FxHashMap<RepoPath, RepoPath>,
) -> Vec<RemovedRoot> {
    if gone.is_empty() {
        return Vec::new();
    }
    let Graphs {
        roots: graph,
        deployments,
        ..
    } = graphs(&base.roots, &head.rules);
    let excluded = graph.matcher(&head.rules.exclude);
    let reported = gone.iter().filter(|old| !excluded.matches(&old.path));
    let removed = reported.filter_map(|old| graph.find(&old.path));
    let removed = dependents_first(&graph, removed.collect());
    let describe = |old: &Deployment| RemovedRoot {
        path: old.path.clone(),
        kind: old.kind,
        moved_to: moved_to.get(&old.path).cloned(),
        stack: None,
        environments: deployments
            .of_root(&old.path)
            .filter_map(|id| deployments[id].environment.clone())
            .collect(),
    };
    removed.into_iter().map(|id| describe(&graph[id])).collect()
}

/// Nothing when the new address is unknown, or when the state is a file that moves with the root.
fn state_changed(old: &Deployment, new: &Deployment) -> Option<Warning> {
    let site = new.states.iter().find_map(|state| state.site.as_ref());
    let had_backend = old.states.iter().any(|state| state.site.is_some());
    if new.states.is_empty() || (site.is_none() && !had_backend) {
        return None;
    }
    let subject = if old.dir() == new.dir() {
        new.name().to_string()
    } else {
        format!("{}, which was {},", new.name(), old.name())
    };
    let cause = format!("the state of {subject} is at another address now");
    let warning = Warning::new(Code::StateChanged, cause)
        .with_cure("Move the state first, or the plan will create everything anew");
    Some(match site {
        Some(site) => warning.at(site),
        None => warning,
    })
}
