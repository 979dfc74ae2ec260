//! `--pre-push`, started by a real `git push`.

use std::fs;

use super::{change, four_roots, project_file, unit};
use crate::support::{Outcome, Repo, Run, Tool, path_with};

/// A bare remote, and a clone of it with the recipe as its hook.
fn hooked() -> (Repo, Repo) {
    let remote = four_roots().clone_with(&["--bare"]);
    let clone = remote.clone_with(&[]);
    fs::copy(
        project_file("docs/recipes/pre-push"),
        clone.top().join(".git/hooks/pre-push"),
    )
    .unwrap();
    (remote, clone)
}

fn push(clone: &Repo, arguments: &[&str]) -> Outcome {
    clone
        .command("git")
        .args(["push", "-q"])
        .args(arguments)
        .run()
}

#[test]
fn only_the_pushed_commits_count() {
    let (_remote, clone) = hooked();
    change(&clone, "a");
    assert_eq!(push(&clone, &["origin", "main"]).ok().lines(), ["a"]);

    change(&clone, "b");
    change(&clone, "c");
    clone.edit("d/backend.tf");
    assert_eq!(push(&clone, &["origin", "HEAD~1:main"]).ok().lines(), ["b"]);
}

#[test]
fn a_new_branch_counts_from_what_the_remote_has() {
    let (_remote, clone) = hooked();
    clone.git(&["checkout", "-qb", "first"]);
    change(&clone, "a");
    assert_eq!(push(&clone, &["origin", "first"]).ok().lines(), ["a"]);

    clone.git(&["checkout", "-q", "main"]);
    change(&clone, "c");
    push(&clone, &["origin", "main"]).ok();
    clone.git(&["checkout", "-qb", "second", "first"]);
    change(&clone, "b");
    assert_eq!(push(&clone, &["origin", "second"]).ok().lines(), ["b"]);
}

#[test]
fn a_new_branch_that_merged_the_remotes_work_is_not_charged_with_it() {
    let (_remote, clone) = hooked();
    clone.git(&["branch", "feature"]);
    change(&clone, "c");
    push(&clone, &["origin", "main"]).ok();
    clone.git(&["checkout", "-q", "feature"]);
    change(&clone, "a");
    clone.git(&["merge", "-q", "--no-edit", "main"]);
    assert_eq!(push(&clone, &["origin", "feature"]).ok().lines(), ["a"]);
}

#[test]
fn several_refs_give_one_answer() {
    let (_remote, clone) = hooked();
    push(&clone, &["origin", "main:doomed"]).ok();
    clone.git(&["checkout", "-qb", "feature"]);
    change(&clone, "c");
    change(&clone, "a");
    clone.git(&["checkout", "-q", "main"]);
    change(&clone, "a");
    change(&clone, "b");
    clone.git(&["tag", "-am", "release", "v1"]);
    let outcome = push(&clone, &["origin", "main", "feature", "v1", ":doomed"]).ok();
    assert_eq!(outcome.lines(), ["a", "b", "c"]);
}

#[test]
fn roots_from_several_refs_are_ordered_by_their_dependencies() {
    let repo = Repo::new();
    unit(&repo, "network", &[]);
    unit(&repo, "app", &["../network"]);
    let base = repo.commit();
    let line = |root: &str| {
        repo.git(&["checkout", "-qb", root, &base]);
        let head = repo.edit(&format!("{root}/main.tf")).commit();
        format!("HEAD@{{1 minute ago}} {head} refs/heads/{root} {base}\r\n")
    };
    let input = line("app") + &line("network");
    let mut hook = repo.tfaffected(&["--pre-push", "--dependents", "none", "-f", "json"]);
    let report = hook.run_with_input(input.as_bytes()).ok().json();
    assert_eq!(
        [&report["roots"][0]["path"], &report["roots"][1]["path"]],
        ["network", "app"]
    );
    assert!(
        report["roots"][1]["wave"] == 2 && report["base"] == base && report["head"].is_null(),
        "{report}"
    );
}

#[test]
fn a_push_with_no_new_commit_says_so() {
    let (remote, clone) = hooked();
    assert_eq!(
        push(&clone, &["origin", "main:copy"])
            .ok()
            .says("no new commit")
            .stdout,
        ""
    );
    assert_eq!(
        push(&clone, &["origin", ":copy"])
            .ok()
            .says("deletes refs/heads/copy")
            .stdout,
        ""
    );
    assert_eq!(push(&clone, &["origin", "main"]).ok().stdout, "");
    assert_eq!(remote.git(&["branch", "--list", "copy"]), "");
}

#[test]
fn a_force_push_also_selects_what_it_undoes() {
    let (_remote, clone) = hooked();
    change(&clone, "a");
    push(&clone, &["origin", "main"]).ok();
    clone.git(&["reset", "-q", "--hard", "HEAD~1"]);
    change(&clone, "b");
    assert_eq!(
        push(&clone, &["--force", "origin", "main"]).ok().lines(),
        ["a", "b"]
    );
}

