//! The graph itself: deployments, and an edge for each dependency.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;
use std::sync::Arc;

use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{EdgeFiltered, EdgeRef};

use rustc_hash::{FxHashMap, FxHashSet};

use super::dependencies::Dependency;
use super::deployment::{Deployment, Referent, RootKind};
use super::environment::DeploymentName;
use super::id::{DeploymentId, PerDeployment};
use super::linker::Linker;
use super::refusal::Refusal;
use super::rules::{Depends, Exclusion, RootMatcher, Rules};
use super::via::Via;
use crate::repo::{Globs, RepoPath, Site};
use crate::warning::{Code, Warning};

#[derive(Debug, Default)]
pub(crate) struct Graph {
    /// Sorted by name.
    pub(crate) deployments: PerDeployment<Arc<Deployment>>,
    /// Edges run from a deployment to one that it depends on, once for each place that says so.
    edges: DiGraph<(), Dependency>,
    /// The references that Terragrunt refuses, each with the deployment that has it.
    refused: Vec<(DeploymentId, Refusal)>,
    /// Where a deployment reads a state that no deployment is known or guessed to write.
    unmatched_reads: Vec<(DeploymentId, Site)>,
}

fn sort_key(deployment: &Deployment) -> (&RepoPath, Option<&str>, Option<&RepoPath>) {
    (
        &deployment.path,
        deployment.environment_name(),
        deployment.unit_dir(),
    )
}

fn node(id: DeploymentId) -> NodeIndex {
    NodeIndex::new(id.0)
}

fn id_of(node: NodeIndex) -> DeploymentId {
    DeploymentId(node.index())
}

impl Graph {
    pub(crate) fn new(deployments: Vec<Arc<Deployment>>, rules: &Rules) -> Self {
        let mut graph = Self::without_edges(deployments);
        let mut edges = Vec::new();
        let mut linker = Linker::new(&graph.deployments);
        for (id, deployment) in graph.deployments.iter() {
            let mut reads = BTreeMap::<&Site, bool>::new();
            for reference in &deployment.references {
                let found = linker.targets(id, reference);
                if let Some(refusal) = Refusal::of(deployment, reference, found.is_empty()) {
                    graph.refused.push((id, refusal));
                }
                if matches!(reference.to, Referent::State(_)) {
                    *reads.entry(&reference.site).or_default() |= !found.is_empty();
                }
                for (other, dependency) in found {
                    if reference.relation.is_reversed() {
                        edges.push((other, id, dependency));
                    } else {
                        edges.push((id, other, dependency));
                    }
                }
            }
            reads.retain(|_, is_matched| !*is_matched);
            graph
                .unmatched_reads
                .extend(reads.into_keys().map(|site| (id, site.clone())));
        }
        for rule in &rules.depends {
            let dependents = graph.named_by(&rule.roots);
            let named = graph.named_by(&rule.on);
            for id in &dependents {
                for other in linker.in_same_environment(*id, &named) {
                    // The parts of a root that is named on both sides must not all wait for each other.
                    let is_mutual = graph[other].path == graph[*id].path
                        && named.binary_search(id).is_ok()
                        && dependents.binary_search(&other).is_ok();
                    if !is_mutual {
                        edges.push((*id, other, rule.dependency()));
                    }
                }
            }
        }
        let is_ruled_out = graph.ruled_out(rules);
        edges.retain(|(from, to, _)| !is_ruled_out(&graph[*from], &graph[*to]));
        for (from, to, dependency) in edges {
            // A root may read its own state, and does not wait for itself.
            if from != to {
                graph.edges.add_edge(node(from), node(to), dependency);
            }
        }
        graph
    }

    fn without_edges(mut deployments: Vec<Arc<Deployment>>) -> Self {
        deployments.sort_by(|a, b| sort_key(a).cmp(&sort_key(b)));
        deployments.dedup_by(|a, b| sort_key(a) == sort_key(b));
        let mut edges = DiGraph::with_capacity(deployments.len(), deployments.len());
        for _ in &deployments {
            edges.add_node(());
        }
        Self {
            deployments: deployments.into(),
            edges,
            refused: Vec::new(),
            unmatched_reads: Vec::new(),
        }
    }

    /// The deployments and dependencies of all `graphs`. Of deployments with one name, the first stands for all.
    pub(crate) fn united(graphs: &[&Self]) -> Self {
        let all = graphs.iter().flat_map(|graph| graph.deployments.values());
        let mut united = Self::without_edges(all.cloned().collect());
        for graph in graphs {
            let ids = graph
                .deployments
                .map(|_, deployment| united.find_named(&deployment.name()));
            united.copy_edges(graph, &ids);
        }
        united
    }

