//! Evaluates the base, but only around the changes: a directory whose inputs are unchanged was then as it is now.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::stale::Staleness;
use super::{Analysis, moves};
use crate::graph::{Graph, Order, Root, RootKind, State};
use crate::load::{Candidate, Store, names, roots_among};
use crate::repo::{ChangeKind, RepoPath};
use crate::select::{ChangeSet, History, RemovedRoot};
use crate::warning::{Code, Warning};

pub(super) fn compare(
    head: &Analysis,
    base: &Store,
    changes: &ChangeSet,
) -> (History, Vec<(Option<RepoPath>, Warning)>) {
    let evaluate = |dirs: &FxHashSet<RepoPath>| -> Vec<Arc<Candidate>> {
        dirs.par_iter()
            .filter_map(|dir| Candidate::find(base, dir, &head.rules).map(Arc::new))
            .collect()
    };
    let staleness = Staleness::new(head, base, changes);
    let mut examined: FxHashSet<RepoPath> = staleness.changed_dirs().collect();
    let mut redone = evaluate(&examined);

    // Whether a directory was a root depends on who used it then, also from deep inside a module.
    let is_any_gone = redone.iter().any(|old| {
        head.graph.find(&old.root.path).is_none() && old.root.kind == RootKind::Terraform
    });
    let stale = staleness
        .users(is_any_gone)
        .into_iter()
        .filter(|dir| !examined.contains(dir))
        .collect();
    redone.extend(evaluate(&stale));
    examined.extend(stale);
    tracing::debug!("{} directories evaluated at the base", examined.len());
    if examined.is_empty() {
        return Default::default();
    }

    let unchanged = head
        .candidates
        .iter()
        .filter(|candidate| !examined.contains(&candidate.root.path))
        .cloned();
    let candidates: Vec<Arc<Candidate>> = redone.into_iter().chain(unchanged).collect();
    let old_roots = roots_among(base, &head.rules, &candidates, |dir| examined.contains(dir));
    let mut old_roots: Vec<Arc<Root>> = old_roots
        .iter()
        .map(|candidate| candidate.root.clone())
        .collect();
    old_roots.sort_by(|a, b| a.path.cmp(&b.path));
    // In a partial clone, a directory whose old files are missing is taken to have been what it is.
    let unread: FxHashSet<RepoPath> = base.snapshot.absent().keys().map(RepoPath::dir).collect();
    let was_root = |dir: &RepoPath| {
        old_roots.binary_search_by(|old| old.path.cmp(dir)).is_ok() || unread.contains(dir)
    };
    let added: Vec<&Arc<Root>> = head
        .graph
        .roots
        .iter()
        .filter(|root| examined.contains(&root.path) && !was_root(&root.path))
        .collect();

    let gone = old_roots.iter().filter(|old| {
        head.graph.find(&old.path).is_none()
            && !(unread.contains(&old.path) && has_configuration(head, &old.path))
    });
    let gone: Vec<&Arc<Root>> = gone.collect();
    let moved_to = moves::pair(&base.snapshot, &gone, &head.store.snapshot, &added);
    let successor = |old: &Root| {
        head.graph
            .find(moved_to.get(&old.path).unwrap_or(&old.path))
            .map(|index| &head.graph.roots[index])
    };

    let mut history = History {
        added: added.iter().map(|root| root.path.clone()).collect(),
        ..History::default()
    };
    let mut warnings = Vec::new();
    for old in &old_roots {
        let (new, is_gone) = (successor(old), head.graph.find(&old.path).is_none());
        let has_left = |state: &State| {
            new.is_none_or(|new| {
                !new.states
                    .iter()
                    .any(|now| now.address.may_equal(&state.address))
            })
        };
        let is_comparable = old.cut_short.is_none() && !unread.contains(&old.path);
        if is_gone || (is_comparable && old.states.iter().any(has_left)) {
            history.vacated.push(old.clone());
        }
        if let Some(new) = new
            .filter(|_| is_comparable && !old.states.is_empty() && old.states.iter().all(has_left))
        {
            warnings
                .extend(state_changed(old, new).map(|warning| (Some(new.path.clone()), warning)));
        }
        let seen = changes
            .hits(&old.inputs)
            .into_iter()
            .map(|(_, change)| change);
        history.reached.extend(
            seen.filter(|change| {
                is_gone || changes.files[*change].change.kind == ChangeKind::Deleted
            }),
        );
    }
    if !gone.is_empty() {
        let kept = head
            .graph
            .roots
            .iter()
            .filter(|root| !examined.contains(&root.path));
        let graph = Graph::new(
            kept.chain(&old_roots).cloned().collect(),
            &head.rules.depends,
        );
        let mut is_removed = vec![false; graph.roots.len()];
        gone.iter()
            .filter_map(|old| graph.find(&old.path))
            .for_each(|index| is_removed[index] = true);
        graph
            .named_by(&head.rules.exclude)
            .into_iter()
            .for_each(|index| is_removed[index] = false);
        let waves = Order::new(&graph).waves(|index| is_removed[index]);
        let mut removed: Vec<usize> = (0..is_removed.len())
            .filter(|index| is_removed[*index])
            .collect();
        removed.sort_by_key(|index| std::cmp::Reverse(waves[*index]));
        let describe = |old: &Root| RemovedRoot {
            path: old.path.clone(),
            kind: old.kind,
            moved_to: moved_to.get(&old.path).cloned(),
        };
        history.removed = removed
            .into_iter()
            .map(|index| describe(&graph.roots[index]))
            .collect();
    }
    (history, warnings)
}

fn has_configuration(head: &Analysis, dir: &RepoPath) -> bool {
    head.store.snapshot.dir(dir).is_some_and(|dir| {
        dir.entries()
            .iter()
            .any(|entry| names::is_configuration(&entry.name))
    })
}

/// Nothing when the new address is unknown, or when the state is a file that moves with the root.
fn state_changed(old: &Root, new: &Root) -> Option<Warning> {
    let site = new.states.iter().find_map(|state| state.site.as_ref());
    if new.states.is_empty()
        || (site.is_none() && old.states.iter().all(|state| state.site.is_none()))
    {
        return None;
    }
    let was = if old.path == new.path {
        String::new()
    } else {
        format!(", which was {},", old.path)
    };
    let message = format!(
        "the state of {}{was} is at another address now. Move the state first, or the plan will create everything anew",
        new.path
    );
    let warning = Warning::new(Code::StateChanged, message);
    Some(site.map_or(warning.clone(), |site| warning.at(site)))
}
