//! `tfaffected drift`, with scripts in place of the tools where a test needs them to misbehave.

use std::collections::BTreeSet;
use std::process::Command;
use std::time::SystemTime;
use std::{env, fs};

use nix::sys::signal::Signal::SIGTERM;
use serde_json::{Value, json};

use super::harness::{Running, eventually, noted, result_of, write_script};
use crate::support::{Outcome, Repo, Run, path_with};

pub const FINISHED: &str = r#"echo '{"type":"change_summary"}'"#;

pub fn change(address: &str, action: &str) -> String {
    let message = json!({"type": "planned_change", "change": {"resource": {"addr": address}, "action": action}});
    format!(
        "printf '%s\\n' {}",
        shlex::try_quote(&message.to_string()).unwrap()
    )
}

/// Roots whose `plan` is the given shell text, under all three tools. Every call is noted in `calls`.
pub fn planning(roots: &[(&str, &str)]) -> Repo {
    let repo = Repo::new();
    for tool in ["terraform", "tofu", "terragrunt"] {
        let body = format!(
            r#"echo "$TFAFFECTED_ROOT: {tool} $*" >>"$HOME/calls"
            if [ -e "./$1.sh" ]; then . "./$1.sh"; fi"#
        );
        write_script(&repo.home().join("bin").join(tool), &body);
    }
    for (root, plan) in roots {
        repo.backend(root).write(&format!("{root}/plan.sh"), plan);
    }
    repo.commit();
    repo
}

fn drift(repo: &Repo, options: &[&str]) -> Command {
    with_scripts(repo, "drift", options)
}

/// `subcommand`, with the scripts of [`planning`] as its tools.
pub fn with_scripts(repo: &Repo, subcommand: &str, options: &[&str]) -> Command {
    let path = path_with(&[]);
    let path = env::join_paths(
        [repo.home().join("bin")]
            .into_iter()
            .chain(env::split_paths(&path)),
    )
    .unwrap();
    let mut command = repo.tfaffected(&[&[subcommand], options].concat());
    command.env("PATH", path);
    command
}

/// One field of every root in the JSON report, by path.
pub fn by_root(outcome: &Outcome, field: &str) -> Value {
    let entry = |root: &Value| {
        (
            root["path"].as_str().unwrap().to_owned(),
            root[field].clone(),
        )
    };
    Value::Object(
        outcome.json()["roots"]
            .as_array()
            .unwrap()
            .iter()
            .map(entry)
            .collect(),
    )
}

fn listed(repo: &Repo, options: &[&str]) -> BTreeSet<String> {
    drift(repo, &[&["--list"], options].concat())
        .run()
        .ok()
        .lines()
        .into_iter()
        .map(str::to_owned)
        .collect()
}

fn many_roots() -> Repo {
    let repo = planning(&[]);
    for number in 0..30 {
        repo.backend(&format!("env/r{number}"));
    }
    repo.commit();
    repo
}

#[test]
fn slices_cover_every_root_once_and_a_new_root_moves_no_other() {
    let repo = many_roots();
    let slices = || ["1", "2", "3"].map(|slice| listed(&repo, &["--slices=3", "--slice", slice]));
    let before = slices();
    assert_eq!(
        before.iter().flatten().cloned().collect::<BTreeSet<_>>(),
        listed(&repo, &[])
    );
    assert_eq!(before.iter().map(BTreeSet::len).sum::<usize>(), 30);
    assert!(before.iter().all(|slice| !slice.is_empty()));

    repo.backend("env/new");
    let mut after = slices();
    assert_eq!(
        after
            .iter_mut()
            .map(|slice| usize::from(slice.remove("env/new")))
            .sum::<usize>(),
        1
    );
    assert_eq!(after, before);
    assert_eq!(noted(&repo, "calls"), "");
}

#[test]
fn the_slice_follows_the_utc_date() {
    let repo = many_roots();
    let today = || SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() / 86_400 % 3 + 1;
    let before = today();
    let unasked = listed(&repo, &["--slices=3"]);
    let after = today();
    assert!(
        [before, after]
            .iter()
            .any(|slice| listed(&repo, &["--slices=3", &format!("--slice={slice}")]) == unasked)
    );
}

