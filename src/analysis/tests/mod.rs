//! Tests of the core, on snapshots that are built in memory.

#[path = "../../../tests/cases/format.rs"]
#[expect(dead_code, reason = "the `cases` tests use the rest")]
mod format;
mod generated;
mod history;
mod one_door;
mod scale;
mod selection;
mod shortcuts;
mod units;

use std::sync::Arc;

use self::format::{Case, File, Tree};
use super::{Analysis, Comparison, Cosmetic};
use crate::discover::read_rules;
use crate::load::{Shortcuts, Store};
use crate::repo::{MemoryFile, RepoPath, Snapshot, diff};
use crate::select::{Report, Selection};

const GENERATED_REPOSITORIES: u64 = 150;

fn snapshot(tree: &Tree) -> Arc<Snapshot> {
    let in_memory = |(path, file): (&String, &File)| {
        let file = match file.clone() {
            File::Plain(bytes) => MemoryFile::File(bytes),
            File::Executable(bytes) => MemoryFile::Executable(bytes),
            File::Link(target) => MemoryFile::Link(target),
        };
        (path.clone(), file)
    };
    Arc::new(Snapshot::in_memory(&tree.iter().map(in_memory).collect()))
}

fn analyse(tree: &Tree, shortcuts: Shortcuts) -> Analysis {
    let store = Store::new(snapshot(tree), shortcuts);
    let rules = read_rules(&store).unwrap();
    Analysis::new(store, rules).unwrap()
}

/// The base of every case and some generated repositories, each with a name for messages.
fn base_repositories() -> Vec<(String, Tree)> {
    let mut repositories = Vec::new();
    for case in Case::all() {
        let mut tree = Tree::new();
        case.base.apply(&mut tree);
        repositories.push((case.name, tree));
    }
    for seed in 0..GENERATED_REPOSITORIES {
        repositories.push((format!("seed {seed}"), generated::repository(seed)));
    }
    repositories
}

/// Those, and every case after each of its changes.
fn all_repositories() -> Vec<(String, Tree)> {
    let mut repositories = base_repositories();
    for case in Case::all() {
        for change in &case.changes {
            let mut tree = Tree::new();
            case.base.apply(&mut tree);
            change.apply(&mut tree);
            repositories.push((format!("{}::{}", case.name, change.title), tree));
        }
    }
    repositories
}

/// The report for the one change of `case`, which is written as a `.case` file.
fn report(case: &str) -> Report {
    let case = Case::parse("inline", case);
    let mut before = Tree::new();
    case.base.apply(&mut before);
    let mut after = before.clone();
    case.changes[0].apply(&mut after);

    let base = snapshot(&before);
    let head = analyse(&after, Shortcuts::On);
    let changes = diff(&base, &head.store.snapshot);
    let everywhere = Selection {
        paths: vec![RepoPath::top()],
        ..Selection::default()
    };
    Comparison::new(&head, Some(base), changes, Cosmetic::Counts).report(&everywhere)
}

/// Each listed root as `wave path status`.
fn listed(report: &Report) -> Vec<String> {
    let roots = report.roots.iter();
    roots
        .map(|root| format!("{} {} {}", root.wave, root.path(), root.status.name()))
        .collect()
}

#[track_caller]
fn assert_none(faults: &[String]) {
    let first = &faults[..faults.len().min(20)];
    assert!(
        faults.is_empty(),
        "{} faults:\n{}\n",
        faults.len(),
        first.join("\n")
    );
}
