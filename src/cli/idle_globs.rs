//! The globs of `--watch` and `--exclude` that match nothing.
//!
//! They get a note and no warning, because a workflow that several repositories share may pass the same ones to
//! each, and must not fail under `--strict` for that.

use std::collections::VecDeque;

use super::console::Console;
use super::options::ExtraRules;
use super::range::Range;
use crate::analysis::Analysis;
use crate::repo::{Globs, RepoPath, Snapshot};

const CURE: &str = "Check its spelling, and that it starts at the top of the repository";

/// What the change has deleted counts as a match too.
pub(super) fn note(rules: &ExtraRules, range: &Range, analysis: &Analysis, console: &Console) {
    let changed = || range.changes.iter().map(|change| &change.path);
    for (text, glob) in rules.watch.each() {
        if !changed().any(|file| glob.covers(file)) && !covers_any_file(&glob, &range.head) {
            console.note(&format!("--watch {text:?} matches no file. {CURE}"));
        }
    }
    for (text, glob) in rules.exclude.each() {
        let matcher = analysis.graph.matcher(&glob);
        let recorded = range.recorded.iter().map(|name| &name.root);
        let mut dirs = analysis.layout.dirs.iter().chain(recorded);
        if !dirs.any(|dir| matcher.matches(dir))
            && !changed().any(|file| matcher.matches(&file.dir()))
            && analysis.graph.named_by(&glob).is_empty()
        {
            console.note(&format!(
                "--exclude {text:?} matches no root or module. {CURE}"
            ));
        }
    }
}

/// The search goes level by level, since watched files tend to lie near the top.
fn covers_any_file(glob: &Globs, snapshot: &Snapshot) -> bool {
    let mut pending = VecDeque::from([(RepoPath::top(), snapshot.top())]);
    while let Some((path, node)) = pending.pop_front() {
        match snapshot.open(node) {
            Some(dir) => {
                for entry in dir.entries() {
                    pending.push_back((path.child(&entry.name), &entry.node));
                }
            }
            None if glob.covers(&path) => return true,
            None => {}
        }
    }
    false
}
