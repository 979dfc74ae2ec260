//! A shortcut may save work, and must change nothing that is found.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::format::Tree;
use super::{all_repositories, analyse, assert_none};
use crate::load::Shortcuts;

#[test]
fn shortcuts_change_no_input_state_or_dependency() {
    let repositories = all_repositories().into_par_iter();
    let faults: Vec<String> = repositories
        .flat_map_iter(|(name, tree)| {
            let with = findings(&tree, Shortcuts::On);
            let without = findings(&tree, Shortcuts::Off);
            let lacking = without
                .difference(&with)
                .map(|it| format!("{name}: shortcuts lose {it}"));
            let extra = with
                .difference(&without)
                .map(|it| format!("{name}: shortcuts add {it}"));
            lacking.chain(extra).collect::<Vec<_>>()
        })
        .collect();
    assert_none(&faults);
}

/// All that is found, as lines. Scopes are left out, since they are numbered in the order of evaluation.
fn findings(tree: &Tree, shortcuts: Shortcuts) -> BTreeSet<String> {
    let analysis = analyse(tree, shortcuts);
    let mut lines = BTreeSet::new();
    for deployment in analysis.graph.deployments.values() {
        let mut add = |fact: String| lines.insert(format!("{}: {fact}", deployment.path));
        add(format!("{:?}", deployment.kind));
        for input in deployment.inputs.iter() {
            // An input that repeats a scope names a module that another input names too.
            let is_repeat = input.site.is_none() && input.opens.is_some();
            if !is_repeat {
                let what = (&input.files, &input.aspect, input.is_guess);
                add(format!("{:?} at {:?} of {what:?}", input.via, input.site));
            }
        }
        for reference in &deployment.references {
            add(format!("{reference:?}"));
        }
        for state in &deployment.states {
            add(format!("{state:?}"));
        }
        for widening in &deployment.widenings {
            add(format!("{widening:?}"));
        }
    }
    lines
}
