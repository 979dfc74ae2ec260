//! The pipelines under docs/recipes, run as they are written.

use std::fs;

use serde_json::json;
use yaml_rust2::YamlLoader;

use super::runner::{Journal, act, add_action};
use super::{checkout, project_file, trial_merge};
use crate::support::{Outcome, Repo, Run, Tool, path_with};

const TERRAGRUNT: [Tool; 2] = [Tool::Terragrunt10, Tool::OpenTofu];
const NETWORK: &str = "terraform/env/staging/network";
const APP: &str = "terraform/env/staging/my app";
const DNS: &str = "terraform/env/production/dns";

/// Staging has an app that follows its network, and a unit that no test changes.
fn live() -> (Repo, Journal) {
    let origin = Repo::new();
    let journal = Journal::new(&origin);
    add_action(&origin, ".github/actions/tfaffected");
    journal.unit(&origin, NETWORK, &[]);
    journal.unit(&origin, APP, &["../network"]);
    journal.unit(&origin, "terraform/env/staging/idle", &[]);
    journal.unit(&origin, DNS, &["../../staging/idle"]);
    origin.commit();
    (origin, journal)
}

/// Runs a recipe on the default checkout of a pull request that makes `edit`.
fn pull_request(origin: &Repo, recipe: &str, tools: &[Tool], edit: impl Fn()) -> Outcome {
    origin.git(&["checkout", "-qB", "feature", "main"]);
    edit();
    let head = origin.commit();
    let clone = checkout(origin, &trial_merge(origin, "feature"));
    let payload =
        json!({"number": 1, "pull_request": {"base": {"ref": "main"}, "head": {"sha": head}}});
    act(
        &clone,
        &project_file(&format!("docs/recipes/{recipe}")),
        "pull_request",
        &payload,
        tools,
    )
}

#[test]
#[ignore = "needs act, terragrunt and tofu"]
fn terragrunt_by_environment_plans_the_affected_units_or_nothing() {
    let (origin, journal) = live();
    let recipe = "terragrunt-by-environment.yaml";
    let outcome = pull_request(&origin, recipe, &TERRAGRUNT, || {
        origin
            .edit(&format!("{NETWORK}/main.tf"))
            .edit(&format!("{DNS}/main.tf"));
    });
    let log = outcome.ok().stdout;
    assert!(
        log.contains("Plan staging") && log.contains("Plan production"),
        "{log}"
    );
    let (production, staging): (Vec<_>, Vec<_>) =
        journal.take().into_iter().partition(|unit| unit == DNS);
    assert_eq!(
        (production, staging),
        (
            vec![DNS.to_owned()],
            vec![NETWORK.to_owned(), APP.to_owned()]
        )
    );

    let outcome = pull_request(&origin, recipe, &TERRAGRUNT, || {
        origin.write("README.md", "text");
    });
    assert!(outcome.ok().stdout.contains("any=false"));
    assert_eq!(journal.take(), [""; 0]);
}

#[test]
#[ignore = "needs act and terraform"]
fn the_terraform_matrix_plans_each_affected_root() {
    let origin = Repo::new();
    add_action(&origin, ".github/actions/tfaffected");
    for root in ["a", "b", "c"] {
        let text = format!(
            "terraform {{\n  backend \"local\" {{}}\n}}\noutput \"planned_{root}\" {{ value = 1 }}\n"
        );
        origin.write(&format!("{root}/main.tf"), text);
    }
    origin.commit();
    let edit = || {
        origin.edit("a/main.tf").edit("c/main.tf");
    };
    let log = pull_request(&origin, "terraform-matrix.yaml", &[Tool::Terraform], edit)
        .ok()
        .stdout;
    assert_eq!(
        ["a", "b", "c"].map(|root| log.contains(&format!("planned_{root}"))),
        [true, false, true],
        "{log}"
    );
}

