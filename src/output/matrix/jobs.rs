//! Divides a report's roots among jobs.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::select::Report;

/// The most that GitHub makes from one matrix.
pub(super) const MOST_JOBS: usize = 256;

pub(super) struct Job {
    pub(super) name: String,
    /// Indexes into the report's roots. Ascending, and so in the order to run them.
    pub(super) roots: Vec<usize>,
}

/// A job for each environment of each group, in the order of their first roots. A root in no group is a group of its own.
pub(super) fn by_group(report: &Report) -> Vec<Job> {
    let mut groups = FxHashMap::default();
    for (index, listed) in report.roots.iter().enumerate() {
        let key = (&listed.group, listed.root.environment_name());
        let job = groups.entry(key).or_insert_with(|| Job {
            name: listed.root.name().qualify(&listed.group),
            roots: Vec::new(),
        });
        job.roots.push(index);
    }
    let mut jobs: Vec<Job> = groups.into_values().collect();
    jobs.sort_unstable_by_key(|job| job.roots.first().copied());
    jobs
}

/// At most `most` jobs of similar size, which split no group and no chain of dependencies.
pub(super) fn into_shards(
    groups: &[Job],
    predecessors: &[Vec<usize>],
    most: NonZeroUsize,
) -> Vec<Job> {
    // The largest cluster first, each into the shard that is then the smallest.
    let mut clusters = clusters(groups, predecessors);
    clusters.sort_unstable_by_key(|roots| (Reverse(roots.len()), roots.first().copied()));
    let numbers = 1..=most.get().min(MOST_JOBS).min(clusters.len());
    let mut shards: Vec<Job> = numbers
        .map(|number| Job {
            name: format!("shard-{number}"),
            roots: Vec::new(),
        })
        .collect();
    for cluster in clusters {
        if let Some(smallest) = shards.iter_mut().min_by_key(|shard| shard.roots.len()) {
            smallest.roots.extend(cluster);
        }
    }
    for shard in &mut shards {
        shard.roots.sort_unstable();
    }
    shards
}

/// The sets of roots that must stay together, because a group or a dependency joins them.
fn clusters(groups: &[Job], predecessors: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut joined = UnionFind::new(predecessors.len());
    for group in groups {
        for pair in group.roots.windows(2) {
            joined.union(pair[0], pair[1]);
        }
    }
    for (root, predecessor) in edges(predecessors) {
        joined.union(root, predecessor);
    }
    let mut clusters: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (root, label) in joined.into_labeling().into_iter().enumerate() {
        clusters.entry(label).or_default().push(root);
    }
    clusters.into_values().collect()
}

/// Each root with one that it must follow.
pub(super) fn edges(predecessors: &[Vec<usize>]) -> impl Iterator<Item = (usize, usize)> {
    predecessors
        .iter()
        .enumerate()
        .flat_map(|(root, before)| before.iter().map(move |other| (root, *other)))
}
