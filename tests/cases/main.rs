//! Runs each change of each `fixtures/cases/*.case` as a test called `file_stem::title`.

mod checks;
mod format;
#[path = "../cli/support/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the `cli` tests use the rest")]
mod support;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Failed, Trial};
use serde_json::Value;

use format::{Case, File, Section, Tree};
use support::{Repo, Run};

const WORK_TREE: &[&str] = &["--base", "HEAD"];
const BRANCH: &[&str] = &["--base", "HEAD", "--head", "main"];

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for case in Case::all() {
        for change in case.changes {
            let name = format!("{}::{}", case.name, change.title);
            let base = case.base.clone();
            trials.push(Trial::test(name, move || test_change(&base, &change)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// A change must give the same answer wherever git keeps it, and with the shortcuts turned off.
fn test_change(base: &Section, change: &Section) -> Result<(), Failed> {
    let mut before = Tree::new();
    base.apply(&mut before);
    let mut after = before.clone();
    change.apply(&mut after);

    let repo = Repo::new();
    update_work_tree(&repo, &Tree::new(), &before);
    repo.commit();

    update_work_tree(&repo, &before, &after);
    let on_disk = report(list(&repo, change, WORK_TREE))?;

    let mut without_shortcuts = list(&repo, change, WORK_TREE);
    without_shortcuts.env("TFAFFECTED_EXHAUSTIVE", "1");
    let exhaustive = report(without_shortcuts)?;

    repo.git(&["add", "-A"]);
    let staged = report(list(&repo, change, WORK_TREE))?;

    repo.commit();
    repo.git(&["checkout", "-q", "HEAD~1"]);
    let committed = report(list(&repo, change, BRANCH))?;

    let mut faults = Vec::new();
    for (state, report) in [
        ("on disk", &on_disk),
        ("staged", &staged),
        ("committed", &committed),
    ] {
        for fault in checks::faults(change, report) {
            faults.push(format!("{state}: {fault}"));
        }
    }
    if exhaustive != on_disk {
        faults.push(format!(
            "the shortcuts change the report\n  with:    {on_disk}\n  without: {exhaustive}"
        ));
    }
    if faults.is_empty() {
        Ok(())
    } else {
        Err(faults.join("\n").into())
    }
}

fn list(repo: &Repo, change: &Section, revisions: &[&str]) -> Command {
    let mut command = repo.tfaffected(&["list", "--format", "json"]);
    command.args(revisions).args(change.check("args"));
    if let Some(dir) = change.check("cd").first() {
        command.current_dir(repo.top().join(dir));
    }
    command
}

fn report(mut command: Command) -> Result<Value, Failed> {
    let outcome = command.run();
    if outcome.code != Some(0) {
        let arguments: Vec<_> = command.get_args().collect();
        let stderr = outcome.stderr.trim();
        return Err(format!("{arguments:?} exited with {:?}: {stderr}", outcome.code).into());
    }
    Ok(outcome.json())
}

/// Touches only the files that differ, as a person's edit would.
fn update_work_tree(repo: &Repo, before: &Tree, after: &Tree) {
    for path in before.keys() {
        if !after.contains_key(path) {
            repo.delete(path);
            remove_empty_parents(repo, path);
        }
    }
    for (path, file) in after {
        if before.get(path) != Some(file) {
            write(repo, path, file);
        }
    }
}

fn remove_empty_parents(repo: &Repo, path: &str) {
    // The walk ends at the top at the latest, since that holds `.git`.
    for dir in repo.top().join(path).ancestors().skip(1) {
        if fs::remove_dir(dir).is_err() {
            break;
        }
    }
}

fn write(repo: &Repo, path: &str, file: &File) {
    match file {
        File::Plain(bytes) => {
            repo.write(path, bytes);
        }
        File::Executable(bytes) => {
            repo.write(path, bytes);
            fs::set_permissions(repo.top().join(path), fs::Permissions::from_mode(0o755)).unwrap();
        }
        File::Link(target) => {
            repo.link(path, target);
        }
    }
}
