//! A graph and changed paths in, one [`Report`] out. Knows nothing of git, HCL or formats.

mod change_set;
mod direct;
mod groups;
mod report;
mod spread;
mod unite;

use std::sync::Arc;

pub(crate) use change_set::{ChangeSet, Touched};
pub(crate) use direct::{Last, Watched};
pub(crate) use groups::{Groups, group_dir};
use rayon::prelude::*;
pub(crate) use report::{ListedRoot, Reason, RemovedRoot, Report, Status, Step};
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use spread::stranded_dependencies;

use crate::graph::{Graph, Order, Root, Rules};
use crate::repo::{RepoPath, Site};
use crate::warning::Code;

pub(crate) const MOST_REASONS: usize = 10;

/// All that is known of a change.
#[derive(Default)]
pub(crate) struct Evidence {
    pub(crate) changes: ChangeSet,
    pub(crate) history: History,
    /// For each root, the loose variable files that are guessed to be for it, with the variable that says so.
    pub(crate) guesses: FxHashMap<RepoPath, Vec<(usize, Site)>>,
}

/// What only the base can tell.
#[derive(Default)]
pub(crate) struct History {
    pub(crate) added: FxHashSet<RepoPath>,
    /// Dependents first.
    pub(crate) removed: Vec<RemovedRoot>,
    /// As they were at the base: the roots that are gone, and those whose state has moved.
    pub(crate) vacated: Vec<Arc<Root>>,
    /// The changes that reached a root at the base.
    pub(crate) reached: Vec<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub(crate) enum Dependents {
    #[default]
    All,
    Direct,
    None,
}

/// Which roots the user wants to hear of.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    /// Only roots at or beneath these are reported.
    pub(crate) paths: Vec<RepoPath>,
    pub(crate) dependents: Dependents,
    pub(crate) dependencies: bool,
    /// Lists the roots that nothing selects too, with this status.
    pub(crate) all: Option<Status>,
}

impl Selection {
    pub(crate) fn covers(&self, dir: &RepoPath) -> bool {
        self.paths.iter().any(|path| path.contains(dir))
    }

    /// For each root, whether it may be reported.
    pub(crate) fn reported(&self, graph: &Graph, rules: &Rules) -> Vec<bool> {
        let mut is_reported: Vec<bool> = graph
            .roots
            .iter()
            .map(|root| self.covers(&root.path))
            .collect();
        graph
            .named_by(&rules.exclude)
            .into_iter()
            .for_each(|root| is_reported[root] = false);
        is_reported
    }
}

pub(crate) fn select(
    graph: &Arc<Graph>,
    evidence: &Evidence,
    rules: &Rules,
    selection: &Selection,
) -> Report {
    let watched = evidence.watched(&rules.watches, graph);
    let is_reached: Vec<std::sync::atomic::AtomicBool> = evidence
        .changes
        .files
        .iter()
        .map(|_| false.into())
        .collect();
    let reach =
        |change: usize| is_reached[change].store(true, std::sync::atomic::Ordering::Relaxed);
    evidence.history.reached.iter().copied().for_each(reach);
    let direct = graph.roots.par_iter().enumerate().map(|(index, root)| {
        let reaches = evidence.reaches(index, root, &watched);
        reaches.iter().for_each(|found| reach(found.change));
        evidence.select_by(root, &reaches)
    });
    let mut selected: Vec<_> = direct.collect();

    let is_reported = selection.reported(graph, rules);
    spread::add_dependents(
        graph,
        evidence,
        &rules.depends,
        selection.dependents,
        &mut selected,
    );
    if selection.dependencies {
        spread::add_dependencies(graph, &is_reported, &mut selected);
    }
    let is_listed: Vec<bool> = (0..selected.len())
        .map(|root| is_reported[root] && (selected[root].is_some() || selection.all.is_some()))
        .collect();

    let (order, groups) = (Order::new(graph), Groups::new(graph, rules));
    let waves = order.waves(|root| is_listed[root]);
    let listed = selected
        .into_iter()
        .enumerate()
        .filter(|(index, _)| is_listed[*index])
        .filter_map(|(index, selected)| {
            let root = graph.roots[index].clone();
            let mut needed: Vec<usize> = graph
                .dependencies_of(index)
                .map(|(other, _)| other)
                .collect();
            needed.sort_unstable();
            needed.dedup();
            let direct::Selected {
                status,
                reasons,
                more_reasons,
            } = selected.or(selection.all.map(|status| direct::Selected {
                status,
                reasons: Vec::new(),
                more_reasons: 0,
            }))?;
            let depends_on = needed
                .into_iter()
                .map(|other| graph.roots[other].path.clone())
                .collect();
            Some(ListedRoot {
                group: groups.name_for(&root.path),
                root,
                status,
                wave: waves[index],
                depends_on,
                reasons,
                more_reasons,
                stack: None,
            })
        });
    let mut roots: Vec<ListedRoot> = listed.collect();
    // Stable, and so by path within a wave.
    roots.sort_by_key(|root| root.wave);

    let unmatched =
        evidence
            .changes
            .files
            .iter()
            .zip(is_reached)
            .filter_map(|(touched, is_reached)| {
                (!is_reached.into_inner()).then(|| touched.change.path.clone())
            });
    let removed = evidence
        .history
        .removed
        .iter()
        .filter(|root| selection.covers(&root.path))
        .cloned()
        .collect();
    let own_warnings = roots
        .iter()
        .flat_map(|listed| &listed.root.warnings)
        .filter(|warning| warning.code != Code::UnknownPath);
    let warnings: Vec<_> = own_warnings
        .cloned()
        .chain(graph.warnings(&order, |root| is_listed[root]))
        .collect();
    let mut report = Report {
        roots,
        removed,
        unmatched: unmatched.collect(),
        graph: graph.clone(),
        ..Report::default()
    };
    report.add_warnings(warnings.into_iter().chain(graph.dangling_rules(rules)));
    report
}
