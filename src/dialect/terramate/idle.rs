//! A stack that is no root, such as one that only holds others or runs a script.

use super::stack;
use crate::graph::{Aspect, FileGlob};
use crate::load::view::{Origin, View};
use crate::repo::{PathPattern, RepoPath};

/// Records what selects it, and how it stands to others. `stacks` are all those of the repository.
pub(in crate::dialect) fn record_idle_stack(view: &View<'_>, stacks: &[RepoPath]) {
    // Terramate passes over hidden files, and at the top its triggers for all stacks are among them.
    let mut excludes = vec![PathPattern::glob("**/.*"), PathPattern::glob("**/*.md")];
    // A file belongs to the nearest stack above it.
    for other in stacks.iter().filter(|other| *other != view.root) {
        if let Some(name) = view.root.strip_from(other) {
            excludes.push(PathPattern::glob(PathPattern::escape(name)));
        }
    }
    let own_files = FileGlob {
        excludes: excludes.into(),
        ..FileGlob::all_of(view.root.clone())
    };
    view.take_in(&Origin::own(view.root), &own_files, Aspect::ContentAndMode);
    stack::record(view);
}
