//! Puts the report together.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::direct::{self, Selected};
use super::evidence::Evidence;
use super::groups::Groups;
use super::report::{ListedRoot, Report, Status};
use super::selection::Selection;
use super::spread;
use crate::graph::{ChangeId, DeploymentId, Graph, Order, Rules};
use crate::repo::RepoPath;
use crate::warning::Warning;

pub(crate) fn select(
    graph: &Arc<Graph>,
    evidence: &Evidence,
    rules: &Rules,
    selection: &Selection,
) -> Report {
    let mut direct = graph.deployments.par_map(|_, deployment| {
        let hits = evidence.hits(deployment);
        let seen: Vec<ChangeId> = hits.iter().map(|hit| hit.change).collect();
        (direct::select(evidence, deployment, &hits), seen)
    });
    let mut selected = graph.deployments.map(|id, _| direct[id].0.take());
    let seen = direct.values().iter().flat_map(|(_, seen)| seen);
    let reached: FxHashSet<&ChangeId> = seen.chain(&evidence.history.reached).collect();

    let is_reported = selection.reported(graph, rules);
    spread::add_dependents(
        graph,
        evidence,
        &rules.depends,
        selection.dependents,
        &mut selected,
    );
    if selection.dependencies {
        spread::add_dependencies(graph, &is_reported, &mut selected);
    }
    for id in selected.ids() {
        if !is_reported[id] {
            selected[id] = None;
        } else if selected[id].is_none() {
            selected[id] = selection.all.map(without_reason);
        }
    }

    let is_listed = selected.map(|_, selected| selected.is_some());
    let order = Order::new(graph);
    let waves = order.waves(|id| is_listed[id]);
    let groups = Groups::new(graph, rules);
    let mut roots = Vec::new();
    for id in selected.ids() {
        let Some(selected) = selected[id].take() else {
            continue;
        };
        roots.push(ListedRoot {
            root: graph[id].clone(),
            status: selected.status,
            group: groups.name_for(&graph[id].path),
            wave: waves[id],
            depends_on: direct_dependencies(graph, id),
            reasons: selected.reasons,
            more_reasons: selected.more_reasons,
            stack: None,
        });
    }
    // The sort is stable, so roots stay in the order of their paths within a wave.
    roots.sort_by_key(|root| root.wave);

    let mut warnings: Vec<Warning> = roots.iter().flat_map(warnings_of).collect();
    warnings.extend(graph.refused_references(|id| is_listed[id]));
    warnings.extend(order.cycle_warnings(|id| is_listed[id]));
    warnings.extend(graph.dangling_rules(rules));
    let changes = &evidence.changes;
    let unmatched = changes.ids().filter(|id| !reached.contains(id));
    let removed = evidence.history.removed.iter();
    let mut report = Report {
        roots,
        removed: removed
            .filter(|root| selection.covers(&root.path))
            .cloned()
            .collect(),
        unmatched: unmatched.map(|id| changes[id].path().clone()).collect(),
        graph: graph.clone(),
        ..Report::default()
    };
    report.add_warnings(warnings);
    report
}

fn without_reason(status: Status) -> Selected {
    Selected {
        status,
        reasons: Vec::new(),
        more_reasons: 0,
    }
}

fn direct_dependencies(graph: &Graph, id: DeploymentId) -> Vec<RepoPath> {
    let mut others: Vec<DeploymentId> = graph.dependencies_of(id).map(|(other, _)| other).collect();
    others.sort_unstable();
    others.dedup();
    others
        .into_iter()
        .map(|other| graph[other].path.clone())
        .collect()
}

fn warnings_of(listed: &ListedRoot) -> Vec<Warning> {
    let mut warnings = listed.root.warnings.clone();
    for widening in &listed.root.widenings {
        // A lost path is valid Terraform, and worth a warning only when it may be what lists the root.
        if widening.is_limit() || listed.status == Status::Assumed {
            warnings.push(widening.warning());
        }
    }
    warnings
}
