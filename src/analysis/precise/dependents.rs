//! Follows the outputs that can change to the deployments that use them, along chains of any length.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::effects::{Effects, Flow};
use super::{Finding, Refiner};
use crate::eval::syntax::Name;
use crate::graph::{Dependency, DeploymentId, Graph, PerDeployment, Referent, Via};
use crate::load::residual::{
    Dependents, Describer, Node, Role, Term, Terms, UpstreamPart, describe_intake,
};
use crate::repo::Site;
use crate::select::{self, Route};

/// What one deployment takes from others.
pub(super) struct Intake {
    /// By where it names the other deployment.
    readers: BTreeMap<Site, Reader>,
    /// What follows when any of its resources can change.
    if_disturbed: Effects,
}

/// What is done with the outputs that one block reads.
#[derive(Default)]
struct Reader {
    /// `None` stands for all outputs at once.
    uses: Vec<(Option<Name>, Consequence)>,
    /// The plan fails without these, whether or not their values are used.
    mentioned: BTreeSet<Name>,
}

#[derive(Clone, Default)]
struct Consequence {
    route: Route,
    effects: Effects,
}

/// For each deployment, whether one that depends on it by any route is not yet known to differ.
pub(super) fn undecided(
    graph: &Graph,
    findings: &PerDeployment<Finding>,
) -> PerDeployment<Dependents> {
    let mut dependents = findings.map(|_, _| Dependents::None);
    let mut pending = Vec::from_iter(findings.ids().filter(|id| !findings[*id].differs()));
    while let Some(id) = pending.pop() {
        for (dependency, _) in graph.edges_from(id) {
            if std::mem::replace(&mut dependents[dependency], Dependents::Some) == Dependents::None
            {
                pending.push(dependency);
            }
        }
    }
    dependents
}

/// Gives the edges that carry the change, from dependent to dependency.
pub(super) fn follow(
    refiner: &Refiner<'_>,
    dependents: &PerDeployment<Dependents>,
    findings: &mut PerDeployment<Finding>,
) -> FxHashMap<(DeploymentId, DeploymentId), Route> {
    let (graph, rules) = (&refiner.head.deployments, &refiner.head.rules);
    for stranded in select::stranded_dependencies(graph, refiner.evidence, rules) {
        findings[stranded.dependent].effects = Effects::any();
    }

    // Its readers then get other outputs, although none has changed.
    let vacated = refiner.evidence.history.vacated.values().iter();
    let with_moved_state: BTreeSet<_> = vacated.map(|old| old.name()).collect();
    for (id, deployment) in graph.deployments.iter() {
        if with_moved_state.contains(&deployment.name()) || has_regained_dependency(refiner, id) {
            findings[id].effects = Effects::any();
        }
    }

    let mut carrying = FxHashMap::default();
    let mut frontier: BTreeSet<DeploymentId> = findings
        .ids()
        .filter(|id| findings[*id].is_affected())
        .collect();
    let is_decided =
        findings.map(|id, finding| finding.differs() && dependents[id] == Dependents::None);
    let mut is_described =
        findings.map(|id, finding| is_decided[id] || finding.effects == Effects::any());
    while !frontier.is_empty() {
        let reached = frontier.iter().flat_map(|id| graph.dependents_of(*id));
        let unseen = reached
            .map(|(id, _)| id)
            .filter(|id| !std::mem::replace(&mut is_described[*id], true));
        let intakes: Vec<_> = Vec::from_iter(unseen)
            .into_par_iter()
            .map(|id| (id, intake_of(refiner, id, dependents[id])))
            .collect();
        for (id, intake) in intakes {
            findings[id].intake = intake;
        }

        for from in std::mem::take(&mut frontier) {
            for (next, dependency) in graph
                .dependents_of(from)
                .filter(|(next, _)| !is_decided[*next])
            {
                let Some(consequence) = consequence_for(
                    graph,
                    next,
                    &findings[next],
                    dependency,
                    &findings[from].effects,
                ) else {
                    continue;
                };
                let before = findings[next].effects.clone();
                findings[next].effects.absorb(&consequence.effects);
                let is_new = carrying.insert((next, from), consequence.route).is_none();
                if is_new || findings[next].effects != before {
                    frontier.insert(next);
                }
            }
        }
    }
    carrying
}

