//! The whole output of `list`, `why` and `graph` in each format, for one small change.
//!
//! The expected output is in `snapshots/`. After a deliberate change, rewrite it with
//! `INSTA_UPDATE=always cargo test --test cli snapshots`, and read the diff.

use crate::support::Repo;

const APP: &str = r#"module "network" {
  source = "../modules/network"
}
"#;

const NETWORK: &str = r#"output "ranges" {
  value = file("${path.module}/../../data/ranges.txt")
}
"#;

const DATABASE: &str = r#"include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../modules/service"
}
"#;

const API: &str = r#"terraform {
  source = "../../modules/service"
}

dependency "database" {
  config_path = "../database"
}
"#;

/// A change that reaches `app` through a module call and a read, `live/database` through an include, and
/// `live/api` through a dependency. It removes `retired` and leaves `idle` alone.
struct Change {
    repo: Repo,
    base: String,
    head: String,
}

impl Change {
    fn new() -> Self {
        let repo = Repo::new();
        repo.backend("app")
            .backend("idle")
            .backend("retired")
            .write("app/main.tf", APP)
            .write("modules/network/main.tf", NETWORK)
            .write("modules/service/main.tf", "variable \"region\" {}\n")
            .write("data/ranges.txt", "10.0.0.0/16\n")
            .write("live/root.hcl", "inputs = { region = \"north\" }\n")
            .write("live/database/terragrunt.hcl", DATABASE)
            .write("live/api/terragrunt.hcl", API);
        let base = repo.commit();
        repo.write("data/ranges.txt", "10.1.0.0/16\n")
            .write("live/root.hcl", "inputs = { region = \"south\" }\n")
            .write("README.md", "No root uses this.\n")
            .delete("retired");
        let head = repo.commit();
        Self { repo, base, head }
    }

    /// What the command prints to stdout and then to stderr, with the commits' ids masked.
    fn output(&self, arguments: &[&str]) -> String {
        let range = ["--base", &self.base, "--head", &self.head];
        let outcome = self.repo.run(&[arguments, &range].concat()).ok();
        let mut text = outcome.stdout;
        if !outcome.stderr.is_empty() {
            text += &format!("--- stderr\n{}", outcome.stderr);
        }
        for (id, mask) in [(&self.base, "[base]"), (&self.head, "[head]")] {
            // Markdown shows only the first ten digits.
            text = text.replace(id, mask).replace(&id[..10], mask);
        }
        text
    }
}

#[track_caller]
fn assert_output(name: &str, arguments: &str) {
    let words: Vec<&str> = arguments.split(' ').collect();
    let output = Change::new().output(&words);
    insta::assert_snapshot!(name, output, arguments);
}

#[test]
fn list_text() {
    assert_output("list_text", "list --format text");
}

#[test]
fn list_json() {
    assert_output("list_json", "list --format json");
}

#[test]
fn list_targets() {
    assert_output("list_targets", "list --format targets");
}

#[test]
fn list_matrix() {
    assert_output(
        "list_matrix",
        "list --format matrix --terragrunt-style filter",
    );
}

#[test]
fn list_markdown() {
    assert_output("list_markdown", "list --format markdown");
}

#[test]
fn list_terragrunt_include_dir() {
    assert_output(
        "list_terragrunt_include_dir",
        "list --format terragrunt --terragrunt-style include-dir",
    );
}

#[test]
fn list_terragrunt_queue() {
    assert_output(
        "list_terragrunt_queue",
        "list --format terragrunt --terragrunt-style queue",
    );
}

#[test]
fn list_terragrunt_filter() {
    assert_output(
        "list_terragrunt_filter",
        "list --format terragrunt --terragrunt-style filter",
    );
}

#[test]
fn why_a_module_reads() {
    assert_output("why_a_module_reads", "why app");
}

#[test]
fn why_a_dependency_includes() {
    assert_output("why_a_dependency_includes", "why live/api");
}

#[test]
fn why_unchanged() {
    assert_output("why_unchanged", "why idle");
}

#[test]
fn why_removed() {
    assert_output("why_removed", "why retired");
}

#[test]
fn why_json() {
    assert_output("why_json", "why live/api --format json");
}

#[test]
fn graph_text() {
    assert_output("graph_text", "graph --format text");
}

#[test]
fn graph_json() {
    assert_output("graph_json", "graph --format json");
}

#[test]
fn graph_dot() {
    assert_output("graph_dot", "graph --format dot");
}

#[test]
fn graph_mermaid() {
    assert_output("graph_mermaid", "graph --format mermaid");
}
