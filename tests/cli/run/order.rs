//! Which roots run, when, and how the run ends.

use super::harness::{noted, result_of, shell, units, write_script};
use crate::support::{Repo, Run};

const NOTE: &str = r#"echo "$TFAFFECTED_ROOT" >>"$HOME/ran""#;

/// The names sort against the order.
fn chain() -> Repo {
    units(&[
        ("network", &[]),
        ("database", &["network"]),
        ("app", &["database"]),
        ("other", &[]),
    ])
}

#[test]
fn affected_roots_run_in_order_each_in_its_directory() {
    let repo = chain();
    repo.edit("network/main.tf");
    let outcome = shell(
        &repo,
        &["--base=HEAD"],
        r#"echo "$TFAFFECTED_ROOT $(pwd -P)""#,
    )
    .run()
    .ok();
    let expected = ["network", "database", "app"]
        .map(|root| format!("{root} {}/{root}", repo.top().display()));
    assert_eq!(outcome.lines(), expected);
    assert_eq!(result_of(&outcome.stderr, "app"), "ok");
    assert!(!outcome.stderr.contains("other"), "{}", outcome.stderr);
}

#[test]
fn order_holds_through_a_root_that_is_not_run() {
    let repo = chain();
    repo.edit("network/main.tf").edit("app/main.tf");
    let options = [
        "--base=HEAD",
        "--dependents=none",
        "--jobs=2",
        "--keep-going",
    ];
    let outcome = shell(&repo, &options, &format!("{NOTE}; false"))
        .run()
        .exits(1);
    assert_eq!(noted(&repo, "ran"), "network\n");
    assert_eq!(result_of(&outcome.stderr, "app"), "skipped");
}

#[test]
fn reverse_runs_dependents_first() {
    let repo = chain();
    shell(
        &repo,
        &["--all", "--exclude=other", "--reverse", "--jobs=3"],
        NOTE,
    )
    .run()
    .ok();
    assert_eq!(noted(&repo, "ran"), "app\ndatabase\nnetwork\n");
}

#[test]
fn a_root_waits_for_its_own_dependencies_and_not_for_the_wave() {
    // `other` is in the first wave, and ends only once the last wave has run.
    let script = r#"
        [ "$TFAFFECTED_ROOT" != other ] || for _ in $(seq 3000); do grep -qs app "$HOME/ran" && break; sleep 0.02; done
        echo "$TFAFFECTED_ROOT" >>"$HOME/ran""#;
    let repo = chain();
    shell(&repo, &["--all", "-j2"], script).run().ok();
    assert_eq!(noted(&repo, "ran"), "network\ndatabase\napp\nother\n");
}

#[test]
fn a_failure_skips_its_dependents_and_starts_nothing_new() {
    let repo = chain();
    let outcome = shell(&repo, &["--all"], &format!("{NOTE}; exit 3"))
        .run()
        .exits(1)
        .says("exit 3");
    assert_eq!(noted(&repo, "ran"), "network\n");
    let results =
        ["network", "database", "app", "other"].map(|root| result_of(&outcome.stderr, root));
    assert_eq!(results, ["failed", "skipped", "skipped", "not started"]);
}

#[test]
fn keep_going_runs_the_unrelated_roots() {
    let repo = chain();
    let script = format!(r#"{NOTE}; [ "$TFAFFECTED_ROOT" != network ]"#);
    let outcome = shell(&repo, &["--all", "--keep-going"], &script)
        .run()
        .exits(1)
        .says("needs network");
    assert_eq!(noted(&repo, "ran"), "network\nother\n");
    assert_eq!(result_of(&outcome.stderr, "other"), "ok");
}

#[test]
fn a_dry_run_lists_the_order_and_starts_nothing() {
    let repo = chain();
    let outcome = shell(&repo, &["--all", "--dry-run", "--reverse"], NOTE)
        .run()
        .ok();
    assert_eq!(outcome.lines(), ["app", "database", "other", "network"]);
    assert_eq!(noted(&repo, "ran"), "");
}

#[test]
fn a_cycle_is_refused_before_anything_starts() {
    let repo = units(&[("alone", &[]), ("egg", &["hen"]), ("hen", &["egg"])]);
    shell(&repo, &["--all"], NOTE)
        .run()
        .exits(2)
        .says("cycle")
        .says("egg, hen");
    shell(&repo, &["--all", "--dry-run"], NOTE).run().exits(2);
    assert_eq!(noted(&repo, "ran"), "");

    shell(&repo, &["--all", "alone", "egg"], NOTE).run().ok();
    assert_eq!(noted(&repo, "ran"), "alone\negg\n");
}

#[test]
fn a_removed_root_is_named_and_never_run() {
    let repo = chain();
    repo.delete("other")
        .write("other/README.md", "The directory stays.");
    shell(&repo, &["--base=HEAD"], NOTE)
        .run()
        .ok()
        .says("removed")
        .says("other");
    assert_eq!(noted(&repo, "ran"), "");
}

#[test]
fn a_failed_selection_runs_nothing() {
    let repo = chain();
    shell(&repo, &["--base=no-such-branch"], NOTE)
        .run()
        .exits(2)
        .says("no-such-branch");
    repo.write("other/main.tf", "module {{{");
    shell(&repo, &["--base=HEAD", "--strict"], NOTE)
        .run()
        .exits(2);
    assert_eq!(noted(&repo, "ran"), "");
}

#[test]
fn arguments_reach_the_program_with_no_shell() {
    let repo = units(&[("a $(b) c", &[])]);
    write_script(
        &repo.top().join("show"),
        r#"printf '%s\n' "$TFAFFECTED_ROOT" "$@""#,
    );
    let outcome = repo
        .run(&[
            "run", "--all", "--", "../show", "$HOME; *", "", "--jobs", "--",
        ])
        .ok();
    assert_eq!(
        outcome.lines(),
        ["a $(b) c", "$HOME; *", "", "--jobs", "--"]
    );
}

#[test]
fn a_program_that_cannot_start_or_is_killed_fails_its_root() {
    let repo = chain();
    let outcome = repo
        .run(&["run", "--all", "--", "terrafrom"])
        .exits(1)
        .says("`terrafrom` was not found");
    assert_eq!(result_of(&outcome.stderr, "network"), "failed");
    repo.run(&["run", "--all", "--", "./main.tf"])
        .exits(1)
        .says("Permission denied");
    shell(&repo, &["--all"], "kill -KILL $$")
        .run()
        .exits(1)
        .says("SIGKILL");
}

#[test]
fn a_root_that_is_not_checked_out_fails_with_the_cure() {
    let repo = chain();
    repo.delete("other");
    shell(&repo, &["--all", "--head=HEAD", "--keep-going"], "true")
        .run()
        .exits(1)
        .says("check it out");
}

#[test]
fn a_command_and_at_least_one_job_are_required() {
    let repo = chain();
    repo.run(&["run", "--all"]).exits(2).says("COMMAND");
    shell(&repo, &["--all", "--jobs=0"], "true")
        .run()
        .exits(2)
        .says("--jobs");
}