/// Whether a directory that the deployment needed in vain is now a root. Terragrunt could not even give its outputs.
fn has_regained_dependency(refiner: &Refiner<'_>, id: DeploymentId) -> bool {
    let graph = &refiner.head.deployments;
    let mut new_roots = graph
        .edges_from(id)
        .map(|(dependency, _)| &graph[dependency].path)
        .filter(|dir| refiner.base.root(dir).is_none());
    new_roots.any(|dir| {
        let old = refiner.base.root(&graph[id].path);
        let mut references = old.iter().flat_map(|old| &old.whole.deployment.references);
        references
            .any(|reference| matches!(&reference.to, Referent::Directory(needed) if needed == dir))
    })
}

/// `None` when the deployment cannot be described.
fn intake_of(refiner: &Refiner<'_>, id: DeploymentId, dependents: Dependents) -> Option<Intake> {
    let terms = Terms::default();
    let description = describe_intake(
        Describer::new(&terms),
        &|describer| refiner.describe_head(id, describer),
        dependents,
    );
    Intake::new(&Flow::new(&terms, &description))
}

/// What `upstream` does to the deployment `id` along `dependency`. `None` when its plan cannot differ by that.
fn consequence_for(
    graph: &Graph,
    id: DeploymentId,
    finding: &Finding,
    dependency: &Dependency,
    upstream: &Effects,
) -> Option<Consequence> {
    let with = |effects: Effects| Consequence {
        route: Vec::new(),
        effects,
    };
    let is_noticeable = upstream.may_change_resources || upstream.may_change_outputs();
    let Some(intake) = &finding.intake else {
        return (is_noticeable || dependency.via == Via::WantedBy).then(|| with(Effects::any()));
    };
    if let Some(reader) = intake.readers.get(&dependency.site) {
        return reader.consequence(upstream);
    }

    // A `depends` block may stand for a read whose writer we could not find.
    let has_edge = |site: &Site| graph.edges_from(id).any(|(_, edge)| edge.site == *site);
    let may_read_outputs = match dependency.via {
        Via::RemoteState => true,
        Via::Depends => !intake.readers.keys().all(has_edge),
        _ => false,
    };
    if may_read_outputs && upstream.may_change_outputs() {
        return Some(with(Effects::any()));
    }
    (upstream.may_change_resources || dependency.via == Via::WantedBy)
        .then(|| with(intake.if_disturbed.clone()))
}

impl Reader {
    fn consequence(&self, upstream: &Effects) -> Option<Consequence> {
        let can_change = |output: &Option<Name>| match output {
            Some(name) => upstream.may_change_any_output || upstream.outputs.contains(name),
            None => upstream.may_change_outputs(),
        };
        let mut reached = self
            .uses
            .iter()
            .filter(|(output, _)| can_change(output))
            .map(|(_, consequence)| consequence);
        let Some(first) = reached.next() else {
            let may_go = |name| upstream.may_change_any_output || upstream.reshaped.contains(name);
            return self.mentioned.iter().any(may_go).then(Consequence::default);
        };
        let mut all = first.clone();
        for other in reached {
            all.effects.absorb(&other.effects);
        }
        Some(all)
    }
}

impl Intake {
    /// `None` when the description does not show all that the deployment takes.
    fn new(flow: &Flow<'_>) -> Option<Self> {
        let description = flow.description;
        if description.is_incomplete || description.has_unseen_values {
            return None;
        }
        let sites_of = |block: Term| description.upstream_sites.get(&block).into_iter().flatten();
        let mut readers = BTreeMap::<Site, Reader>::new();
        for site in description.upstream_sites.values().flatten() {
            readers.entry(site.clone()).or_default();
        }
        for (block, name) in &description.mentioned_outputs {
            for site in sites_of(*block) {
                readers
                    .entry(site.clone())
                    .or_default()
                    .mentioned
                    .insert(name.clone());
            }
        }

        for term in flow.terms.all() {
            let node = flow.terms.node(term);
            let Node::Upstream { block, part } = &*node else {
                continue;
            };
            let mut reach = flow.reach();
            reach.add(term);
            let Some(route) = reach.route() else { continue };
            let consequence = Consequence {
                route,
                effects: reach.effects(),
            };
            let output = match part {
                UpstreamPart::Output(name) => Some(name.clone()),
                UpstreamPart::Block | UpstreamPart::Outputs => None,
            };
            for site in sites_of(*block) {
                readers
                    .entry(site.clone())
                    .or_default()
                    .uses
                    .push((output.clone(), consequence.clone()));
            }
        }

        let mut reach = flow.reach();
        reach.add_role(&Role::Setting);
        Some(Self {
            readers,
            if_disturbed: reach.effects(),
        })
    }
}
