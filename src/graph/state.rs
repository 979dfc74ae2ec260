//! Where state is kept, and which root writes the state that another reads.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::eval::{HOLE, may_be_equal};

/// The parts may hold holes. They come from users' values, so no report shows them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    /// The backend's type. `cloud` and `remote` are both `remote`.
    pub(crate) family: Arc<str>,
    /// The bucket, organization or the like.
    pub(crate) store: Arc<str>,
    pub(crate) key: Arc<str>,
    /// For a writer whose other workspaces have other keys, the pattern of those.
    pub(crate) workspace_keys: Option<Arc<str>>,
}

impl Address {
    pub(crate) fn is_exact(&self) -> bool {
        !self.store.contains(HOLE) && !self.key.contains(HOLE)
    }

    /// A key with no known word in it, such as that of an empty `backend` block, would match every root.
    fn is_telling(&self) -> bool {
        let known = self
            .key
            .trim_end_matches(".tfstate")
            .trim_end_matches("terraform");
        !self.key.contains(HOLE)
            || known.contains(char::is_alphanumeric)
            || (!self.store.contains(HOLE) && known.len() < self.key.len())
    }

    /// Whether the two may be the same place.
    pub(crate) fn may_equal(&self, other: &Self) -> bool {
        let workspaces = self
            .workspace_keys
            .as_ref()
            .zip(other.workspace_keys.as_ref());
        self.family == other.family
            && may_be_equal(&self.store, &other.store)
            && may_be_equal(&self.key, &other.key)
            && workspaces.is_none_or(|(ours, theirs)| {
                ours == theirs || ours.matches(HOLE).count() + theirs.matches(HOLE).count() > 2
            })
    }

    /// How well this writer's state fits what `reader` asks for; the lower the better.
    fn fit(&self, reader: &Self) -> Option<u8> {
        if self.family != reader.family || !may_be_equal(&self.store, &reader.store) {
            return None;
        }
        let guesses = u8::from(self.store.contains(HOLE));
        if may_be_equal(&self.key, &reader.key) {
            return Some(guesses + u8::from(self.key.contains(HOLE) && self.key != reader.key));
        }
        // A workspace's name holds no slash.
        let depth = |key: &str| key.matches('/').count();
        let keys = self.workspace_keys.as_ref()?;
        (may_be_equal(keys, &reader.key) && depth(keys) == depth(&reader.key))
            .then_some(guesses + 1)
    }
}

/// Finds writers by the state that they hold.
pub(crate) struct Writers<'a, Id> {
    by_key: FxHashMap<&'a str, Vec<(&'a Address, Id)>>,
    uncertain: Vec<(&'a Address, Id)>,
}

impl<'a, Id: Copy + Ord> Writers<'a, Id> {
    pub(crate) fn new(writers: impl IntoIterator<Item = (&'a Address, Id)>) -> Self {
        let mut index = Self {
            by_key: FxHashMap::default(),
            uncertain: Vec::new(),
        };
        for (address, id) in writers
            .into_iter()
            .filter(|(address, _)| address.is_telling())
        {
            // Only keys that workspaces extend at the front can be looked up by their end.
            let is_plain = !address.key.contains(HOLE)
                && address
                    .workspace_keys
                    .as_ref()
                    .is_none_or(|keys| keys.ends_with(&*address.key));
            if is_plain {
                index.by_key.entry(&address.key).or_default()
            } else {
                &mut index.uncertain
            }
            .push((address, id));
        }
        index
    }

    /// The roots that may write what `reader` reads. A certain match of a known address rules out the guesses.
    pub(crate) fn of(&self, reader: &Address) -> Vec<Id> {
        if !reader.is_telling() {
            return Vec::new();
        }
        let indexed: Vec<&Vec<_>> = if reader.key.contains(HOLE) {
            self.by_key.values().collect()
        } else {
            let ends = reader
                .key
                .match_indices('/')
                .map(|(at, _)| &reader.key[at + 1..]);
            ends.chain([&*reader.key])
                .filter_map(|end| self.by_key.get(end))
                .collect()
        };
        let fitting = |(writer, id): &(&Address, Id)| Some((writer.fit(reader)?, *id));
        let mut found: Vec<(u8, Id)> = indexed.into_iter().flatten().filter_map(fitting).collect();
        let is_settled = |found: &[(u8, Id)]| {
            reader.is_exact() && found.iter().any(|(guesses, _)| *guesses == 0)
        };
        if !is_settled(&found) {
            found.extend(self.uncertain.iter().filter_map(fitting));
        }
        let most_guesses = if is_settled(&found) { 0 } else { u8::MAX };
        let mut ids: Vec<Id> = found
            .into_iter()
            .filter(|(guesses, _)| *guesses <= most_guesses)
            .map(|(_, id)| id)
            .collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }
}
