//! From the deployments that changes reach to those that depend on them, and those that they depend on.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::direct::{self, Selected};
use super::evidence::Evidence;
use super::report::{MOST_REASONS, Reason, Status, Step};
use super::selection::Dependents;
use crate::graph::{
    Address, Dependency, Deployment, DeploymentId, FileSet, Graph, PerDeployment, Referent,
    Relation, Resolver, Rules, Via,
};

/// A chain through thousands of roots keeps its first step and this many at its end.
const LAST_STEPS: usize = 11;

pub(super) type Selections = PerDeployment<Option<Selected>>;

/// The deployments that one round newly reaches, each with the reasons that lead to it.
type Round = BTreeMap<DeploymentId, Vec<Reason>>;

/// `carries` says whether a change can travel along an edge, which is given from dependent to dependency.
pub(super) fn add_dependents(
    graph: &Graph,
    evidence: &Evidence,
    rules: &Rules,
    how_far: Dependents,
    carries: &dyn Fn((DeploymentId, DeploymentId)) -> bool,
    selected: &mut Selections,
) {
    if how_far == Dependents::None {
        return;
    }
    let mut round = stranded_round(graph, evidence, rules);
    // These are set aside, so that they reach their dependents only if a real change reaches them.
    let triggered = take_triggered(graph, selected, &mut round);
    let mut frontier: Vec<DeploymentId> = selected
        .ids()
        .filter(|id| selected[*id].is_some())
        .collect();
    round.retain(|id, _| selected[*id].is_none());
    loop {
        for &from in &frontier {
            for (next, dependency) in graph.dependents_of(from) {
                if selected[next].is_none() && carries((next, from)) {
                    let reason = through(
                        dependency.via,
                        dependency,
                        &graph[from],
                        selected[from].as_ref(),
                    );
                    round.entry(next).or_default().extend(reason);
                }
            }
        }
        frontier = settle(std::mem::take(&mut round), Status::Dependent, selected);
        if frontier.is_empty() || how_far == Dependents::Direct {
            break;
        }
    }
    for (id, trigger) in triggered {
        selected[id] = Some(trigger);
    }
}

/// Takes out of `selected` those that are only triggered, and adds those that they want to `round`.
fn take_triggered(
    graph: &Graph,
    selected: &mut Selections,
    round: &mut Round,
) -> Vec<(DeploymentId, Selected)> {
    let mut triggered = Vec::new();
    for id in selected.ids() {
        let Some(trigger) = selected[id].take_if(|selected| selected.is_only_triggered()) else {
            continue;
        };
        for (next, dependency) in graph.dependents_of(id) {
            if dependency.via == Via::WantedBy {
                let reason = through(dependency.via, dependency, &graph[id], Some(&trigger));
                round.entry(next).or_default().extend(reason);
            }
        }
        triggered.push((id, trigger));
    }
    triggered
}

pub(super) fn add_dependencies(
    graph: &Graph,
    is_reported: &PerDeployment<bool>,
    selected: &mut Selections,
) {
    let mut is_seen = selected.map(|id, selected| selected.is_some() && is_reported[id]);
    let mut frontier: Vec<DeploymentId> = is_seen.ids().filter(|id| is_seen[*id]).collect();
    while !frontier.is_empty() {
        let mut round = Round::new();
        for from in std::mem::take(&mut frontier) {
            for (next, dependency) in graph.dependencies_of(from) {
                if !dependency.effect.selects() {
                    continue;
                }
                if selected[next].is_none() {
                    let reason = through(
                        Via::NeededBy,
                        dependency,
                        &graph[from],
                        selected[from].as_ref(),
                    );
                    round.entry(next).or_default().extend(reason);
                }
                // Go on through those that are selected already but lie outside the paths, too.
                if !is_seen[next] {
                    is_seen[next] = true;
                    frontier.push(next);
                }
            }
        }
        settle(round, Status::Dependency, selected);
    }
}

/// The best reason of `other`, with the step to `other` in front.
fn through(
    via: Via,
    dependency: &Dependency,
    other: &Deployment,
    selected: Option<&Selected>,
) -> Option<Reason> {
    let rest = selected?.reasons.first()?;
    let dropped = rest.via.len().saturating_sub(LAST_STEPS);
    let mut steps = vec![Step {
        via,
        site: Some(dependency.site.clone()),
        target: FileSet::Module(other.path.clone()),
        environment: other.name().environment,
        unit: other.unit_dir().cloned(),
        is_guess: dependency.is_guess,
    }];
    steps.extend_from_slice(&rest.via[dropped..]);
    Some(Reason {
        file: rest.file.clone(),
        change: rest.change,
        via: steps,
        omitted_steps: rest.omitted_steps + dropped,
    })
}

