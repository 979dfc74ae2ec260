//! The order in which some of the deployments must run.

use super::edges::Graph;
use super::id::{DeploymentId, PerDeployment};
use crate::warning::{Code, Warning, some_of};

/// Deployments that depend on each other form one group, and a group comes after all that it depends on.
pub(crate) struct Order<'a> {
    graph: &'a Graph,
    groups: Vec<Vec<DeploymentId>>,
    group_of: PerDeployment<usize>,
}

impl<'a> Order<'a> {
    pub(crate) fn new(graph: &'a Graph) -> Self {
        let groups = graph.strongly_connected_groups();
        let mut group_of = graph.deployments.map(|_, _| 0);
        for (group, members) in groups.iter().enumerate() {
            for member in members {
                group_of[*member] = group;
            }
        }
        Self {
            graph,
            groups,
            group_of,
        }
    }

    fn groups_before(&self, group: usize) -> impl Iterator<Item = usize> {
        self.groups[group]
            .iter()
            .flat_map(|member| self.graph.dependencies_of(*member))
            .map(|(other, _)| self.group_of[other])
            .filter(move |other| *other != group)
    }

    /// Each listed deployment's wave, from 1: later than that of every listed one it depends on, also through others.
    pub(crate) fn waves(&self, is_listed: impl Fn(DeploymentId) -> bool) -> PerDeployment<u32> {
        let mut waves: Vec<u32> = Vec::with_capacity(self.groups.len());
        for (group, members) in self.groups.iter().enumerate() {
            let latest = self.groups_before(group).map(|before| waves[before]).max();
            let takes_a_wave = members.iter().any(|member| is_listed(*member));
            waves.push(latest.unwrap_or(0) + u32::from(takes_a_wave));
        }
        self.group_of.map(|_, group| waves[*group])
    }

    /// For each listed deployment, the nearest listed ones that it depends on. Members of a cycle follow each other.
    pub(crate) fn predecessors(
        &self,
        is_listed: impl Fn(DeploymentId) -> bool,
    ) -> PerDeployment<Vec<DeploymentId>> {
        let mut predecessors = self.group_of.map(|_, _| Vec::new());
        // For each group, the listed deployments that its dependents must wait for.
        let mut awaited: Vec<Vec<DeploymentId>> = Vec::new();
        for (group, members) in self.groups.iter().enumerate() {
            let mut before = Vec::new();
            for earlier in self.groups_before(group) {
                before.extend_from_slice(&awaited[earlier]);
            }
            before.sort_unstable();
            before.dedup();
            let listed: Vec<DeploymentId> = members
                .iter()
                .copied()
                .filter(|id| is_listed(*id))
                .collect();
            for (position, member) in listed.iter().enumerate() {
                predecessors[*member] = before.clone();
                if listed.len() > 1 {
                    predecessors[*member].push(listed[(position + 1) % listed.len()]);
                }
            }
            awaited.push(if listed.is_empty() { before } else { listed });
        }
        predecessors
    }

    /// A warning for each cycle that has a chosen member.
    pub(crate) fn cycle_warnings(&self, is_chosen: impl Fn(DeploymentId) -> bool) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for members in self.groups.iter().filter(|members| members.len() > 1) {
            if !members.iter().any(|member| is_chosen(*member)) {
                continue;
            }
            let mut members = members.clone();
            members.sort_unstable();
            let closing_site = self
                .graph
                .dependencies_of(members[0])
                .filter(|(other, _)| members.binary_search(other).is_ok())
                .map(|(_, dependency)| &dependency.site)
                .min();
            let Some(site) = closing_site else { continue };
            let names = some_of(members.iter().map(|member| self.graph[*member].name()));
            let cause =
                format!("these roots depend on each other, so no order suits them: {names}");
            let has_whole_stack = members.iter().any(|id| self.graph[*id].is_whole_stack());
            let cure = if has_whole_stack {
                "Waves take a stack as a whole. If its units have an order, use `run --each-unit` or `--format terragrunt`"
            } else {
                "If one of the dependencies is not real, name it in an `independent` block"
            };
            warnings.push(Warning::new(Code::Cycle, cause).with_cure(cure).at(site));
        }
        warnings
    }
}
