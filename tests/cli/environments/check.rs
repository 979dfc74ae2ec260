//! `check` on roots with environments.

use super::{declare, one_backend, two_stages};
use crate::support::Repo;

/// The messages of the findings with this code.
fn findings(repo: &Repo, code: &str) -> Vec<String> {
    let document = repo.run(&["check", "-f", "json"]).json();
    let all = document["findings"].as_array().unwrap().iter();
    all.filter(|finding| finding["code"] == code)
        .map(|finding| finding["message"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn declared_environments_must_not_share_a_state() {
    let repo = one_backend();
    declare(&repo, "var_files = [\"${name}.tfvars\"]");
    let found = findings(&repo, "shared-state");
    assert!(
        found.len() == 1 && found[0].contains("app:dev, app:prod"),
        "{found:?}"
    );

    for apart in ["workspace = name", "backend_config = [\"key=${name}\"]"] {
        declare(&repo, apart);
        assert_eq!(findings(&repo, "shared-state"), [""; 0], "{apart}");
    }
}

#[test]
fn environments_whose_workspace_is_unknown_share_nothing_for_certain() {
    assert_eq!(findings(&one_backend(), "shared-state"), [""; 0]);

    let repo = two_stages();
    repo.write(
        "app/env/dev.tfbackend",
        "bucket = \"state\"\nkey = \"app/prod.tfstate\"\n",
    );
    assert_eq!(findings(&repo, "shared-state"), [""; 0]);
}

#[test]
fn a_workspace_needs_triggers_only_for_its_own_environment() {
    let workspaces = |patterns: &str| {
        format!(
            r#"provider "tfe" {{}}
resource "tfe_workspace" "app" {{
  for_each          = toset(["dev", "prod"])
  name              = each.key
  working_directory = "app"
  trigger_patterns  = {patterns}
  vcs_repo {{ identifier = "acme/infra" }}
}}
"#
        )
    };
    let repo = Repo::new();
    repo.backend("app")
        .write(
            "app/main.tf",
            "output \"x\" { value = file(\"../data/${terraform.workspace}.json\") }\n",
        )
        .write("data/dev.json", "{}")
        .write("data/prod.json", "{}");

    repo.write(
        "hcp/main.tf",
        workspaces(r#"["/app/**/*", "/data/${each.key}.json"]"#),
    );
    assert_eq!(findings(&repo, "trigger-gap"), [""; 0]);

    repo.write(
        "hcp/main.tf",
        workspaces(r#"["/app/**/*", "/data/dev.json"]"#),
    );
    let found = findings(&repo, "trigger-gap");
    assert!(
        found.len() == 1
            && found[0].contains("\"prod\" starts no run for these inputs of app: data/prod.json"),
        "{found:?}"
    );
}
