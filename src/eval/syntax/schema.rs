//! What a caller must say about a file before it can be read.

use std::hash::{Hash, Hasher};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Syntax {
    Native,
    Json(&'static Schema),
    /// JSON with no blocks, whose strings are not templates, as in a variable file.
    JsonData,
}

/// Tells the blocks of a JSON file from its attributes, which the syntax alone does not.
#[derive(Debug)]
pub(crate) struct Schema {
    /// Schemas with the same name are taken to be the same.
    pub(crate) name: &'static str,
    /// How many labels a block of `kind` has inside a block of kind `parent`; `None` for an attribute.
    /// At the top of the file `parent` is empty.
    pub(crate) labels: fn(parent: &str, kind: &str) -> Option<usize>,
    /// What the strings in `attribute` are, inside a block of kind `block`.
    pub(crate) strings: fn(block: &str, attribute: &str) -> JsonString,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum JsonString {
    /// `"${var.name}-logs"`
    Template,
    /// Taken as it is written.
    Literal,
    /// `"list(string)"`
    Expression,
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Schema {}

impl Hash for Schema {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}
