//! How `--precise` is asked for, and how it shows its work. What it selects is in the `precise-*` cases.

use serde_json::json;

use crate::support::Repo;

const SECRET: &str = "hunter2";

/// `network` and `app` read one file, and only the key that `network` uses has changed. `dns` reads its state.
fn shared_file() -> Repo {
    let repo = Repo::new();
    let settings = |cidr: &str| format!("cidr: {cidr}\nimage: v1\n");
    let root = |key: &str| {
        format!(
            "terraform {{\n  backend \"local\" {{}}\n}}\n\
             locals {{ settings = yamldecode(file(\"../settings.yaml\")) }}\n\
             resource \"terraform_data\" \"main\" {{ input = local.settings.{key} }}\n"
        )
    };
    repo.write("settings.yaml", settings("old"))
        .write("network/main.tf", root("cidr"))
        .write("app/main.tf", root("image"))
        .backend("dns")
        .write(
            "dns/state.tf",
            "data \"terraform_remote_state\" \"network\" {\n  backend = \"local\"\n  \
             config = { path = \"../network/terraform.tfstate\" }\n}\n",
        )
        .commit();
    repo.write("settings.yaml", settings(SECRET));
    repo
}

#[test]
fn the_report_has_each_root_that_only_the_default_answer_lists() {
    let repo = shared_file();
    let default = repo.run(&["--base", "HEAD", "-f", "json"]).ok().json();
    assert_eq!(default["roots"].as_array().unwrap().len(), 3);
    assert_eq!(default.get("skipped"), None);

    let precise = repo
        .run(&["--base", "HEAD", "--precise", "-f", "json"])
        .ok()
        .json();
    assert_eq!(
        precise["skipped"],
        json!([
            {
                "path": "app",
                "code": "unused",
                "reason": "settings.yaml modified, but the change goes no further than local.settings",
                "files": ["settings.yaml"],
            },
            {
                "path": "dns",
                "code": "unreached",
                "reason": "reads the state of network, but nothing that it takes from another root can change",
                "files": ["settings.yaml"],
            },
        ])
    );
}

#[test]
fn the_comment_counts_the_skipped_roots_and_folds_their_reasons() {
    let outcome = shared_file()
        .run(&["--base", "HEAD", "--precise", "-f", "markdown"])
        .ok();
    let lines = outcome.lines();
    assert!(lines.contains(&"### 1 to plan, 2 skipped"), "{lines:#?}");
    assert!(
        lines.contains(&"<details><summary>2 skipped plans</summary>"),
        "{lines:#?}"
    );
}

#[test]
fn why_gives_the_route_by_names_and_never_by_values() {
    let repo = shared_file();
    let why = |root, format| {
        repo.run(&["why", root, "--base", "HEAD", "--precise", "-f", format])
            .ok()
    };
    assert_eq!(
        why("network", "json").json()["precise"][0]["route"],
        json!([
            {"name": "cidr", "file": "settings.yaml", "line": 1},
            {"name": "local.settings", "file": "network/main.tf", "line": 4},
            {"name": "terraform_data.main", "file": "network/main.tf", "line": 5},
        ])
    );
    assert_eq!(
        why("app", "json").json()["precise"][0]["outcome"],
        "skipped"
    );
    for root in ["network", "app", "dns"] {
        assert!(!why(root, "text").lines().concat().contains(SECRET));
    }
}

#[test]
fn a_route_hides_the_keys_of_module_instances() {
    let repo = Repo::new();
    let call =
        format!("module \"m\" {{\n  source = \"./m\"\n  for_each = toset([\"{SECRET}\"])\n}}\n");
    let resource =
        |input: u8| format!("resource \"terraform_data\" \"main\" {{ input = {input} }}\n");
    repo.backend("app")
        .write("app/main.tf", call)
        .write("app/m/main.tf", resource(1))
        .commit();
    repo.write("app/m/main.tf", resource(2));
    let why = repo
        .run(&["why", "app", "--base", "HEAD", "--precise", "-f", "json"])
        .ok()
        .json();
    assert_eq!(
        why["precise"][0]["route"][0]["name"],
        "module.m[…].terraform_data.main"
    );
}

#[test]
fn the_configuration_file_turns_it_on_for_every_command_that_selects() {
    let repo = shared_file();
    repo.write(".tfaffected.hcl", "precise = true\n");
    assert_eq!(repo.run(&["--base", "HEAD"]).ok().lines(), ["network"]);
    let run = repo
        .run(&["run", "--base", "HEAD", "--dry-run", "--", "true"])
        .ok();
    assert_eq!(run.lines(), ["network"]);
    let graph = repo
        .run(&["graph", "--base", "HEAD", "--affected"])
        .ok()
        .lines()
        .concat();
    assert!(
        graph.contains("network") && !graph.contains("app"),
        "{graph}"
    );

    repo.write(".tfaffected.hcl", "precise = \"yes\"\n");
    repo.run(&["--base", "HEAD"])
        .exits(2)
        .says(".tfaffected.hcl:1:1: `precise` takes `true` or `false`");
}

#[test]
fn without_a_base_it_says_so_and_gives_the_default_answer() {
    let repo = shared_file();
    repo.write("changed.txt", "settings.yaml\n");
    let outcome = repo
        .run(&["--changed-files", "changed.txt", "--precise"])
        .ok();
    assert_eq!(outcome.lines(), ["app", "network", "dns"]);
    outcome.says("a precise answer needs a base");
}

#[test]
fn the_last_option_overrides_the_configuration_file() {
    let repo = shared_file();
    repo.write(".tfaffected.hcl", "precise = true\n");
    let (precise, default) = ("network\n", "app\nnetwork\ndns\n");
    for (options, listed) in [
        (&[][..], precise),
        (&["--no-precise"], default),
        (&["--precise", "--no-precise"], default),
        (&["--no-precise", "--precise"], precise),
    ] {
        let outcome = repo.run(&[&["--base", "HEAD"], options].concat()).ok();
        assert_eq!(outcome.stdout, listed, "{options:?}");
    }
}
