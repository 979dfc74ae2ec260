//! The difference between the deployments of the base and those of the head.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::base::Base;
use super::{Analysis, moves};
use crate::graph::{ChangeSet, Deployment, DeploymentId, Graph, Input, Order, State, Via};
use crate::load::{Store, Use};
use crate::names;
use crate::repo::{ChangeKind, RepoPath};
use crate::select::{History, RemovedRoot};
use crate::warning::{Code, Warning};

/// Also gives warnings, each with the root that it is about. `store` holds the base's snapshot.
pub(super) fn compare(
    head: &Analysis,
    base: &Base,
    store: &Store,
    changes: &ChangeSet,
) -> (History, Vec<(RepoPath, Warning)>) {
    // In a partial clone, a directory whose old files are missing is taken to have been what it is.
    let unread: FxHashSet<RepoPath> = store.snapshot.absent().keys().map(RepoPath::dir).collect();
    let is_new = |new: &&Arc<Deployment>| !base.has_root(&new.path) && !unread.contains(&new.path);
    let is_gone = |old: &&Arc<Deployment>| {
        let entries = head.store.snapshot.dir(&old.path);
        let may_be_as_it_was =
            unread.contains(&old.path) && entries.is_some_and(names::holds_configuration);
        head.graph.find(&old.path).is_none() && !may_be_as_it_was
    };
    let added: Vec<_> = head
        .graph
        .deployments
        .values()
        .iter()
        .filter(is_new)
        .collect();
    let (demoted, gone): (Vec<_>, Vec<_>) = base
        .deployments
        .iter()
        .filter(is_gone)
        .partition(|old| is_only_demoted(head, old, changes));
    let mut moved_to = moves::pair(&store.snapshot, &gone, &head.store.snapshot, &added);
    moves::add_takeovers(&gone, &head.graph, &mut moved_to);

    let mut history = History {
        added: added.iter().map(|new| new.path.clone()).collect(),
        removed: removed_roots(head, base, &gone, &moved_to),
        ..History::default()
    };
    let mut vacated = Vec::new();
    let mut warnings: Vec<_> = demoted
        .iter()
        .map(|old| (old.path.clone(), no_longer_root(old)))
        .collect();
    for old in &base.deployments {
        let in_place = head.graph.find(&old.path).map(|id| &head.graph[id]);
        if in_place.is_some_and(|new| Arc::ptr_eq(old, new)) {
            continue;
        }
        add_reached_changes(&mut history, old, in_place.is_none(), changes);

        let moved = moved_to.get(&old.path).and_then(|dir| head.graph.find(dir));
        let successor = in_place.or(moved.map(|id| &head.graph[id]));
        let is_state_known = !unread.contains(&old.path) && !old.has_passed_limit();
        let left = match successor {
            Some(new) if is_state_known => states_left(old, new),
            _ => 0,
        };
        if in_place.is_none() || left > 0 {
            vacated.push(old.clone());
        }
        if let Some(new) = successor
            && left > 0
            && left == old.states.len()
            && let Some(warning) = state_changed(old, new)
        {
            warnings.push((new.path.clone(), warning));
        }
    }
    history.vacated = vacated.into();
    (history, warnings)
}

/// Whether nothing has happened to `old` but that another root now includes, links to or reads its files.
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
    changes.hits(old.inputs.iter()).is_empty() && !uses.any(is_run_by_another)
}

fn no_longer_root(old: &Deployment) -> Warning {
    let cause = format!(
        "{} is no longer taken for a root, since others now use its files",
        old.path
    );
    Warning::new(Code::NoLongerRoot, cause).with_cure(format!(
        "If it is still deployed, name it under `roots` in {}",
        names::CONFIG_FILE
    ))
}

/// Notes the changes that only the base can lay at the door of `old`.
fn add_reached_changes(
    history: &mut History,
    old: &Deployment,
    is_gone: bool,
    changes: &ChangeSet,
) {
    let mut loose_values: Vec<Input> = Vec::new();
    for hit in changes.hits(old.inputs.iter()) {
        if is_gone || changes[hit.change].kind == ChangeKind::Deleted {
            history.reached.push(hit.change);
        }
        if !is_gone && hit.input.via == Via::Variable {
            loose_values.push(hit.input.clone());
        }
    }
    if !loose_values.is_empty() {
        history.former_inputs.insert(old.path.clone(), loose_values);
    }
}

/// How many of the states of `old` are certainly none of those of `new`.
fn states_left(old: &Deployment, new: &Deployment) -> usize {
    let is_kept = |state: &State| {
        let mut states = new.states.iter();
        states.any(|now| now.address.may_equal(&state.address))
    };
    old.states.iter().filter(|state| !is_kept(state)).count()
}

/// Dependents come first, which is the order in which to destroy them.
fn removed_roots(
    head: &Analysis,
    base: &Base,
    gone: &[&Arc<Deployment>],
    moved_to: &FxHashMap<RepoPath, RepoPath>,
) -> Vec<RemovedRoot> {
    if gone.is_empty() {
        return Vec::new();
    }
    let graph = Graph::new(base.deployments.clone(), &head.rules.depends);
    let excluded = graph.matcher(&head.rules.exclude);
    let reported = gone.iter().filter(|old| !excluded.matches(&old.path));
    let mut removed: Vec<DeploymentId> = reported.filter_map(|old| graph.find(&old.path)).collect();
    let waves = Order::new(&graph).waves(|id| removed.binary_search(&id).is_ok());
    removed.sort_by_key(|id| Reverse(waves[*id]));
    let describe = |old: &Deployment| RemovedRoot {
        path: old.path.clone(),
        kind: old.kind,
        moved_to: moved_to.get(&old.path).cloned(),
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
    let subject = if old.path == new.path {
        new.path.to_string()
    } else {
        format!("{}, which was {},", new.path, old.path)
    };
    let cause = format!("the state of {subject} is at another address now");
    let warning = Warning::new(Code::StateChanged, cause)
        .with_cure("Move the state first, or the plan will create everything anew");
    Some(match site {
        Some(site) => warning.at(site),
        None => warning,
    })
}