    /// The graph of `wholes`, each of which is one of the deployments here, or a root that stands for all of its own.
    ///
    /// One depends on another when any of its deployments here does.
    pub(crate) fn gathered_into(&self, wholes: Vec<Arc<Deployment>>) -> Self {
        let mut graph = Self::without_edges(wholes);
        let ids = self.deployments.map(|_, deployment| {
            graph
                .find_named(&deployment.name())
                .or_else(|| graph.find(&deployment.path))
        });
        graph.copy_edges(self, &ids);
        for (id, refusal) in &self.refused {
            graph
                .refused
                .extend(ids[*id].map(|root| (root, refusal.clone())));
        }
        for (id, site) in &self.unmatched_reads {
            graph
                .unmatched_reads
                .extend(ids[*id].map(|root| (root, site.clone())));
        }
        graph
    }

    /// `ids` give the place here of each deployment of `other`.
    fn copy_edges(&mut self, other: &Self, ids: &PerDeployment<Option<DeploymentId>>) {
        let mut seen = FxHashSet::default();
        for edge in other.edges.edge_references() {
            let dependency = edge.weight();
            if let (Some(from), Some(to)) = (ids[id_of(edge.source())], ids[id_of(edge.target())])
                && from != to
                && seen.insert((from, to, dependency))
            {
                self.edges
                    .add_edge(node(from), node(to), dependency.clone());
            }
        }
    }

    /// The first deployment of the root at `path`.
    pub(crate) fn find(&self, path: &RepoPath) -> Option<DeploymentId> {
        self.of_root(path).next()
    }

    pub(crate) fn find_named(&self, name: &DeploymentName) -> Option<DeploymentId> {
        let wanted = (&name.root, name.environment.as_deref(), name.unit.as_ref());
        let found = self
            .deployments
            .values()
            .binary_search_by(|deployment| sort_key(deployment).cmp(&wanted));
        found.ok().map(DeploymentId)
    }

    /// Every deployment of the root at `path`.
    pub(crate) fn of_root(&self, path: &RepoPath) -> impl Iterator<Item = DeploymentId> + use<> {
        let all = self.deployments.values();
        let start = all.partition_point(|deployment| deployment.path < *path);
        let count = all[start..]
            .iter()
            .take_while(|deployment| deployment.path == *path)
            .count();
        (start..start + count).map(DeploymentId)
    }

    /// A note for each place where a chosen deployment reads a state whose writer is not found.
    pub(crate) fn unmatched_reads(&self, is_chosen: impl Fn(DeploymentId) -> bool) -> Vec<Warning> {
        let note = Warning::new(
            Code::UnmatchedState,
            "no root here is known to write the state that this reads",
        )
        .with_cure("If one does, name it in a `depends` block");
        let chosen = self.unmatched_reads.iter().filter(|(id, _)| is_chosen(*id));
        let mut notes: Vec<Warning> = chosen.map(|(_, site)| note.clone().at(site)).collect();
        notes.sort_unstable();
        notes.dedup();
        notes
    }

