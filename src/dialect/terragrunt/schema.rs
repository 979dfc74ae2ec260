//! Which members of Terragrunt's JSON files are blocks.

use crate::eval::syntax::{JsonString, Schema, Syntax};

pub(super) static SCHEMA: Schema = Schema {
    name: "terragrunt",
    labels,
    strings: |_, _| JsonString::Template,
};

/// Terragrunt loads a file of any name as its configuration, and goes by the ending alone.
pub(super) fn syntax_of(name: &str) -> Syntax {
    if name.ends_with(".json") {
        Syntax::Json(&SCHEMA)
    } else {
        Syntax::Native
    }
}

fn labels(parent: &str, kind: &str) -> Option<usize> {
    match (parent, kind) {
        ("", "include" | "dependency" | "generate" | "unit" | "stack" | "feature") => Some(1),
        ("", "terraform" | "locals" | "remote_state" | "dependencies") => Some(0),
        ("terraform", "extra_arguments" | "before_hook" | "after_hook" | "error_hook") => Some(1),
        _ => None,
    }
}
