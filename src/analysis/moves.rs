//! Which added root is a removed one under a new name.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Address, Root};
use crate::load::names;
use crate::repo::{ObjectId, RepoPath, Snapshot};

/// For each removed root that has moved, its new path. The same state says so; failing that, mostly the same files.
pub(super) fn pair(
    base: &Snapshot,
    removed: &[&Arc<Root>],
    head: &Snapshot,
    added: &[&Arc<Root>],
) -> FxHashMap<RepoPath, RepoPath> {
    if removed.is_empty() || added.is_empty() {
        return FxHashMap::default();
    }
    let (mut by_state, mut by_content) = (
        FxHashMap::<&Address, Vec<usize>>::default(),
        FxHashMap::<ObjectId, Vec<usize>>::default(),
    );
    let new_contents: Vec<FxHashSet<ObjectId>> = added
        .iter()
        .map(|root| contents(head, &root.path))
        .collect();
    for (index, root) in added.iter().enumerate() {
        exact_states(root).for_each(|address| by_state.entry(address).or_default().push(index));
        new_contents[index]
            .iter()
            .for_each(|id| by_content.entry(*id).or_default().push(index));
    }
    let mut pairs = Vec::new();
    for (old, root) in removed.iter().enumerate() {
        let (own, mut shared) = (
            contents(base, &root.path),
            FxHashMap::<usize, usize>::default(),
        );
        own.iter()
            .filter_map(|id| by_content.get(id))
            .flatten()
            .for_each(|new| *shared.entry(*new).or_default() += 1);
        let percent = |new: usize| {
            100 * shared.get(&new).unwrap_or(&0) / own.len().max(new_contents[new].len()).max(1)
        };
        let same_state = exact_states(root)
            .filter_map(|address| by_state.get(address))
            .flatten()
            .map(|new| (true, *new));
        let same_files = shared
            .keys()
            .filter(|new| percent(**new) >= 50)
            .map(|new| (false, *new));
        // Among equals, such as copies of one unit, the nearest name wins.
        let likeness = |new: usize| {
            added[new]
                .path
                .components()
                .rev()
                .zip(root.path.components().rev())
                .filter(|(a, b)| a == b)
                .count()
        };
        let mut found: Vec<_> = same_state
            .chain(same_files)
            .map(|(has_state, new)| {
                (
                    std::cmp::Reverse((has_state, percent(new), likeness(new))),
                    old,
                    new,
                )
            })
            .collect();
        found.sort_unstable();
        pairs.extend(found.into_iter().take(16));
    }
    pairs.sort_unstable();
    let (mut moved_to, mut taken) = (FxHashMap::default(), FxHashSet::default());
    for (_, old, new) in pairs {
        if !moved_to.contains_key(&removed[old].path) && taken.insert(new) {
            moved_to.insert(removed[old].path.clone(), added[new].path.clone());
        }
    }
    moved_to
}

fn exact_states(root: &Root) -> impl Iterator<Item = &Address> {
    root.states
        .iter()
        .map(|state| &state.address)
        .filter(|address| address.is_exact())
}

/// The ids of the files that `dir` owns.
fn contents(snapshot: &Snapshot, dir: &RepoPath) -> FxHashSet<ObjectId> {
    let mut ids = FxHashSet::default();
    if let Some(node) = snapshot.node(dir) {
        snapshot.for_each_leaf(dir, node, &mut |path, node| {
            ids.extend(
                (names::owner(snapshot, &path).as_ref() == Some(dir))
                    .then(|| snapshot.id(&path, node))
                    .flatten(),
            );
        });
    }
    ids
}