#[test]
#[ignore = "needs act and terraform"]
fn the_environment_matrix_plans_just_the_changed_environment() {
    let code = r#"terraform {
  backend "local" {}
}
variable "size" {}
variable "stage" {}
output "planned" { value = "${terraform.workspace} ${var.stage} ${var.size}" }
"#;
    let block = r#"environments {
  roots          = ["app"]
  names          = ["dev", "prod"]
  workspace      = "in-${name}"
  var_files      = ["/my values/${name}.tfvars"]
  backend_config = ["path=${name}.tfstate"]
  vars           = { stage = name }
}
"#;
    let origin = Repo::new();
    add_action(&origin, ".github/actions/tfaffected");
    origin
        .write("app/main.tf", code)
        .write(".tfaffected.hcl", block)
        .write("my values/dev.tfvars", "size = 1\n")
        .write("my values/prod.tfvars", "size = 9\n")
        .commit();
    let edit = || {
        origin.write("my values/dev.tfvars", "size = 2\n");
    };
    let log = pull_request(&origin, "environment-matrix.yaml", &[Tool::Terraform], edit)
        .ok()
        .stdout;
    assert!(
        log.contains("in-dev dev 2") && !log.contains("in-prod"),
        "{log}"
    );
}

#[test]
#[ignore = "needs act, terragrunt and tofu"]
fn apply_on_merge_selects_the_roots_of_a_failed_run_again() {
    let (origin, journal) = live();
    let apply = || {
        let recipe = project_file("docs/recipes/apply-on-merge.yaml");
        let payload =
            json!({"ref": "refs/heads/main", "before": origin.git(&["rev-parse", "main"])});
        act(
            &origin.clone_with(&["--depth=1", "--no-tags"]),
            &recipe,
            "push",
            &payload,
            &TERRAGRUNT,
        )
    };
    origin.clone_with(&[]).run(&["record", "init"]).ok();

    origin
        .write(".tfaffected.hcl", "mistake = true\n")
        .edit(&format!("{NETWORK}/main.tf"))
        .commit();
    apply().exits(1);
    assert_eq!(journal.take(), [""; 0]);

    origin
        .delete(".tfaffected.hcl")
        .write(
            &format!("{APP}/broken.tf"),
            "output \"x\" { value = var.absent }\n",
        )
        .commit();
    apply().exits(1);
    assert_eq!(journal.take(), [NETWORK]);

    origin.delete(&format!("{APP}/broken.tf")).commit();
    apply().ok();
    assert_eq!(journal.take(), [APP]);
}

const STACK: &str = "terraform/env/staging/data";

/// Adds a stack of two units to staging, and makes production's unit depend on one of them.
fn add_stack(origin: &Repo, journal: &Journal) {
    let mut blocks = String::new();
    for name in ["db", "cache"] {
        journal.unit(origin, &format!("catalog/{name}"), &[]);
        blocks += &format!(
            "unit \"{name}\" {{\n  source = \"../../../../catalog/{name}\"\n  path = \"{name}\"\n}}\n"
        );
    }
    journal.unit(origin, DNS, &["../../staging/data/.terragrunt-stack/db"]);
    origin
        .write(&format!("{STACK}/terragrunt.stack.hcl"), blocks)
        .commit();
}

#[test]
#[ignore = "needs act, terragrunt and tofu"]
fn terragrunt_by_environment_generates_a_stack_of_another_folder() {
    let (origin, journal) = live();
    add_stack(&origin, &journal);
    let outcome = pull_request(
        &origin,
        "terragrunt-by-environment.yaml",
        &TERRAGRUNT,
        || {
            origin.edit(&format!("{DNS}/main.tf"));
        },
    );
    let log = outcome.ok().stdout;
    assert!(log.contains("Generating unit db"), "{log}");
    assert_eq!(journal.take(), [DNS]);
}

#[test]
#[ignore = "needs act, terragrunt and tofu"]
fn apply_on_merge_applies_the_affected_units_of_a_stack() {
    let (origin, journal) = live();
    add_stack(&origin, &journal);
    origin.clone_with(&[]).run(&["record", "init"]).ok();
    let before = origin.git(&["rev-parse", "main"]);
    origin.edit("catalog/db/main.tf").commit();

    let recipe = project_file("docs/recipes/apply-on-merge.yaml");
    let payload = json!({"ref": "refs/heads/main", "before": before});
    act(
        &origin.clone_with(&[]),
        &recipe,
        "push",
        &payload,
        &TERRAGRUNT,
    )
    .ok();
    assert_eq!(journal.take(), ["catalog/db", DNS]);
    let outstanding = origin.clone_with(&[]).run(&["--since-applied"]).ok();
    assert_eq!(outstanding.stdout, "");
}

