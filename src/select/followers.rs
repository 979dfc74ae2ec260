//! Which deployments must be applied after which, whether or not one run takes them all.

use std::collections::{BTreeMap, BTreeSet};

use super::report::{Report, Status};
use super::selection::{Dependents, Selection};
use crate::graph::{DeploymentId, DeploymentName, Graph, Order, PerDeployment, Rules};

impl Report {
    /// For each listed deployment, the nearest ones that need an apply after it. The report must be by environment.
    ///
    /// It says nothing of the dependents that `selection` leaves out, so each of those counts.
    pub(crate) fn followers(
        &self,
        selection: &Selection,
        rules: &Rules,
    ) -> BTreeMap<DeploymentName, Vec<DeploymentName>> {
        let graph = &*self.environments;
        let mut statuses = graph.deployments.map(|_, _| None);
        for listed in &self.roots {
            if let Some(id) = graph.find_named(&listed.root.name()) {
                statuses[id] = Some(listed.status);
            }
        }

        let left_out = dependents_left_out(graph, &statuses, selection, rules);
        let needs_apply = statuses.map(|id, status| match status {
            Some(status) => *status != Status::Unchanged,
            None => left_out.contains(&id),
        });

        let order = Order::new(graph);
        let waves = order.waves(|_| true);
        let predecessors = order.predecessors(|id| statuses[id].is_some() || needs_apply[id]);
        let mut followers = BTreeMap::<DeploymentName, Vec<DeploymentName>>::new();
        for id in needs_apply.ids().filter(|id| needs_apply[*id]) {
            for &earlier in &predecessors[id] {
                // The members of a cycle share a wave. They would keep each other pending for ever.
                if waves[earlier] < waves[id] {
                    followers
                        .entry(graph[earlier].name())
                        .or_default()
                        .push(graph[id].name());
                }
            }
        }
        followers
    }
}

/// The nearest dependents of the affected deployments that lie outside the selection's paths or environments.
fn dependents_left_out(
    graph: &Graph,
    statuses: &PerDeployment<Option<Status>>,
    selection: &Selection,
    rules: &Rules,
) -> BTreeSet<DeploymentId> {
    let spreads = |status: Status| match selection.dependents {
        Dependents::All => status != Status::Unchanged,
        Dependents::Direct => status < Status::Dependent,
        Dependents::None => false,
    };
    let is_reported = selection.reported_deployments(graph, rules);
    let excluded = graph.matcher(&rules.exclude);

    let mut frontier: Vec<DeploymentId> = statuses
        .ids()
        .filter(|id| statuses[*id].is_some_and(spreads))
        .collect();
    let mut passed = BTreeSet::new();
    let mut left_out = BTreeSet::new();
    while let Some(id) = frontier.pop() {
        for (dependent, _) in graph.dependents_of(id) {
            if excluded.matches(&graph[dependent].path) {
                // No run takes it, so it would never pass the mark on.
                if spreads(Status::Dependent) && passed.insert(dependent) {
                    frontier.push(dependent);
                }
            } else if !is_reported[dependent] {
                left_out.insert(dependent);
            }
        }
    }
    left_out
}
