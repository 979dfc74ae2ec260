//! `--fetch` and `--fallback-all` with a base that the user names.

use super::{change, checkout, four_roots};
use crate::support::{Repo, Run};

fn pad(repo: &Repo, commits: usize) {
    for _ in 0..commits {
        repo.git(&["commit", "-qm", "pad", "--allow-empty"]);
    }
}

fn commits(repo: &Repo, revision: &str) -> usize {
    repo.git(&["rev-list", "--count", revision])
        .parse()
        .unwrap()
}

#[test]
fn fetching_stops_soon_after_the_merge_base() {
    let origin = four_roots();
    pad(&origin, 60);
    origin.git(&["checkout", "-qb", "feature"]);
    change(&origin, "a");
    pad(&origin, 9);
    origin.git(&["checkout", "-q", "main"]);
    change(&origin, "b");

    let clone = checkout(&origin, "feature");
    assert_eq!(
        clone.run(&["--base", "main", "--fetch"]).ok().lines(),
        ["a"]
    );
    assert!(
        (11..=22).contains(&commits(&clone, "HEAD")),
        "{} commits",
        commits(&clone, "HEAD")
    );

    let again = clone.run(&["--base", "main", "--fetch"]).ok();
    assert!(!again.stderr.contains("git fetch"), "{}", again.stderr);
}

#[test]
fn a_common_ancestor_is_not_trusted_while_a_later_one_may_be_hidden() {
    let origin = four_roots();
    origin.git(&["branch", "old"]);
    change(&origin, "b");
    origin.git(&["checkout", "-qb", "feature"]);
    change(&origin, "a");
    origin.git(&["checkout", "-q", "old"]);
    change(&origin, "c");
    origin.git(&["checkout", "-q", "main"]);
    pad(&origin, 10);
    origin.git(&["merge", "-q", "--no-edit", "old"]);

    // Through `old`, main reaches the first commit. The real merge base, which changed `b`, lies deeper.
    let clone = origin.clone_with(&["--depth=4", "--no-single-branch", "--branch=feature"]);
    assert_eq!(
        clone.git(&["merge-base", "HEAD", "origin/main"]),
        origin.git(&["rev-parse", "old~1"])
    );
    clone.run(&["--base", "main"]).exits(2).says("git fetch");
    assert_eq!(
        clone.run(&["--base", "main", "--fetch"]).ok().lines(),
        ["a"]
    );
}

#[test]
fn every_kind_of_revision_is_fetched() {
    let origin = four_roots();
    let first = origin.git(&["rev-parse", "HEAD"]);
    origin.git(&["tag", "-am", "release", "v1"]);
    origin.git(&["branch", "release/1"]);
    change(&origin, "a");
    change(&origin, "b");
    for base in [
        &first,
        "v1",
        "refs/tags/v1",
        "release/1",
        "origin/release/1",
        "refs/heads/release/1",
        "HEAD~2",
        "main^^",
    ] {
        for exact in [&[][..], &["--exact"]] {
            let outcome = checkout(&origin, "main")
                .tfaffected(&["--fetch", "--base", base])
                .args(exact)
                .run();
            assert_eq!(outcome.ok().lines(), ["a", "b"], "{base} {exact:?}");
        }
    }
}

#[test]
fn fetching_takes_no_history_away() {
    let origin = four_roots();
    pad(&origin, 10);
    origin.git(&["checkout", "-qb", "feature"]);
    change(&origin, "a");
    for (options, before) in [(&["--single-branch"], 12), (&["--depth=6"], 6)] {
        let clone = origin.clone_with(options);
        assert_eq!(
            clone.run(&["--base", "main", "--fetch"]).ok().lines(),
            ["a"]
        );
        assert!(commits(&clone, "HEAD") >= before);
    }
}