#[test]
fn overwriting_commits_that_were_never_fetched_stops_the_push() {
    let (remote, clone) = hooked();
    let colleague = remote.clone_with(&[]);
    let theirs = change(&colleague, "a");
    push(&colleague, &["origin", "main"]).ok();
    change(&clone, "b");
    push(&clone, &["--force", "origin", "main"])
        .exits(1)
        .says("git fetch");
    assert_eq!(remote.git(&["rev-parse", "main"]), theirs);
}

#[test]
fn the_first_push_to_a_remote_adds_every_root() {
    let (_remote, clone) = hooked();
    let empty = Repo::without_git();
    empty.git(&["init", "-q", "--bare"]);
    clone.git(&["remote", "add", "second", empty.top().to_str().unwrap()]);
    assert_eq!(
        push(&clone, &["second", "main"]).ok().lines(),
        ["a", "b", "c", "d"]
    );
}

#[test]
fn a_precise_answer_compares_each_pushed_ref_with_its_own_base() {
    let repo = Repo::new();
    for root in ["a", "b", "c"] {
        let value = format!("yamldecode(file(\"../settings.yaml\")).{root}");
        let output = format!("output \"x\" {{ value = {value} }}\n");
        repo.backend(root).write(&format!("{root}/main.tf"), output);
    }
    let base = repo.write("settings.yaml", "a: 1\nb: 1\nc: 1\n").commit();
    let line = |branch: &str, settings: &str| {
        repo.git(&["checkout", "-qb", branch, &base]);
        let head = repo.write("settings.yaml", settings).commit();
        format!("refs/heads/{branch} {head} refs/heads/{branch} {base}\n")
    };
    let input = line("first", "a: 2\nb: 1\nc: 1\n") + &line("second", "a: 1\nb: 2\nc: 1\n");
    let mut hook = repo.tfaffected(&["--pre-push", "--precise", "-f", "json"]);
    let report = hook.run_with_input(input.as_bytes()).ok().json();
    let paths = |list: &str| {
        let roots = report[list].as_array().unwrap().iter();
        Vec::from_iter(roots.map(|root| root["path"].as_str().unwrap()))
    };
    assert_eq!(
        (paths("roots"), paths("skipped")),
        (vec!["a", "b"], vec!["c"])
    );
}

#[test]
fn input_that_is_not_gits_is_an_error() {
    four_roots()
        .tfaffected(&["--pre-push"])
        .run_with_input(b"a/backend.tf\n")
        .exits(2)
        .says("line 1");
}

#[test]
#[ignore = "needs pre-commit"]
fn the_pre_commit_framework_runs_the_shipped_hook() {
    let hooks = Repo::new();
    hooks.write(
        ".pre-commit-hooks.yaml",
        fs::read(project_file(".pre-commit-hooks.yaml")).unwrap(),
    );
    let source = hooks.top().display();
    let revision = hooks.commit();
    let config = format!(
        "repos:\n- repo: {source}\n  rev: {revision}\n  hooks:\n  - id: tfaffected-system\n"
    );

    let remote = Repo::without_git();
    let repo = four_roots();
    remote.git(&["init", "-q", "--bare"]);
    repo.write(".pre-commit-config.yaml", config).commit();
    repo.git(&["remote", "add", "origin", remote.top().to_str().unwrap()]);
    let path = path_with(&[Tool::PreCommit]);
    repo.command("pre-commit")
        .env("PATH", &path)
        .args(["install", "--hook-type", "pre-push"])
        .run()
        .ok();
    let pushed_roots = || {
        let outcome = repo
            .command("git")
            .env("PATH", &path)
            .args(["push", "-q", "origin", "main"])
            .run()
            .ok();
        outcome
            .lines()
            .into_iter()
            .filter(|line| line.len() == 1)
            .collect::<String>()
    };

    assert_eq!(pushed_roots(), "abcd");
    change(&repo, "b");
    assert_eq!(pushed_roots(), "b");
}

#[test]
fn two_refs_given_to_the_framework_are_compared_from_their_merge_base() {
    let repo = four_roots();
    repo.git(&["checkout", "-qb", "topic"]);
    change(&repo, "a");
    repo.git(&["checkout", "-q", "main"]);
    change(&repo, "b");
    let mut hook = repo.tfaffected(&["--pre-push"]);
    hook.envs([
        ("PRE_COMMIT", "1"),
        ("PRE_COMMIT_FROM_REF", "main"),
        ("PRE_COMMIT_TO_REF", "topic"),
    ]);
    assert_eq!(hook.run().ok().says("merge base").lines(), ["a"]);
    // A force push undoes what the remote had.
    hook.env("PRE_COMMIT_REMOTE_BRANCH", "refs/heads/main");
    assert_eq!(hook.run().ok().lines(), ["a", "b"]);
}
