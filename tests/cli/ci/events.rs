//! The base that each CI event implies, on real clones of depth 1.

use std::process::Command;

use serde_json::{Value, json};

use super::{change, checkout, four_roots, on_github, trial_merge};
use crate::support::{Outcome, Repo, Run};

const ZEROS: &str = "0000000000000000000000000000000000000000";

/// `feature` changes `a` and then `b`. Since it left `main`, that has changed `c`.
struct Diverged {
    origin: Repo,
    fork_point: String,
    feature: String,
    main: String,
}

fn diverged() -> Diverged {
    let origin = four_roots();
    let fork_point = change(&origin, "d");
    origin.git(&["checkout", "-qb", "feature"]);
    change(&origin, "a");
    let feature = change(&origin, "b");
    origin.git(&["checkout", "-q", "main"]);
    let main = change(&origin, "c");
    Diverged {
        origin,
        fork_point,
        feature,
        main,
    }
}

impl Diverged {
    /// As on GitHub, `base.sha` lags behind the target branch.
    fn pull_request(&self) -> Value {
        json!({"pull_request": {"base": {"ref": "main", "sha": self.fork_point}, "head": {"sha": self.feature}}})
    }
}

/// Shows that the command stops for want of history, that the `git fetch` it prints is the cure, and that
/// `--fetch` gets the same answer on a fresh clone.
#[track_caller]
pub(super) fn answer(origin: &Repo, revision: &str, command: impl Fn(&Repo) -> Command) -> Outcome {
    let clone = checkout(origin, revision);
    let stopped = command(&clone).run().exits(2).says("--fetch");
    assert_eq!(stopped.stdout, "");
    let cure = stopped
        .stderr
        .split('`')
        .find(|line| line.starts_with("git fetch "));
    clone
        .command("sh")
        .args([
            "-c",
            cure.unwrap_or_else(|| panic!("no cure in {}", stopped.stderr)),
        ])
        .run()
        .ok();
    let cured = command(&clone).run().ok();

    let fetched = command(&checkout(origin, revision))
        .arg("--fetch")
        .run()
        .ok();
    assert_eq!(fetched.stdout, cured.stdout);
    fetched
}

fn github(event: &str, payload: Value, variables: &[(&str, &str)]) -> impl Fn(&Repo) -> Command {
    move |clone| {
        let mut command = on_github(clone, event, &payload, &[]);
        command.envs(variables.iter().copied());
        command
    }
}

pub(super) fn elsewhere(variables: &[(&str, &str)]) -> impl Fn(&Repo) -> Command {
    move |clone| {
        let mut command = clone.tfaffected(&[]);
        command.env("CI", "true").envs(variables.iter().copied());
        command
    }
}

fn push(before: &str) -> Value {
    json!({"before": before, "repository": {"default_branch": "main"}})
}

#[test]
fn a_pull_requests_merge_commit_is_compared_with_its_first_parent() {
    let world = diverged();
    let merge = trial_merge(&world.origin, "feature");
    change(&world.origin, "d");
    let variables = [("GITHUB_BASE_REF", "main"), ("GITHUB_SHA", &merge)];
    let outcome = answer(
        &world.origin,
        &merge,
        github("pull_request", world.pull_request(), &variables),
    );
    assert_eq!(
        outcome
            .says(&world.main[..10])
            .says("first parent")
            .says("GitHub pull_request")
            .lines(),
        ["a", "b"]
    );
}

#[test]
fn naming_the_pull_requests_own_target_needs_no_more_history() {
    let world = diverged();
    let clone = checkout(&world.origin, &trial_merge(&world.origin, "feature"));
    clone.git(&["fetch", "-q", "--depth=2", "origin", "refs/pull/1/merge"]);
    let outcome = on_github(
        &clone,
        "pull_request",
        &world.pull_request(),
        &["--base", "main"],
    )
    .run()
    .ok();
    assert_eq!(outcome.lines(), ["a", "b"]);
}