#[test]
fn a_matrix_spreads_exactly_the_slice() {
    let repo = many_roots();
    let matrix = drift(
        &repo,
        &[
            "--slices=3",
            "--slice=2",
            "--list",
            "-fmatrix",
            "--shards=2",
        ],
    )
    .run()
    .ok()
    .json();
    let jobs = matrix["include"].as_array().unwrap();
    let roots = jobs
        .iter()
        .flat_map(|job| job["roots"].as_array().unwrap())
        .map(|root| root.as_str().unwrap().into());
    assert_eq!(
        (jobs.len(), roots.collect()),
        (2, listed(&repo, &["--slices=3", "--slice=2"]))
    );
}

#[test]
fn bad_options_are_refused() {
    let repo = planning(&[("app", FINISHED)]);
    drift(&repo, &["--slices=3", "--slice=4"])
        .run()
        .exits(2)
        .says("no slice 4 of 3");
    drift(&repo, &["--slices=3", "--slice=0"])
        .run()
        .exits(2)
        .says("--slice");
    drift(&repo, &["--slices=0"])
        .run()
        .exits(2)
        .says("--slices");
    drift(&repo, &["--timeout=soon"])
        .run()
        .exits(2)
        .says("--timeout");
    drift(&repo, &["--timeout=0"])
        .run()
        .exits(2)
        .says("--timeout");
    drift(&repo, &["--format=targets"])
        .run()
        .exits(2)
        .says("--list");
    drift(&repo, &["--github-output"])
        .run()
        .exits(2)
        .says("--list");
    drift(&repo, &["ap"]).run().exits(2);
    assert_eq!(noted(&repo, "calls"), "");
}

#[test]
fn only_a_given_base_leaves_out_the_affected_roots() {
    let repo = planning(&[("app", FINISHED), ("network", FINISHED)]);
    repo.git(&["switch", "-qc", "topic"]);
    repo.edit("app/backend.tf").commit();
    let targets = |options: &[&str]| {
        drift(&repo, &[&["--list", "-ftargets"], options].concat())
            .run()
            .ok()
            .json()
    };
    assert_eq!(targets(&[]), json!(["app", "network"]));
    assert_eq!(targets(&["--base=main"]), json!(["network"]));
    assert_eq!(
        by_root(
            &drift(&repo, &["--base=main", "-fjson"]).run().ok(),
            "status"
        ),
        json!({"network": "clean"})
    );
}

#[test]
fn each_root_gets_its_tool_and_remote_ones_are_skipped() {
    let repo = planning(&[
        ("plain", FINISHED),
        ("tofu", FINISHED),
        ("locked", FINISHED),
        ("pinned", FINISHED),
        ("unit", FINISHED),
    ]);
    repo.write("tofu/main.tofu", "")
        .write("pinned/.opentofu-version", "1.9.0\n")
        .write("unit/terragrunt.hcl", "");
    repo.write(
        "locked/.terraform.lock.hcl",
        "provider \"registry.opentofu.org/hashicorp/local\" {}\n",
    );
    repo.write("cloud/main.tf", "terraform {\n  cloud {}\n}\n");
    repo.write(
        "remote/main.tf",
        "terraform {\n  backend \"remote\" {}\n}\n",
    );

    let outcome = drift(&repo, &["-fjson"]).run().ok();
    let tools = json!({
        "plain": "terraform", "tofu": "tofu", "locked": "tofu", "pinned": "tofu",
        "unit": "terragrunt", "cloud": null, "remote": null,
    });
    assert_eq!(by_root(&outcome, "tool"), tools);
    assert_eq!(by_root(&outcome, "status")["cloud"], "skipped");
    assert_eq!(noted(&repo, "calls").lines().count(), 10);
    let planned = with_scripts(&repo, "plan", &["--all", "-fjson"]).run().ok();
    assert_eq!(by_root(&planned, "tool"), tools);

    fs::remove_file(repo.home().join("calls")).unwrap();
    drift(&repo, &["--tool=tofu", "plain", "cloud"]).run().ok();
    let calls = "plain: tofu init -input=false -lock=false -no-color\n\
                 plain: tofu plan -input=false -lock=false -no-color -json -detailed-exitcode\n";
    assert_eq!(noted(&repo, "calls"), calls);
}

