//! Which added root is a removed one under a new name.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Address, Deployment, Graph};
use crate::names::Owner;
use crate::repo::{ObjectId, RepoPath, Snapshot};

/// Without the same state, two roots are one only when they have this share of their files in common.
const LEAST_PERCENT: usize = 50;
/// How many added roots are kept as candidates for each removed one.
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

struct AddedRoots<'a> {
    by_state: FxHashMap<&'a Address, Vec<&'a RepoPath>>,
    by_content: FxHashMap<ObjectId, Vec<&'a RepoPath>>,
    file_counts: FxHashMap<&'a RepoPath, usize>,
}

impl<'a> AddedRoots<'a> {
    fn new(head: &Snapshot, added: &[&'a Arc<Deployment>]) -> Self {
        let mut index = Self {
            by_state: FxHashMap::default(),
            by_content: FxHashMap::default(),
            file_counts: FxHashMap::default(),
        };
        for new in added {
            for address in telling_states(new) {
                index.by_state.entry(address).or_default().push(&new.path);
            }
            let files = contents(head, &new.path);
            index.file_counts.insert(&new.path, files.len());
            for id in files {
                index.by_content.entry(id).or_default().push(&new.path);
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
        let mut shared_files = FxHashMap::<&RepoPath, usize>::default();
        for new in files
            .iter()
            .filter_map(|id| self.by_content.get(id))
            .flatten()
        {
            *shared_files.entry(new).or_default() += 1;
        }
        let mut with_same_state = FxHashSet::default();
        for new in telling_states(old)
            .filter_map(|address| self.by_state.get(address))
            .flatten()
        {
            with_same_state.insert(*new);
            shared_files.entry(new).or_default();
        }

        let mut candidates = Vec::new();
        for (new, shared) in shared_files {
            let new_files = self.file_counts.get(new).copied().unwrap_or_default();
            let names = new.components().rev().zip(old.path.components().rev());
            let likeness = Likeness {
                has_same_state: with_same_state.contains(new),
                percent_of_files: 100 * shared / files.len().max(new_files).max(1),
                same_names: names.filter(|(new, old)| new == old).count(),
            };
            if likeness.has_same_state || likeness.percent_of_files >= LEAST_PERCENT {
                candidates.push((likeness, new));
            }
        }
        candidates
    }
}

/// The addresses that can tell one root from another. The pipeline gives both sides the same bucket, so that may be unknown.
fn telling_states(deployment: &Deployment) -> impl Iterator<Item = &Address> {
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
