//! What holds for all that is within a collection. It is worked out once, so that asking needs no walk.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHasher;

use super::{Lost, Value};

/// How much a value holds. Collections share their parts, so a few lines can describe more than could be walked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Size {
    /// One for each value within, and one for each 16 bytes of text.
    pub(crate) weight: usize,
    pub(crate) depth: usize,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct ValueSummary {
    pub(super) hash: u64,
    pub(super) size: Size,
    pub(super) is_known: bool,

    pub(super) is_convertible: bool,
    pub(super) first_lost: Option<Arc<Lost>>,
}

impl ValueSummary {
    pub(super) fn of<'a>(
        keys: impl IntoIterator<Item = &'a Arc<str>>,
        values: impl IntoIterator<Item = &'a Value>,
    ) -> Self {
        let mut hasher = FxHasher::default();
        let mut summary = Self {
            hash: 0,
            size: Size {
                weight: 1,
                depth: 1,
            },
            is_known: true,

            is_convertible: false,
            first_lost: None,
        };
        for key in keys {
            key.hash(&mut hasher);
            summary.size.weight = summary.size.weight.saturating_add(key.len() / 16);
        }
        for value in values {
            value.hash(&mut hasher);
            let size = value.size();
            summary.size.weight = summary.size.weight.saturating_add(size.weight);
            summary.size.depth = summary.size.depth.max(size.depth + 1);
            summary.is_known &= value.is_known();

            summary.is_convertible |= value.is_convertible();
            if summary.first_lost.is_none() {
                summary.first_lost = value.first_lost().cloned();
            }
        }
        summary.hash = hasher.finish();
        summary
    }
}