#[test]
fn a_pull_requests_own_head_is_compared_with_the_merge_base() {
    let world = diverged();
    let merge = trial_merge(&world.origin, "feature");
    let variables = [("GITHUB_BASE_REF", "main"), ("GITHUB_SHA", &merge)];
    let outcome = answer(
        &world.origin,
        "feature",
        github("pull_request", world.pull_request(), &variables),
    );
    assert_eq!(
        outcome
            .says(&world.fork_point[..10])
            .says("merge base")
            .lines(),
        ["a", "b"]
    );
}

#[test]
fn a_branch_that_ends_in_a_merge_is_not_taken_for_the_trial_merge() {
    let mut world = diverged();
    world.origin.git(&["checkout", "-q", "feature"]);
    world.origin.git(&["merge", "-q", "--no-edit", "main"]);
    world.feature = world.origin.git(&["rev-parse", "HEAD"]);
    let variables = [("GITHUB_BASE_REF", "main"), ("GITHUB_SHA", &world.feature)];
    let outcome = answer(
        &world.origin,
        "feature",
        github("pull_request", world.pull_request(), &variables),
    );
    assert_eq!(outcome.lines(), ["a", "b"]);
}

#[test]
fn a_pull_request_that_was_merged_by_rebase_keeps_all_its_commits() {
    let world = diverged();
    world.origin.git(&["cherry-pick", "main..feature"]);
    let payload =
        json!({"pull_request": {"merged": true, "base": {"ref": "main", "sha": world.main}}});
    assert_eq!(
        answer(&world.origin, "main", github("pull_request", payload, &[])).lines(),
        ["a", "b"]
    );
}

#[test]
fn pull_request_target_on_the_target_branch_is_no_empty_answer() {
    let world = diverged();
    let command = github("pull_request_target", world.pull_request(), &[]);
    command(&checkout(&world.origin, "main"))
        .arg("--fetch")
        .run()
        .exits(2);
    assert_eq!(
        answer(&world.origin, "feature", command).lines(),
        ["a", "b"]
    );
}

#[test]
fn pull_request_target_says_how_to_read_the_pull_request_whatever_the_base() {
    let world = diverged();
    let run = |clone: &Repo, options: &[&str]| {
        on_github(clone, "pull_request_target", &world.pull_request(), options).run()
    };
    for options in [
        &[][..],
        &["--base", "main"],
        &["--base", "main", "--head", "HEAD", "--fetch"],
        &["--fallback-all"],
    ] {
        let clone = checkout(&world.origin, "main");
        let cure = format!("--head {} --fetch", world.feature);
        let stopped = run(&clone, options)
            .exits(2)
            .says("lacks the pull request")
            .says(&cure)
            .says("`head: ${{ ");
        assert!(
            stopped.stdout.is_empty() && !stopped.stderr.contains("HEAD~1"),
            "{}",
            stopped.stderr
        );
        let cured: Vec<&str> = options.iter().copied().chain(cure.split(' ')).collect();
        assert_eq!(run(&clone, &cured).ok().lines(), ["a", "b"], "{options:?}");
    }
    let merge = checkout(&world.origin, &trial_merge(&world.origin, "feature"));
    assert_eq!(run(&merge, &["--fetch"]).ok().lines(), ["a", "b"]);
    assert!(
        !run(&merge, &["--base", "HEAD"])
            .ok()
            .says("no-range")
            .stderr
            .contains("HEAD~1")
    );
}

#[test]
fn pull_request_target_after_a_squash_reads_the_target() {
    let world = diverged();
    world.origin.git(&["merge", "-q", "--squash", "feature"]);
    world.origin.commit();
    let request = json!({"merged": true, "base": {"ref": "main", "sha": world.main}, "head": {"sha": world.feature}});
    let command = github("pull_request_target", json!({"pull_request": request}), &[]);
    assert_eq!(answer(&world.origin, "main", command).lines(), ["a", "b"]);
}

#[test]
fn pull_request_target_on_the_default_branch_is_not_compared_with_another_target() {
    let world = diverged();
    world.origin.git(&["branch", "release", &world.fork_point]);
    let payload = json!({"pull_request": {"base": {"ref": "release"}}});
    let tip = world.origin.git(&["rev-parse", "main"]);
    let variables = [
        ("GITHUB_REF", "refs/heads/main"),
        ("GITHUB_SHA", tip.trim()),
    ];
    let command = github("pull_request_target", payload, &variables);
    command(&checkout(&world.origin, "main"))
        .arg("--fetch")
        .run()
        .exits(2)
        .says("lacks the pull request");
}

