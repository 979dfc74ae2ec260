//! The record of applies, with scripts in place of the applies.

use std::fs;

use serde_json::{Value, json};

use super::harness::{noted, result_of, shell, units, write_script};
use crate::support::{Outcome, Repo, Run};

const NOTE: &str =
    r#"echo "$TFAFFECTED_ROOT${TFAFFECTED_ENVIRONMENT:+:$TFAFFECTED_ENVIRONMENT}" >>"$HOME/ran""#;
const APPLY: [&str; 3] = ["--since-applied", "--record", "--keep-going"];

/// The repository is its own remote, so it has the record that its clones see.
pub fn start_record(repo: &Repo) {
    repo.git(&["remote", "add", "origin", &repo.top().display().to_string()]);
    repo.run(&["record", "init"]).ok();
}

fn chain() -> Repo {
    let repo = units(&[("network", &[]), ("app", &["network"]), ("other", &[])]);
    start_record(&repo);
    repo
}

/// Applies what is outstanding, and fails in the root `failing`.
fn apply(repo: &Repo, failing: &str) -> Outcome {
    shell(
        repo,
        &APPLY,
        &format!(r#"{NOTE}; [ "$TFAFFECTED_ROOT" != "{failing}" ]"#),
    )
    .run()
}

#[track_caller]
pub fn outstanding(repo: &Repo) -> Value {
    let report = repo.run(&["--since-applied", "-fjson"]).ok().json();
    let roots = report["roots"].as_array().unwrap().iter();
    roots
        .map(|root| json!([root["path"], root["status"]]))
        .collect()
}

pub fn take_ran(repo: &Repo) -> String {
    let ran = noted(repo, "ran");
    fs::write(repo.home().join("ran"), "").unwrap();
    ran
}

#[test]
fn no_record_is_an_error_and_an_existing_one_is_not_overwritten() {
    let repo = units(&[("app", &[])]);
    let clone = repo.clone_with(&[]);
    clone.run(&["--since-applied"]).exits(2).says("record init");
    shell(&clone, &["--all", "--record"], NOTE)
        .run()
        .exits(2)
        .says("record init");
    clone.run(&["record", "init"]).ok();
    clone.run(&["record", "init"]).exits(2).says("already");
    assert_eq!(outstanding(&clone), json!([]));

    // The ref leads to none of the project's commits.
    assert_eq!(
        repo.git(&["rev-list", "--count", "refs/tfaffected/record"]),
        "1"
    );
    assert_eq!(
        repo.git(&["ls-tree", "--name-only", "refs/tfaffected/record"]),
        "record.json"
    );
}

#[test]
fn a_record_of_a_later_version_is_refused() {
    let repo = chain();
    let later = Repo::new();
    later.write("record.json", r#"{"version": 2}"#).commit();
    later.git(&[
        "push",
        "-qf",
        &repo.top().display().to_string(),
        "HEAD:refs/tfaffected/record",
    ]);
    repo.clone_with(&["--depth=1"])
        .run(&["--since-applied"])
        .exits(2)
        .says("version 2");
}

#[test]
fn one_broken_root_holds_back_only_itself_and_its_dependents() {
    let repo = chain();
    repo.edit("network/main.tf")
        .edit("other/main.tf")
        .backend("new")
        .commit();
    apply(&repo, "network").exits(1);
    assert_eq!(
        outstanding(&repo),
        json!([["network", "changed"], ["app", "dependent"]])
    );
    let table = repo.run(&["record", "show"]).ok().stdout;
    assert!(table.contains("has not finished"), "{table}");

    take_ran(&repo);
    repo.git(&["revert", "--no-commit", "HEAD"]);
    repo.git(&["checkout", "HEAD", "--", "other", "new"]);
    repo.commit();
    apply(&repo, "").ok();
    assert_eq!(take_ran(&repo), "network\napp\n");
    assert_eq!(outstanding(&repo), json!([]));
}

#[test]
fn a_dependent_that_a_matrix_never_reaches_stays_selected_after_a_revert() {
    let repo = chain();
    let job = |root| {
        repo.run(&["record", "start", root]).ok();
        repo.run(&["record", "done", root]).ok();
    };
    repo.edit("network/main.tf").commit();
    job("network");
    repo.git(&["revert", "--no-edit", "HEAD"]);
    assert_eq!(
        outstanding(&repo),
        json!([["network", "changed"], ["app", "dependent"]])
    );
    job("network");
    assert_eq!(outstanding(&repo), json!([["app", "dependent"]]));
    job("app");
    assert_eq!(outstanding(&repo), json!([]));
}

#[test]
fn a_dependent_outside_the_paths_stays_selected_after_a_revert() {
    let repo = chain();
    let apply_only = |root| {
        shell(&repo, &["--since-applied", "--record", root], NOTE)
            .run()
            .ok();
    };
    repo.edit("network/main.tf").commit();
    shell(&repo, &["--since-applied", "--record", "network"], "false")
        .run()
        .exits(1);
    repo.git(&["revert", "--no-edit", "HEAD"]);
    apply_only("network");
    assert_eq!(outstanding(&repo), json!([["app", "dependent"]]));
    apply_only("app");
    assert_eq!(outstanding(&repo), json!([]));

    // It has read the old state, although its commit is the head.
    repo.edit("network/main.tf").commit();
    apply_only("app");
    apply_only("network");
    assert_eq!(outstanding(&repo), json!([["app", "dependent"]]));
}

#[test]
fn a_dependent_in_another_environment_stays_selected_after_a_revert() {
    let repo = units(&[("network", &[]), ("app", &["network"])]);
    repo.write(
        ".tfaffected.hcl",
        "environments {\n  roots = [\"app\"]\n  names = [\"prod\"]\n}\n",
    )
    .commit();
    start_record(&repo);
    repo.edit("network/main.tf").commit();
    repo.run(&["record", "start", "--environment=default", "network"])
        .ok();
    repo.git(&["revert", "--no-edit", "HEAD"]);
    shell(
        &repo,
        &["--since-applied", "--record", "--environment=default"],
        NOTE,
    )
    .run()
    .ok();
    assert_eq!(outstanding(&repo), json!([["app", "dependent"]]));
}

#[test]
fn the_members_of_a_cycle_can_be_applied_one_at_a_time() {
    let repo = units(&[("a", &["b"]), ("b", &["a"])]);
    start_record(&repo);
    repo.edit("a/main.tf").commit();
    for root in ["a", "b"] {
        shell(&repo, &["--since-applied", "--record", root], NOTE)
            .run()
            .ok();
    }
    assert_eq!(outstanding(&repo), json!([]));
}

#[test]
fn the_dependents_of_a_destroyed_root_follow_it_when_it_comes_back() {
    let repo = chain();
    repo.delete("network").commit();
    shell(&repo, &["--removed", "--record"], NOTE).run().ok();
    repo.git(&["revert", "--no-edit", "HEAD"]);
    assert_eq!(
        outstanding(&repo),
        json!([["network", "added"], ["app", "dependent"]])
    );
}

#[test]
fn a_root_whose_code_is_still_there_is_not_destroyed() {
    let repo = Repo::new();
    repo.write("dns/main.tf", "terraform {\n  backend \"local\" {}\n}\n")
        .backend("other")
        .commit();
    start_record(&repo);
    repo.write("dns/main.tf", "terraform\n  backend \"local\" {}\n}\n")
        .commit();
    for base in ["--since-applied", "--base=HEAD~1"] {
        let outcome = repo.run(&[base, "-fjson"]).ok().says("does not parse");
        assert_eq!(outcome.json()["removed"], json!([]));
    }
    shell(&repo, &["--removed", "--record"], NOTE).run().ok();

    repo.write("dns/main.tf", "resource \"terraform_data\" \"zone\" {}\n")
        .commit();
    shell(&repo, &["--removed", "--record"], NOTE)
        .run()
        .exits(2)
        .says("dns still has code");
    assert_eq!(noted(&repo, "ran"), "");

    repo.delete("dns/main.tf")
        .write("dns/README.md", "Retired.\n")
        .commit();
    shell(&repo, &["--removed", "--record"], NOTE).run().ok();
    assert_eq!(noted(&repo, "ran"), "dns\n");
}

#[test]
fn roots_applied_at_different_commits_share_a_comparison_in_a_shallow_clone() {
    let repo = Repo::new();
    let roots = ["a", "b", "c", "d"];
    repo.write("shared/main.tf", "");
    for root in roots {
        repo.backend(root).write(
            &format!("{root}/main.tf"),
            "module \"m\" { source = \"../shared\" }\n",
        );
    }
    repo.commit();
    start_record(&repo);
    for root in roots {
        repo.edit(&format!("{root}/main.tf")).commit();
        apply(&repo, "").ok();
    }
    repo.edit("shared/main.tf").commit();

    let clone = repo.clone_with(&["--depth=1"]);
    let outcome = clone.run(&["--since-applied", "-v", "-fjson"]).ok();
    assert_eq!(
        outcome.stderr.matches("comparing").count(),
        1,
        "{}",
        outcome.stderr
    );
    assert_eq!(outcome.json()["roots"].as_array().unwrap().len(), 4);
    let mut long_way = clone.tfaffected(&["--since-applied", "-fjson"]);
    assert_eq!(
        long_way.env("TFAFFECTED_EXHAUSTIVE", "1").run().ok().stdout,
        outcome.stdout
    );
}

#[test]
fn an_old_commit_runs_only_as_a_rollback() {
    let repo = chain();
    let old = repo.clone_with(&["--depth=1"]);
    repo.edit("other/main.tf").commit();
    apply(&repo, "").ok();

    apply(&old, "").exits(2).says("--rollback").says("other at");
    shell(&old, &["--all", "--record"], NOTE).run().exits(2);
    old.run(&["record", "start", "other"])
        .exits(2)
        .says("--rollback");
    assert_eq!(noted(&old, "ran"), "");

    shell(&old, &["--since-applied", "--record", "--rollback"], NOTE)
        .run()
        .ok();
    assert_eq!(noted(&old, "ran"), "other\n");
    assert_eq!(outstanding(&repo), json!([["other", "changed"]]));
}

#[test]
fn a_job_that_is_overtaken_does_not_count_as_done() {
    let repo = chain();
    repo.edit("other/main.tf").commit();
    let slow = repo.clone_with(&["--depth=1"]);
    slow.run(&["record", "start", "other"]).ok();
    repo.edit("other/main.tf").commit();
    apply(&repo, "").ok();
    slow.run(&["record", "done", "other"])
        .exits(2)
        .says("another run");
    assert_eq!(outstanding(&repo)[0][0], "other");
}

#[test]
fn a_command_does_not_start_unless_its_attempt_is_written() {
    let repo = chain();
    repo.edit("other/main.tf");
    apply(&repo, "")
        .exits(2)
        .says("differ from HEAD: other/main.tf");
    repo.commit();
    write_script(
        &repo.top().join(".git/hooks/pre-receive"),
        "echo read only; exit 1",
    );
    let outcome = apply(&repo, "").exits(1).says("read only");
    assert_eq!(result_of(&outcome.stderr, "other"), "failed");
    assert_eq!(noted(&repo, "ran"), "");
}

#[test]
fn nothing_is_applied_while_the_configuration_file_is_not_committed() {
    let repo = chain();
    repo.edit("other/main.tf").commit();
    repo.write(".tfaffected.hcl", "exclude = [\"other\"]\n");
    apply(&repo, "")
        .exits(2)
        .says("differ from HEAD: .tfaffected.hcl");
    assert_eq!(noted(&repo, "ran"), "");
}

#[test]
fn jobs_that_write_at_once_lose_nothing() {
    let roots = ["a", "b", "c", "d", "e", "f"];
    let repo = units(&roots.map(|root| (root, &[][..])));
    start_record(&repo);
    for root in roots {
        repo.edit(&format!("{root}/main.tf"));
    }
    repo.commit();
    let clones = roots.map(|_| repo.clone_with(&["--depth=1"]));
    std::thread::scope(|scope| {
        for (root, clone) in roots.iter().zip(&clones) {
            scope.spawn(|| {
                shell(clone, &["--since-applied", "--record", root], "true")
                    .run()
                    .ok()
            });
        }
    });
    assert_eq!(outstanding(&repo), json!([]));
}

#[test]
fn removed_roots_stay_until_they_are_destroyed_dependents_first_each_as_last_applied() {
    let repo = chain();
    repo.write("app/note.txt", "applied\n").commit();
    apply(&repo, "").ok();
    let old = repo.clone_with(&[]);
    repo.write("app/note.txt", "never applied\n").commit();
    repo.delete("app").delete("network").commit();
    repo.edit("other/main.tf").commit();
    let removed = || -> Value {
        let report = repo.run(&["--since-applied", "-fjson"]).ok().json();
        report["removed"]
            .as_array()
            .unwrap()
            .iter()
            .map(|root| root["path"].clone())
            .collect()
    };
    assert_eq!(removed(), json!(["app", "network"]));

    take_ran(&repo);
    let script = format!("{NOTE}; cat note.txt");
    let outcome = shell(&repo, &["--removed", "--record"], &script)
        .run()
        .exits(1);
    assert_eq!(
        (outcome.stdout.as_str(), take_ran(&repo).as_str()),
        ("applied\n", "app\nnetwork\n")
    );
    assert_eq!(removed(), json!(["network"]));
    assert_eq!(repo.git(&["worktree", "list"]).lines().count(), 1);
    apply(&old, "").exits(2).says("app at");

    shell(&repo, &["--removed", "network"], NOTE).run().ok();
    assert_eq!(removed(), json!(["network"]));
    repo.run(&["record", "forget", "netwrok"]).exits(2);
    repo.run(&["record", "forget", "network"]).ok();
    assert_eq!(removed(), json!([]));
}

#[test]
fn a_root_that_has_moved_is_never_destroyed() {
    let repo = Repo::new();
    repo.backend("old").commit();
    start_record(&repo);
    repo.git(&["mv", "old", "new"]);
    repo.commit();
    apply(&repo, "").ok();
    take_ran(&repo);
    // With another key, nothing in the code shows the move any more.
    repo.backend("new").commit();
    shell(&repo, &["--removed", "--record"], NOTE)
        .run()
        .ok()
        .says("old has moved to new");
    assert_eq!(noted(&repo, "ran"), "");
}

#[test]
fn environments_are_recorded_and_destroyed_on_their_own() {
    let repo = Repo::new();
    repo.write(
        "app/main.tf",
        "terraform {\n  backend \"s3\" {}\n}\nvariable \"size\" {}\n",
    );
    for name in ["dev", "prod", "test"] {
        repo.write(&format!("app/{name}.tfvars"), "size = 1\n")
            .write(
                &format!("app/{name}.tfbackend"),
                format!("bucket = \"state\"\nkey = \"{name}.tfstate\"\n"),
            );
    }
    repo.commit();
    start_record(&repo);
    repo.edit("app/main.tf").commit();
    shell(
        &repo,
        &["--since-applied", "--record", "--environment=dev"],
        NOTE,
    )
    .run()
    .ok();
    let listed = repo.run(&["--since-applied", "--each-environment"]).ok();
    assert_eq!(listed.lines(), ["app\tprod", "app\ttest"]);
    repo.run(&["record", "start", "app"])
        .exits(2)
        .says("dev, prod, test");

    // `prod` becomes a root of its own, with the same state.
    for name in ["prod", "test"] {
        repo.delete(&format!("app/{name}.tfvars"))
            .delete(&format!("app/{name}.tfbackend"));
    }
    repo.backend("prod").commit();
    take_ran(&repo);
    shell(&repo, &["--removed"], NOTE)
        .run()
        .exits(2)
        .says("app:prod may have the state of prod");
    repo.run(&["record", "forget", "app", "--environment=prod"])
        .ok();
    shell(&repo, &["--removed", "--record"], NOTE).run().ok();
    assert_eq!(take_ran(&repo), "app:test\n");
    assert_eq!(
        repo.run(&["--since-applied", "--strict"]).ok().lines(),
        ["prod"]
    );
}

#[test]
fn an_environment_that_comes_back_is_selected_if_its_root_was_applied_without_it() {
    let repo = Repo::new();
    let block =
        "environments {\n  roots = [\"app\"]\n  names = [\"prod\"]\n  vars = { size = 2 }\n}\n";
    repo.backend("app").write(".tfaffected.hcl", block).commit();
    start_record(&repo);
    repo.delete(".tfaffected.hcl").commit();
    shell(&repo, &["--removed"], NOTE)
        .run()
        .exits(2)
        .says("app:prod may have the state of app");
    apply(&repo, "").ok();
    repo.git(&["revert", "--no-edit", "HEAD"]);
    apply(&repo, "").ok();
    assert_eq!(noted(&repo, "ran"), "app\napp:prod\n");
}

#[test]
fn a_root_that_gains_environments_is_pointed_out_until_its_old_entry_goes() {
    const WARNING: &str = "app was applied with no environment";
    let repo = Repo::new();
    repo.backend("app").commit();
    start_record(&repo);
    let block = "environments {\n  roots = [\"app\"]\n  names = [\"dev\"]\n  workspace = name\n}\n";
    repo.write(".tfaffected.hcl", block).commit();

    repo.run(&["--since-applied", "--environment=dev"])
        .ok()
        .says(WARNING);
    shell(&repo, &["--all", "--record", "--strict"], NOTE)
        .run()
        .exits(2)
        .says(WARNING);
    repo.run(&["record", "start", "--environment=dev", "app"])
        .ok()
        .says(WARNING);
    repo.run(&["--since-applied", "--strict"]).ok();
}
