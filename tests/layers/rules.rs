//! The kinds of rule. Each check gives one sentence for each breach.

use std::collections::BTreeSet;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::imports::{Import, is_within};

/// A module, and which earlier layers it may import. A sub-folder with a row of its own, such as
/// `dialect::stacks`, is a layer apart from its parent.
pub type Layer = (&'static str, MayImport);

pub enum MayImport {
    Earlier,
    EarlierExcept(&'static [&'static str]),
    Only(&'static [&'static str]),
}

/// A path outside the crate, and the only modules that may name it.
pub type Confined = (&'static str, &'static [&'static str]);

fn is_in_module(path: &str, module: &str) -> bool {
    is_within(path, &format!("crate::{module}"))
}

/// The index of the innermost layer that holds `path`.
fn layer_of(path: &str, layers: &[Layer]) -> Option<usize> {
    (0..layers.len())
        .filter(|&index| is_in_module(path, layers[index].0))
        .max_by_key(|&index| layers[index].0.len())
}

pub fn against_layers(imports: &[Import], layers: &[Layer]) -> BTreeSet<String> {
    let mut breaches = BTreeSet::new();
    for Import { file, module, path } in imports {
        // The top of the crate only declares the layers.
        if module == "crate" {
            continue;
        }
        let Some(from) = layer_of(module, layers) else {
            breaches.insert(format!("{file} is in no layer"));
            continue;
        };
        if !is_within(path, "crate") {
            continue;
        }
        let Some(to) = layer_of(path, layers) else {
            breaches.insert(format!("{file} names {path}, which is in no layer"));
            continue;
        };
        let (importer, may_import) = &layers[from];
        let (imported, _) = &layers[to];
        let is_allowed = match may_import {
            _ if to >= from => to == from,
            MayImport::Earlier => true,
            MayImport::EarlierExcept(barred) => !barred.contains(imported),
            MayImport::Only(allowed) => allowed.contains(imported),
        };
        if !is_allowed {
            breaches.insert(format!("{file}: {importer} may not import {imported}"));
        }
    }
    breaches
}

pub fn against_confinement(imports: &[Import], confined: &[Confined]) -> BTreeSet<String> {
    let mut breaches = BTreeSet::new();
    for Import { file, module, path } in imports {
        for (name, homes) in confined {
            let is_in_glob = path
                .strip_suffix("::*")
                .is_some_and(|parent| is_within(name, parent));
            let is_at_home = homes.iter().any(|home| is_in_module(module, home));
            if (is_within(path, name) || is_in_glob) && !is_at_home {
                breaches.insert(format!("{file} may not name {name}"));
            }
        }
    }
    breaches
}

/// Whatever the layers allow, no top-level modules may import each other in a circle.
pub fn circles(imports: &[Import]) -> BTreeSet<String> {
    let mut edges = BTreeSet::new();
    for import in imports {
        if let Some(from) = top_level(&import.module)
            && let Some(to) = top_level(&import.path)
        {
            edges.insert((from, to));
        }
    }
    let names: BTreeSet<&str> = edges.iter().flat_map(|&(from, to)| [from, to]).collect();
    let names = Vec::from_iter(names);
    let index = |name| names.binary_search(&name).unwrap();
    let graph = DiGraph::<(), (), usize>::from_edges(
        edges.iter().map(|&(from, to)| (index(from), index(to))),
    );

    let mut breaches = BTreeSet::new();
    for mut component in kosaraju_scc(&graph) {
        if component.len() > 1 {
            component.sort_unstable();
            let members: Vec<&str> = component.iter().map(|node| names[node.index()]).collect();
            breaches.insert(format!("a circle joins {}", members.join(", ")));
        }
    }
    breaches
}

fn top_level(path: &str) -> Option<&str> {
    path.strip_prefix("crate::")?.split("::").next()
}

#[cfg(test)]
mod tests {
    use super::MayImport::{Earlier, EarlierExcept, Only};
    use super::*;
    use crate::imports::find;

    const LAYERS: &[Layer] = &[
        ("low", Earlier),
        ("middle::left", Earlier),
        ("middle::right", EarlierExcept(&["middle::left"])),
        ("middle", Earlier),
        ("high", Only(&["middle"])),
    ];

    fn layer_breaches(file: &str, text: &str) -> Vec<String> {
        Vec::from_iter(against_layers(&find(&[(file, text)]), LAYERS))
    }

    #[test]
    fn a_layer_may_import_itself_and_earlier_ones() {
        let text = "use crate::low::A; use self::left::B; use crate::middle::C;";
        assert!(layer_breaches("middle/mod.rs", text).is_empty());
    }

    #[test]
    fn a_layer_may_not_import_a_later_one() {
        assert_eq!(
            layer_breaches("low.rs", "use super::high::A;"),
            ["low.rs: low may not import high"]
        );
    }

    #[test]
    fn only_bars_what_it_does_not_list() {
        assert_eq!(
            layer_breaches("high.rs", "use crate::{low, middle};"),
            ["high.rs: high may not import low"]
        );
    }

    #[test]
    fn a_sub_folder_can_be_barred_from_its_sibling() {
        assert_eq!(
            layer_breaches("middle/right/mod.rs", "use super::left::A; use crate::low;"),
            ["middle/right/mod.rs: middle::right may not import middle::left"]
        );
    }

    #[test]
    fn every_module_needs_a_layer() {
        assert_eq!(
            layer_breaches("lower.rs", "use std::fmt;"),
            ["lower.rs is in no layer"]
        );
        assert_eq!(
            layer_breaches("low.rs", "use super::*;"),
            ["low.rs names crate::*, which is in no layer"]
        );
    }

    #[test]
    fn a_confined_path_is_named_only_at_home() {
        let imports = find(&[
            ("home/inner.rs", "use std::fs;"),
            ("tree.rs", "use std::{fmt, fs::File};"),
            ("call.rs", "fn f() { ::std::fs::read(); }"),
            ("glob.rs", "use std::*;"),
            ("other.rs", "use std::fmt::*; use crate::fs;"),
        ]);
        assert_eq!(
            Vec::from_iter(against_confinement(&imports, &[("std::fs", &["home"])])),
            [
                "call.rs may not name std::fs",
                "glob.rs may not name std::fs",
                "tree.rs may not name std::fs"
            ]
        );
    }

    #[test]
    fn a_circle_is_found_through_any_files_of_its_modules() {
        let sources = [
            ("a/one.rs", "use crate::b; use super::two;"),
            ("b.rs", "use crate::{c, d};"),
            ("c.rs", "use crate::a::two;"),
        ];
        assert!(circles(&find(&sources[..2])).is_empty());
        assert_eq!(
            Vec::from_iter(circles(&find(&sources))),
            ["a circle joins a, b, c"]
        );
    }
}
