//! Each root's filter: its own inputs, and those of the roots that it depends on.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::coverage::Needed;
use super::{Coverage, Glob};
use crate::analysis::Analysis;
use crate::graph::{Deployment, DeploymentId, Graph, Order, PerDeployment};
use crate::repo::RepoPath;
use crate::select::{Dependents, Groups};

/// One root's filter.
pub(crate) struct Triggers {
    pub(crate) root: Arc<Deployment>,
    pub(crate) group: String,
    pub(crate) wave: u32,
    pub(crate) globs: Vec<Glob>,
    /// Other roots that the globs take in although nothing in them is an input.
    pub(crate) except: Vec<RepoPath>,
}

/// The filters of the reported roots, by wave and then by path.
pub(crate) fn of_roots(
    analysis: &Analysis,
    is_reported: &PerDeployment<bool>,
    dependents: Dependents,
) -> Vec<Triggers> {
    let graph = &*analysis.graph;
    let coverage = Coverage::new(analysis);
    let waves = Order::new(graph).waves(|id| is_reported[id]);
    let groups = Groups::new(graph, &analysis.rules);

    let filter_of = |id: DeploymentId| {
        let mut needed = Needed::default();
        for other in affecting(graph, id, dependents) {
            coverage.add_deployment(&graph[other], &mut needed);
        }
        Triggers {
            root: graph[id].clone(),
            group: groups.name_for(&graph[id].path),
            wave: waves[id],
            except: needed.unneeded_roots(graph),
            globs: needed.into_globs(),
        }
    };
    let reported: Vec<DeploymentId> = is_reported.ids().filter(|id| is_reported[*id]).collect();
    let mut filters: Vec<Triggers> = reported.into_par_iter().map(filter_of).collect();
    filters.sort_by_key(|filter| filter.wave);
    filters
}

/// The deployment itself, and those whose changes reach it as a dependent.
fn affecting(graph: &Graph, id: DeploymentId, dependents: Dependents) -> FxHashSet<DeploymentId> {
    let mut found = FxHashSet::from_iter([id]);
    if dependents == Dependents::None {
        return found;
    }
    let mut waiting = vec![id];
    while let Some(next) = waiting.pop() {
        for (other, _) in graph.dependencies_of(next) {
            if found.insert(other) && dependents == Dependents::All {
                waiting.push(other);
            }
        }
    }
    found
}
