//! What can be said of a string that is only partly known.

use rustc_hash::FxHashSet;

use crate::eval::{HOLE, Value};

/// The known text before the first hole.
pub(super) fn head(text: &str) -> &str {
    text.split(HOLE).next().unwrap_or_default()
}

/// Lets what is written for the start of a string serve for its end.
pub(super) fn mirrored(text: &str) -> String {
    text.chars().rev().collect()
}

/// For a change that cannot be worked out: the text may be left as it is, or become anything.
pub(super) fn unchanged_or_unknown(text: &str) -> Value {
    Value::one_of([Value::text(text), Value::Unknown])
}

/// A string that is sought, and that may begin inside a hole and end in the known text after it.
pub(super) struct Overhang<'a> {
    /// The most of the string that can lie after the hole.
    reach: &'a str,
    characters: FxHashSet<char>,
}

impl<'a> Overhang<'a> {
    /// Comparing every ending of a longer string would take time that grows with its square.
    const COMPARED_BYTES: usize = 256;

    pub(super) fn new(sought: &str, reach: &'a str) -> Self {
        Self {
            reach,
            characters: sought.chars().collect(),
        }
    }

    /// Drops the start of `known`, which follows a hole, as far as such a match could disturb it.
    pub(super) fn skip<'k>(&self, known: &'k str) -> &'k str {
        let mut endings = self
            .reach
            .char_indices()
            .filter_map(|(start, _)| self.reach.get(start..));
        let may_overhang = self.reach.len() > Self::COMPARED_BYTES
            || endings.any(|ending| known.starts_with(ending) || ending.starts_with(known));
        if may_overhang {
            known.trim_start_matches(|c| self.characters.contains(&c))
        } else {
            known
        }
    }
}
