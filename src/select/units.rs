//! An answer for those that take each unit of a Terragrunt stack on its own.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::direct::Selected;
use super::groups::Groups;
use super::report::{ListedRoot, Report};
use super::selection::Selection;
use super::spread::Selections;
use super::unite::unite_namesakes;
use crate::graph::{DeploymentId, Graph, PerDeployment, Rules};
use crate::repo::RepoPath;

impl Report {
    /// The same answer with each environment and each listed unit as an entry of its own.
    pub(crate) fn by_unit(self) -> Self {
        let mut report = self.by_environment();
        if Arc::ptr_eq(&report.graph, &report.deployments) {
            return report;
        }
        report.graph = report.deployments.clone();
        for mut root in std::mem::take(&mut report.roots) {
            match root.units.take() {
                Some(units) => report.roots.extend(units),
                None => {
                    root.set_dependencies_in(&report.graph);
                    report.roots.push(root);
                }
            }
        }
        report.put_in_order();
        report
    }

    /// For each of `roots`, the stacks whose units it is or depends on.
    pub(crate) fn stacks_to_generate(&self) -> Vec<BTreeSet<RepoPath>> {
        let graph = &self.graph;
        let has_stacks = graph.has_terragrunt_stacks();
        let of_root = |listed: &ListedRoot| match graph.find_named(&listed.root.name()) {
            Some(id) if has_stacks => graph.stacks_needed_by(id),
            _ => BTreeSet::new(),
        };
        self.roots.iter().map(of_root).collect()
    }

    /// Lists all the units of each listed stack, affected or not, apart from those that are excluded.
    pub(crate) fn list_every_unit(&mut self, selection: &Selection, rules: &Rules) {
        let is_reported = selection.reported(&self.deployments, rules);
        let groups = Groups::new(&self.graph, rules);
        for root in &mut self.roots {
            root.list_every_unit(&self.deployments, &is_reported, &groups);
        }
    }

    /// The units of the listed stacks that an `exclude` rule names.
    pub(crate) fn excluded_units(&self, rules: &Rules) -> Vec<&RepoPath> {
        let graph = &*self.deployments;
        let exclusion = graph.exclusion(rules);
        let parts = self
            .roots
            .iter()
            .flat_map(|root| graph.of_root(root.path()));
        let excluded = parts.filter(|id| exclusion.covers(&graph[*id]));
        excluded.filter_map(|id| graph[id].unit_dir()).collect()
    }

    /// The listed stacks that have units which are not listed.
    pub(crate) fn partly_listed_stacks(&self) -> Vec<&RepoPath> {
        let is_partial = |root: &&ListedRoot| {
            let listed = root.units.as_ref();
            listed.is_some_and(|units| units.len() < self.deployments.of_root(root.path()).count())
        };
        let stacks = self.roots.iter().filter(is_partial);
        stacks.map(ListedRoot::path).collect()
    }
}

impl ListedRoot {
    /// For a stack of which it is not known which units are affected. `graph` has each unit on its own.
    pub(super) fn list_every_unit(
        &mut self,
        graph: &Graph,
        is_reported: &PerDeployment<bool>,
        groups: &Groups<'_>,
    ) {
        let ids = graph.of_root(self.path());
        let units: Vec<DeploymentId> = ids.filter(|id| graph[*id].unit.is_some()).collect();
        if units.is_empty() {
            return;
        }
        let reported = units.into_iter().filter(|id| is_reported[*id]);
        let listed = reported.map(|id| Self::new(graph, id, Selected::of(self), groups));
        self.units = Some(listed.collect());
    }

    /// Also lists those of its units that are among `selected`, which is for `graph`.
    pub(super) fn add_units(&mut self, graph: &Graph, selected: &Selections, groups: &Groups<'_>) {
        let Some(mut units) = self.units.take() else {
            return;
        };
        for id in graph.of_root(self.path()) {
            if let Some(selected) = &selected[id] {
                units.push(Self::new(graph, id, selected.clone(), groups));
            }
        }
        self.units = Some(unite_namesakes(units.into_iter()));
    }
}
