//! Real Terraform, OpenTofu and Terragrunt, on local backends and with no network.

use std::process::Command;
use std::{env, fs};

use nix::sys::signal::Signal::{SIGINT, SIGTERM};
use serde_json::{Value, json};

use super::harness::{Running, eventually, noted, result_of};
use crate::support::{Repo, Run, Tool, path_with};

/// Appears in every plan and state, and must appear in no report.
pub const SECRET: &str = "hunter2";

/// A repository, and the real tools that its commands find.
pub struct Estate {
    pub repo: Repo,
    tools: Vec<Tool>,
}

impl Estate {
    pub fn new(tools: &[Tool]) -> Self {
        let repo = Repo::new();
        let mirror = Tool::LocalProvider.prefix().join("plugins");
        let settings = format!(
            "provider_installation {{\n  filesystem_mirror {{\n    path = {mirror:?}\n  }}\n}}\n"
        );
        fs::write(repo.home().join(".terraformrc"), settings).unwrap();
        repo.write(".gitignore", ".terraform/\n.terragrunt-*/\n");
        Self {
            repo,
            tools: tools.to_vec(),
        }
    }

    /// `network`, `database` and `app`. Each reads the state of the one before, and manages a file in `HOME`.
    pub fn chain(tools: &[Tool]) -> Self {
        let estate = Self::new(tools);
        for (root, earlier) in [
            ("network", None),
            ("database", Some("network")),
            ("app", Some("database")),
        ] {
            estate
                .repo
                .write(&format!("{root}/main.tf"), estate.module(root, earlier));
        }
        estate
    }

    fn module(&self, root: &str, earlier: Option<&str>) -> String {
        let home = self.repo.home().display().to_string();
        let read = |earlier| {
            format!(
                r#"data "terraform_remote_state" "earlier" {{
                  backend = "local"
                  config  = {{ path = "{home}/{earlier}.tfstate" }}
                }}"#
            )
        };
        let trail = earlier.map_or(
            SECRET,
            |_| "${data.terraform_remote_state.earlier.outputs.trail}",
        );
        let read = earlier.map(read).unwrap_or_default();
        format!(
            r#"terraform {{
              backend "local" {{ path = "{home}/{root}.tfstate" }}
              required_providers {{
                local = {{ source = "registry.terraform.io/hashicorp/local" }}
              }}
            }}
            {read}
            resource "local_file" "managed" {{
              filename = "{home}/{root}.txt"
              content  = "{trail} {root}"
            }}
            output "trail" {{ value = local_file.managed.content }}
            "#
        )
    }

    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = self.repo.command(program);
        command.args(arguments).env("PATH", path_with(&self.tools));
        command
    }

    pub fn tfaffected(&self, arguments: &[&str]) -> Command {
        self.command("tfaffected", arguments)
    }

    /// Each root's status and changes, from a `drift` that exits with `code`.
    #[track_caller]
    fn drift(&self, program: &str, code: i32) -> Value {
        // The choice of tool depends on PATH, so one that is installed on the system must not be there.
        let path =
            env::join_paths(self.tools.iter().map(|tool| tool.prefix().join("bin"))).unwrap();
        let outcome = self
            .repo
            .tfaffected(&["drift", "--format=json"])
            .env("PATH", path)
            .run()
            .exits(code);
        assert!(!outcome.stdout.contains(SECRET), "{}", outcome.stdout);
        let summary = |root: &Value| {
            assert_eq!(root["tool"], program);
            (
                root["path"].as_str().unwrap().to_owned(),
                json!([root["status"], root["changes"]]),
            )
        };
        Value::Object(
            outcome.json()["roots"]
                .as_array()
                .unwrap()
                .iter()
                .map(summary)
                .collect(),
        )
    }
}

