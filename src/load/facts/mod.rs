//! Which expressions can read a file or yield a path. The others need no evaluation.
//!
//! Text counts as a path only when it holds a separator, or stands under a name whose [`Role`] takes one. So an
//! expression can yield a path only if one of these holds:
//!
//! - it has a separator or such a name written in it;
//! - it calls a function that may bring text from elsewhere, which any function that we do not know may;
//! - it refers to a name whose own expression can yield a path.
//!
//! [`Facts::of_attribute`] decides this from the syntax tree. [`Facts::of_text`] exists only to avoid parsing, and
//! gives at least what the tree would.

#[cfg(test)]
mod tests;
mod text;
mod tree;

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::candidates::first_name;
use super::role::Role;
use crate::eval::{TextOrigin, Value, text_origin};

/// The data sources whose attributes we work out. They may read files, and give their text.
pub(super) const MODELLED_DATA_SOURCES: [&str; 4] = [
    "local_file",
    "local_sensitive_file",
    "template_file",
    "archive_file",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Facts {
    /// It may read a file.
    pub(crate) may_read: bool,
    /// It holds a separator, a name that takes a path, a reference to `path`, or a call that may make any text.
    pub(crate) spells_path: bool,
    /// The variables, locals and module calls that it refers to.
    pub(crate) references: Vec<Symbol>,
    /// The other names that it refers to, such as `each`.
    pub(crate) bound_names: Vec<Symbol>,
}

/// A variable, a local, a module call, or a name that a loop binds.
///
/// It is a hash of the name, since there are very many. A collision only makes us evaluate more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol(u64);

/// The names whose values may hold a path.
pub(crate) type Symbols = FxHashSet<Symbol>;

impl Symbol {
    /// Among the names that may hold a path, this says that any may.
    pub(crate) const EVERY_NAME: Self = Self(0);

    pub(crate) fn variable(name: &str) -> Self {
        Self::of("var", name)
    }

    pub(crate) fn local(name: &str) -> Self {
        Self::of("local", name)
    }

    pub(crate) fn module(name: &str) -> Self {
        Self::of("module", name)
    }

    /// `each`, `count`, or the iterator of a `dynamic` block.
    pub(crate) fn bound(name: &str) -> Self {
        Self::of(name, "")
    }

    fn of(root: &str, name: &str) -> Self {
        Self(FxBuildHasher.hash_one((root, name)))
    }
}

impl Facts {
    /// For text that we cannot judge.
    fn anything() -> Self {
        Self {
            may_read: true,
            spells_path: true,
            ..Self::default()
        }
    }

    /// Whether it can read or yield a path whatever the names in it hold.
    pub(crate) fn is_source(&self) -> bool {
        self.may_read || self.spells_path
    }

    /// Whether it must be evaluated, given the names that may hold a path.
    pub(crate) fn matters(&self, path_holders: &Symbols) -> bool {
        let mut names = self.references.iter().chain(&self.bound_names);
        self.is_source()
            || path_holders.contains(&Symbol::EVERY_NAME)
            || names.any(|symbol| path_holders.contains(symbol))
    }

    /// Whether all that `other` says, this says too.
    #[cfg(any(test, fuzzing))]
    pub(crate) fn covers(&self, other: &Self) -> bool {
        // Whoever may read is evaluated, so its other facts are never asked for.
        if self.may_read {
            return true;
        }
        let has_references = other
            .references
            .iter()
            .all(|symbol| self.references.contains(symbol));
        !other.may_read && (self.spells_path || (!other.spells_path && has_references))
    }
}

fn is_namespace(root: &str) -> bool {
    matches!(root, "var" | "local" | "module")
}

fn has_separator(text: &str) -> bool {
    first_name(text).len() < text.len()
}

fn takes_path(name: &str) -> bool {
    Role::of(name) != Role::Other
}

/// These look like calls, but only spell a type.
pub(super) fn is_type_constructor(name: &str) -> bool {
    matches!(
        name,
        "list" | "set" | "map" | "object" | "tuple" | "optional"
    )
}

/// Whether the function's result may hold text that none of its arguments does.
fn may_make_text(function: &str) -> bool {
    !is_type_constructor(function) && text_origin(function) == TextOrigin::Anywhere
}

/// The same question for a value that is handed to a variable.
pub(crate) fn may_hold_path(value: &Value) -> bool {
    match value {
        Value::Lost(_) => true,
        // Text with a brace may be parsed into a map, whose keys may take paths.
        Value::Text(text) => has_separator(text) || text.contains('{'),
        Value::List(items) | Value::Set(items) | Value::Many(items) | Value::OneOf(items) => {
            items.iter().any(may_hold_path)
        }
        Value::Map(map) => {
            map.entries
                .keys()
                .any(|key| has_separator(key) || takes_path(key))
                || map.entries.values().any(may_hold_path)
                || map.rest.is_some()
        }
        _ => false,
    }
}