#[test]
fn a_failure_is_never_clean() {
    let error = r#"echo '{"type":"diagnostic","diagnostic":{"severity":"error","summary":"No credentials"}}'"#;
    let repo = planning(&[
        (
            "clean",
            &format!(
                "echo 'a hook speaks'; {}; {FINISHED}",
                change("data.a.b", "read")
            ),
        ),
        ("crash", "echo panic >&2; exit 2"),
        (
            "drifted",
            &format!("{}; {FINISHED}; exit 2", change("a.b", "update")),
        ),
        (
            "drifted-wrapped",
            &format!("{}; {FINISHED}", change("a.b", "update")),
        ),
        ("error", &format!("{FINISHED}; exit 1")),
        ("error-wrapped", &format!("{FINISHED}; {error}")),
        ("init", FINISHED),
        ("killed", &format!("{FINISHED}; kill -KILL $$")),
        ("silent", ""),
    ]);
    repo.write("init/init.sh", "echo 'no such module' >&2; exit 1");
    let outcome = drift(&repo, &["-fjson", "-j3"]).run().exits(1);
    let expected = json!({
        "clean": "clean", "drifted": "drifted", "drifted-wrapped": "drifted", "crash": "failed", "error": "failed",
        "error-wrapped": "failed", "init": "failed", "killed": "failed", "silent": "failed",
    });
    assert_eq!(by_root(&outcome, "status"), expected);
    outcome
        .says("[init] no such module")
        .says("[error-wrapped] Error: No credentials");
}

#[test]
fn a_missing_tool_fails_its_roots() {
    let repo = planning(&[("app", FINISHED)]);
    let outcome = drift(&repo, &[]).env("PATH", repo.home()).run().exits(1);
    assert_eq!(result_of(&outcome.stdout, "app"), "failed");
    assert!(
        outcome.stdout.contains("`terraform` was not found"),
        "{}",
        outcome.stdout
    );
}

#[test]
fn a_root_that_is_out_of_time_is_interrupted_and_then_killed() {
    let stubborn =
        r#"trap 'echo INT >>"$HOME/signals"' INT; while [ -d "$HOME" ]; do sleep 0.1; done"#;
    let repo = planning(&[("stuck", &format!("{FINISHED}; {stubborn}"))]);
    let outcome = drift(&repo, &["-fjson", "--timeout=3s"]).run().exits(1);
    assert_eq!(
        by_root(&outcome, "reason"),
        json!({"stuck": "plan: timed out"})
    );
    assert_eq!(noted(&repo, "signals"), "INT\n");
}

#[test]
fn an_interrupt_fails_the_roots_that_it_cuts_short() {
    let graceful =
        r#"trap 'exit 0' INT; echo >"$HOME/midway"; while [ -d "$HOME" ]; do sleep 0.1; done"#;
    let repo = planning(&[
        ("a", FINISHED),
        ("b", &format!("{FINISHED}; {graceful}")),
        ("c", FINISHED),
    ]);
    let running = Running::piped(drift(&repo, &[]));
    assert!(eventually(|| !noted(&repo, "midway").is_empty()));
    running.signal(SIGTERM);
    let shown = running.exits(1);
    assert_eq!(
        ["a", "b", "c"].map(|root| result_of(&shown, root)),
        ["clean", "failed", "failed"]
    );
    assert!(!noted(&repo, "calls").contains("c: "));
}

