//! Where environments are found with no configuration.

use serde_json::json;

use super::{OPEN_BACKEND, affected, found, one_backend, settings};
use crate::support::Repo;

/// Each environment that `files` give to the root `app`, as its name followed by its files.
fn layout(files: &[&str]) -> Vec<String> {
    let repo = Repo::new();
    repo.write(
        "app/main.tf",
        format!("{OPEN_BACKEND}variable \"size\" {{}}\n"),
    );
    for file in files {
        let text = if file.contains("backend") {
            format!("bucket = \"state\"\r\nkey = \"{file}\"\r\n")
        } else if file.ends_with(".json") {
            "{\"size\": 1}".to_owned()
        } else {
            "\u{feff}size = 1\r\n".to_owned()
        };
        repo.write(&format!("app/{file}"), text);
    }

    let mut described = Vec::new();
    for environment in found(&repo) {
        let mut words = vec![environment["name"].as_str().unwrap()];
        for key in ["var_files", "backend_config"] {
            for file in environment[key].as_array().unwrap() {
                words.push(file.as_str().unwrap().trim_start_matches("app/"));
            }
        }
        described.push(words.join(" "));
    }
    described
}

#[test]
fn files_of_one_name_form_an_environment() {
    assert_eq!(
        layout(&[
            "terraform.dev.tfvars",
            "backend-dev.conf",
            "terraform-prod.tfvars.json",
            "prod.s3.tfbackend"
        ]),
        [
            "dev terraform.dev.tfvars backend-dev.conf",
            "prod terraform-prod.tfvars.json prod.s3.tfbackend"
        ]
    );
    assert_eq!(
        layout(&[
            "vars/blue.tfvars",
            "vars/green.tfvars",
            "backends/blue.hcl",
            "backends/green.hcl"
        ]),
        [
            "blue vars/blue.tfvars backends/blue.hcl",
            "green vars/green.tfvars backends/green.hcl"
        ]
    );
}

#[test]
fn a_folder_names_the_files_that_have_no_name_of_their_own() {
    assert_eq!(
        layout(&[
            "envs/dev/terraform.tfvars",
            "envs/dev/backend.hcl",
            "envs/prod/terraform.tfvars",
            "envs/common.tfvars"
        ]),
        [
            "dev envs/common.tfvars envs/dev/terraform.tfvars envs/dev/backend.hcl",
            "prod envs/common.tfvars envs/prod/terraform.tfvars"
        ]
    );
    assert_eq!(
        layout(&[
            "eu/dev.tfvars",
            "eu/prod.tfvars",
            "us/dev.tfvars",
            "us/prod.tfvars"
        ]),
        [
            "eu-dev eu/dev.tfvars",
            "eu-prod eu/prod.tfvars",
            "us-dev us/dev.tfvars",
            "us-prod us/prod.tfvars"
        ]
    );
}

#[test]
fn folders_at_two_levels_give_an_environment_for_each_pair() {
    let files = ["dev/eu", "dev/us", "prod/eu"].map(|dir| format!("envs/{dir}/terraform.tfvars"));
    assert_eq!(
        layout(&files.each_ref().map(String::as_str)),
        [
            "dev-eu envs/dev/eu/terraform.tfvars",
            "dev-us envs/dev/us/terraform.tfvars",
            "prod-eu envs/prod/eu/terraform.tfvars"
        ]
    );
}

#[test]
fn files_that_terraform_loads_or_that_are_samples_give_none() {
    assert_eq!(
        layout(&[
            "terraform.tfvars",
            "dev.auto.tfvars",
            "example.tfvars",
            "tests/prod.tfvars",
            "backend.hcl"
        ]),
        [""; 0]
    );
}

#[test]
fn the_workflows_of_atlantis_give_the_settings() {
    let atlantis = r#"version: 3
projects:
  - {name: small, dir: ./app/, workflow: small}
  - {name: large, dir: app, workspace: live, workflow: large}
workflows:
  small:
    plan:
      steps:
        - init:
            extra_args: ["-backend-config", "key=small.tfstate", "-backend-config=bucket=$BUCKET"]
        - plan:
            extra_args: ['-var-file="dev.tfvars"', "-var 'note=two words'"]
  large:
    plan:
      steps:
        - env: {name: REGION, value: north}
        - env: {name: TOKEN, command: vault read}
        - init
        - plan: {extra_args: [--var-file, prod.tfvars]}
"#;
    let repo = one_backend();
    repo.write("atlantis.yaml", atlantis).commit();
    let expected = [
        json!({
            "path": "app", "name": "live", "workspace": "live", "var_files": ["app/prod.tfvars"],
            "backend_config": [], "vars": {}, "env": {"REGION": "north"}, "meta": {},
        }),
        json!({
            "path": "app", "name": "small", "workspace": "default", "var_files": ["app/dev.tfvars"],
            "backend_config": ["key=small.tfstate"], "vars": {"note": "two words"}, "env": {}, "meta": {},
        }),
    ];
    assert_eq!(settings(&repo), expected);

    repo.write("atlantis.yaml", atlantis.replace("north", "south"));
    assert_eq!(affected(&repo), ["app live"]);
}

