//! `unused-module`.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Subject, is_specimen};
use crate::finding::{Fault, Finding};
use crate::graph::{Target, Via};
use crate::load::{Candidate, names};
use crate::repo::{RepoPath, Site};

pub(super) fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let (analysis, store) = (subject.analysis, &subject.analysis.store);
    // A repository of modules alone is called from elsewhere, and a root that was cut short may call anything.
    if analysis.roots.is_empty()
        || analysis
            .graph
            .roots
            .iter()
            .any(|root| root.cut_short.is_some())
    {
        return Vec::new();
    }
    let mut used: FxHashSet<RepoPath> = analysis
        .roots
        .par_iter()
        .flat_map_iter(|root| used_by(root))
        .collect();
    let targets = analysis
        .graph
        .roots
        .iter()
        .flat_map(|root| &root.inputs.looks)
        .map(|look| &look.target);
    let loaded: FxHashSet<&RepoPath> = targets
        .filter_map(|target| {
            if let Target::Module(dir) = target {
                Some(dir)
            } else {
                None
            }
        })
        .collect();
    let idle: Vec<&RepoPath> = store
        .layout()
        .dirs
        .iter()
        .filter(|dir| !loaded.contains(dir))
        .collect();
    // Of a chain of unused modules, only the first is reported.
    used.par_extend(
        idle.par_iter()
            .flat_map_iter(|dir| used_by(&Candidate::of_directory(store, dir))),
    );

    let unused = idle
        .into_iter()
        .filter(|dir| !used.contains(*dir) && !dir.is_top() && !is_specimen(dir));
    let findings = unused.filter(|dir| subject.covers(dir)).filter_map(|dir| {
        let names = store.snapshot.dir(dir)?.entries().iter().map(|entry| &*entry.name);
        let first = names.filter(|name| names::is_module_file(name)).min_by_key(|name| *name != "main.tf")?;
        Some(Finding::new(
            Fault::UnusedModule,
            &Site { file: dir.child(first), line: 1 },
            format!("{dir} is no root and nothing in this repository calls it, so a change to it selects nothing"),
            "Delete it if no other repository calls it. If it is a root, name it under `roots` in .tfaffected.hcl",
        ))
    });
    findings.collect()
}

/// The directories that it calls, reads or links into, runs as a workspace, or may name in a URL.
fn used_by(user: &Candidate) -> Vec<RepoPath> {
    let looked_at = user
        .root
        .inputs
        .looks
        .iter()
        .filter(|look| look.via != Via::Own)
        .map(|look| match &look.target {
            Target::Module(dir) => dir.clone(),
            Target::File(file) => file.dir(),
            Target::Files(files) => files.base.clone(),
            Target::Upward { farthest, .. } => farthest.clone(),
        });
    let run = user
        .workspaces()
        .iter()
        .filter_map(|workspace| workspace.working_directory.clone());
    let items = user.documents().flat_map(|(_, document)| document.items());
    let calls = items.filter(|item| {
        matches!(
            item.kind(),
            "module" | "terraform" | "unit" | "stack" | "component"
        )
    });
    let pinned = calls
        .flat_map(|item| item.text().split("//").skip(1))
        .filter_map(|after| RepoPath::parse(after.split(['?', '"', '\n']).next()?));
    let used: FxHashSet<RepoPath> = looked_at
        .chain(run)
        .chain(pinned)
        .filter(|dir| *dir != user.root.path)
        .collect();
    used.into_iter().collect()
}