#[test]
fn commits_that_the_remote_never_saw_do_not_hinder_fetching() {
    let origin = four_roots();
    origin.git(&["checkout", "-qb", "feature"]);
    change(&origin, "a");
    pad(&origin, 3);
    let clone = origin.clone_with(&["--depth=1"]);
    change(&clone, "b");
    assert_eq!(
        clone.run(&["--base", "main", "--fetch"]).ok().lines(),
        ["a", "b"]
    );
}

#[test]
fn a_partial_clone_gets_the_files_of_both_commits() {
    let origin = four_roots();
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    change(&origin, "a");
    origin.delete("b").commit();
    for filter in ["--filter=blob:none", "--filter=tree:0"] {
        let clone = origin.clone_with(&[filter, "--depth=1", "--no-checkout"]);
        let report = clone
            .run(&[
                "--base", "HEAD~2", "--head", "HEAD", "--fetch", "-f", "json",
            ])
            .ok()
            .json();
        assert_eq!(
            [&report["roots"][0]["path"], &report["removed"][0]["path"]],
            ["a", "b"],
            "{filter}"
        );
    }
}

#[test]
fn a_base_that_the_remote_lacks_is_an_error() {
    let clone = checkout(&four_roots(), "main");
    assert_eq!(
        clone
            .run(&["--base", "mian", "--fetch"])
            .exits(2)
            .says("mian")
            .stdout,
        ""
    );
}

#[test]
fn unrelated_histories_end_the_fetching() {
    let origin = four_roots();
    pad(&origin, 2);
    origin.git(&["checkout", "-q", "--orphan", "other"]);
    change(&origin, "a");
    pad(&origin, 2);
    checkout(&origin, "other")
        .run(&["--base", "main", "--fetch"])
        .exits(2)
        .says("--exact");
}

#[test]
fn the_fallback_is_used_only_when_there_is_no_base() {
    let origin = four_roots();
    change(&origin, "a");
    let clone = checkout(&origin, "main");
    assert_eq!(
        clone
            .run(&["--base", "HEAD~1", "--fallback-all"])
            .ok()
            .says("no-base")
            .lines(),
        ["a", "b", "c", "d"]
    );
    assert_eq!(commits(&clone, "HEAD"), 1);
    assert_eq!(
        clone
            .run(&["--base", "HEAD~1", "--fallback-all", "--fetch"])
            .ok()
            .lines(),
        ["a"]
    );
    clone
        .run(&["--base", "HEAD~1", "--fallback-all", "--head", "nowhere"])
        .exits(2);
}

#[test]
fn a_head_that_the_clone_lacks_is_fetched_or_the_printed_fetch_gets_it() {
    let origin = four_roots();
    origin.git(&["checkout", "-qb", "feature"]);
    change(&origin, "a");
    let tip = change(&origin, "b");
    origin.git(&["update-ref", "refs/pull/1/head", &tip]);
    origin.git(&["checkout", "-q", "main"]);
    for (head, want) in [
        (&*tip, "a b"),
        (&tip[..9], "a b"),
        ("feature", "a b"),
        ("refs/pull/1/head", "a b"),
        ("origin/feature~1", "a"),
    ] {
        let fetched = origin
            .clone_with(&["--depth=1"])
            .run(&["--base", "main", "--head", head, "--fetch"])
            .ok();
        assert_eq!(fetched.lines().join(" "), want, "{head}");

        let clone = origin.clone_with(&["--depth=1"]);
        let options = ["--base", "main", "--exact", "--head", head];
        let error = clone.run(&options).exits(2).says("--fetch").stderr;
        let cure = error
            .split('`')
            .find(|quoted| quoted.starts_with("git fetch "))
            .unwrap();
        clone.command("sh").args(["-c", cure]).run().ok();
        assert_eq!(clone.run(&options).ok().lines().join(" "), want, "{head}");
    }
    checkout(&origin, "main")
        .run(&["--head", "nowhere", "--fetch"])
        .exits(2)
        .says("Check the name");
    let behind =
        checkout(&origin, "feature").run(&["--base", "main", "--head", "HEAD~1", "--fetch"]);
    assert_eq!(behind.ok().lines(), ["a"]);
}
