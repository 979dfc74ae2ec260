//! `run` and `drift` for each environment of a root.

use std::fs;

use serde_json::{Value, json};

use super::harness::{noted, result_of, shell};
use super::real_tools::Estate;
use crate::support::{Repo, Run, Tool};

const EACH: [&str; 2] = ["--all", "--each-environment"];
const NOTE: &str = r#"echo "$TFAFFECTED_ROOT $TFAFFECTED_ENVIRONMENT" >>"$HOME/ran""#;

/// `app` has a variable file for `dev` and one for `prod`, and nothing that tells their states apart.
fn variable_files_alone() -> Repo {
    let repo = Repo::new();
    repo.backend("app")
        .write("app/main.tf", "variable \"size\" {}\n")
        .write("app/dev.tfvars", "size = 1\n")
        .write("app/prod.tfvars", "size = 2\n")
        .backend("plain")
        .commit();
    repo
}

fn declare(repo: &Repo, settings: &str) {
    let block = format!(
        "environments {{\n  roots = [\"app\"]\n  names = [\"dev\", \"prod\"]\n{settings}\n}}\n"
    );
    repo.write(".tfaffected.hcl", block);
}

#[test]
fn each_environment_gets_its_settings_after_those_of_the_user() {
    let repo = variable_files_alone();
    declare(
        &repo,
        r#"workspace = name
        var_files = ["${name}.tfvars"]
        backend_config = ["profile=it's ${name}"]
        vars = { stage = name }
        env = { STAGE = upper(name) }"#,
    );
    let script = r#"eval "set -- $TF_CLI_ARGS_init $TF_CLI_ARGS_plan $TF_CLI_ARGS_destroy"
        printf '%s\n' "$TFAFFECTED_ENVIRONMENT $TF_WORKSPACE $TF_VAR_stage $TF_VAR_own $STAGE $TF_DATA_DIR" "$@""#;
    let outcome = shell(&repo, &["--all", "--environment=dev"], script)
        .envs([
            ("TF_CLI_ARGS_plan", "-refresh=false"),
            ("TF_VAR_own", "kept"),
            ("TF_WORKSPACE", "prod"),
        ])
        .run()
        .ok();
    let file = format!("-var-file={}/app/dev.tfvars", repo.top().display());
    assert_eq!(
        outcome.lines(),
        [
            "dev dev dev kept DEV .terraform/tfaffected/dev",
            "-backend-config=profile=it's dev",
            "-refresh=false",
            &file,
            &file
        ]
    );
    assert_eq!(result_of(&outcome.stderr, "app:dev"), "ok");
}

#[test]
fn an_environment_that_may_have_the_state_of_a_sibling_is_not_run() {
    let repo = variable_files_alone();
    for options in [EACH, ["--all", "--environment=dev"]] {
        shell(&repo, &options, NOTE)
            .run()
            .exits(2)
            .says("app:dev may have the state of app:prod")
            .says("environments {");
    }
    // The settings differ, but not in where the state is.
    declare(
        &repo,
        "backend_config = [\"profile=${name}\"]\nenv = { STAGE = name }",
    );
    shell(&repo, &EACH, NOTE)
        .run()
        .exits(2)
        .says("may have the state");
    assert_eq!(noted(&repo, "ran"), "");

    let report = repo
        .run(&["drift", "app", "--each-environment", "-fjson"])
        .ok()
        .json();
    assert_eq!(
        statuses(&report),
        json!([["dev", "skipped"], ["prod", "skipped"]])
    );
    // A job that was to plan a change must not pass with no plan.
    let results = repo
        .run(&["plan", "--all", "app", "-fjson"])
        .exits(1)
        .says("[app:dev] not planned: its state cannot be told")
        .json();
    assert_eq!(
        statuses(&results),
        json!([["dev", "failed"], ["prod", "failed"]])
    );

    declare(&repo, "backend_config = [\"key=${name}.tfstate\"]");
    shell(&repo, &EACH, NOTE).run().ok();
    assert_eq!(noted(&repo, "ran"), "app dev\napp prod\nplain \n");
}

