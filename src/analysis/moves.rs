//! Which added root is a removed one under a new name.

use std::cmp::{Ordering, Reverse};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Address, Deployment, Graph};
use crate::names::Owner;
use crate::repo::{ObjectId, RepoPath, Snapshot};

/// Without the same state, two roots are one only when they have this share of their files in common.
const LEAST_PERCENT: usize = 50;
/// How many added roots are kept as candidates for each removed one, and how many are tried on each side of it.
const MOST_CANDIDATES: usize = 16;

/// How much an added root is like a removed one. The fields are in the order of their weight.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    has_same_state: bool,
    percent_of_files: usize,
    /// Among equals, such as copies of one unit, the nearest name wins.
    same_names: usize,
}

/// For each removed root that has moved, its new path. The same state says so; failing that, mostly the same files.
pub(super) fn pair(
    base: &Snapshot,
    removed: &[&Arc<Deployment>],
    head: &Snapshot,
    added: &[&Arc<Deployment>],
) -> FxHashMap<RepoPath, RepoPath> {
    let mut moved_to = FxHashMap::default();
    if removed.is_empty() || added.is_empty() {
        return moved_to;
    }
    let index = AddedRoots::new(head, added);
    let mut pairs = Vec::new();
    for old in removed {
        let mut candidates = index.candidates_for(old, &contents(base, &old.path));
        candidates.sort_unstable_by_key(|(likeness, new)| (Reverse(*likeness), *new));
        candidates.truncate(MOST_CANDIDATES);
        for (likeness, new) in candidates {
            pairs.push((Reverse(likeness), &old.path, new));
        }
    }
    pairs.sort_unstable();

    let mut taken = FxHashSet::default();
    for (_, old, new) in pairs {
        if !moved_to.contains_key(old) && taken.insert(new) {
            moved_to.insert(old.clone(), new.clone());
        }
    }
    moved_to
}

/// Adds the removed roots whose very state a root that was there before has taken over.
pub(super) fn add_takeovers(
    removed: &[&Arc<Deployment>],
    head: &Graph,
    moved_to: &mut FxHashMap<RepoPath, RepoPath>,
) {
    if removed.len() == moved_to.len() {
        return;
    }
    let mut writers = FxHashMap::default();
    for new in head.deployments.values() {
        for address in telling_states(new).filter(|address| address.is_exact()) {
            writers.entry(address).or_insert(&new.path);
        }
    }
    for old in removed {
        if let Some(new) = telling_states(old).find_map(|address| writers.get(address)) {
            moved_to.entry(old.path.clone()).or_insert((*new).clone());
        }
    }
}

/// The root or unit that has the state of `unit`, which has left its stack.
pub(super) fn new_place_of_unit(unit: &Deployment, head: &Graph) -> Option<RepoPath> {
    let has_its_state = |new: &&Arc<Deployment>| {
        telling_states(new).any(|address| telling_states(unit).any(|old| old == address))
    };
    let new = head.deployments.values().iter().find(has_its_state)?;
    Some(new.dir().clone())
}

/// Each list is in the order of [`by_last_names`].
struct AddedRoots<'a> {
    by_state: FxHashMap<&'a Address, Vec<&'a RepoPath>>,
    by_content: FxHashMap<ObjectId, Vec<&'a RepoPath>>,
    /// By each name in their paths.
    by_name: FxHashMap<&'a str, Vec<&'a RepoPath>>,
    files: FxHashMap<&'a RepoPath, FxHashSet<ObjectId>>,
}

impl<'a> AddedRoots<'a> {
    fn new(head: &Snapshot, added: &[&'a Arc<Deployment>]) -> Self {
        let mut index = Self {
            by_state: FxHashMap::default(),
            by_content: FxHashMap::default(),
            by_name: FxHashMap::default(),
            files: FxHashMap::default(),
        };
        let mut added = added.to_vec();
        added.sort_by(|one, other| by_last_names(&one.path, &other.path));
        for new in added {
            for address in telling_states(new) {
                index.by_state.entry(address).or_default().push(&new.path);
            }
            let files = contents(head, &new.path);
            for id in &files {
                index.by_content.entry(*id).or_default().push(&new.path);
            }
            index.files.insert(&new.path, files);
            for name in new.path.components() {
                index.by_name.entry(name).or_default().push(&new.path);
            }
        }
        index
    }

    /// `files` are the contents of `old`.
    fn candidates_for(
        &self,
        old: &Deployment,
        files: &FxHashSet<ObjectId>,
    ) -> Vec<(Likeness, &'a RepoPath)> {
        // Where thousands have one state or the same files, a name in the path is what tells them apart.
        let with_state = telling_states(old).filter_map(|address| self.by_state.get(address));
        let with_file = files.iter().filter_map(|id| self.by_content.get(id));
        let with_name = old
            .path
            .components()
            .filter_map(|name| self.by_name.get(name));
        let mut tried = FxHashSet::<&RepoPath>::default();
        for holders in with_state.clone().chain(with_file).chain(with_name) {
            tried.extend(named_most_like(&old.path, holders));
        }

        let mut candidates = Vec::new();
        for (new, new_files) in tried
            .into_iter()
            .filter_map(|new| Some((new, self.files.get(new)?)))
        {
            let shared = files.intersection(new_files).count();
            let names = new.components().rev().zip(old.path.components().rev());
            let likeness = Likeness {
                has_same_state: with_state.clone().any(|writers| {
                    writers
                        .binary_search_by(|one| by_last_names(one, new))
                        .is_ok()
                }),
                percent_of_files: 100 * shared / files.len().max(new_files.len()).max(1),
                same_names: names.filter(|(new, old)| new == old).count(),
            };
            if likeness.has_same_state || likeness.percent_of_files >= LEAST_PERCENT {
                candidates.push((likeness, new));
            }
        }
        candidates
    }
}

fn by_last_names(one: &RepoPath, other: &RepoPath) -> Ordering {
    one.components().rev().cmp(other.components().rev())
}

/// Thousands of roots may have one file in common. Trying only those that sort next to `old` keeps the time linear.
fn named_most_like<'s, 'a>(old: &RepoPath, sorted: &'s [&'a RepoPath]) -> &'s [&'a RepoPath] {
    let place = sorted.partition_point(|new| by_last_names(new, old).is_lt());
    let end = (place.max(MOST_CANDIDATES) + MOST_CANDIDATES).min(sorted.len());
    &sorted[end.saturating_sub(2 * MOST_CANDIDATES)..end]
}

/// The addresses that can tell one root from another. The pipeline gives both sides the same bucket, so that may be unknown.
fn telling_states(deployment: &Deployment) -> impl Iterator<Item = &Address> + Clone {
    let addresses = deployment.states.iter().map(|state| &state.address);
    addresses.filter(|address| address.key_names_something() && !address.is_lost)
}

/// The ids of the files that `dir` owns.
fn contents(snapshot: &Snapshot, dir: &RepoPath) -> FxHashSet<ObjectId> {
    let mut ids = FxHashSet::default();
    if let Some(node) = snapshot.node(dir) {
        snapshot.for_each_leaf(dir, node, &mut |path, node| {
            if Owner::of(snapshot, &path).module() == Some(dir) {
                ids.extend(snapshot.id(&path, node));
            }
        });
    }
    ids
}
