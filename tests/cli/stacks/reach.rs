//! Which components and deployments each kind of edit touches.

use serde_json::{Value, json};

use super::{replace, stack};
use crate::support::{Repo, Run};

const COMPONENTS: &str = "shop/main.tfcomponent.hcl";
const DEPLOYMENTS: &str = "shop/main.tfdeploy.hcl";
const EVERYTHING: &str = "network database app audit | dev staging prod";

fn shop() -> Repo {
    let repo = Repo::new();
    repo.write(
        COMPONENTS,
        r#"
variable "env" { type = string }
variable "size" { type = number }
variable "token" { type = string }
variable "cidr" { default = "10.0.0.0/16" }
variable "audited" { default = [] }
required_providers {
  aws    = { source = "hashicorp/aws", version = "~> 5.0" }
  random = { source = "hashicorp/random", version = "~> 3.0" }
}
provider "aws" "this" {
  config { token = var.token }
}
provider "random" "this" {}
locals { address = component.database.address }
component "app" {
  source    = "../modules/app"
  inputs    = { database = local.address, settings = "../../shop/settings/${var.env}.yaml" }
  providers = { random = provider.random.this }
}
component "database" {
  source     = "../modules/database"
  inputs     = { size = var.size }
  depends_on = [component.network]
}
component "network" {
  source    = "../modules/network"
  inputs    = { cidr = var.cidr }
  providers = { aws = provider.aws.this }
}
component "audit" {
  for_each = toset(var.audited)
  source   = "../modules/audit"
}
"#,
    );
    repo.write(
        DEPLOYMENTS,
        r#"
identity_token "test" { audience = ["test"] }
identity_token "live" { audience = ["live"] }
locals {
  sizes = { small = 1, large = 8 }
  test  = { size = local.sizes.small, token = identity_token.test.jwt }
}
deployment "dev" { inputs = merge(local.test, { env = "dev" }) }
deployment "staging" { inputs = merge(local.test, { env = "staging", cidr = "10.1.0.0/16" }) }
deployment "prod" {
  inputs = { env = "prod", size = local.sizes.large, token = identity_token.live.jwt, audited = ["eu"] }
}
orchestrate "auto_approve" "dev" {
  check { condition = context.plan.deployment == deployment.dev }
}
"#,
    );
    for module in ["network", "database", "audit"] {
        repo.write(
            &format!("modules/{module}/main.tf"),
            "output \"address\" { value = 1 }\n",
        );
    }
    repo.write(
        "modules/app/main.tf",
        "variable \"settings\" {}\noutput \"all\" { value = file(var.settings) }\n",
    );
    for file in [
        "settings/dev.yaml",
        "settings/staging.yaml",
        "settings/prod.yaml",
        ".terraform.lock.hcl",
    ] {
        repo.write(&format!("shop/{file}"), "# empty\n");
    }
    repo.commit();
    repo
}