#[test]
fn a_guess_is_not_run_until_the_printed_block_declares_it() {
    let repo = Repo::new();
    repo.write(
        "app/main.tf",
        "terraform {\n  backend \"s3\" {}\n}\nvariable \"size\" {}\n",
    );
    for name in ["dev", "prod"] {
        repo.write(&format!("env/{name}.tfvars"), "size = 1\n")
            .write(
                &format!("env/{name}.tfbackend"),
                format!("bucket = \"{name}\"\nkey = \"app\"\n"),
            );
    }
    repo.commit();
    let refusal = shell(&repo, &EACH, NOTE)
        .run()
        .exits(2)
        .says("app:dev is only a guess")
        .stderr;
    assert_eq!(noted(&repo, "ran"), "");

    let block = &refusal[refusal.find("environments {").unwrap()..refusal.find("error:").unwrap()];
    repo.write(".tfaffected.hcl", block);
    shell(&repo, &EACH, NOTE).run().ok();
    assert_eq!(noted(&repo, "ran"), "app dev\napp prod\n");
}

#[test]
fn without_the_options_a_root_runs_once_and_its_environments_are_mentioned() {
    let repo = variable_files_alone();
    shell(&repo, &["--all", "app"], NOTE)
        .run()
        .ok()
        .says("--each-environment");
    assert_eq!(noted(&repo, "ran"), "app \n");
    let drift = repo
        .tfaffected(&["drift", "--format", "json", "app"])
        .env("PATH", repo.home())
        .run()
        .says("have environments");
    // It was tried, with no tool to be found.
    assert_eq!(drift.json()["roots"][0]["status"], "failed");
}

#[test]
fn terragrunt_runs_one_environment_at_a_time() {
    let repo = Repo::new();
    repo.write("app/terragrunt.hcl", "")
        .write("app/main.tf", "");
    declare(&repo, "workspace = name");
    repo.commit();
    let script = r#"mkdir "$HOME/busy" && sleep 0.3 && rmdir "$HOME/busy""#;
    let outcome = shell(&repo, &["--all", "--each-environment", "-j2"], script)
        .run()
        .ok();
    assert_eq!(result_of(&outcome.stderr, "app:prod"), "ok");
}

fn statuses(report: &Value) -> Value {
    let roots = report["roots"].as_array().unwrap().iter();
    roots
        .map(|root| json!([root["environment"], root["status"]]))
        .collect()
}

/// `app` manages one file for each environment, and neither apply ends before both have begun.
fn deployed_twice() -> Estate {
    let estate = Estate::new(&[Tool::Terraform]);
    let home = estate.repo.home().display().to_string();
    let main = format!(
        r#"terraform {{
  backend "local" {{}}
}}
variable "stage" {{}}
resource "local_file" "managed" {{
  filename = "{home}/${{var.stage}}.txt"
  content  = "${{var.stage}} in ${{terraform.workspace}}"
  provisioner "local-exec" {{
    command = "cd; for _ in $(seq 600); do [ -e dev.txt -a -e prod.txt ] && exit; sleep 0.1; done; exit 1"
  }}
}}
"#
    );
    estate.repo.write("app/main.tf", main);
    for name in ["dev", "prod"] {
        let file = format!("app/env/{name}.tfvars");
        estate.repo.write(&file, format!("stage = \"{name}\"\n"));
    }
    estate
}

fn applies_side_by_side_then_finds_drift_in_one(estate: &Estate) {
    estate.repo.commit();
    for command in [&["init", "-input=false"], &["apply", "-auto-approve"]] {
        let words = [
            "run",
            "--all",
            "--each-environment",
            "-j2",
            "--",
            "terraform",
        ];
        estate.tfaffected(&words).args(command).run().ok();
    }
    let drift = |code| {
        let words = ["drift", "--each-environment", "-j2", "-fjson"];
        statuses(&estate.tfaffected(&words).run().exits(code).json())
    };
    assert_eq!(drift(0), json!([["dev", "clean"], ["prod", "clean"]]));
    fs::write(estate.repo.home().join("prod.txt"), "changed by hand").unwrap();
    assert_eq!(drift(1), json!([["dev", "clean"], ["prod", "drifted"]]));
}

#[test]
#[ignore = "needs terraform"]
fn terraform_applies_two_environments_by_backend_files() {
    let estate = deployed_twice();
    let repo = &estate.repo;
    for name in ["dev", "prod"] {
        let state = repo.home().join(format!("{name}.tfstate"));
        repo.write(
            &format!("app/env/{name}.tfbackend"),
            format!("path = {state:?}\n"),
        );
    }
    applies_side_by_side_then_finds_drift_in_one(&estate);
    assert_eq!(noted(repo, "dev.txt"), "dev in default");
    assert!(noted(repo, "prod.tfstate").contains("prod in default"));
}

