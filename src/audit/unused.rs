//! `unused-module`.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Subject;
use super::folders::is_example_or_test;
use crate::eval::HOLE;
use crate::eval::syntax::{Document, Expr};
use crate::finding::{Fault, Finding};
use crate::graph::{Deployment, FileSet, Input, Via};
use crate::load::Loaded;
use crate::load::sources::GitUrl;
use crate::names;
use crate::repo::{RepoPath, Site, Snapshot};

/// The types of block whose `source` names a module.
const CALLS: [&str; 5] = ["module", "terraform", "unit", "stack", "component"];

pub(super) fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let analysis = subject.analysis;
    let deployments = analysis.graph.deployments.values();
    // A repository of modules alone is called from elsewhere.
    if deployments.is_empty() || deployments.iter().any(|one| may_call_anything(one)) {
        return Vec::new();
    }

    let loaded: FxHashSet<&RepoPath> = deployments
        .iter()
        .flat_map(|deployment| deployment.inputs.iter())
        .filter_map(|input| input.files.module())
        .collect();
    let dirs = analysis.layout.dirs.iter();
    let not_loaded: Vec<&RepoPath> = dirs.filter(|dir| !loaded.contains(dir)).collect();
    let used = used_dirs(subject, &not_loaded);

    not_loaded
        .into_iter()
        .filter(|dir| !used.contains(*dir) && !dir.is_top())
        .filter(|dir| subject.covers(dir) && !is_example_or_test(dir))
        .filter_map(|dir| finding(&analysis.store.snapshot, dir))
        .collect()
}

/// Whether loading gave up, and made every file an input.
fn may_call_anything(deployment: &Deployment) -> bool {
    deployment.inputs.iter().any(|input| {
        matches!(input.via, Via::Limit | Via::Unevaluated) && input.files == FileSet::everything()
    })
}

fn used_dirs(subject: &Subject<'_>, not_loaded: &[&RepoPath]) -> FxHashSet<RepoPath> {
    let analysis = subject.analysis;
    let roots = analysis.loaded.values().par_iter();
    let mut used: FxHashSet<RepoPath> = roots.flat_map_iter(|root| used_by(&root.whole)).collect();

    // Of a chain of unused modules, only the first is reported.
    let others = not_loaded.par_iter();
    used.par_extend(others.flat_map_iter(|dir| used_by(&analysis.load_directory(dir))));

    let workspaces = subject.workspaces.values().iter().flatten();
    used.extend(workspaces.filter_map(|workspace| workspace.working_directory.clone()));
    used
}

/// The other directories that it calls, reads or links into, or may name in a URL.
fn used_by(user: &Loaded) -> FxHashSet<RepoPath> {
    let deployment = &user.deployment;
    let mut used: FxHashSet<RepoPath> = deployment.inputs.listed().filter_map(dir_of).collect();
    used.extend(user.usage.uses.iter().map(|(dir, _)| dir.clone()));
    for (_, document) in user.documents() {
        used.extend(dirs_in_urls(document));
    }
    used.remove(&deployment.path);
    used
}

/// The directory that the input's files lie in, if the configuration itself asks for them.
fn dir_of(input: &Input) -> Option<RepoPath> {
    if matches!(input.via, Via::Own | Via::Variable | Via::Version) {
        return None;
    }
    match &input.files {
        FileSet::Module(_) | FileSet::PartOfModule(_) => input.files.module().cloned(),
        FileSet::File(file) => Some(file.dir()),
        FileSet::Glob(glob) => Some(glob.base.clone()),
        FileSet::Search(search) => Some(search.farthest.clone()),
        FileSet::RestOfTop | FileSet::Watched(_) => None,
    }
}

/// The `//subdir` of each git URL that is a call's source. The URL may name a release of this repository.
fn dirs_in_urls(document: &Document) -> Vec<RepoPath> {
    let sources = document
        .items()
        .filter(|item| CALLS.contains(&item.kind()))
        .filter_map(|item| item.parsed().block()?.body.attribute("source"));
    let mut dirs = Vec::new();
    for source in sources {
        source.value.walk(&mut |expr| {
            if let Some(url) = GitUrl::parse(&with_holes(expr)) {
                dirs.push(url.subdir);
            }
        });
    }
    dirs
}

/// The string that `expr` gives, with a hole for each part that would need evaluating.
fn with_holes(expr: &Expr) -> String {
    match (expr, expr.as_literal()) {
        (Expr::Template(parts), _) => parts.iter().map(with_holes).collect(),
        (_, Some(text)) => text.to_owned(),
        (_, None) => HOLE.to_string(),
    }
}

/// It stands at the module's `main.tf`, or else at its first file. `None` when the directory holds no module.
fn finding(snapshot: &Snapshot, dir: &RepoPath) -> Option<Finding> {
    const CURE: &str = "Delete it if no other repository calls it. If it is a root, name it under `roots` in .tfaffected.hcl";
    let entries = snapshot.dir(dir)?.entries().iter();
    let name = entries
        .map(|entry| &*entry.name)
        .filter(|name| names::is_module_file(name))
        .min_by_key(|name| *name != "main.tf")?;
    let site = Site {
        file: dir.child(name),
        line: 1,
    };
    let cause = format!(
        "{dir} is no root and nothing in this repository calls it, so a change to it selects nothing"
    );
    Some(Finding::new(Fault::UnusedModule, &site, cause, CURE))
}