fn applies_in_order_then_finds_drift(program: &str, tools: &[Tool]) {
    let estate = Estate::chain(tools);
    let repo = &estate.repo;
    if program == "terragrunt" {
        for root in ["network", "database", "app"] {
            repo.write(&format!("{root}/terragrunt.hcl"), "");
        }
    }
    repo.commit();

    estate
        .tfaffected(&["run", "--all", "-j3", "--", program, "init", "-input=false"])
        .run()
        .ok();
    estate
        .tfaffected(&[
            "run",
            "--all",
            "-j3",
            "--",
            program,
            "apply",
            "-auto-approve",
        ])
        .run()
        .ok();
    assert_eq!(
        noted(repo, "app.txt"),
        format!("{SECRET} network database app")
    );

    repo.git(&["clean", "-fdxq"]);
    fs::write(repo.home().join("database.txt"), "changed by hand").unwrap();
    let state = noted(repo, "database.tfstate");
    let expected = json!({
        "network": ["clean", []],
        "database": ["drifted", [{"address": "local_file.managed", "action": "create"}]],
        "app": ["clean", []],
    });
    assert_eq!(estate.drift(program, 1), expected);
    assert_eq!(
        (noted(repo, "database.tfstate"), noted(repo, "database.txt")),
        (state, "changed by hand".to_owned())
    );
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
#[ignore = "needs terraform"]
fn terraform_applies_a_chain_and_drifts_in_one_root() {
    applies_in_order_then_finds_drift("terraform", &[Tool::Terraform, Tool::OpenTofu]);
}

#[test]
#[ignore = "needs tofu"]
fn opentofu_applies_a_chain_and_drifts_in_one_root() {
    applies_in_order_then_finds_drift("tofu", &[Tool::OpenTofu]);
}

#[test]
#[ignore = "needs terragrunt"]
fn terragrunt_0_67_applies_a_chain_and_drifts_in_one_root() {
    applies_in_order_then_finds_drift("terragrunt", &[Tool::Terragrunt067, Tool::Terraform]);
}

#[test]
#[ignore = "needs terragrunt"]
fn terragrunt_0_85_applies_a_chain_and_drifts_in_one_root() {
    applies_in_order_then_finds_drift("terragrunt", &[Tool::Terragrunt085, Tool::Terraform]);
}

#[test]
#[ignore = "needs terragrunt"]
fn terragrunt_1_0_applies_a_chain_and_drifts_in_one_root() {
    applies_in_order_then_finds_drift("terragrunt", &[Tool::Terragrunt10, Tool::OpenTofu]);
}

#[test]
#[ignore = "needs terragrunt"]
fn the_units_of_a_terragrunt_stack_are_planned() {
    for terragrunt in [Tool::Terragrunt085, Tool::Terragrunt10] {
        let estate = Estate::new(&[terragrunt, Tool::Terraform]);
        let mut stack = String::new();
        for unit in ["one", "two"] {
            estate
                .repo
                .write(&format!("units/{unit}/main.tf"), estate.module(unit, None));
            estate
                .repo
                .write(&format!("units/{unit}/terragrunt.hcl"), "");
            stack += &format!(
                "unit \"{unit}\" {{\n  source = \"../units/{unit}\"\n  path = \"{unit}\"\n}}\n"
            );
        }
        estate
            .repo
            .write("live/terragrunt.stack.hcl", stack)
            .write(".tfaffected.hcl", "exclude = [\"units/*\"]\n");
        estate.repo.commit();
        let apply = [
            "run",
            "--all",
            "--",
            "terragrunt",
            "stack",
            "run",
            "--non-interactive",
            "apply",
        ];
        estate.tfaffected(&apply).run().ok();
        assert_eq!(
            estate.drift("terragrunt", 0),
            json!({"live": ["clean", []]})
        );

        fs::remove_file(estate.repo.home().join("one.txt")).unwrap();
        let changes = json!([{"address": "local_file.managed", "action": "create"}]);
        assert_eq!(
            estate.drift("terragrunt", 1),
            json!({"live": ["drifted", changes]})
        );
    }
}

#[test]
#[ignore = "needs terraform"]
fn a_plan_that_fails_is_explained_on_stderr_and_not_in_the_report() {
    let estate = Estate::new(&[Tool::Terraform]);
    let text = format!(
        "terraform {{\n  backend \"local\" {{}}\n}}\noutput \"o\" {{ value = tonumber(\"{SECRET}\") }}\n"
    );
    estate.repo.write("app/main.tf", text).commit();
    let outcome = estate
        .tfaffected(&["drift", "--format=markdown"])
        .run()
        .exits(1)
        .says("main.tf:4")
        .says(SECRET);
    assert!(
        outcome.stdout.contains("plan: exit 1") && !outcome.stdout.contains(SECRET),
        "{}",
        outcome.stdout
    );
}

/// One root, whose `apply` makes one resource and then stays in the second for as long as the file `hold` exists.
fn slow(program: &str, tools: &[Tool]) -> Estate {
    let estate = Estate::new(tools);
    let home = estate.repo.home().display().to_string();
    let text = format!(
        r#"terraform {{
          backend "local" {{ path = "{home}/app.tfstate" }}
        }}
        resource "terraform_data" "first" {{}}
        resource "terraform_data" "second" {{
          depends_on = [terraform_data.first]
          provisioner "local-exec" {{ command = "echo >$HOME/midway; while [ -e $HOME/hold ]; do sleep 0.1; done" }}
        }}
        resource "terraform_data" "third" {{ depends_on = [terraform_data.second] }}
        "#
    );
    estate
        .repo
        .write("app/main.tf", text)
        .write("app/terragrunt.hcl", "")
        .commit();
    fs::write(estate.repo.home().join("hold"), "").unwrap();
    estate
        .tfaffected(&["run", "--all", "--", program, "init"])
        .run()
        .ok();
    estate
}