    /// The directory of each deployment's root, sorted.
    pub(crate) fn root_paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.deployments
            .values()
            .iter()
            .map(|deployment| &deployment.path)
    }

    /// The unit of a Terragrunt stack that is generated in `dir`.
    pub(crate) fn find_unit(&self, dir: &RepoPath) -> Option<DeploymentId> {
        let mut above = dir.ancestors().flat_map(|stack| self.of_root(&stack));
        above.find(|id| self[*id].unit_dir() == Some(dir))
    }

    pub(crate) fn matcher(&self, globs: &Globs) -> RootMatcher {
        RootMatcher::new(globs, |path| {
            self.find(path).is_some() || self.find_unit(path).is_some()
        })
    }

    pub(crate) fn exclusion(&self, rules: &Rules) -> Exclusion {
        let each = rules.exclude.each();
        Exclusion {
            globs: each.map(|(_, glob)| self.matcher(&glob)).collect(),
        }
    }

    /// Tells whether an `independent` block rules out an edge from the first deployment to the second.
    pub(crate) fn ruled_out(
        &self,
        rules: &Rules,
    ) -> impl Fn(&Deployment, &Deployment) -> bool + use<> {
        let mut by_root = FxHashMap::<RepoPath, BTreeSet<usize>>::default();
        let mut blocks = Vec::new();
        for rule in &rules.independent {
            for id in self.named_by(&rule.roots) {
                by_root
                    .entry(self[id].path.clone())
                    .or_default()
                    .insert(blocks.len());
            }
            blocks.push((self.matcher(&rule.roots), self.matcher(&rule.of)));
        }
        move |from, to| {
            let mut own = by_root
                .get(&from.path)
                .into_iter()
                .flatten()
                .map(|at| &blocks[*at]);
            own.any(|(roots, of)| roots.names_all_of(from) && of.names_all_of(to))
        }
    }

    /// The deployments that `globs` name, sorted.
    pub(crate) fn named_by(&self, globs: &Globs) -> Vec<DeploymentId> {
        let positions = self
            .matcher(globs)
            .among(self.deployments.values(), |deployment| deployment);
        positions.into_iter().map(DeploymentId).collect()
    }

    pub(crate) fn has_terragrunt_stacks(&self) -> bool {
        let mut all = self.deployments.values().iter();
        all.any(|deployment| deployment.kind == RootKind::TerragruntStack)
    }

    /// The Terragrunt stacks that must be generated before Terragrunt can start in the directory of `id`.
    ///
    /// A stack that is taken as a whole is not among its own, since it is generated by the command that runs it.
    pub(crate) fn stacks_needed_by(&self, id: DeploymentId) -> BTreeSet<RepoPath> {
        if !self[id].kind.is_terragrunt() {
            return BTreeSet::new();
        }
        let mut stacks = BTreeSet::new();
        for other in self.evaluated_by_terragrunt([id]) {
            if self[other].kind == RootKind::TerragruntStack {
                stacks.insert(self[other].path.clone());
            }
        }
        if self[id].unit.is_none() {
            stacks.remove(&self[id].path);
        }
        stacks
    }

    /// `starts`, and all that Terragrunt may ask for outputs on their behalf.
    pub(crate) fn evaluated_by_terragrunt(
        &self,
        starts: impl IntoIterator<Item = DeploymentId>,
    ) -> BTreeSet<DeploymentId> {
        let mut pending = Vec::from_iter(starts);
        let mut found = BTreeSet::from_iter(pending.iter().copied());
        while let Some(id) = pending.pop() {
            if self[id].may_have_unseen_dependency() {
                return self.deployments.ids().collect();
            }
            for (other, dependency) in self.dependencies_of(id) {
                if dependency.via == Via::Dependency && found.insert(other) {
                    pending.push(other);
                }
            }
        }
        found
    }

    /// Those that `id` must run after.
    pub(crate) fn dependencies_of(
        &self,
        id: DeploymentId,
    ) -> impl Iterator<Item = (DeploymentId, &Dependency)> {
        self.edges_from(id)
            .filter(|(_, dependency)| dependency.effect.orders())
    }

    /// Every edge that starts at `id`, whatever its effect.
    pub(crate) fn edges_from(
        &self,
        id: DeploymentId,
    ) -> impl Iterator<Item = (DeploymentId, &Dependency)> {
        self.edges
            .edges(node(id))
            .map(|edge| (id_of(edge.target()), edge.weight()))
    }

    /// Those that are selected when `id` is.
    pub(crate) fn dependents_of(
        &self,
        id: DeploymentId,
    ) -> impl Iterator<Item = (DeploymentId, &Dependency)> {
        self.edges
            .edges_directed(node(id), Direction::Incoming)
            .filter(|edge| edge.weight().effect.selects())
            .map(|edge| (id_of(edge.source()), edge.weight()))
    }

    /// Dependencies come before their dependents.
    pub(super) fn strongly_connected_groups(&self) -> Vec<Vec<DeploymentId>> {
        let order = EdgeFiltered::from_fn(&self.edges, |edge| edge.weight().effect.orders());
        // Kosaraju's algorithm does not recurse, so a chain of any length is safe.
        petgraph::algo::kosaraju_scc(&order)
            .into_iter()
            .map(|group| group.into_iter().map(id_of).collect())
            .collect()
    }

    /// A warning for each reference of a chosen deployment that Terragrunt refuses.
    pub(crate) fn refused_references(
        &self,
        is_chosen: impl Fn(DeploymentId) -> bool,
    ) -> Vec<Warning> {
        self.refused
            .iter()
            .filter(|(id, _)| is_chosen(*id))
            .map(|(_, refusal)| refusal.warning())
            .collect()
    }

    /// A block of the configuration file whose roots are mistyped would do nothing, in silence.
    pub(crate) fn dangling_rules(&self, rules: &Rules) -> Vec<Warning> {
        let mut written = Vec::new();
        for watch in &rules.watches {
            written.extend(watch.roots.as_ref().zip(watch.site.as_ref()));
        }
        for rule in &rules.depends {
            written.extend([(&rule.roots, &rule.site), (&rule.on, &rule.site)]);
        }
        for rule in &rules.independent {
            written.extend([(&rule.roots, &rule.site), (&rule.of, &rule.site)]);
        }
        let mut warnings = Vec::new();
        for (globs, site) in written {
            for (text, glob) in globs.each() {
                if self.named_by(&glob).is_empty() {
                    let warning = Warning::new(Code::Dangling, format!("{text:?} names no root"));
                    warnings.push(warning.with_cure("Correct it or remove it").at(site));
                }
            }
        }
        warnings
    }
}

impl Depends {
    pub(crate) fn dependency(&self) -> Dependency {
        Dependency {
            via: if self.effect.selects() {
                Via::Depends
            } else {
                Via::After
            },
            effect: self.effect,
            site: self.site.clone(),
            is_guess: false,
        }
    }
}

impl Index<DeploymentId> for Graph {
    type Output = Arc<Deployment>;

    fn index(&self, id: DeploymentId) -> &Arc<Deployment> {
        &self.deployments[id]
    }
}