#[test]
fn a_push_is_compared_with_the_commit_before_it() {
    let world = diverged();
    let outcome = answer(
        &world.origin,
        "feature",
        github("push", push(&world.fork_point), &[]),
    );
    assert_eq!(outcome.says("before the push").lines(), ["a", "b"]);
}

#[test]
fn files_that_earlier_steps_wrote_do_not_count() {
    let world = diverged();
    let clone = checkout(&world.origin, "main");
    clone.write("a/generated.tf", "").edit("b/backend.tf");
    assert_eq!(
        on_github(&clone, "push", &push(&world.fork_point), &["--fetch"])
            .run()
            .ok()
            .lines(),
        ["c"]
    );
}

#[test]
fn a_new_branch_is_compared_with_the_default_branch() {
    let variables = [("GITHUB_REF", "refs/heads/feature")];
    let outcome = answer(
        &diverged().origin,
        "feature",
        github("push", push(ZEROS), &variables),
    );
    assert_eq!(outcome.says("default branch").lines(), ["a", "b"]);
}

#[test]
fn the_first_push_of_the_default_branch_has_no_base() {
    let clone = checkout(&four_roots(), "main");
    let command = github("push", push(ZEROS), &[("GITHUB_REF", "refs/heads/main")]);
    command(&clone)
        .arg("--fetch")
        .run()
        .exits(2)
        .says("--fallback-all");
    assert_eq!(
        command(&clone).arg("--fallback-all").run().ok().lines(),
        ["a", "b", "c", "d"]
    );
}

#[test]
fn a_force_push_also_selects_what_it_undid() {
    let world = diverged();
    let outcome = answer(
        &world.origin,
        "main",
        github("push", push(&world.feature), &[]),
    );
    assert_eq!(outcome.lines(), ["a", "b", "c"]);
}

#[test]
fn a_commit_lost_to_a_force_push_selects_everything_only_on_request() {
    let world = diverged();
    world.origin.git(&["branch", "-qD", "feature"]);
    world
        .origin
        .git(&["reflog", "expire", "--expire=now", "--all"]);
    world.origin.git(&["gc", "-q", "--prune=now"]);
    let clone = checkout(&world.origin, "main");
    let command = github("push", push(&world.feature), &[]);

    let stopped = command(&clone)
        .arg("--fetch")
        .run()
        .exits(2)
        .says("force push")
        .says("--fallback-all");
    assert_eq!(stopped.stdout, "");
    let report = command(&clone)
        .args(["--fetch", "--fallback-all", "-f", "json"])
        .run()
        .ok()
        .json();
    let statuses: Vec<_> = report["roots"]
        .as_array()
        .unwrap()
        .iter()
        .map(|root| &root["status"])
        .collect();
    assert_eq!(statuses, ["assumed"; 4]);
    assert_eq!(report["warnings"][0]["code"], "no-base");
}

#[test]
fn a_merge_group_covers_every_entry_of_the_queue() {
    let origin = four_roots();
    origin.git(&["checkout", "-qb", "gh-readonly-queue/main/pr-2"]);
    let first_entry = change(&origin, "a");
    let head = change(&origin, "b");
    let payload = json!({"merge_group": {"base_ref": "refs/heads/main", "base_sha": first_entry}});
    assert_eq!(
        answer(&origin, &head, github("merge_group", payload, &[])).lines(),
        ["a", "b"]
    );
}

#[test]
fn a_manual_run_is_compared_with_the_default_branch() {
    let payload = json!({"repository": {"default_branch": "main"}});
    assert_eq!(
        answer(
            &diverged().origin,
            "feature",
            github("workflow_dispatch", payload, &[])
        )
        .lines(),
        ["a", "b"]
    );
}