#[test]
#[ignore = "needs terraform"]
fn terraform_applies_two_environments_by_workspaces() {
    let estate = deployed_twice();
    declare(
        &estate.repo,
        "workspace = name\nvar_files = [\"env/${name}.tfvars\"]",
    );
    // This is all that `terraform workspace new` does for the local backend.
    for name in ["dev", "prod"] {
        fs::create_dir_all(estate.repo.top().join("app/terraform.tfstate.d").join(name)).unwrap();
    }
    applies_side_by_side_then_finds_drift_in_one(&estate);
    assert_eq!(noted(&estate.repo, "dev.txt"), "dev in dev");
}

#[test]
fn a_project_whose_workflow_cannot_be_repeated_is_not_run() {
    let repo = variable_files_alone();
    let write_workflow = |name: &str, steps: &str| {
        let project = "projects: [{dir: app, workspace: dev, workflow: own}]";
        let workflow = format!("workflows: {{{name}: {{plan: {{steps: [{steps}]}}}}}}");
        repo.write("atlantis.yaml", format!("{project}\n{workflow}\n"));
    };
    for (name, steps) in [
        ("other", "init, plan"),
        ("own", "init, {run: ./plan.sh}"),
        ("own", "{multienv: ./settings.sh}, init, plan"),
        (
            "own",
            "{env: {name: TF_VAR_size, command: ./size.sh}}, init, plan",
        ),
        (
            "own",
            "init, {plan: {extra_args: [-var-file=$STAGE.tfvars]}}",
        ),
        (
            "own",
            "init, {plan: {extra_args: [-var-file=/etc/site.tfvars]}}",
        ),
    ] {
        write_workflow(name, steps);
        shell(&repo, &EACH, NOTE)
            .run()
            .exits(2)
            .says("app:dev may get settings from its workflow");
    }
    write_workflow(
        "own",
        "init, {plan: {extra_args: [-var-file=dev.tfvars, -var=size=3]}}",
    );
    shell(&repo, &EACH, NOTE)
        .run()
        .exits(2)
        .says("app:dev gets a `-var`");
    repo.run(&["--all", "--each-environment", "-fmatrix"])
        .ok()
        .says("app:dev gets a `-var`");
    let report = repo
        .run(&["drift", "app", "--each-environment", "-fjson"])
        .ok()
        .json();
    assert_eq!(statuses(&report), json!([["dev", "skipped"]]));
    repo.run(&["plan", "--all", "app"])
        .exits(1)
        .says("[app:dev] not planned: it gets a `-var`");
    assert_eq!(noted(&repo, "ran"), "");

    write_workflow(
        "own",
        "{run: tflint}, init, {plan: {extra_args: [-var-file=$WORKSPACE.tfvars]}}",
    );
    shell(&repo, &EACH, NOTE).run().ok();
    assert_eq!(noted(&repo, "ran"), "app dev\nplain \n");
}

#[test]
fn a_lone_environment_that_overrides_the_automatic_file_is_not_run() {
    let repo = Repo::new();
    repo.backend("app")
        .write(
            "app/main.tf",
            "variable \"size\" {}\nvariable \"team\" {}\n",
        )
        .write("app/terraform.tfvars", "size = 9\n")
        .write("app/staging.tfvars", "size = 1\n")
        .commit();
    shell(&repo, &EACH, NOTE)
        .run()
        .exits(2)
        .says("app:staging may have the state that the root has");

    repo.write("app/terraform.tfvars", "team = 9\n");
    shell(&repo, &EACH, NOTE).run().ok();
    assert_eq!(noted(&repo, "ran"), "app staging\n");
}

#[test]
fn an_environment_is_not_run_without_a_shared_file_that_its_pipeline_may_pass() {
    let repo = Repo::new();
    let variables = "variable \"size\" {}\nvariable \"buckets\" { default = [] }\n";
    repo.write(
        "app/main.tf",
        format!("terraform {{\n  backend \"local\" {{}}\n}}\n{variables}"),
    );
    for name in ["dev", "prod"] {
        repo.write(&format!("app/{name}.tfvars"), "size = 1\n")
            .write(
                &format!("app/{name}.tfbackend"),
                format!("path = \"{name}.tfstate\"\n"),
            );
    }
    repo.write("common.tfvars", "buckets = [\"logs\"]\n")
        .commit();

    let doubt = r#"app:dev may also need `"/common.tfvars"` in its `var_files`"#;
    shell(&repo, &EACH, NOTE).run().exits(2).says(doubt);
    repo.run(&["environments"]).ok().says(doubt);

    // Each environment sets this variable itself.
    repo.write("common.tfvars", "size = 9\n");
    shell(&repo, &EACH, NOTE).run().ok();
    assert_eq!(noted(&repo, "ran"), "app dev\napp prod\n");
}
