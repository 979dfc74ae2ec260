//! Roots, their inputs and the dependencies between them. Knows nothing of HCL syntax or of git.

mod declared;
mod dependencies;
mod inputs;
mod order;
mod root;
mod rules;
mod stack;
mod state;

use std::sync::Arc;

pub(crate) use declared::{Archive, Filter, Repository, Workspace};
pub(crate) use dependencies::{Dependency, Providers};
pub(crate) use inputs::{Files, Holder, Inputs, Look, Sense, Target, Via};
pub(crate) use order::Order;
use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
pub(crate) use root::{Need, Root, RootKind, State, Wanted};
pub(crate) use rules::{Depends, Rules, Watch};
pub(crate) use stack::{Approval, Removal, StackDeployment, StackEffect};
pub(crate) use state::Address;

use crate::repo::{Globs, RepoPath, Site};
use crate::warning::{Code, Warning, some_of};

/// Roots are named by their index in `roots`.
#[derive(Debug, Default)]
pub(crate) struct Graph {
    /// Sorted by path.
    pub(crate) roots: Vec<Arc<Root>>,
    /// Edges run from a root to one that it depends on, once for each place that says so.
    dependencies: DiGraph<(), Dependency>,
    /// The Terragrunt dependencies that name no root: who has each, what it names, and where.
    dangling: Vec<(usize, RepoPath, Site)>,
}

impl Graph {
    pub(crate) fn new(mut roots: Vec<Arc<Root>>, depends: &[Depends]) -> Self {
        roots.sort_by(|a, b| a.path.cmp(&b.path));
        let mut graph = Self {
            dependencies: DiGraph::with_capacity(roots.len(), roots.len()),
            roots,
            dangling: Vec::new(),
        };
        let mut edges = Vec::new();
        let mut providers = Providers::new(&graph.roots);
        for (index, root) in graph.roots.iter().enumerate() {
            graph.dependencies.add_node(());
            let found: Vec<Vec<usize>> = root
                .needs
                .iter()
                .map(|need| providers.of(&need.wanted))
                .collect();
            for (need, providers) in root.needs.iter().zip(&found) {
                edges.extend(
                    providers
                        .iter()
                        .map(|provider| (index, *provider, need.dependency())),
                );
                // State is often another repository's, so only a path can dangle.
                if let (Wanted::Dir(dir), []) = (&need.wanted, &providers[..]) {
                    graph.dangling.push((index, dir.clone(), need.site.clone()));
                }
            }
        }
        for rule in depends {
            let (dependency, providers) = (
                Dependency {
                    via: Via::Depends,
                    site: rule.site.clone(),
                },
                graph.named_by(&rule.on),
            );
            for root in graph.named_by(&rule.roots) {
                // With `roots = ["live/*"]` and `on = ["live/network"]`, the network does not wait for itself.
                edges.extend(
                    providers
                        .iter()
                        .map(|provider| (root, *provider, dependency.clone())),
                );
            }
        }
        for (from, to, dependency) in edges.into_iter().filter(|(from, to, _)| from != to) {
            graph
                .dependencies
                .add_edge(NodeIndex::new(from), NodeIndex::new(to), dependency);
        }
        graph
    }

    /// The roots and dependencies of all `graphs`. Of roots with one path, the first stands for all.
    pub(crate) fn united(graphs: &[&Self]) -> Self {
        let mut roots: Vec<Arc<Root>> = graphs
            .iter()
            .flat_map(|graph| graph.roots.iter().cloned())
            .collect();
        roots.sort_by(|a, b| a.path.cmp(&b.path));
        roots.dedup_by(|a, b| a.path == b.path);
        let mut united = Self::new(roots, &[]);
        united.dependencies.clear_edges();
        for (graph, edge) in graphs.iter().flat_map(|graph| {
            graph
                .dependencies
                .edge_references()
                .map(move |edge| (graph, edge))
        }) {
            let node = |old: NodeIndex| {
                united
                    .find(&graph.roots[old.index()].path)
                    .map(NodeIndex::new)
            };
            if let Some((from, to)) = node(edge.source()).zip(node(edge.target())) {
                united
                    .dependencies
                    .add_edge(from, to, edge.weight().clone());
            }
        }
        united
    }

