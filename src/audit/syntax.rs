//! `unparsable`: for every file that a root certainly loads, and for the others unless they may be broken on purpose.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Subject;
use super::folders::is_example_or_test;
use super::loading::as_finding;
use crate::analysis::syntax_warning;
use crate::finding::Finding;
use crate::load::Store;
use crate::repo::RepoPath;
use crate::{dialect, names};

pub(super) fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let analysis = subject.analysis;
    let mut files = FxHashSet::default();
    for (id, _) in subject.reported() {
        let documents = analysis.loaded[id].whole.documents();
        files.extend(documents.map(|(path, _)| path.clone()));
    }
    for dir in &analysis.layout.dirs {
        if subject.covers(dir) && !is_example_or_test(dir) {
            files.extend(configuration_in(&analysis.store, dir));
        }
    }
    for file in &analysis.layout.tool_files {
        let dir = file.dir();
        if names::is_terramate_file(file.name())
            && subject.covers(&dir)
            && !is_example_or_test(&dir)
        {
            files.insert(file.clone());
        }
    }
    for file in &analysis.layout.settings_files {
        if names::is_variable_file(file.name()) && is_meant_to_be_passed(subject, file) {
            files.insert(file.clone());
        }
    }
    files
        .par_iter()
        .filter_map(|file| check_file(&analysis.store, file))
        .collect()
}

fn configuration_in(store: &Store, dir: &RepoPath) -> Vec<RepoPath> {
    let Some(listing) = store.snapshot.dir(dir) else {
        return Vec::new();
    };
    let entries = listing.entries().iter();
    entries
        .filter(|entry| names::is_configuration(&entry.name))
        .map(|entry| dir.child(&entry.name))
        .collect()
}

/// Whether a pipeline may pass the variable file as it stands, and findings are wanted for it.
fn is_meant_to_be_passed(subject: &Subject<'_>, file: &RepoPath) -> bool {
    let analysis = subject.analysis;
    if names::is_scaffold_file(file.name()) || analysis.rules.ignores(file) {
        return false;
    }
    let dir = file.dir();
    let module = names::nearest_module(&analysis.store.snapshot, file);
    match module.and_then(|module| analysis.graph.find(&module)) {
        // The root is deployed wherever it lies, so only the folders within it can mark the file as an example.
        Some(id) if !analysis.graph[id].path.is_top() => {
            let within = analysis.graph[id].path.strip_from(&dir);
            let within = within.and_then(RepoPath::parse).unwrap_or_default();
            subject.is_reported[id] && !is_example_or_test(&within)
        }
        _ => subject.covers(&dir) && !is_example_or_test(&dir),
    }
}

fn check_file(store: &Store, file: &RepoPath) -> Option<Finding> {
    let code = dialect::code_at(store, file)?.ok()?;
    let behind_links = store.snapshot.resolve(file).path?;
    as_finding(syntax_warning(&behind_links, &code.document)?)
}
