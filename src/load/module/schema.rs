//! Which members of a module's JSON files are blocks.

use crate::eval::syntax::{JsonString, Schema, Syntax};
use crate::names;

pub(crate) static MODULE_SCHEMA: Schema = Schema {
    name: "module",
    labels: module_labels,
    strings: module_strings,
};

/// The syntax of the file `name`, whose blocks follow `schema` if it is configuration in JSON.
pub(crate) fn syntax_of(name: &str, schema: &'static Schema) -> Syntax {
    if !name.ends_with(".json") {
        Syntax::Native
    } else if names::is_variable_file(name) || !(names::is_hcl(name) || names::is_test_file(name)) {
        Syntax::JsonData
    } else {
        Syntax::Json(schema)
    }
}

/// A nested block that is not listed reads as an object, which is searched for paths all the same.
pub(crate) fn module_labels(parent: &str, kind: &str) -> Option<usize> {
    Some(match (parent, kind) {
        ("", "resource" | "data" | "ephemeral" | "action") | ("check", "data") => 2,
        ("", "module" | "variable" | "output" | "provider" | "check" | "run") => 1,
        ("", "terraform" | "locals" | "removed" | "import" | "moved") => 0,
        ("terraform", "backend") => 1,
        ("resource" | "data" | "provider" | "content" | "removed", "provisioner" | "dynamic") => 1,
        ("terraform", "cloud") | ("cloud" | "backend", "workspaces") | ("dynamic", "content") => 0,
        ("resource", "vcs_repo" | "lifecycle") | ("run", "module") => 0,
        _ => return None,
    })
}

pub(crate) fn module_strings(block: &str, attribute: &str) -> JsonString {
    match (block, attribute) {
        ("variable" | "output", "type") => JsonString::Expression,
        ("variable", _) => JsonString::Literal,
        _ => JsonString::Template,
    }
}