#[test]
#[ignore = "needs terragrunt and tofu"]
fn the_gitlab_and_azure_scripts_plan_the_affected_units() {
    let (origin, journal) = live();
    let base = origin.git(&["rev-parse", "main"]);
    origin.git(&["checkout", "-qb", "feature"]);
    origin.edit(&format!("{DNS}/main.tf")).commit();
    let merge = trial_merge(&origin, "feature");

    let load = |name| {
        YamlLoader::load_from_str(&fs::read_to_string(project_file(name)).unwrap())
            .unwrap()
            .remove(0)
    };
    let gitlab = load("docs/recipes/gitlab-ci.yml");
    let azure = load("docs/recipes/azure-pipelines.yml");
    let lines = gitlab["plan"]["script"]
        .as_vec()
        .unwrap()
        .iter()
        .map(|line| line.as_str().unwrap());
    // GitLab stops at the first line that fails, and Azure does not.
    let gitlab = format!("set -e\n{}", lines.collect::<Vec<_>>().join("\n"));
    let pipelines = [
        (&*gitlab, ("CI_MERGE_REQUEST_DIFF_BASE_SHA", &*base)),
        (
            azure["steps"][1]["bash"].as_str().unwrap(),
            ("SYSTEM_PULLREQUEST_TARGETBRANCH", "refs/heads/main"),
        ),
    ];
    for (script, variable) in pipelines {
        let clone = checkout(&origin, &merge);
        clone
            .command("bash")
            .args(["-c", script])
            .env("PATH", path_with(&TERRAGRUNT))
            .envs([variable])
            .run()
            .ok();
        assert_eq!(journal.take(), [DNS]);
    }
}

#[test]
#[ignore = "needs check-jsonschema"]
fn the_other_yaml_files_fit_their_systems_schemas() {
    let files = [
        ("action.yml", "github-actions"),
        ("docs/recipes/gitlab-ci.yml", "gitlab-ci"),
        ("docs/recipes/azure-pipelines.yml", "azure-pipelines"),
    ];
    let scratch = Repo::without_git();
    for (file, schema) in files {
        let mut check = scratch.command("check-jsonschema");
        check
            .env("PATH", path_with(&[Tool::CheckJsonSchema]))
            .args(["--regex-variant", "nonunicode"]);
        check
            .args(["--builtin-schema", schema])
            .arg(project_file(file))
            .run()
            .ok();
    }
}

#[test]
#[ignore = "needs actionlint and shellcheck"]
fn actionlint_and_shellcheck_pass() {
    // With the action in place, actionlint also checks the names of its inputs and outputs.
    let repo = Repo::new();
    add_action(&repo, ".github/actions/tfaffected");
    add_action(&repo, ".github/actions/list-target");
    let folders = [".github/workflows", "docs/recipes", "fixtures/workflows"];
    let files = folders
        .into_iter()
        .flat_map(|folder| fs::read_dir(project_file(folder)).unwrap());
    for path in files
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension() == Some("yaml".as_ref()))
    {
        repo.write(
            &format!(".github/workflows/{}", path.file_name().unwrap().display()),
            fs::read(&path).unwrap(),
        );
    }
    let path = path_with(&[Tool::Actions, Tool::ShellCheck]);
    repo.command("actionlint").env("PATH", &path).run().ok();

    let scripts = [
        "action/list.sh",
        "action/install.sh",
        "docs/recipes/pre-push",
        "fixtures/make-demo",
        ".ci/package",
        ".ci/check-install",
    ];
    repo.command("shellcheck")
        .env("PATH", &path)
        .args(scripts.map(project_file))
        .run()
        .ok();
}
