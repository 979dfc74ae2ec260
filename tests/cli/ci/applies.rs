//! The recipes that apply, under `act` with real Terraform. Each story ends with state that matches the code.

use std::fs;

use serde_json::{Value, json};

use super::project_file;
use super::runner::{act, add_action};
use crate::support::{Outcome, Repo, Run, Tool, path_with};

/// Interrupts the step's own process, as GitHub does when it cancels a run.
const CANCEL: &str = r#"step=$$
until [ "$(ps -o comm= -p "$step")" = tfaffected ]; do
  step=$(ps -o ppid= -p "$step" | tr -d ' ')
  [ "$step" -gt 1 ] || exit 1
done
kill -INT "$step"
sleep 60"#;

/// The remote of a team whose roots keep their state in its `HOME`.
struct Team(Repo);

impl Team {
    /// The record starts before the first root.
    fn new() -> Self {
        let origin = Repo::new();
        add_action(&origin, ".github/actions/tfaffected");
        origin.commit();
        origin.clone_with(&[]).run(&["record", "init"]).ok();
        Self(origin)
    }

    /// An apply first stores `value`, and then runs the script that [`Self::midway`] has left for the root.
    fn write_root(&self, root: &str, value: u32) {
        let home = self.0.home().display().to_string();
        let text = format!(
            r#"terraform {{
  backend "local" {{ path = "{home}/{root}.tfstate" }}
}}
resource "terraform_data" "first" {{ input = {value} }}
resource "terraform_data" "second" {{
  triggers_replace = terraform_data.first.output
  provisioner "local-exec" {{ command = "[ ! -e {home}/{root}.sh ] || . {home}/{root}.sh" }}
}}
"#
        );
        self.0.write(&format!("{root}/main.tf"), text);
    }

    fn merge(&self, root: &str, value: u32) {
        self.write_root(root, value);
        self.0.commit();
    }

    /// `script` runs once.
    fn midway(&self, root: &str, script: &str) {
        let path = self.0.home().join(format!("{root}.sh"));
        fs::write(&path, format!("rm {}\n{script}\n", path.display())).unwrap();
    }

    fn checkout(&self) -> Repo {
        self.0.clone_with(&["--depth=1"])
    }

    fn apply(&self) -> Outcome {
        push(&self.checkout(), "ordered-apply.yaml")
    }

    /// What the state `name` has of the first resource.
    fn stored(&self, name: &str) -> Value {
        let state = fs::read(self.0.home().join(format!("{name}.tfstate"))).unwrap();
        let state: Value = serde_json::from_slice(&state).unwrap();
        state["resources"][0]["instances"][0]["attributes"]["input"]["value"].clone()
    }

    #[track_caller]
    fn assert_settled(&self) {
        let clone = self.checkout();
        clone.run(&["--since-applied", "--exit-code"]).ok();
        let mut drift = clone.tfaffected(&["drift", "--each-environment"]);
        let table = drift
            .env("PATH", path_with(&[Tool::Terraform]))
            .run()
            .ok()
            .stdout;
        assert!(
            table.contains("clean") && !table.contains("skipped"),
            "{table}"
        );
    }
}

fn push(checkout: &Repo, recipe: &str) -> Outcome {
    let recipe = project_file(&format!("docs/recipes/{recipe}"));
    act(
        checkout,
        &recipe,
        "push",
        &json!({"ref": "refs/heads/main"}),
        &[Tool::Terraform],
    )
}

#[test]
#[ignore = "needs act and terraform"]
fn a_failed_apply_is_retried_and_a_reverted_one_is_undone() {
    let team = Team::new();
    team.merge("app", 1);
    team.midway("app", "exit 1");
    team.apply().exits(1);
    team.apply().ok();
    team.assert_settled();

    team.merge("app", 2);
    team.midway("app", "exit 1");
    team.apply().exits(1);
    assert_eq!(team.stored("app"), 2);
    team.0.git(&["revert", "--no-edit", "HEAD"]);
    team.apply().ok();
    assert_eq!(team.stored("app"), 1);
    team.assert_settled();
}

#[test]
#[ignore = "needs act and terraform"]
fn a_cancelled_run_is_finished_and_its_old_commit_is_not_run_again() {
    let team = Team::new();
    team.merge("app", 1);
    team.midway("app", CANCEL);
    let old_checkout = team.checkout();
    let log = push(&old_checkout, "ordered-apply.yaml").exits(1).stdout;
    assert!(log.contains("Interrupt received"), "{log}");

    team.merge("app", 2);
    team.apply().ok();
    let log = push(&old_checkout, "ordered-apply.yaml").exits(1).stdout;
    assert!(log.contains("--rollback"), "{log}");
    assert_eq!(team.stored("app"), 2);
    team.assert_settled();
}

#[test]
#[ignore = "needs act and terraform"]
fn a_removed_root_is_destroyed_only_on_request() {
    let team = Team::new();
    team.write_root("cache", 1);
    team.merge("app", 1);
    team.apply().ok();
    team.0.delete("cache").commit();
    team.merge("app", 2);
    team.apply().ok();
    assert_eq!(team.stored("cache"), 1);

    let recipe = project_file("docs/recipes/ordered-apply.yaml");
    let payload = json!({"ref": "refs/heads/main", "inputs": {"destroy_removed": "true"}});
    act(
        &team.checkout(),
        &recipe,
        "workflow_dispatch",
        &payload,
        &[Tool::Terraform],
    )
    .ok();
    assert_eq!(team.stored("cache"), Value::Null);
    team.assert_settled();
}

#[test]
#[ignore = "needs act and terraform"]
fn the_jobs_of_a_wave_record_at_once_and_the_next_wave_follows() {
    let team = Team::new();
    let home = team.0.home().display().to_string();
    for root in ["left", "right", "last"] {
        team.write_root(root, 1);
    }
    let rules = format!(
        r#"depends {{
  roots = ["last"]
  on    = ["left", "right"]
}}
environments {{
  roots          = ["left", "right", "last"]
  names          = ["prod"]
  backend_config = ["path={home}/${{root.name}}-prod.tfstate"]
  meta           = {{ role = "deploy-${{name}}" }}
}}
"#
    );
    team.0.write(".tfaffected.hcl", rules).commit();
    for (root, other) in [("left", "right"), ("right", "left")] {
        let meet = format!(
            "cd {home}; touch {root}.ran; for _ in $(seq 600); do [ -e {other}.ran ] && exit; sleep 0.1; done; exit 1"
        );
        team.midway(root, &meet);
    }
    team.midway(
        "last",
        &format!("cd {home}; grep second left-prod.tfstate && grep second right-prod.tfstate"),
    );

    push(&team.checkout(), "apply-by-waves.yaml").ok();
    assert_eq!(team.stored("last-prod"), 1);
    team.assert_settled();
}
