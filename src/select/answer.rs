//! Puts the report together.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::direct::{self, Selected};
use super::evidence::Evidence;
use super::groups::Groups;
use super::precision::Precision;
use super::report::{ListedRoot, Report, Status};
use super::selection::Selection;
use super::spread::{self, Selections};
use crate::graph::{ChangeId, DeploymentId, Graph, Order, Rules};
use crate::repo::RepoPath;
use crate::warning::{Code, Warning};

/// One repository, divided more and more finely.
pub(crate) struct Graphs {
    pub(crate) roots: Arc<Graph>,
    /// Each environment on its own.
    pub(crate) environments: Arc<Graph>,
    /// Each unit of a Terragrunt stack too.
    pub(crate) deployments: Arc<Graph>,
}

/// Dependents follow the environment and the unit, so deployments are selected first, and a root is listed for any of its own.
pub(crate) fn select(
    graphs: &Graphs,
    evidence: &Evidence,
    rules: &Rules,
    selection: &Selection,
) -> Report {
    let Graphs {
        roots,
        environments,
        deployments,
    } = graphs;
    let mut reached = FxHashSet::from_iter(evidence.history.reached.iter().copied());
    // `--precise` has matched every deployment with the changes already.
    let precision = evidence.precision.as_ref();
    let may_be_hit = |id| precision.is_none_or(|precision| precision.verdicts[id].is_some());
    let mut selected = select_directly(deployments, evidence, &may_be_hit, &mut reached);
    let with_excluded_change = stacks_with_excluded_change(deployments, rules, &selected);
    let mut skipped = None;
    if let Some(precision) = &evidence.precision {
        let mut default = selected.clone();
        spread_and_filter(deployments, evidence, rules, selection, None, &mut default);
        spread_and_filter(
            deployments,
            evidence,
            rules,
            selection,
            Some(precision),
            &mut selected,
        );
        skipped = Some(precision.skipped(deployments, default, &selected));
    } else {
        spread_and_filter(deployments, evidence, rules, selection, None, &mut selected);
    }

    let mut warnings = graph_warnings(roots, deployments, rules, &selected);
    if warnings.iter().all(|warning| warning.code != Code::Cycle) {
        warnings.extend(cycles_through_whole_stacks(graphs, &selected));
    }

    let groups = Groups::new(roots, rules);
    let mut listed = list(deployments, selected, &groups);
    if !Arc::ptr_eq(roots, deployments) {
        let mut direct = select_directly(roots, evidence, &|_| true, &mut reached);
        if let Some(precision) = &evidence.precision {
            precision.drop_whole_roots(roots, &listed, &mut direct);
        }
        for id in with_excluded_change
            .iter()
            .filter_map(|stack| roots.find(stack))
        {
            direct[id] = None;
        }
        let is_reported = selection.reported(roots, rules);
        // A root that has no affected environment is none of those that `--environment` asks for.
        let stands_alone = |id: DeploymentId| is_reported[id] && selection.environments.is_none();
        listed = by_root(graphs, listed, direct, stands_alone, &groups);
    }
    warnings.extend(listed.iter().flat_map(warnings_of));

    let changes = &evidence.changes;
    let unmatched = changes.ids().filter(|id| !reached.contains(id));
    let mut report = Report {
        entries: selection.entries,
        roots: listed,
        removed: selection.removed_roots(&evidence.history),
        removed_environments: selection.removed_environments(&evidence.history, roots, rules),
        skipped,
        unmatched: unmatched.map(|id| changes[id].path().clone()).collect(),
        graph: roots.clone(),
        environments: environments.clone(),
        deployments: deployments.clone(),
        ..Report::default()
    };
    report.put_in_order();
    report.add_warnings(warnings);
    report
}

/// The inputs of such a stack as a whole see a change that may be only for an excluded unit, so its units must decide.
fn stacks_with_excluded_change<'g>(
    deployments: &'g Graph,
    rules: &Rules,
    selected: &Selections,
) -> FxHashSet<&'g RepoPath> {
    let exclusion = deployments.exclusion(rules);
    let mut stacks = FxHashSet::default();
    for (id, deployment) in deployments.deployments.iter() {
        if deployment.unit.is_some() && selected[id].is_some() && exclusion.covers(deployment) {
            stacks.insert(&deployment.path);
        }
    }
    stacks
}

pub(super) fn graph_warnings(
    roots: &Graph,
    deployments: &Graph,
    rules: &Rules,
    selected: &Selections,
) -> Vec<Warning> {
    let is_listed = |id: DeploymentId| selected[id].is_some();
    let mut warnings = deployments.refused_references(is_listed);
    warnings.extend(Order::new(deployments).cycle_warnings(is_listed));
    warnings.extend(roots.dangling_rules(rules));
    warnings
}

