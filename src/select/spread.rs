//! From the roots that changes reach to those that depend on them, and those that they depend on.

use std::sync::Arc;

use super::direct::Selected;
use super::{Dependents, Evidence, MOST_REASONS, Reason, Status, Step};
use crate::graph::{Dependency, Depends, Graph, Providers, Root, Target, Via, Wanted};

/// A chain through thousands of roots keeps its first step and this many at its end.
const LAST_STEPS: usize = 11;

fn through(via: Via, dependency: &Dependency, other: &Root, rest: &Reason) -> Reason {
    let step = Step {
        via,
        site: Some(dependency.site.clone()),
        target: Target::Module(other.path.clone()),
    };
    let dropped = rest.via.len().saturating_sub(LAST_STEPS);
    let via = [step]
        .into_iter()
        .chain(rest.via[dropped..].iter().cloned())
        .collect();
    Reason {
        file: rest.file.clone(),
        change: rest.change,
        via,
        omitted_steps: rest.omitted_steps + dropped,
    }
}

fn selected_for(status: Status, mut reasons: Vec<Reason>) -> Selected {
    let order = |reason: &Reason| {
        (
            reason.via.len() + reason.omitted_steps,
            reason
                .via
                .first()
                .map(|step| (step.site.clone(), step.target.to_string())),
        )
    };
    if reasons.len() > 1 {
        reasons.sort_by_cached_key(order);
        reasons.dedup_by(|a, b| {
            a.via.first().map(|step| &step.target) == b.via.first().map(|step| &step.target)
        });
    }
    let more_reasons = reasons.len().saturating_sub(MOST_REASONS);
    reasons.truncate(MOST_REASONS);
    Selected {
        status,
        reasons,
        more_reasons,
    }
}

/// Selects, with `status`, the roots one edge on from `frontier`, and gives them.
fn advance<'g, Edges: Iterator<Item = (usize, Via, &'g Dependency)>>(
    graph: &Graph,
    selected: &mut [Option<Selected>],
    frontier: &[usize],
    mut found: Vec<(usize, Option<Reason>)>,
    status: Status,
    edges: impl Fn(usize) -> Edges,
) -> Vec<usize> {
    for &from in frontier {
        let best = selected[from]
            .as_ref()
            .and_then(|selected| selected.reasons.first());
        let onward = edges(from).filter(|(next, ..)| selected[*next].is_none());
        found.extend(onward.map(|(next, via, dependency)| {
            (
                next,
                best.map(|best| through(via, dependency, &graph.roots[from], best)),
            )
        }));
    }
    found.sort_by_key(|(root, _)| *root);
    let groups = found.chunk_by_mut(|a, b| a.0 == b.0).map(|group| {
        selected[group[0].0] = Some(selected_for(
            status,
            group
                .iter_mut()
                .filter_map(|(_, reason)| reason.take())
                .collect(),
        ));
        group[0].0
    });
    groups.collect()
}

pub(super) fn add_dependents(
    graph: &Graph,
    evidence: &Evidence,
    depends: &[Depends],
    how_far: Dependents,
    selected: &mut [Option<Selected>],
) {
    if how_far == Dependents::None {
        return;
    }
    let mut frontier: Vec<usize> = (0..selected.len())
        .filter(|root| selected[*root].is_some())
        .collect();
    let mut stranded = stranded_roots(graph, evidence, depends);
    stranded.retain(|(root, _)| selected[*root].is_none());
    let edges = |root| {
        graph
            .dependents_of(root)
            .map(|(next, dependency)| (next, dependency.via, dependency))
    };
    loop {
        frontier = advance(
            graph,
            selected,
            &frontier,
            std::mem::take(&mut stranded),
            Status::Dependent,
            edges,
        );
        if frontier.is_empty() || how_far == Dependents::Direct {
            return;
        }
    }
}

pub(super) fn add_dependencies(
    graph: &Graph,
    is_reported: &[bool],
    selected: &mut [Option<Selected>],
) {
    let mut frontier: Vec<usize> = (0..selected.len())
        .filter(|root| selected[*root].is_some() && is_reported[*root])
        .collect();
    let mut is_seen: Vec<bool> = (0..selected.len())
        .map(|root| frontier.binary_search(&root).is_ok())
        .collect();
    let edges = |root| {
        graph
            .dependencies_of(root)
            .map(|(next, dependency)| (next, Via::NeededBy, dependency))
    };
    while !frontier.is_empty() {
        advance(
            graph,
            selected,
            &frontier,
            Vec::new(),
            Status::Dependency,
            edges,
        );
        // Also on through roots that are selected already but lie outside the paths.
        let onward = frontier
            .iter()
            .flat_map(|root| graph.dependencies_of(*root))
            .map(|(next, _)| next);
        frontier = onward
            .filter(|next| !std::mem::replace(&mut is_seen[*next], true))
            .collect();
    }
}

/// The roots that still ask for a root that is gone, or for a state that has moved away.
fn stranded_roots(
    graph: &Graph,
    evidence: &Evidence,
    depends: &[Depends],
) -> Vec<(usize, Option<Reason>)> {
    let vacated: &[Arc<Root>] = &evidence.history.vacated;
    if vacated.is_empty() {
        return Vec::new();
    }
    let best = |old: &Arc<Root>| {
        evidence
            .select_by(old, &evidence.looks_that_see(old))?
            .reasons
            .into_iter()
            .next()
    };
    let reasons: Vec<Option<Reason>> = vacated.iter().map(best).collect();
    let reason = |old: usize, dependency: &Dependency| {
        reasons[old]
            .as_ref()
            .map(|rest| through(dependency.via, dependency, &vacated[old], rest))
    };
    let stranded = stranded_dependencies(graph, vacated, depends).into_iter();
    stranded
        .map(|(root, old, dependency)| (root, reason(old, &dependency)))
        .collect()
}

/// Each such root, with the one of `vacated` that it asks for and where it does.
pub(crate) fn stranded_dependencies(
    graph: &Graph,
    vacated: &[Arc<Root>],
    depends: &[Depends],
) -> Vec<(usize, usize, Dependency)> {
    let is_gone = |old: &usize| graph.find(&vacated[*old].path).is_none();
    let (mut providers, mut stranded) = (Providers::new(vacated), Vec::new());
    for (index, need) in graph
        .roots
        .iter()
        .enumerate()
        .flat_map(|(index, root)| root.needs.iter().map(move |need| (index, need)))
    {
        let olds = providers
            .of(&need.wanted)
            .into_iter()
            .filter(|old| matches!(need.wanted, Wanted::State(_)) || is_gone(old));
        stranded.extend(olds.map(|old| (index, old, need.dependency())));
    }
    for rule in depends {
        let dependency = Dependency {
            via: Via::Depends,
            site: rule.site.clone(),
        };
        for old in
            (0..vacated.len()).filter(|old| is_gone(old) && rule.on.names_dir(&vacated[*old].path))
        {
            stranded.extend(
                graph
                    .named_by(&rule.roots)
                    .into_iter()
                    .map(|root| (root, old, dependency.clone())),
            );
        }
    }
    stranded
}
