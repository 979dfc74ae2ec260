//! The path filters that let another system start a root's plan whenever one of its inputs changes.

mod dialect;
mod glob;
mod inputs;

use std::sync::Arc;

pub(crate) use glob::Glob;
pub(crate) use inputs::Coverage;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::inputs::Needed;
use crate::analysis::Analysis;
use crate::graph::{Graph, Order, Root};
use crate::repo::RepoPath;
use crate::select::{Dependents, Groups};

/// One root's filter.
pub(crate) struct Triggers {
    pub(crate) root: Arc<Root>,
    pub(crate) group: String,
    pub(crate) wave: u32,
    pub(crate) globs: Vec<Glob>,
    /// Other roots that the globs take in although nothing in them is an input.
    pub(crate) except: Vec<RepoPath>,
}

/// The filters of the reported roots, by wave and then by path.
pub(crate) fn of_roots(
    analysis: &Analysis,
    is_reported: &[bool],
    dependents: Dependents,
) -> Vec<Triggers> {
    let (graph, coverage) = (&*analysis.graph, Coverage::new(analysis));
    let waves = Order::new(graph).waves(|root| is_reported[root]);
    let groups = Groups::new(graph, &analysis.rules);
    let reported = graph
        .roots
        .par_iter()
        .enumerate()
        .filter(|(index, _)| is_reported[*index]);
    let filters = reported.map(|(index, root)| {
        let mut needed = Needed::default();
        followed(graph, index, dependents)
            .into_iter()
            .for_each(|other| coverage.add(&graph.roots[other], &mut needed));
        Triggers {
            root: root.clone(),
            group: groups.name_for(&root.path),
            wave: waves[index],
            except: needed.unneeded_roots(graph),
            globs: needed.into_globs(),
        }
    });
    let mut filters: Vec<Triggers> = filters.collect();
    filters.sort_by_key(|filter| filter.wave);
    filters
}

/// The root, and those whose changes reach it as a dependent.
fn followed(graph: &Graph, root: usize, dependents: Dependents) -> FxHashSet<usize> {
    let (mut found, mut pending) = (FxHashSet::from_iter([root]), vec![root]);
    while let Some(next) = pending.pop() {
        if dependents == Dependents::All || (dependents == Dependents::Direct && next == root) {
            pending.extend(
                graph
                    .dependencies_of(next)
                    .map(|(other, _)| other)
                    .filter(|other| found.insert(*other)),
            );
        }
    }
    found
}

/// `globs` in order, without those that another covers.
pub(crate) fn fewest(mut globs: Vec<Glob>) -> Vec<Glob> {
    globs.sort_unstable();
    globs.dedup();
    let mut wild = FxHashMap::<&RepoPath, Vec<&Glob>>::default();
    globs
        .iter()
        .filter(|glob| !glob.is_exact())
        .for_each(|glob| wild.entry(&glob.base).or_default().push(glob));
    // Of two spellings of the same thing, the first stays.
    let replaces = |wide: &Glob, glob: &Glob| {
        wide != glob && wide.covers(glob) && (wide < glob || !glob.covers(wide))
    };
    let is_covered = |glob: &Glob| {
        glob.base
            .ancestors()
            .filter_map(|dir| wild.get(&dir))
            .flatten()
            .any(|wide| replaces(wide, glob))
    };
    globs
        .iter()
        .filter(|glob| !is_covered(glob))
        .cloned()
        .collect()
}
