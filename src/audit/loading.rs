//! What loading has found already: `unparsable`, `dangling`, `cycle`, `limit` and `unknown-path`.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Subject, is_specimen};
use crate::analysis::syntax_warning;
use crate::finding::{Fault, Finding};
use crate::graph::Order;
use crate::load::names;
use crate::repo::{RepoPath, Site};
use crate::warning::{Code, Warning};

/// Every file that a root loads, and the others unless they are specimens, which may be broken on purpose.
pub(super) fn syntax(subject: &Subject<'_>) -> Vec<Finding> {
    let store = &subject.analysis.store;
    let loaded: FxHashSet<&RepoPath> = subject
        .roots()
        .flat_map(|(_, root)| root.documents())
        .map(|(path, _)| path)
        .collect();
    let configuration = store.layout().dirs.iter().flat_map(|dir| {
        let entries = store
            .snapshot
            .dir(dir)
            .into_iter()
            .flat_map(|dir| dir.entries());
        entries
            .filter(|entry| names::is_configuration(&entry.name))
            .map(|entry| dir.child(&entry.name))
    });
    let others = configuration.chain(subject.analysis.loose_files.iter().cloned());
    let others = others.filter(|path| {
        !loaded.contains(path) && subject.covers(&path.dir()) && !is_specimen(&path.dir())
    });
    let files: Vec<RepoPath> = others.chain(loaded.iter().copied().cloned()).collect();
    let warning = |path: &RepoPath| {
        syntax_warning(
            &store.snapshot.resolve(path).path?,
            &*store.document(path)?.ok()?,
        )
    };
    files
        .par_iter()
        .filter_map(|path| finding(&warning(path)?))
        .collect()
}

pub(super) fn warnings(subject: &Subject<'_>) -> Vec<Finding> {
    let graph = &subject.analysis.graph;
    let mut between = graph.warnings(&Order::new(graph), |root| subject.is_reported[root]);
    between.extend(graph.dangling_rules(&subject.analysis.rules));
    subject
        .roots()
        .flat_map(|(_, candidate)| &candidate.root.warnings)
        .chain(&between)
        .filter_map(finding)
        .collect()
}

fn finding(warning: &Warning) -> Option<Finding> {
    let (fault, cure) = match warning.code {
        Code::Unparsable => (Fault::Unparsable, "Correct its syntax"),
        Code::Dangling => (Fault::Dangling, "Correct the path"),
        Code::Cycle => (
            Fault::Cycle,
            "Remove one of the dependencies, or move what they share into a root of its own",
        ),
        Code::Limit => (Fault::Limit, "Split or simplify what stands here"),
        Code::UnknownPath => (
            Fault::UnknownPath,
            "If it names a file elsewhere in the repository, give the variable a default or name the file in a `watch` block",
        ),
        _ => return None,
    };
    // A warning that has a cure of its own ends with it.
    let has_cure = matches!(fault, Fault::Unparsable | Fault::Dangling);
    let (cause, cure) = warning
        .message
        .rsplit_once(". ")
        .filter(|_| has_cure)
        .unwrap_or((&warning.message, cure));
    Some(Finding::new(
        fault,
        &Site {
            file: warning.file.clone()?,
            line: warning.line.unwrap_or(1),
        },
        cause,
        cure,
    ))
}
