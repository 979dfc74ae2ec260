//! Which syntax a file has, and the blocks of JSON files that we act on.

use crate::eval::syntax::{JsonString, Schema, Syntax};

static SCHEMA: Schema = Schema {
    name: "configuration",
    labels,
    strings,
};

pub(super) fn syntax_of(name: &str) -> Syntax {
    const ENDINGS: [&str; 7] = [
        ".tf",
        ".tofu",
        ".hcl",
        ".tfcomponent",
        ".tfstack",
        ".tfdeploy",
        ".tftest",
    ];
    match name.strip_suffix(".json") {
        Some(stem) if ENDINGS.iter().any(|ending| stem.ends_with(ending)) => Syntax::Json(&SCHEMA),
        Some(_) => Syntax::JsonData,
        None => Syntax::Native,
    }
}

fn strings(block: &str, attribute: &str) -> JsonString {
    match (block, attribute) {
        ("variable", "type") => JsonString::Expression,
        ("variable", _) => JsonString::Literal,
        _ => JsonString::Template,
    }
}

/// How many labels a block of `kind` has inside a block of kind `parent`; `None` for an attribute.
fn labels(parent: &str, kind: &str) -> Option<usize> {
    Some(match (parent, kind) {
        ("", "resource" | "data" | "ephemeral" | "action" | "orchestrate" | "store")
        | ("check", "data") => 2,
        (
            "",
            "module" | "variable" | "output" | "provider" | "check" | "component" | "deployment"
            | "run",
        ) => 1,
        (
            "",
            "deployment_group" | "deployment_auto_approve" | "upstream_input" | "publish_output",
        ) => 1,
        ("", "include" | "dependency" | "generate" | "unit" | "stack" | "feature") => 1,
        (
            "",
            "terraform" | "locals" | "remote_state" | "dependencies" | "removed" | "import"
            | "moved",
        ) => 0,
        (
            "terraform",
            "backend" | "extra_arguments" | "before_hook" | "after_hook" | "error_hook",
        ) => 1,
        ("resource" | "data" | "provider" | "content" | "removed", "provisioner" | "dynamic") => 1,
        ("terraform", "cloud") | ("cloud" | "backend", "workspaces") | ("dynamic", "content") => 0,
        ("resource", "vcs_repo" | "lifecycle")
        | ("run", "module")
        | ("orchestrate" | "deployment_auto_approve", "check") => 0,
        _ => return None,
    })
}