/// A root may belong between two units of a stack. No wave is right for it, although the units form no cycle.
fn cycles_through_whole_stacks(graphs: &Graphs, selected: &Selections) -> Vec<Warning> {
    let (whole, by_unit) = (&graphs.environments, &graphs.deployments);
    if Arc::ptr_eq(whole, by_unit) {
        return Vec::new();
    }
    Order::new(whole).cycle_warnings(|id| {
        let mut units = by_unit.of_root(&whole[id].path);
        whole[id].is_whole_stack() && units.any(|unit| selected[unit].is_some())
    })
}

/// Adds each change that an input sees to `reached`.
fn select_directly(
    graph: &Graph,
    evidence: &Evidence,
    may_be_hit: &(dyn Fn(DeploymentId) -> bool + Sync),
    reached: &mut FxHashSet<ChangeId>,
) -> Selections {
    let mut direct = graph.deployments.par_map(|id, deployment| {
        let hits = if may_be_hit(id) {
            evidence.hits(deployment)
        } else {
            Vec::new()
        };
        let seen: Vec<ChangeId> = hits.iter().map(|hit| hit.change).collect();
        (direct::select(evidence, deployment, &hits), seen)
    });
    reached.extend(direct.values().iter().flat_map(|(_, seen)| seen));
    graph.deployments.map(|id, _| direct[id].0.take())
}

pub(super) fn spread_and_filter(
    graph: &Graph,
    evidence: &Evidence,
    rules: &Rules,
    selection: &Selection,
    precision: Option<&Precision>,
    selected: &mut Selections,
) {
    let is_reported = selection.reported_deployments(graph, rules);
    let same = precision.map(|precision| precision.set_aside(selected));
    let carries = |edge| precision.is_none_or(|precision| precision.carrying.contains_key(&edge));
    spread::add_dependents(
        graph,
        evidence,
        rules,
        selection.dependents,
        &carries,
        selected,
    );
    if let Some((precision, same)) = precision.zip(same) {
        precision.add_text_checks(&is_reported, same, selected);
    }
    if selection.dependencies {
        spread::add_dependencies(graph, &is_reported, selected);
    }
    for id in selected.ids() {
        if !is_reported[id] {
            selected[id] = None;
        } else if selected[id].is_none() {
            selected[id] = selection.all.map(Selected::without_reason);
        }
    }
}

/// In the order of the graph, and with no waves yet.
pub(super) fn list(
    graph: &Graph,
    mut selected: Selections,
    groups: &Groups<'_>,
) -> Vec<ListedRoot> {
    let mut listed = Vec::new();
    for id in selected.ids() {
        if let Some(selected) = selected[id].take() {
            listed.push(ListedRoot::new(graph, id, selected, groups));
        }
    }
    listed
}

/// Gathers the listed `deployments` under their roots. `direct` is what selects each root by its own inputs.
pub(super) fn by_root(
    graphs: &Graphs,
    deployments: Vec<ListedRoot>,
    mut direct: Selections,
    stands_alone: impl Fn(DeploymentId) -> bool,
    groups: &Groups<'_>,
) -> Vec<ListedRoot> {
    let roots = &*graphs.roots;
    let mut deployments = deployments.into_iter().peekable();
    let mut listed = Vec::new();
    for (id, root) in roots.deployments.iter() {
        let mut own = Vec::new();
        while let Some(deployment) = deployments.next_if(|next| *next.path() == root.path) {
            own.push(deployment);
        }
        let selected = match direct[id].take() {
            Some(selected) if !own.is_empty() || stands_alone(id) => Some(selected),
            _ => Selected::strongest_of(&own),
        };
        if let Some(selected) = selected {
            let mut whole = ListedRoot::new(roots, id, selected, groups);
            let first = graphs.deployments.find(&root.path);
            if first.is_some_and(|first| graphs.deployments[first].unit.is_some()) {
                whole.units = Some(own);
            } else if first.is_some_and(|first| graphs.deployments[first].environment.is_some()) {
                for environment in &mut own {
                    environment.set_dependencies_in(&graphs.environments);
                }
                whole.environments = own;
            }
            listed.push(whole);
        }
    }
    listed
}

pub(super) fn warnings_of(listed: &ListedRoot) -> Vec<Warning> {
    let mut warnings = listed.root.warnings.clone();
    for widening in &listed.root.widenings {
        // A lost path is valid Terraform, and worth a warning only when it may be what lists the root.
        if widening.is_limit() || listed.status == Status::Assumed {
            warnings.push(widening.warning());
        }
    }
    warnings
}
