//! The systems that name a branch and no commit, and how the default branch is found.

use super::events::{answer, elsewhere};
use super::{change, checkout, four_roots};
use crate::support::{Repo, Run};

/// `feature` changes `a`. It is proposed for `release`, which changed `b` before that and `c` since.
fn stacked() -> Repo {
    let origin = four_roots();
    origin.git(&["checkout", "-qb", "release"]);
    change(&origin, "b");
    origin.git(&["checkout", "-qb", "feature"]);
    change(&origin, "a");
    origin.git(&["checkout", "-q", "release"]);
    change(&origin, "c");
    origin.git(&["checkout", "-q", "main"]);
    origin
}

/// Merges the target into the proposed branch, as Jenkins and Bitbucket do before a build.
fn merge_target_in(origin: &Repo) -> String {
    origin.git(&["checkout", "-qb", "merged", "feature"]);
    origin.git(&["merge", "-q", "--no-edit", "release"]);
    origin.git(&["checkout", "-q", "main"]);
    origin.git(&["rev-parse", "merged"])
}

#[test]
fn a_pull_request_is_compared_with_its_own_target() {
    let origin = stacked();
    let release = origin.git(&["rev-parse", "release"]);
    for (system, variable, target) in [
        ("Jenkins", "CHANGE_TARGET", "release"),
        ("Buildkite", "BUILDKITE_PULL_REQUEST_BASE_BRANCH", "release"),
        ("Buildkite", "BUILDKITE_MERGE_QUEUE_BASE_BRANCH", "release"),
        ("Bitbucket", "BITBUCKET_PR_DESTINATION_BRANCH", "release"),
        (
            "GitLab",
            "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME",
            "release",
        ),
        (
            "GitLab",
            "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_SHA",
            &release,
        ),
    ] {
        let outcome = answer(&origin, "feature", elsewhere(&[(variable, target)]));
        assert_eq!(outcome.says(system).lines(), ["a"], "{variable}");
    }
}

#[test]
fn a_target_that_was_merged_in_is_left_out() {
    let origin = stacked();
    let merge = merge_target_in(&origin);
    let jenkins = [("CHANGE_TARGET", "release"), ("GIT_COMMIT", &merge)];
    assert_eq!(answer(&origin, &merge, elsewhere(&jenkins)).lines(), ["a"]);

    let source = origin.git(&["rev-parse", "--short=12", "feature"]);
    let bitbucket = [
        ("BITBUCKET_PR_DESTINATION_BRANCH", "release"),
        ("BITBUCKET_COMMIT", &source),
    ];
    let outcome = answer(&origin, &merge, elsewhere(&bitbucket));
    assert_eq!(outcome.says("second parent").lines(), ["a"]);
}

#[test]
fn a_target_left_by_an_earlier_build_is_refreshed() {
    let origin = stacked();
    let clone = &origin.clone_with(&["--branch=feature"]);
    clone.git(&["update-ref", "refs/remotes/origin/release", "origin/main"]);
    let build = elsewhere(&[("BUILDKITE_PULL_REQUEST_BASE_BRANCH", "release")]);
    assert_eq!(build(clone).run().ok().lines(), ["a", "b"]);
    assert_eq!(build(clone).arg("--fetch").run().ok().lines(), ["a"]);
}

#[test]
fn circleci_says_that_it_knows_no_target() {
    let variables = [
        ("CIRCLECI", "true"),
        ("CIRCLE_BRANCH", "feature"),
        ("CIRCLE_PULL_REQUEST", "https://example.com/pull/1"),
    ];
    let outcome = answer(&stacked(), "feature", elsewhere(&variables));
    assert_eq!(
        outcome.says("`main`").says("pass --base").lines(),
        ["a", "b"]
    );
}

/// What each system sets for a push to `branch`, when it names no base.
fn pushes(branch: &'static str, full_name: &'static str) -> Vec<Vec<(&'static str, &'static str)>> {
    vec![
        vec![
            ("JENKINS_URL", "https://example.com"),
            ("BRANCH_NAME", branch),
        ],
        vec![
            ("JENKINS_URL", "https://example.com"),
            ("GIT_BRANCH", full_name),
        ],
        vec![
            ("BUILDKITE", "true"),
            ("BUILDKITE_BRANCH", branch),
            ("BUILDKITE_COMMIT", "HEAD"),
            ("BUILDKITE_PULL_REQUEST_BASE_BRANCH", ""),
        ],
        vec![
            ("BITBUCKET_BUILD_NUMBER", "1"),
            ("BITBUCKET_BRANCH", branch),
        ],
        vec![("CIRCLECI", "true"), ("CIRCLE_BRANCH", branch)],
        vec![("TF_BUILD", "True"), ("BUILD_SOURCEBRANCH", full_name)],
        vec![
            ("GITHUB_EVENT_NAME", "repository_dispatch"),
            ("GITHUB_REF", full_name),
        ],
        vec![("CI", "true")],
    ]
}

