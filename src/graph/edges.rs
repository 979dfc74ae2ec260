//! The graph itself: deployments, and an edge for each dependency.

use std::ops::Index;
use std::sync::Arc;

use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use super::dependencies::{Dependency, Resolver};
use super::deployment::{Deployment, Reference, Referent};
use super::id::{DeploymentId, PerDeployment};
use super::rules::{Depends, RootMatcher, Rules};
use super::via::Via;
use crate::repo::{Globs, RepoPath};
use crate::warning::{Code, Warning};

#[derive(Debug, Default)]
pub(crate) struct Graph {
    /// Sorted by path.
    pub(crate) deployments: PerDeployment<Arc<Deployment>>,
    /// Edges run from a deployment to one that it depends on, once for each place that says so.
    edges: DiGraph<(), Dependency>,
    /// The references that Terragrunt refuses, each with the deployment that has it.
    refused: Vec<(DeploymentId, Warning)>,
}

fn node(id: DeploymentId) -> NodeIndex {
    NodeIndex::new(id.0)
}

fn id_of(node: NodeIndex) -> DeploymentId {
    DeploymentId(node.index())
}

impl Graph {
    pub(crate) fn new(deployments: Vec<Arc<Deployment>>, depends: &[Depends]) -> Self {
        let mut graph = Self::without_edges(deployments);
        let mut edges = Vec::new();
        let mut resolver = Resolver::new(&graph.deployments);
        for (id, deployment) in graph.deployments.iter() {
            for reference in &deployment.references {
                let found = resolver.resolve(&reference.to);
                if let Some(warning) = refusal(deployment, reference, &found) {
                    graph.refused.push((id, warning));
                }
                edges.extend(
                    found
                        .into_iter()
                        .map(|other| (id, other, reference.dependency())),
                );
            }
        }
        for rule in depends {
            let others = graph.named_by(&rule.on);
            for id in graph.named_by(&rule.roots) {
                edges.extend(others.iter().map(|other| (id, *other, rule.dependency())));
            }
        }
        for (from, to, dependency) in edges {
            // With `roots = ["live/*"]` and `on = ["live/network"]`, the network does not wait for itself.
            if from != to {
                graph.edges.add_edge(node(from), node(to), dependency);
            }
        }
        graph
    }

    fn without_edges(mut deployments: Vec<Arc<Deployment>>) -> Self {
        deployments.sort_by(|a, b| a.path.cmp(&b.path));
        deployments.dedup_by(|a, b| a.path == b.path);
        let mut edges = DiGraph::with_capacity(deployments.len(), deployments.len());
        for _ in &deployments {
            edges.add_node(());
        }
        Self {
            deployments: deployments.into(),
            edges,
            refused: Vec::new(),
        }
    }

    /// The deployments and dependencies of all `graphs`. Of deployments with one path, the first stands for all.
    pub(crate) fn united(graphs: &[&Self]) -> Self {
        let all = graphs.iter().flat_map(|graph| graph.deployments.values());
        let mut united = Self::without_edges(all.cloned().collect());
        for graph in graphs {
            for edge in graph.edges.edge_references() {
                let from = united.find(&graph[id_of(edge.source())].path);
                let to = united.find(&graph[id_of(edge.target())].path);
                if let (Some(from), Some(to)) = (from, to) {
                    united
                        .edges
                        .add_edge(node(from), node(to), edge.weight().clone());
                }
            }
        }
        united
    }

    pub(crate) fn find(&self, path: &RepoPath) -> Option<DeploymentId> {
        let found = self
            .deployments
            .values()
            .binary_search_by(|deployment| deployment.path.cmp(path));
        found.ok().map(DeploymentId)
    }

    /// The directories of the roots, sorted.
    pub(crate) fn root_paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.deployments
            .values()
            .iter()
            .map(|deployment| &deployment.path)
    }

    pub(crate) fn matcher<'a>(&self, globs: &'a Globs) -> RootMatcher<'a> {
        RootMatcher::new(globs, |path| self.find(path).is_some())
    }

    /// The deployments of the roots that `globs` name.
    pub(crate) fn named_by(&self, globs: &Globs) -> Vec<DeploymentId> {
        if globs.is_empty() {
            return Vec::new();
        }
        let matcher = self.matcher(globs);
        self.deployments
            .ids()
            .filter(|id| matcher.matches(&self[*id].path))
            .collect()
    }

    pub(crate) fn dependencies_of(
        &self,
        id: DeploymentId,
    ) -> impl Iterator<Item = (DeploymentId, &Dependency)> {
        self.edges
            .edges(node(id))
            .map(|edge| (id_of(edge.target()), edge.weight()))
    }

    pub(crate) fn dependents_of(
        &self,
        id: DeploymentId,
    ) -> impl Iterator<Item = (DeploymentId, &Dependency)> {
        self.edges
            .edges_directed(node(id), Direction::Incoming)
            .map(|edge| (id_of(edge.source()), edge.weight()))
    }

    /// Dependencies come before their dependents.
    pub(super) fn strongly_connected_groups(&self) -> Vec<Vec<DeploymentId>> {
        // Kosaraju's algorithm does not recurse, so a chain of any length is safe.
        petgraph::algo::kosaraju_scc(&self.edges)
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
            .map(|(_, warning)| warning.clone())
            .collect()
    }

    /// A `watch` or `depends` block whose roots are mistyped would do nothing, in silence.
    pub(crate) fn dangling_rules(&self, rules: &Rules) -> Vec<Warning> {
        let mut written = Vec::new();
        for watch in &rules.watches {
            written.extend(watch.roots.as_ref().zip(watch.site.as_ref()));
        }
        for rule in &rules.depends {
            written.extend([(&rule.roots, &rule.site), (&rule.on, &rule.site)]);
        }
        let mut warnings = Vec::new();
        for (globs, site) in written {
            for text in globs.texts() {
                if Globs::new([text]).is_ok_and(|glob| self.named_by(&glob).is_empty()) {
                    let warning = Warning::new(Code::Dangling, format!("{text:?} names no root"));
                    warnings.push(warning.with_cure("Correct it or remove it").at(site));
                }
            }
        }
        warnings
    }
}

/// State is often another repository's, so only a path can be wrong.
fn refusal(from: &Deployment, reference: &Reference, found: &[DeploymentId]) -> Option<Warning> {
    let Referent::Directory(dir) = &reference.to else {
        return None;
    };
    let warning = if found.is_empty() && !reference.is_optional {
        Warning::new(
            Code::Dangling,
            format!("this dependency points at {dir}, which is no root"),
        )
    } else if *dir == from.path {
        Warning::new(Code::Cycle, format!("this makes {dir} depend on itself"))
    } else {
        return None;
    };
    Some(
        warning
            .with_cure("Correct its path or remove it")
            .at(&reference.site),
    )
}

impl Depends {
    pub(crate) fn dependency(&self) -> Dependency {
        Dependency {
            via: Via::Depends,
            site: self.site.clone(),
        }
    }
}

impl Index<DeploymentId> for Graph {
    type Output = Arc<Deployment>;

    fn index(&self, id: DeploymentId) -> &Arc<Deployment> {
        &self.deployments[id]
    }
}