#[test]
fn a_workspace_with_an_unknown_name_does_not_hide_the_others_from_their_readers() {
    let workspaces = r#"provider "tfe" {}
variable "id" {}
resource "tfe_workspace" "net" {
  for_each          = { fixed = "net-prod", passing = "net-trial-${var.id}" }
  name              = each.value
  working_directory = "net"
  vcs_repo { identifier = "acme/infra" }
}
"#;
    let cloud = "terraform {\n  cloud {\n    organization = \"acme\"\n    workspaces { tags = [\"net\"] }\n  }\n}\n";
    let reads = "data \"tfe_outputs\" \"net\" {\n  organization = \"acme\"\n  workspace = \"net-prod\"\n}\n";
    let repo = Repo::new();
    repo.write("hcp/main.tf", workspaces)
        .write("net/main.tf", cloud)
        .backend("app")
        .write("app/main.tf", reads)
        .commit();
    repo.edit("net/main.tf");
    assert_eq!(
        affected(&repo),
        ["net net-prod", "net net-trial-*", "app default"]
    );
}

#[test]
fn a_new_workspace_in_hcp_terraform_is_a_new_environment() {
    let workspaces = |names: &str| {
        format!(
            "provider \"tfe\" {{}}\nresource \"tfe_workspace\" \"app\" {{\n  for_each = toset({names})\n  \
             name = \"app-${{each.key}}\"\n  working_directory = \"app\"\n  \
             vcs_repo {{ identifier = \"acme/infra\" }}\n}}\n"
        )
    };
    let repo = one_backend();
    repo.write("hcp/main.tf", workspaces(r#"["dev", "prod"]"#))
        .commit();
    assert_eq!(found(&repo)[0]["source"], "hcp");

    repo.write("hcp/main.tf", workspaces(r#"["dev", "qa"]"#));
    assert_eq!(affected(&repo), ["app app-qa", "hcp default"]);
    repo.run(&["--base", "HEAD"])
        .ok()
        .says("the environment \"app-prod\" of app was removed");
}

/// The names of the environments that the edits on disk remove.
fn removed(repo: &Repo) -> Vec<String> {
    let report = repo.run(&["--base=HEAD", "-fjson"]).ok().json();
    let all = report["removed_environments"]
        .as_array()
        .into_iter()
        .flatten();
    all.map(|one| one["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_project_that_is_only_out_of_sight_is_not_removed() {
    let blue = "projects:\n  - {name: blue, dir: app}\n";
    let both = format!("{blue}  - {{name: green, dir: app}}\n");
    let repo = one_backend();
    repo.write("atlantis.yaml", &both).commit();

    repo.write("atlantis.yaml", blue);
    assert_eq!(removed(&repo), ["green"]);

    repo.write("atlantis.yaml", format!("{both} : [\n"));
    assert!(removed(&repo).is_empty());
    repo.run(&["--base=HEAD"])
        .ok()
        .says("warning[unparsable]: atlantis.yaml");
}

#[test]
fn a_workspace_that_is_only_out_of_sight_is_not_removed() {
    let workspaces = r#"provider "tfe" {}
variable "stages" {}
resource "tfe_workspace" "app" {
  for_each          = toset(["dev", "prod"])
  name              = "app-${each.key}"
  working_directory = "app"
}
"#;
    let repo = one_backend();
    repo.write("hcp/main.tf", workspaces).commit();

    repo.write("hcp/main.tf", workspaces.replace(", \"prod\"", ""));
    assert_eq!(removed(&repo), ["app-prod"]);

    for text in [
        workspaces.replace(r#"["dev", "prod"]"#, "var.stages"),
        workspaces.replace("= \"app\"", "= var.stages"),
        format!("{workspaces}{{{{\n"),
    ] {
        repo.write("hcp/main.tf", &text);
        assert!(removed(&repo).is_empty(), "{text}");
    }
}

#[test]
fn why_takes_an_environment_as_the_reports_write_it() {
    let repo = one_backend();
    repo.write("atlantis.yaml", "projects: [{dir: app, workspace: qa}]\n")
        .commit();
    let answer = repo.run(&["why", "app:qa", "--base=HEAD"]).ok();
    assert!(answer.stdout.starts_with("app:qa is unchanged"));
}