#[test]
fn on_the_default_branch_a_stale_copy_of_it_is_no_base() {
    let origin = four_roots();
    let clone = origin.clone_with(&[]);
    change(&clone, "a");
    clone.write("left-by-an-earlier-step", "");
    for variables in pushes("main", "refs/heads/main") {
        let run = |arguments| clone.tfaffected(arguments).envs(variables.clone()).run();
        let stopped = run(&[])
            .exits(2)
            .says("default branch `main`")
            .says("--base");
        assert_eq!(stopped.stdout, "");
        assert_eq!(run(&["--fallback-all"]).ok().lines(), ["a", "b", "c", "d"]);
        assert_eq!(run(&["--base", "HEAD~1"]).ok().lines(), ["a"]);
    }
    // On a person's machine these are the commits that are yet to be pushed.
    assert_eq!(clone.run(&[]).ok().lines(), ["a"]);

    clone.git(&["checkout", "-qb", "topic"]);
    for variables in pushes("topic", "refs/heads/topic") {
        assert_eq!(
            clone.tfaffected(&[]).envs(variables).run().ok().lines(),
            ["a"]
        );
    }
}

#[test]
fn a_run_of_the_default_branch_may_check_out_another() {
    let origin = stacked();
    let main = origin.git(&["rev-parse", "main"]);
    let variables = [
        ("GITHUB_EVENT_NAME", "issue_comment"),
        ("GITHUB_REF", "refs/heads/main"),
        ("GITHUB_SHA", &main),
    ];
    assert_eq!(
        answer(&origin, "feature", elsewhere(&variables)).lines(),
        ["a", "b"]
    );
}

#[test]
fn jenkins_and_buildkite_may_name_the_default_branch() {
    let clone = checkout(&stacked(), "release");
    for variables in [
        [
            ("JENKINS_URL", "x"),
            ("BRANCH_NAME", "release"),
            ("BRANCH_IS_PRIMARY", "true"),
        ],
        [
            ("BUILDKITE", "true"),
            ("BUILDKITE_BRANCH", "release"),
            ("BUILDKITE_PIPELINE_DEFAULT_BRANCH", "release"),
        ],
    ] {
        elsewhere(&variables)(&clone)
            .run()
            .exits(2)
            .says("default branch `release`");
    }
}

#[test]
fn main_is_only_a_guess_until_the_remote_is_asked() {
    let origin = stacked();
    let clone = origin.clone_with(&["--branch=feature"]);
    clone.git(&["remote", "set-head", "origin", "--delete"]);
    origin.git(&["checkout", "-q", "release"]);

    let guessed = clone
        .run(&[])
        .ok()
        .says("`main`")
        .says("--fetch would ask origin");
    assert_eq!(guessed.lines(), ["a", "b"]);
    assert_eq!(
        clone.run(&["--fetch"]).ok().says("`release`").lines(),
        ["a"]
    );

    drop(origin);
    clone
        .run(&["--fetch"])
        .ok()
        .says("`main`")
        .says("asked in vain");
}

#[test]
fn the_command_for_atlantis_works_with_both_checkout_strategies() {
    let origin = stacked();
    let branch = origin.clone_with(&["--depth=1", "--branch=feature", "--single-branch"]);
    let merge = origin.clone_with(&["--branch=release", "--single-branch"]);
    merge.git(&["fetch", "-q", "origin", "feature"]);
    merge.git(&["merge", "-q", "--no-ff", "--no-edit", "FETCH_HEAD"]);

    let manual = std::fs::read_to_string(super::project_file("docs/ci.md")).unwrap();
    let command = manual
        .lines()
        .find(|line| line.contains("$BASE_BRANCH_NAME"));
    for clone in [branch, merge] {
        let mut step = clone.command("sh");
        step.args(["-c", command.unwrap()])
            .env("BASE_BRANCH_NAME", "release");
        assert_eq!(step.run().ok().lines(), ["a"]);
    }
}
