//! Which blocks of a module its override files change.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Part;
use super::contents::Position;
use crate::eval::syntax::Name;

#[derive(Default)]
pub(super) struct Overrides {
    /// For each block that is overridden, the blocks that override it, in order.
    by_base: FxHashMap<Position, Vec<Position>>,
    /// The blocks of override files that have a block to override.
    applied: FxHashSet<Position>,
}

impl Overrides {
    pub(super) fn new<'m>(parts: impl Iterator<Item = Part<'m>>) -> Self {
        // These two have no labels, and are overridden setting by setting.
        let named = parts.filter(|part| !matches!(part.item.kind(), "locals" | "terraform"));
        let (overriding, bases): (Vec<_>, Vec<_>) = named.partition(|part| part.file.is_override());
        let mut by_header = FxHashMap::<_, Vec<Position>>::default();
        for part in &overriding {
            by_header
                .entry(header(*part))
                .or_default()
                .push(part.position);
        }
        let types: FxHashSet<_> = overriding.iter().copied().map(kind_and_type).collect();

        let mut overrides = Self::default();
        for base in bases {
            // The first test spares parsing the block.
            if types.contains(&kind_and_type(base))
                && let Some(found) = by_header.get(&header(base))
            {
                overrides.applied.extend(found);
                overrides.by_base.insert(base.position, found.clone());
            }
        }
        overrides
    }

    pub(super) fn of(&self, base: Part<'_>) -> &[Position] {
        self.by_base.get(&base.position).map_or(&[], Vec::as_slice)
    }

    pub(super) fn is_applied(&self, part: Part<'_>) -> bool {
        self.applied.contains(&part.position)
    }
}

fn kind_and_type(part: Part<'_>) -> (&str, &str) {
    (part.item.kind(), part.item.label())
}

fn header(part: Part<'_>) -> ((&str, &str), Option<&[Name]>) {
    (
        kind_and_type(part),
        part.block().map(|block| &block.labels[..]),
    )
}