fn await_midway(estate: &Estate, running: &Running) {
    assert!(
        eventually(|| !noted(&estate.repo, "midway").is_empty()),
        "{}",
        running.shown()
    );
    assert!(estate.repo.home().join(".app.tfstate.lock.info").exists());
}

#[track_caller]
fn assert_stopped_cleanly(estate: &Estate, running: Running) {
    let shown = running.exits(1);
    assert!(
        shown.contains("Interrupt received") && !shown.contains("Two interrupts"),
        "{shown}"
    );
    assert_eq!(result_of(&shown, "app"), "interrupted");
    assert!(!estate.repo.home().join(".app.tfstate.lock.info").exists());
    let state: Value = serde_json::from_str(&noted(&estate.repo, "app.tfstate")).unwrap();
    let names: Vec<&Value> = state["resources"]
        .as_array()
        .unwrap()
        .iter()
        .map(|resource| &resource["name"])
        .collect();
    assert_eq!(names, ["first", "second"]);
}

#[test]
#[ignore = "needs terraform"]
fn an_apply_prompts_and_survives_ctrl_c_twice() {
    let estate = slow("terraform", &[Tool::Terraform]);
    let running =
        Running::on_terminal(estate.tfaffected(&["run", "--all", "--", "terraform", "apply"]));
    running.await_text("Enter a value", 1);
    running.press("yes\n");
    await_midway(&estate, &running);
    // A plan that took the lock would fail now.
    assert_eq!(
        estate
            .tfaffected(&["drift", "--tool=terraform", "-fjson"])
            .run()
            .json()["roots"][0]["status"],
        "drifted"
    );
    running.press("\x03");
    running.press("\x03");
    assert_stopped_cleanly(&estate, running);
}

#[test]
#[ignore = "needs terraform, tofu and terragrunt"]
fn a_cancelled_apply_leaves_readable_state_and_no_lock() {
    for (program, jobs, tools) in [
        ("terraform", "-j1", &[Tool::Terraform][..]),
        ("tofu", "-j2", &[Tool::OpenTofu]),
        ("terragrunt", "-j2", &[Tool::Terragrunt067, Tool::Terraform]),
        ("terragrunt", "-j1", &[Tool::Terragrunt085, Tool::Terraform]),
        ("terragrunt", "-j1", &[Tool::Terragrunt10, Tool::OpenTofu]),
    ] {
        let estate = slow(program, tools);
        let running = Running::piped(estate.tfaffected(&[
            "run",
            "--all",
            jobs,
            "--",
            program,
            "apply",
            "-auto-approve",
        ]));
        await_midway(&estate, &running);
        running.signal_group(SIGINT);
        running.signal_group(SIGTERM);
        assert_stopped_cleanly(&estate, running);
    }
}
