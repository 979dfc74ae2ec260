//! Each root's filter: its own inputs, and those of the roots that it depends on.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::coverage::Needed;
use super::{Coverage, Glob};
use crate::analysis::Analysis;
use crate::graph::{Deployment, DeploymentId, DeploymentName, Graph, Order};
use crate::select::{Dependents, Entries, Groups, Selection};

/// One root's filter.
pub(crate) struct Triggers {
    pub(crate) root: Arc<Deployment>,
    pub(crate) group: String,
    pub(crate) wave: u32,
    /// Those of earlier waves that it depends on directly, each with whether that is only a guess.
    pub(crate) after: BTreeMap<DeploymentName, bool>,
    pub(crate) globs: Vec<Glob>,
    /// Other roots, and other environments' files, that the globs take in although they are no input.
    pub(crate) except: Vec<Glob>,
}

/// The filters of the reported roots or environments, by wave and then by name.
pub(crate) fn of_selection(analysis: &Analysis, selection: &Selection) -> Vec<Triggers> {
    let graph = match selection.entries {
        Entries::Roots => &*analysis.graph,
        Entries::Environments => &*analysis.environments,
    };
    let is_reported = selection.reported_deployments(graph, &analysis.rules);
    let coverage = Coverage::new(analysis);
    let waves = Order::new(graph).waves(|id| is_reported[id]);
    let groups = Groups::new(graph, &analysis.rules);

    let filter_of = |id: DeploymentId| {
        let mut needed = Needed::default();
        for other in affecting(graph, id, selection.dependents) {
            coverage.add_deployment(&graph[other], &mut needed);
            coverage.add_declarations(&graph[other], &mut needed);
        }
        let mut except =
            Vec::from_iter(needed.unneeded_roots(graph).into_iter().map(Glob::beneath));
        except.extend(
            coverage
                .unneeded_files(&needed)
                .into_iter()
                .map(Glob::exact),
        );
        let mut after = BTreeMap::new();
        for (other, dependency) in graph.dependencies_of(id) {
            // The members of a cycle share a wave, and would wait for each other for ever.
            if waves[other] < waves[id] {
                *after.entry(graph[other].name()).or_insert(true) &= dependency.is_guess;
            }
        }
        Triggers {
            root: graph[id].clone(),
            after,
            group: groups.name_for(&graph[id].path),
            wave: waves[id],
            except,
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
        for (other, dependency) in graph.edges_from(next) {
            if dependency.effect.selects() && found.insert(other) && dependents == Dependents::All {
                waiting.push(other);
            }
        }
    }
    found
}
