//! `tfaffected replay`.

use serde_json::{Value, json};

use crate::run::harness::Running;
use crate::support::Repo;

const READER: &str = r#"
output "setting" {
  value = jsondecode(file("../shared.json")).KEY
}
"#;

/// Five plans: `app` has three environments, and `db` and `dns` have none. The first two read `shared.json`.
/// After the first commit come one for a key that only `db` uses, one for an environment, and one for no root.
fn history() -> Repo {
    let repo = Repo::new();
    repo.backend("app").backend("db").backend("dns");
    repo.write("app/main.tf", READER.replace("KEY", "app"));
    repo.write("db/main.tf", READER.replace("KEY", "db"));
    for name in ["dev", "prod", "test"] {
        repo.write(&format!("app/{name}.tfvars"), "size = 1\n");
    }
    repo.write(
        "app/size.tf",
        "variable \"size\" {}\noutput \"size\" { value = var.size }\n",
    );
    repo.write("shared.json", r#"{"app": 1, "db": 1}"#);
    repo.commit();
    repo.write("shared.json", r#"{"app": 1, "db": 2}"#).commit();
    repo.write("app/dev.tfvars", "size = 2\n").commit();
    repo.write("deploy.sh", "true\n").commit();
    repo
}

#[track_caller]
fn replay(repo: &Repo, arguments: &[&str]) -> Value {
    let words = [&["replay", "-f", "json"], arguments].concat();
    repo.run(&words).ok().json()
}

fn plans(all: usize, default: usize, precise: usize) -> Value {
    json!({"all": all, "default": default, "precise": precise})
}

#[test]
fn it_counts_a_plan_for_each_environment_of_each_commit() {
    let repo = history();
    let report = replay(&repo, &[]);
    assert_eq!(report["schema"], 1);
    assert_eq!(report["plans"], plans(15, 5, 2));
    assert_eq!(
        report["commits"][2],
        json!({
            "head": repo.git(&["rev-parse", "HEAD~2"]),
            "base": repo.git(&["rev-parse", "HEAD~3"]),
            "subject": "step",
            "plans": plans(5, 4, 1),
            "error": null,
            "warnings": [],
        })
    );
    assert_eq!(
        report["selecting_files"],
        json!([
            {"path": "shared.json", "commits": 1, "roots": 2, "default_plans": 4, "precise_plans": 1},
            {"path": "app/dev.tfvars", "commits": 1, "roots": 1, "default_plans": 1, "precise_plans": 1},
        ])
    );
    assert_eq!(
        report["unmatched_files"],
        json!([{"path": "deploy.sh", "commits": 1}])
    );
}

#[test]
fn the_text_has_the_commits_the_sum_and_the_files() {
    let repo = history();
    repo.git(&["commit", "--amend", "-qm", "Add \u{1b}[2Ja script\n\nBody"]);
    let [newest, middle, oldest] =
        ["HEAD", "HEAD~1", "HEAD~2"].map(|name| repo.git(&["rev-parse", "--short=10", name]));
    let outcome = repo.run(&["replay", "-n", "3"]).ok();
    assert_eq!(outcome.stderr, "");
    assert_eq!(
        outcome.stdout,
        format!(
            r"COMMIT         ALL  DEFAULT  PRECISE  SUBJECT
{newest}       5        0        0  Add \u{{1b}}[2Ja script
{middle}       5        1        1  step
{oldest}       5        4        1  step

Plans for 3 commits
     15  if everything is planned
      5  with the default answer (33.3%)
      2  with --precise (13.3%)

Files that select the most
DEFAULT  PRECISE  ROOTS  COMMITS  FILE
      4        1      2        1  shared.json
      1        1      1        1  app/dev.tfvars

Changed files that reached no root
COMMITS  FILE
      1  deploy.sh
"
        )
    );
}

#[test]
fn the_options_that_select_hold() {
    let repo = history();
    for (arguments, expected) in [
        (&["-n", "2"][..], plans(10, 1, 1)),
        (&["--head", "HEAD~2"], plans(5, 4, 1)),
        (&["db"], plans(3, 1, 1)),
        (&["--exclude", "db"], plans(12, 4, 1)),
        (&["--environment", "prod"], plans(3, 1, 0)),
        (&["--watch", "deploy.sh"], plans(15, 10, 7)),
    ] {
        assert_eq!(replay(&repo, arguments)["plans"], expected, "{arguments:?}");
    }
    repo.run(&["replay", "--environment", "prd"])
        .exits(2)
        .says("Did you mean \"prod\"?");
}

#[test]
fn the_configuration_on_disk_holds_for_every_commit() {
    let repo = history();
    let configuration = r#"
precise = true
depends {
  roots = ["dns"]
  on    = ["db"]
}
environments {
  roots = ["dns"]
  names = ["east", "west"]
}
"#;
    repo.write(".tfaffected.hcl", configuration);
    let report = replay(&repo, &[]);
    assert_eq!(report["plans"]["all"], 18);
    assert_eq!(report["plans"]["default"], 7);
    let alone = replay(&repo, &["--dependents", "none"]);
    assert_eq!(alone["plans"], plans(18, 5, 2));
}

#[test]
fn a_merge_counts_once_against_its_first_parent() {
    let repo = history();
    repo.git(&["checkout", "-qb", "topic"]);
    repo.write("app/dev.tfvars", "size = 3\n").commit();
    repo.write("app/test.tfvars", "size = 3\n").commit();
    repo.git(&["checkout", "-q", "main"]);
    repo.git(&["merge", "-q", "--no-ff", "-m", "Merge", "topic"]);
    let report = replay(&repo, &["-n", "2"]);
    assert_eq!(report["commits"][0]["plans"], plans(5, 2, 2));
    assert_eq!(report["commits"][1]["plans"], plans(5, 0, 0));
}

#[test]
fn each_unit_of_a_terragrunt_stack_is_a_plan() {
    let repo = Repo::new();
    let mut stack = String::new();
    for name in ["a", "b"] {
        repo.write(&format!("units/{name}/terragrunt.hcl"), "inputs = {}\n");
        stack += &format!(
            "unit \"{name}\" {{\n  source = \"../units/{name}\"\n  path = \"{name}\"\n}}\n"
        );
    }
    repo.write("live/terragrunt.stack.hcl", stack).commit();
    repo.write("units/a/terragrunt.hcl", "inputs = { size = 1 }\n");
    repo.commit();
    let report = replay(&repo, &[]);
    assert_eq!(report["plans"]["all"], 2);
    assert_eq!(report["plans"]["default"], 1);
}

#[test]
fn the_first_commit_is_left_out() {
    let repo = history();
    repo.run(&["replay"])
        .ok()
        .says("only 3 of 20 commits can be replayed")
        .says("is the first commit");
    repo.run(&["replay", "--head", "HEAD~3"])
        .exits(2)
        .says("there is nothing to replay");
    Repo::new()
        .run(&["replay"])
        .exits(2)
        .says("no commit to replay");
}

#[test]
fn a_shallow_clone_gives_what_it_has_or_fetches_the_rest() {
    let origin = history();
    let clone = origin.clone_with(&["--depth=3"]);
    let outcome = clone.run(&["replay", "-n3", "-f", "json"]).ok();
    assert_eq!(outcome.json()["plans"], plans(10, 1, 1));
    outcome
        .says("only 2 of 3 commits")
        .says("git fetch --no-tags --depth=2");

    let clone = origin.clone_with(&["--depth=1"]);
    clone.run(&["replay"]).exits(2).says("pass --fetch");
    assert_eq!(
        replay(&clone, &["-n3", "--fetch"])["plans"],
        plans(15, 5, 2)
    );
}

#[test]
fn a_partial_clone_fails_or_fetches_the_files() {
    let origin = history();
    origin.edit("db/main.tf").commit();
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let clone = origin.clone_with(&["--filter=blob:none"]);
    clone
        .run(&["replay"])
        .ok()
        .says("is left out of the sum: this partial clone lacks db/main.tf");
    assert_eq!(replay(&clone, &["--fetch"]), replay(&origin, &[]));
}

#[test]
fn a_commit_that_cannot_be_analysed_is_left_out_of_the_sum() {
    let repo = history();
    let configuration = r#"
environments {
  roots = ["dns"]
  names = jsondecode(file("names.json"))
}
"#;
    repo.write(".tfaffected.hcl", configuration);
    repo.write("dns/names.json", r#"["east"]"#);
    repo.run(&["replay"])
        .exits(2)
        .says("no commit can be analysed");

    repo.commit();
    let outcome = repo.run(&["replay", "-f", "json"]).ok();
    let report = outcome.json();
    outcome.says("cannot be analysed, and is left out of the sum: .tfaffected.hcl:4");
    assert_eq!(report["plans"], report["commits"][0]["plans"]);
    assert_eq!(report["commits"][1]["plans"], Value::Null);
    assert!(report["commits"][1]["error"].is_string());
    assert!(
        repo.run(&["replay"])
            .stdout
            .contains("Plans for 1 commit\n")
    );
}

#[test]
fn a_terminal_shows_the_progress() {
    let repo = history();
    let shown = Running::on_terminal(repo.tfaffected(&["replay"])).exits(0);
    assert!(shown.contains("/3 done"), "{shown}");
}
