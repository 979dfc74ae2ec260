//! Holds the library to its layers: which module may import which, and where git, HCL and the machine
//! may be named. Code under `#[cfg(test)]` is free of these rules.

mod imports;
mod rules;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use imports::{Import, is_within};
use rules::MayImport::{Earlier, EarlierExcept, Only};
use rules::{Confined, Layer};

/// From the bottom up. No layer imports a later one.
const LAYERS: &[Layer] = &[
    ("limits", Earlier),
    ("intern", Earlier),
    ("memo", Earlier),
    ("plain", Earlier),
    ("quote", Earlier),
    ("shell", Earlier),
    ("suggest", Earlier),
    ("repo", Earlier),
    ("warning", Earlier),
    ("finding", Earlier),
    ("names", Earlier),
    ("eval", Earlier),
    ("graph", Earlier),
    ("record", Only(&["repo", "graph"])),
    ("load", Earlier),
    ("dialect::terraform", EarlierExcept(DIALECTS)),
    ("dialect::terragrunt", EarlierExcept(DIALECTS)),
    ("dialect::stacks", EarlierExcept(DIALECTS)),
    ("dialect::terramate", EarlierExcept(DIALECTS)),
    ("dialect::atmos", EarlierExcept(DIALECTS)),
    ("dialect", Earlier),
    ("declared", Earlier),
    ("discover", Earlier),
    ("select", Only(&["repo", "warning", "names", "graph"])),
    ("analysis", Earlier),
    ("triggers", Earlier),
    ("explain", Earlier),
    ("audit", Earlier),
    (
        "ci",
        Only(&[
            "limits", "memo", "plain", "quote", "shell", "suggest", "repo",
        ]),
    ),
    ("run", Earlier),
    (
        "output",
        EarlierExcept(&[
            "eval",
            "load",
            "dialect::terraform",
            "dialect::terragrunt",
            "dialect::stacks",
            "dialect::terramate",
            "dialect::atmos",
            "dialect",
            "discover",
            "analysis",
        ]),
    ),
    ("cli", Earlier),
    ("fuzzing", Earlier),
];

const DIALECTS: &[&str] = &[
    "dialect::terraform",
    "dialect::terragrunt",
    "dialect::stacks",
    "dialect::terramate",
    "dialect::atmos",
];

/// The modules that deal with the machine. All others are functions of what they are given.
const EDGES: &[&str] = &["repo", "ci", "run", "cli"];

const CONFINED: &[Confined] = &[
    ("git2", &["repo"]),
    ("std::env", EDGES),
    ("std::fs", EDGES),
    // A host path reaches the disk through its methods, such as `exists`.
    ("std::path", EDGES),
    ("std::process", EDGES),
];

#[test]
fn each_module_imports_only_what_its_layer_allows() {
    assert_none(&rules::against_layers(&library_imports(), LAYERS));
}

#[test]
fn git_and_the_machine_are_named_only_where_they_belong() {
    assert_none(&rules::against_confinement(&library_imports(), CONFINED));
}

/// The view is the one door: it records what it is asked, and a store or a snapshot does not.
#[test]
fn no_loader_names_a_store_or_a_snapshot() {
    const MAKERS_OF_VIEWS: [&str; 3] = [
        "crate::load::environments",
        "crate::load::view",
        "crate::load::dialect",
    ];
    let mut breaches = BTreeSet::new();
    for Import { file, module, path } in library_imports() {
        let is_loader = (module.starts_with("crate::load::")
            || module.starts_with("crate::dialect::"))
            && !MAKERS_OF_VIEWS
                .iter()
                .any(|maker| is_within(&module, maker));
        if is_loader
            && path
                .split("::")
                .any(|name| matches!(name, "Store" | "Snapshot"))
        {
            breaches.insert(format!("{file} may not name {path}"));
        }
    }
    assert_none(&breaches);
}

#[test]
fn no_top_level_modules_import_each_other() {
    assert_none(&rules::circles(&library_imports()));
}

#[track_caller]
fn assert_none(breaches: &BTreeSet<String>) {
    let lines: Vec<&str> = breaches.iter().map(String::as_str).collect();
    assert!(lines.is_empty(), "\n{}\n", lines.join("\n"));
}

fn library_imports() -> Vec<Import> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut sources = Vec::new();
    for entry in WalkDir::new(&src) {
        let path = entry.unwrap().into_path();
        let file = path.strip_prefix(&src).unwrap().to_str().unwrap();
        // `main.rs` is the binary, a crate of its own.
        if file.ends_with(".rs") && file != "main.rs" {
            sources.push((file.to_owned(), fs::read_to_string(&path).unwrap()));
        }
    }
    let imports = imports::find(&sources);
    assert!(!imports.is_empty(), "{} holds no code", src.display());
    imports
}
