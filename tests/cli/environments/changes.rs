//! Environments that are redefined, renamed and removed.

use serde_json::{Value, json};

use super::{affected, declare, one_backend, two_stages};
use crate::support::{Repo, Run};

/// Each removed environment's name, with what it has moved to.
fn removed(repo: &Repo) -> Value {
    let report = repo.run(&["--base", "HEAD", "-f", "json"]).ok().json();
    let all = report["removed_environments"].as_array().unwrap().iter();
    all.map(|one| json!([one["name"], one["moved_to"]]))
        .collect()
}

#[test]
fn a_change_to_a_block_selects_just_the_environment_that_it_redefines() {
    let repo = one_backend();
    let block = |size: u32, role: &str| {
        format!(
            "vars = {{ size = {{ dev = {size}, prod = 9 }}[name] }}\nmeta = {{ role = \"{role}\" }}"
        )
    };
    declare(&repo, &block(1, "a"));
    repo.commit();

    declare(&repo, &block(2, "a"));
    assert_eq!(affected(&repo), ["app dev"]);
    declare(&repo, &block(1, "b"));
    assert_eq!(affected(&repo), [""; 0]);
}

#[test]
fn names_may_come_from_a_file_whose_changes_count() {
    let repo = one_backend();
    let block = "environments {\n  roots = [\"app\"]\n  names = keys(yamldecode(file(\"../stages.yaml\")))\n  \
                 workspace = yamldecode(file(\"../stages.yaml\"))[name]\n}\n";
    repo.write(".tfaffected.hcl", block)
        .write("stages.yaml", "dev: one\nprod: two\n")
        .commit();
    repo.write("stages.yaml", "dev: one\nprod: two\nqa: three\n");
    assert_eq!(affected(&repo), ["app qa"]);
    repo.write("stages.yaml", "dev: one\nlive: two\n");
    assert_eq!(removed(&repo), json!([["prod", "live"]]));
}

#[test]
fn a_removed_environment_is_named_everywhere_and_reaches_its_readers() {
    let repo = two_stages();
    repo.delete("net/env/prod.tfvars")
        .delete("net/env/prod.tfbackend");
    assert_eq!(affected(&repo), ["app prod"]);
    repo.run(&["--base", "HEAD", "--exit-code"])
        .exits(1)
        .says("warning[environment-removed]");

    let comment = repo.run(&["--base", "HEAD", "-f", "markdown"]).ok().stdout;
    assert!(
        comment.contains("- **`net:prod`**, an environment"),
        "{comment}"
    );

    let outputs = repo.home().join("outputs");
    repo.tfaffected(&["--base", "HEAD", "--github-output"])
        .env("GITHUB_OUTPUT", &outputs)
        .env("RUNNER_TEMP", repo.home())
        .run()
        .ok();
    let outputs = std::fs::read_to_string(outputs).unwrap();
    let mut lines = outputs.lines();
    let value = lines.find_map(|line| line.strip_prefix("removed_environments="));
    assert_eq!(
        serde_json::from_str::<Value>(value.unwrap()).unwrap(),
        json!([{"path": "net", "environment": "prod"}])
    );
    assert!(outputs.contains("\nremoved=[]\n"), "{outputs}");
}

#[test]
fn a_renamed_environment_has_moved_and_is_not_to_be_destroyed() {
    let repo = two_stages();
    repo.git(&["mv", "app/env/prod.tfbackend", "app/env/live.tfbackend"]);
    repo.delete("app/env/prod.tfvars")
        .write("app/env/live.tfvars", "stage = \"prod\" # as before\n");
    assert_eq!(removed(&repo), json!([["prod", "live"]]));
    let outcome = repo.run(&["--base", "HEAD", "--strict", "--each-environment"]);
    assert_eq!(
        outcome.ok().says("app:prod has moved to app:live").stdout,
        "app\tlive\n"
    );
}

#[test]
fn an_address_that_all_environments_share_proves_no_move() {
    let repo = one_backend();
    repo.commit();
    repo.delete("app/prod.tfvars")
        .write("app/qa.tfvars", "size = 2\n");
    assert_eq!(removed(&repo), json!([["prod", null]]));

    repo.write("app/qa.tfvars", "size = 9\n");
    assert_eq!(removed(&repo), json!([["prod", "qa"]]));
}

#[test]
fn a_removed_root_names_its_environments() {
    let repo = two_stages();
    repo.delete("app")
        .run(&["--base", "HEAD"])
        .ok()
        .says("app was removed, with its environments: dev, prod");
}

#[test]
fn a_glob_that_matches_no_environment_is_an_error_unless_the_change_removes_it() {
    let repo = one_backend();
    repo.commit();
    for command in ["list", "hash", "triggers"] {
        repo.run(&[command, "--environment", "dev", "--environment", "prdo"])
            .exits(2)
            .says("\"prdo\" matches no environment")
            .says("Did you mean \"prod\"?");
    }
    repo.delete("app/prod.tfvars");
    let outcome = repo.run(&["--base", "HEAD", "--environment", "prod"]);
    assert_eq!(outcome.ok().says("environment-removed").stdout, "");
}

#[test]
fn mending_a_block_lists_its_environments_since_their_former_settings_are_not_known() {
    let block = |key: &str, files: &str| {
        format!(
            "environments {{\n  {key} = [\"app\"]\n  names = [\"dev\"]\n  var_files = {files}\n}}\n"
        )
    };
    let repo = Repo::new();
    repo.backend("app")
        .backend("other")
        .write("app/main.tf", "variable \"size\" { default = 0 }\n")
        .write("common.tfvars", "size = 1\n")
        .write(".tfaffected.hcl", block("root", "[\"/common.tfvars\"]"))
        .commit();
    repo.write(".tfaffected.hcl", block("roots", "[]"));
    assert_eq!(repo.run(&["--base=HEAD"]).ok().lines(), ["app"]);
}