    pub(crate) fn find(&self, path: &RepoPath) -> Option<usize> {
        self.roots.binary_search_by(|root| root.path.cmp(path)).ok()
    }

    /// The roots that `globs` name. A plain path that is no root itself names the roots beneath it.
    pub(crate) fn named_by(&self, globs: &Globs) -> Vec<usize> {
        let folders: Vec<RepoPath> = globs
            .plain_paths()
            .filter(|path| self.find(path).is_none())
            .collect();
        let is_named = |path: &RepoPath| {
            globs.names_dir(path) || folders.iter().any(|folder| folder.contains(path))
        };
        (0..self.roots.len())
            .filter(|index| !globs.is_empty() && is_named(&self.roots[*index].path))
            .collect()
    }

    pub(crate) fn dependencies_of(
        &self,
        root: usize,
    ) -> impl Iterator<Item = (usize, &Dependency)> {
        self.dependencies
            .edges(NodeIndex::new(root))
            .map(|edge| (edge.target().index(), edge.weight()))
    }

    pub(crate) fn dependents_of(&self, root: usize) -> impl Iterator<Item = (usize, &Dependency)> {
        let edges = self
            .dependencies
            .edges_directed(NodeIndex::new(root), Direction::Incoming);
        edges.map(|edge| (edge.source().index(), edge.weight()))
    }

    /// A `watch` or `depends` block whose roots are mistyped would do nothing, in silence.
    pub(crate) fn dangling_rules(&self, rules: &Rules) -> Vec<Warning> {
        let watches = rules
            .watches
            .iter()
            .filter_map(|watch| watch.roots.as_ref().zip(watch.site.as_ref()));
        let depends = rules
            .depends
            .iter()
            .flat_map(|rule| [(&rule.roots, &rule.site), (&rule.on, &rule.site)]);
        let each = watches
            .chain(depends)
            .flat_map(|(globs, site)| globs.texts().iter().map(move |text| (text, site)));
        let unmatched = each.filter(|(text, _)| {
            Globs::new([text]).is_ok_and(|glob| self.named_by(&glob).is_empty())
        });
        unmatched
            .map(|(text, site)| {
                Warning::new(
                    Code::Dangling,
                    format!("{text:?} names no root. Correct it or remove it"),
                )
                .at(site)
            })
            .collect()
    }

    /// The `dangling` and `cycle` warnings that concern the chosen roots.
    pub(crate) fn warnings(
        &self,
        order: &Order<'_>,
        is_chosen: impl Fn(usize) -> bool,
    ) -> Vec<Warning> {
        let dangling = self.dangling.iter().filter(|(root, ..)| is_chosen(*root)).map(|(_, dir, site)| {
            let message = format!("this dependency points at {dir}, which is no root. Correct its path or remove it");
            Warning::new(Code::Dangling, message).at(site)
        });
        let cycles = order
            .cycles()
            .filter(|members| members.iter().any(|root| is_chosen(*root)))
            .filter_map(|members| {
                let mut members = members.to_vec();
                members.sort_unstable();
                let closing = self
                    .dependencies_of(members[0])
                    .filter(|(other, _)| members.binary_search(other).is_ok());
                let site = closing.map(|(_, dependency)| &dependency.site).min()?;
                let names = some_of(members.iter().map(|root| &self.roots[*root].path));
                Some(
                    Warning::new(
                        Code::Cycle,
                        format!(
                            "these roots depend on each other, so no order suits them: {names}"
                        ),
                    )
                    .at(site),
                )
            });
        dangling.chain(cycles).collect()
    }
}
