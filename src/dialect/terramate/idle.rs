//! The stacks that are no roots, such as one that only holds others or runs a script.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{files, stack};
use crate::eval::Budget;
use crate::graph::{Aspect, Deployment, FileGlob, RootKind};
use crate::load::view::{Origin, Store, View};
use crate::names;
use crate::repo::{PathPattern, RepoPath};

/// What selects each such stack, and how it stands to others. `tool_files` hold all of Terramate's files.
pub(crate) fn idle_stacks(
    store: &Store,
    tool_files: &[RepoPath],
    is_root: impl Fn(&RepoPath) -> bool,
) -> Vec<Arc<Deployment>> {
    let dirs: BTreeSet<RepoPath> = tool_files
        .iter()
        .filter(|file| names::is_terramate_file(file.name()))
        .map(RepoPath::dir)
        .collect();
    dirs.iter()
        .filter(|dir| !is_root(dir) && files::is_stack(store, dir))
        .map(|dir| load(store, dir, &dirs))
        .collect()
}

/// `dirs` are all that have Terramate's files.
fn load(store: &Store, dir: &RepoPath, dirs: &BTreeSet<RepoPath>) -> Arc<Deployment> {
    // A file belongs to the nearest stack above it.
    let mut excludes = vec![PathPattern::glob("**/*.md")];
    for other in dirs.iter().filter(|other| *other != dir) {
        if let Some(name) = dir.strip_from(other)
            && files::is_stack(store, other)
        {
            excludes.push(PathPattern::glob(PathPattern::escape(name)));
        }
    }
    // Terramate passes over hidden files, and at the top its triggers for all stacks are among them.
    excludes.push(PathPattern::glob("**/.*"));
    let own_files = FileGlob {
        excludes: excludes.into(),
        ..FileGlob::all_of(dir.clone())
    };

    let budget = Budget::default();
    let view = View::new(store, &budget, dir);
    view.take_in(&Origin::own(dir), &own_files, Aspect::ContentAndMode);
    stack::record(&view);
    view.finish(RootKind::Terraform).deployment
}
