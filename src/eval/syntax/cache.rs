//! The trees of items whose text comes up more than once, as an `include` or `terraform` block does in thousands of files.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use rustc_hash::FxBuildHasher;

use super::{Parsed, SourceText};
use crate::memo::Memo;

const SLOTS: usize = 1 << 14;

pub(crate) struct ParseCache {
    /// A part of the hash of each recent text. Most texts never come again, and keeping those would cost memory for nothing.
    recent: Box<[AtomicU32]>,
    repeated: Memo<Key, Arc<Parsed>>,
}

#[derive(PartialEq, Eq)]
struct Key {
    hash: u64,
    text: SourceText,
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hash.hash(state);
    }
}

impl Default for ParseCache {
    fn default() -> Self {
        Self {
            recent: (0..SLOTS).map(|_| AtomicU32::new(0)).collect(),
            repeated: Memo::default(),
        }
    }
}

impl ParseCache {
    pub(super) fn parse(&self, text: &SourceText) -> Arc<Parsed> {
        let parse = || Arc::new(Parsed::of_native(text));
        let hash = FxBuildHasher.hash_one(&**text);
        let mark = (hash >> 32) as u32;
        if self.recent[hash as usize % SLOTS].swap(mark, Ordering::Relaxed) != mark {
            return parse();
        }
        let text = text.clone();
        self.repeated.get(Key { hash, text }, parse)
    }
}