/// `COMPONENTS | DEPLOYMENTS`.
fn summary(root: &Value) -> String {
    let components = root["components"].as_array().unwrap().iter();
    let deployments = root["deployments"]
        .as_array()
        .unwrap()
        .iter()
        .map(|deployment| &deployment["name"]);
    let bar = json!("|");
    components
        .chain([&bar])
        .chain(deployments)
        .map(|name| name.as_str().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

fn touched(repo: &Repo) -> String {
    summary(&stack(repo, &["--base", "HEAD"]))
}

#[test]
fn an_edit_to_the_stack_touches_only_what_takes_it_up() {
    let repo = shop();
    for (file, old, new, want) in [
        (
            DEPLOYMENTS,
            "10.1.0.0",
            "10.2.0.0",
            "network database app | staging",
        ),
        (
            DEPLOYMENTS,
            ", cidr = \"10.1.0.0/16\"",
            "",
            "network database app | staging",
        ),
        (DEPLOYMENTS, "[\"eu\"]", "[]", "audit | prod"),
        (DEPLOYMENTS, "large = 8", "large = 9", "database app | prod"),
        (DEPLOYMENTS, "local.sizes.large", "4 + 4", "|"),
        (
            DEPLOYMENTS,
            "[\"test\"]",
            "[\"other\"]",
            "network database app | dev staging",
        ),
        (
            DEPLOYMENTS,
            "[\"live\"]",
            "[\"other\"]",
            "network database app | prod",
        ),
        (
            DEPLOYMENTS,
            "== deployment.dev",
            "!= deployment.prod",
            "| staging",
        ),
        (
            DEPLOYMENTS,
            "orchestrate",
            "deployment \"qa\" {}\norchestrate",
            "network database app audit | qa",
        ),
        (
            DEPLOYMENTS,
            "\"prod\" {",
            "\"prod\" {\n  destroy = true",
            "network database app audit | prod",
        ),
        (
            DEPLOYMENTS,
            "locals",
            "publish_output \"x\" { value = deployment.prod.x }\nlocals",
            "| prod",
        ),
        (DEPLOYMENTS, "locals", "# A comment.\nlocals", "|"),
        (
            COMPONENTS,
            "10.0.0.0",
            "10.9.0.0",
            "network database app | dev prod",
        ),
        (
            DEPLOYMENTS,
            "\"10.1.0.0/16\"",
            "sensitive(\"10.1.0.0/16\")",
            "network database app | staging",
        ),
        (
            COMPONENTS,
            "locals",
            "variable \"required\" {}\nlocals",
            "| dev staging prod",
        ),
        (COMPONENTS, "~> 3.0", "~> 4.0", "app | dev staging prod"),
        (
            COMPONENTS,
            "size = var.size",
            "size = max(var.size, 2)",
            "database app | dev staging",
        ),
        (
            COMPONENTS,
            "locals",
            "output \"x\" { value = 1 }\nlocals",
            "| dev staging prod",
        ),
        (
            COMPONENTS,
            "component \"audit\" {",
            "removed {\n  from = component.audit[each.key]",
            "audit | prod",
        ),
    ] {
        replace(&repo, file, old, new);
        assert_eq!(touched(&repo), want, "{old} -> {new}");
        repo.git(&["checkout", "-q", "."]);
    }
}

#[test]
fn a_file_touches_the_components_and_deployments_that_use_it() {
    let repo = shop();
    for (file, want) in [
        (
            "modules/network/main.tf",
            "network database app | dev staging prod",
        ),
        ("modules/app/main.tf", "app | dev staging prod"),
        ("modules/audit/main.tf", "audit | prod"),
        ("shop/settings/staging.yaml", "app | staging"),
        ("shop/.terraform.lock.hcl", EVERYTHING),
    ] {
        repo.edit(file);
        assert_eq!(touched(&repo), want, "{file}");
        repo.git(&["checkout", "-q", "."]);
    }
}

#[test]
fn a_file_that_the_stack_reads_touches_what_takes_the_changed_value() {
    let repo = shop();
    let read = "yamldecode(file(\"sizes.yaml\"))";
    replace(&repo, DEPLOYMENTS, "{ small = 1, large = 8 }", read);
    repo.write("shop/sizes.yaml", "small: 1\nlarge: 8\n")
        .commit();
    repo.write("shop/sizes.yaml", "small: 1\nlarge: 9\n");
    assert_eq!(touched(&repo), "database app | prod");

    let without_base = repo
        .tfaffected(&["-f", "json", "--changed-files", "-"])
        .run_with_input(b"shop/sizes.yaml");
    assert_eq!(
        summary(&without_base.ok().json()["roots"][0]),
        "database app | dev staging prod"
    );
}

#[test]
fn a_deleted_deployment_is_named_apart() {
    let repo = shop();
    replace(
        &repo,
        DEPLOYMENTS,
        "deployment \"staging\"",
        "# deployment \"staging\"",
    );
    let root = stack(&repo, &["--base", "HEAD"]);
    assert_eq!(
        (summary(&root).as_str(), &root["removed_deployments"]),
        ("|", &json!(["staging"]))
    );
}

#[test]
fn without_a_base_only_an_edit_outside_the_stack_files_is_narrowed() {
    let repo = shop();
    for (file, want) in [
        (DEPLOYMENTS, EVERYTHING),
        (
            "modules/database/main.tf",
            "database app | dev staging prod",
        ),
    ] {
        let outcome = repo
            .tfaffected(&["-f", "json", "--changed-files", "-"])
            .run_with_input(file.as_bytes());
        assert_eq!(summary(&outcome.ok().json()["roots"][0]), want, "{file}");
    }
}

#[test]
fn what_cannot_be_traced_touches_everything() {
    let repo = shop();
    assert_eq!(summary(&stack(&repo, &["--all"])), EVERYTHING);
    repo.edit("modules/app/main.tf");
    assert_eq!(
        summary(&stack(&repo, &["--base", "HEAD", "--watch", "modules/**"])),
        EVERYTHING
    );
    replace(&repo, DEPLOYMENTS, "large = 8", "large = = 8");
    assert_eq!(touched(&repo), EVERYTHING);
}

#[test]
fn an_affected_dependency_touches_everything() {
    let repo = shop();
    repo.backend("dns")
        .write(
            ".tfaffected.hcl",
            "depends {\n  roots = [\"shop\"]\n  on = [\"dns\"]\n}\n",
        )
        .commit();
    repo.edit("modules/app/main.tf");
    assert_eq!(touched(&repo), "app | dev staging prod");
    repo.edit("dns/backend.tf");
    assert_eq!(
        summary(&stack(&repo, &["--base", "HEAD", "shop"])),
        EVERYTHING
    );
    let other = stack(&repo, &["--base", "HEAD", "dns"]);
    assert_eq!(
        (other.get("components"), other.get("deployments")),
        (None, None)
    );
}

#[test]
fn an_embedded_stack_counts_as_a_component() {
    let repo = shop();
    repo.write(
        "edge/main.tfcomponent.hcl",
        "component \"cdn\" { source = \"../modules/cdn\" }\n",
    );
    repo.write("modules/cdn/main.tf", "");
    replace(
        &repo,
        COMPONENTS,
        "locals",
        "stack \"edge\" { source = \"../edge\" }\nlocals",
    );
    repo.commit();
    repo.edit("modules/cdn/main.tf");
    assert_eq!(
        summary(&stack(&repo, &["--base", "HEAD", "shop"])),
        "edge | dev staging prod"
    );
}