#[test]
fn a_schedule_warns_that_there_is_no_range() {
    let command = github(
        "schedule",
        json!({"schedule": "0 3 * * *"}),
        &[("GITHUB_REF", "refs/heads/main")],
    );
    let clone = checkout(&diverged().origin, "main");
    assert_eq!(command(&clone).run().ok().says("no-range").stdout, "");
}

#[test]
fn an_event_without_a_base_is_an_error_on_the_default_branch() {
    let clone = diverged().origin.clone_with(&["--depth=1"]);
    on_github(&clone, "release", &json!({}), &["--fetch"])
        .run()
        .exits(2)
        .says("--base");
}

#[test]
fn a_broken_event_is_an_error_that_a_base_avoids() {
    let clone = diverged().origin.clone_with(&[]);
    on_github(&clone, "push", &json!({}), &[])
        .run()
        .exits(2)
        .says("/before");
    on_github(&clone, "push", &push("--upload-pack=x"), &["--fetch"])
        .run()
        .exits(2)
        .says("not a commit id");
    assert_eq!(
        on_github(&clone, "push", &json!({}), &["--base", "HEAD~1"])
            .run()
            .ok()
            .lines(),
        ["c"]
    );
}

#[test]
fn a_gitlab_merge_request_is_compared_with_the_base_of_its_diff() {
    let world = diverged();
    let variables = [
        ("CI_PIPELINE_SOURCE", "merge_request_event"),
        ("CI_MERGE_REQUEST_DIFF_BASE_SHA", &world.fork_point),
        ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", ""),
        ("CI_COMMIT_BEFORE_SHA", ZEROS),
    ];
    assert_eq!(
        answer(&world.origin, "feature", elsewhere(&variables))
            .says("GitLab")
            .lines(),
        ["a", "b"]
    );
}

#[test]
fn gitlabs_merged_results_leave_out_what_the_target_gained() {
    let world = diverged();
    let merge = trial_merge(&world.origin, "feature");
    let variables = [
        ("CI_MERGE_REQUEST_DIFF_BASE_SHA", &*world.fork_point),
        ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", &world.main),
    ];
    assert_eq!(
        answer(&world.origin, &merge, elsewhere(&variables)).lines(),
        ["a", "b"]
    );
}

#[test]
fn gitlab_pushes_are_read_like_githubs() {
    let world = diverged();
    let second = world.origin.git(&["rev-parse", "feature~1"]);
    for (before, expected) in [(&*second, &["b"][..]), (ZEROS, &["a", "b"])] {
        let variables = [
            ("CI_PIPELINE_SOURCE", "push"),
            ("CI_COMMIT_BEFORE_SHA", before),
            ("CI_COMMIT_BRANCH", "feature"),
            ("CI_DEFAULT_BRANCH", "main"),
        ];
        assert_eq!(
            answer(&world.origin, "feature", elsewhere(&variables)).lines(),
            expected
        );
    }
}

#[test]
fn an_azure_pull_request_is_compared_with_its_target() {
    let world = diverged();
    let merge = trial_merge(&world.origin, "feature");
    // Azure Repos gives the target's full name, and a repository on GitHub its short one.
    for (target, head) in [
        ("refs/heads/main", &merge),
        ("main", &merge),
        ("refs/heads/main", &world.feature),
    ] {
        let variables = [
            ("SYSTEM_PULLREQUEST_TARGETBRANCH", target),
            ("BUILD_SOURCEVERSION", &merge),
        ];
        assert_eq!(
            answer(&world.origin, head, elsewhere(&variables))
                .says("Azure")
                .lines(),
            ["a", "b"]
        );
    }
}

#[test]
fn an_azure_push_is_compared_with_the_remotes_default_branch() {
    let world = diverged();
    let variables = [("TF_BUILD", "True"), ("BUILD_REASON", "IndividualCI")];
    assert_eq!(
        answer(&world.origin, "feature", elsewhere(&variables)).lines(),
        ["a", "b"]
    );

    // Azure does not set `CI`, and on the default branch it says nothing of where the push began.
    checkout(&world.origin, "main")
        .tfaffected(&["--fetch"])
        .envs(variables)
        .run()
        .exits(2)
        .says("--base");
}