/// Selects the deployments of `round` with `status`, and gives them.
fn settle(round: Round, status: Status, selected: &mut Selections) -> Vec<DeploymentId> {
    let mut settled = Vec::with_capacity(round.len());
    for (id, mut reasons) in round {
        reasons.sort_by_cached_key(|reason| {
            let first = reason.via.first().map(|step| {
                (
                    step.site.clone(),
                    step.target.to_string(),
                    step.environment.clone(),
                    step.unit.clone(),
                )
            });
            (reason.via.len() + reason.omitted_steps, first)
        });
        reasons.dedup_by_key(|reason| reason.via.first().map(|step| step.target.clone()));
        let more_reasons = reasons.len().saturating_sub(MOST_REASONS);
        reasons.truncate(MOST_REASONS);
        selected[id] = Some(Selected {
            status,
            reasons,
            more_reasons,
        });
        settled.push(id);
    }
    settled
}

fn stranded_round(graph: &Graph, evidence: &Evidence, rules: &Rules) -> Round {
    let vacated = &evidence.history.vacated;
    let selected = vacated.map(|_, old| direct::select(evidence, old, &evidence.hits(old)));
    let mut round = Round::new();
    for stranded in stranded_dependencies(graph, evidence, rules) {
        let dependency = &stranded.dependency;
        let old = stranded.vacated;
        let reason = through(
            dependency.via,
            dependency,
            &vacated[old],
            selected[old].as_ref(),
        );
        round.entry(stranded.dependent).or_default().extend(reason);
    }
    round
}

/// A dependency on a root that is gone, or on a state that has moved away.
pub(crate) struct Stranded {
    pub(crate) dependent: DeploymentId,
    /// Among [`super::History::vacated`].
    pub(crate) vacated: DeploymentId,
    pub(crate) dependency: Dependency,
}

/// The exact addresses that the added deployments write.
fn states_of_added<'g>(graph: &'g Graph, evidence: &Evidence) -> FxHashSet<&'g Address> {
    let added = evidence
        .history
        .added
        .iter()
        .filter_map(|name| graph.find_named(name));
    let addresses = added
        .flat_map(|id| &graph[id].states)
        .map(|state| &state.address);
    addresses.filter(|address| address.is_exact()).collect()
}

pub(crate) fn stranded_dependencies(
    graph: &Graph,
    evidence: &Evidence,
    rules: &Rules,
) -> Vec<Stranded> {
    let vacated = &evidence.history.vacated;
    let mut stranded = Vec::new();
    if vacated.is_empty() {
        return stranded;
    }
    let is_gone =
        |old: DeploymentId| vacated[old].unit.is_some() || graph.find(&vacated[old].path).is_none();
    let inherited = states_of_added(graph, evidence);
    let has_heir = |old: DeploymentId| matches!(&vacated[old].states[..], [only] if inherited.contains(&only.address));
    let mut resolver = Resolver::new(vacated);
    for (dependent, deployment) in graph.deployments.iter() {
        let references = deployment.references.iter();
        for reference in references.filter(|reference| reference.relation == Relation::Needs) {
            for old in resolver.resolve(&reference.to) {
                let is_stranded = match reference.to {
                    // The reader has an edge to the heir instead.
                    Referent::State(_) => !has_heir(old),
                    // A directory that is still there has only moved its state, which Terragrunt follows.
                    _ => is_gone(old),
                };
                if is_stranded {
                    stranded.push(Stranded {
                        dependent,
                        vacated: old,
                        dependency: reference.dependency(),
                    });
                }
            }
        }
    }
    for rule in &rules.depends {
        let is_named = graph.matcher(&rule.on);
        for old in vacated
            .ids()
            .filter(|old| is_gone(*old) && is_named.names_any_of(&vacated[*old]))
        {
            for dependent in graph.named_by(&rule.roots) {
                stranded.push(Stranded {
                    dependent,
                    vacated: old,
                    dependency: rule.dependency(),
                });
            }
        }
    }
    let is_ruled_out = graph.ruled_out(rules);
    stranded.retain(|edge| {
        edge.dependency.effect.selects()
            && !is_ruled_out(&graph[edge.dependent], &vacated[edge.vacated])
    });
    stranded
}