#[test]
fn lock_files_are_left_as_they_were() {
    let repo = planning(&[("with", FINISHED), ("without", FINISHED)]);
    for root in ["with", "without"] {
        repo.write(
            &format!("{root}/init.sh"),
            "echo '# a new hash' >>.terraform.lock.hcl",
        );
    }
    repo.write("with/.terraform.lock.hcl", "# committed\n")
        .commit();
    drift(&repo, &[]).run().ok();
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

fn mixed() -> Repo {
    let outputs = r#"echo '{"type":"outputs","outputs":{"url":{"action":"update","value":"hunter2"},"id":{"action":"noop"}}}'"#;
    let changes = [
        change("aws_s3_bucket.logs", "update"),
        change("user.u[\"a|`b`\n@all\"]", "delete"),
    ]
    .join("; ");
    let repo = planning(&[
        ("app", &format!("{changes}; {outputs}; {FINISHED}; exit 2")),
        ("broken", "echo hunter2; exit 1"),
        ("network", FINISHED),
    ]);
    repo.write("hosted/main.tf", "terraform {\n  cloud {}\n}\n");
    repo
}

#[test]
fn the_json_report_has_addresses_and_actions() {
    let mut report = drift(&mixed(), &["-fjson"]).run().exits(1).json();
    for root in report["roots"].as_array_mut().unwrap() {
        assert!(
            root.as_object_mut()
                .unwrap()
                .remove("seconds")
                .unwrap()
                .is_number()
        );
    }
    let changes = json!([
        {"address": "aws_s3_bucket.logs", "action": "update"},
        {"address": "output.url", "action": "update"},
        {"address": "user.u[\"a|`b`\n@all\"]", "action": "delete"},
    ]);
    let expected = json!({"schema": 1, "slice": 1, "slices": 1, "roots": [
        {"path": "app", "status": "drifted", "tool": "terraform", "reason": null, "changes": changes},
        {"path": "broken", "status": "failed", "tool": "terraform", "reason": "plan: exit 1", "changes": []},
        {"path": "hosted", "status": "skipped", "tool": null, "reason": "its plans run remotely", "changes": []},
        {"path": "network", "status": "clean", "tool": "terraform", "reason": null, "changes": []},
    ]});
    assert_eq!(report, expected);
}

#[test]
fn the_markdown_report_keeps_names_as_text() {
    let expected = r#"## Drift: 1 drifted, 1 failed, 1 skipped, 1 clean

### Failed

- `broken`: `plan: exit 1`

### Drifted

- `app`
  - `update` `aws_s3_bucket.logs`
  - `update` `output.url`
  - `delete` `` user.u["a|`b`\n@all"] ``

### Skipped

- `hosted`: its plans run remotely
"#;
    assert_eq!(
        drift(&mixed(), &["-fmarkdown"]).run().exits(1).stdout,
        expected
    );
}

#[test]
fn the_markdown_report_fits_an_issue_and_says_what_it_left_out() {
    let flood = r#"for n in $(seq 300); do
        printf '{"type":"planned_change","change":{"resource":{"addr":"a.b%0200d"},"action":"create"}}\n' $n
    done"#;
    let (names, plan): (Vec<String>, _) = (
        (10..30).map(|n| format!("r{n}")).collect(),
        format!("{flood}; {FINISHED}"),
    );
    let repo = planning(
        &names
            .iter()
            .map(|name| (name.as_str(), plan.as_str()))
            .collect::<Vec<_>>(),
    );
    let report = drift(&repo, &["-fmarkdown"]).run().exits(1).stdout;
    assert!(report.len() < 65_536 && report.contains("more"), "{report}");
    assert!(
        names
            .iter()
            .all(|name| report.contains(&format!("- `{name}`\n"))),
        "{report}"
    );
}

#[test]
fn the_help_describes_the_formats_of_drift_and_not_those_of_list() {
    let help = Repo::new().run(&["drift", "--help"]).ok().stdout;
    assert!(
        help.contains("verdict")
            && !help.contains("One path a line")
            && !help.contains("pull-request"),
        "{help}"
    );
}

#[test]
fn a_count_of_zero_is_refused_in_plain_words() {
    let repo = Repo::new();
    for words in [
        "run -j0 -- true",
        "drift -j0",
        "drift --slices 0",
        "drift --slice 0",
    ] {
        repo.run(&words.split(' ').collect::<Vec<_>>())
            .exits(2)
            .says("1 or more");
    }
}
