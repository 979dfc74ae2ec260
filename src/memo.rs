//! Results that threads share, each worked out once.

use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

/// The map is split into so many, each with its own lock, that threads seldom wait for each other.
const SHARDS: usize = 64;

pub(crate) struct Memo<K, V> {
    shards: [Mutex<FxHashMap<K, Arc<OnceLock<V>>>>; SHARDS],
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self {
            shards: std::array::from_fn(|_| Mutex::default()),
        }
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    /// The value for `key`, which `make` gives the first time.
    ///
    /// `make` must not ask this memo for the same key, nor wait for other threads.
    pub(crate) fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        self.cell(key).get_or_init(make).clone()
    }

    /// The key's cell, for a caller whose work may ask this memo again. It does the work first, then fills the cell.
    pub(crate) fn cell(&self, key: K) -> Arc<OnceLock<V>> {
        // The map picks buckets with the low bits and tags them with the high ones, so shard on the middle.
        let shard = &self.shards[(FxBuildHasher.hash_one(&key) >> 24) as usize % SHARDS];
        shard
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_default()
            .clone()
    }
}
