//! `list`: which change it looks at, and how it prints the answer.

use serde_json::json;

use crate::support::{Repo, Run};

const STOP: &str = "--terragrunt-parallelism=tfaffected-failed\n";

/// `live/app` calls `modules/app` and depends on `live/network`. `plain` is no Terragrunt unit.
fn repository() -> Repo {
    let repo = Repo::new();
    repo.backend("live/app")
        .backend("live/network")
        .backend("plain")
        .write("README.md", "# Us\n");
    repo.write(
        "live/app/main.tf",
        "\nmodule \"app\" {\n  source = \"../../modules/app\"\n}\n",
    );
    repo.write(
        "live/app/terragrunt.hcl",
        "dependency \"network\" {\n  config_path = \"../network\"\n}\n",
    );
    repo.write("live/network/terragrunt.hcl", "")
        .write("modules/app/main.tf", "# app\n")
        .commit();
    repo
}

#[test]
fn the_report_has_the_documented_shape() {
    let repo = repository();
    let base = repo.git(&["rev-parse", "HEAD"]);
    repo.edit("modules/app/main.tf")
        .edit("README.md")
        .delete("plain");
    let step =
        json!({"kind": "module", "file": "live/app/main.tf", "line": 3, "target": "modules/app"});
    let expected = json!({
        "schema": 1, "base": base, "head": null,
        "roots": [{
            "path": "live/app", "kind": "terragrunt", "status": "changed", "group": "live", "wave": 1,
            "depends_on": ["live/network"],
            "reasons": [{"file": "modules/app/main.tf", "change": "modified", "via": [step]}],
            "more_reasons": 0,
        }],
        "removed": [{"path": "plain", "kind": "terraform", "moved_to": null}],
        "unmatched": ["README.md"],
        "warnings": [],
    });
    assert_eq!(
        repo.run(&["-f", "json", "--group-by", "l*"]).ok().json(),
        expected
    );
}

#[test]
fn a_dependent_has_a_chain_to_the_changed_file() {
    let repo = repository();
    repo.edit("live/network/backend.tf");
    let step = json!({"kind": "dependency", "file": "live/app/terragrunt.hcl", "line": 2, "target": "live/network"});
    let reason = json!({"file": "live/network/backend.tf", "change": "modified", "via": [step]});
    assert_eq!(
        repo.run(&["-f", "json"]).ok().json()["roots"][1]["reasons"],
        json!([reason])
    );
}

#[test]
fn reasons_stop_at_ten_and_long_chains_are_cut() {
    let repo = Repo::new();
    repo.write("u0/terragrunt.hcl", "");
    for unit in 1..40 {
        repo.write(
            &format!("u{unit}/terragrunt.hcl"),
            format!("dependencies {{ paths = [\"../u{}\"] }}\n", unit - 1),
        );
    }
    repo.commit();
    for file in 0..13 {
        repo.write(&format!("u0/{file}.txt"), "");
    }
    let roots = &repo.run(&["-f", "json"]).ok().json()["roots"];
    assert_eq!(
        (
            roots[0]["reasons"].as_array().unwrap().len(),
            &roots[0]["more_reasons"]
        ),
        (10, &json!(3))
    );
    let last = &roots[39];
    let chain = &roots[39]["reasons"][0];
    assert_eq!((&last["path"], &last["wave"]), (&json!("u39"), &json!(40)));
    assert_eq!(
        (
            chain["via"].as_array().unwrap().len(),
            &chain["omitted_steps"]
        ),
        (12, &json!(27))
    );
    assert_eq!(
        (&chain["via"][0]["target"], &chain["via"][11]["target"]),
        (&json!("u38"), &json!("u0"))
    );
}

#[test]
fn removed_roots_come_dependents_first() {
    let repo = repository();
    repo.write(
        "live/zone/terragrunt.hcl",
        "dependencies { paths = [\"../app\"] }\n",
    )
    .commit();
    repo.delete("live");
    let report = repo.run(&["-f", "json"]).ok().json();
    let removed: Vec<_> = report["removed"]
        .as_array()
        .unwrap()
        .iter()
        .map(|root| &root["path"])
        .collect();
    assert_eq!(removed, ["live/zone", "live/app", "live/network"]);
    assert_eq!(
        repo.run(&["live"]).ok().says("live/app was removed").stdout,
        ""
    );
}

#[test]
fn changes_count_from_the_merge_base_unless_exact() {
    let repo = repository();
    repo.git(&["checkout", "-qb", "topic"]);
    repo.edit("modules/app/main.tf").commit();
    repo.git(&["checkout", "-q", "main"]);
    repo.edit("plain/backend.tf").commit();
    assert_eq!(repo.run(&["--head", "topic"]).ok().lines(), ["live/app"]);
    assert_eq!(
        repo.run(&["--head", "topic", "--exact"]).ok().lines(),
        ["live/app", "plain"]
    );
}

#[test]
fn the_default_base_is_the_remote_default_branch_then_main_then_master() {
    let origin = repository();
    origin.git(&["branch", "-m", "trunk"]);
    let clone = origin.clone_with(&[]);
    clone.edit("plain/backend.tf").commit();
    assert_eq!(clone.run(&[]).ok().lines(), ["plain"]);
    clone.git(&["branch", "-m", "mine"]);
    assert_eq!(clone.run(&["--base", "trunk"]).ok().lines(), ["plain"]);

    origin
        .edit("plain/backend.tf")
        .run(&[])
        .exits(2)
        .says("--base");
    origin.git(&["branch", "-m", "master"]);
    assert_eq!(origin.run(&[]).ok().lines(), ["plain"]);
}

#[test]
fn the_work_tree_has_untracked_files_but_not_ignored_or_restored_ones() {
    let repo = repository();
    repo.write(".gitignore", "*.log\n").commit();
    repo.write("live/network/debug.log", "")
        .write("plain/new.tf", "")
        .edit("modules/app/main.tf");
    repo.git(&["add", "modules"]);
    repo.write("modules/app/main.tf", "# app\n");
    assert_eq!(repo.run(&[]).ok().lines(), ["plain"]);
}

#[test]
fn paths_are_printed_from_where_each_format_says() {
    let repo = repository();
    repo.edit("live/network/backend.tf");
    let run = |arguments: &[&str]| repo.run(&[&["-C", "live"], arguments].concat()).ok().stdout;
    assert_eq!(run(&[]), "network\napp\n");
    assert_eq!(run(&["-0"]), "network\0app\0");
    assert_eq!(run(&["--relative-to", "app"]), "../network\n.\n");
    assert_eq!(run(&["-f", "targets"]), "[\"live/network\",\"live/app\"]\n");
    assert_eq!(
        run(&["-f", "targets", "--relative-to", "."]),
        "[\"network\",\"app\"]\n"
    );
    assert_eq!(run(&["--exclude", "live/n*"]), "app\n");
    assert_eq!(run(&["--dependents", "none", "list"]), "network\n");
}

#[test]
fn all_lists_every_root_and_needs_no_base() {
    let repo = repository();
    repo.edit("plain/backend.tf");
    let statuses = || -> Vec<String> {
        let report = repo.run(&["--all", "-f", "json"]).ok().json();
        report["roots"]
            .as_array()
            .unwrap()
            .iter()
            .map(|root| root["status"].as_str().unwrap().to_owned())
            .collect()
    };
    assert_eq!(statuses(), ["unchanged", "changed", "unchanged"]);
    repo.git(&["branch", "-m", "elsewhere"]);
    assert_eq!(statuses(), ["unchanged"; 3]);
}

#[test]
fn exit_code_and_strict_turn_an_answer_into_a_status() {
    let repo = repository();
    repo.edit("README.md")
        .run(&["--exit-code", "--strict"])
        .ok();
    repo.delete("plain").run(&["--exit-code"]).exits(1);
    repo.write("modules/app/main.tf", "locals {\n  a = = 1\n}\n")
        .run(&[])
        .ok()
        .says("modules/app/main.tf:2:");
    assert_eq!(
        repo.run(&["--strict", "-q"])
            .exits(2)
            .says("unparsable")
            .stdout,
        ""
    );
}

#[test]
fn terragrunt_flags_name_the_units_or_nothing_that_exists() {
    let repo = repository();
    let flags = |style| {
        repo.run(&["-f", "terragrunt", "--terragrunt-style", style])
            .ok()
    };
    assert_eq!(
        flags("queue").stdout,
        "--queue-strict-include --queue-include-dir=__none__\n"
    );
    repo.edit("modules/app/main.tf").edit("plain/backend.tf");
    assert_eq!(
        flags("include-dir").stdout,
        "--terragrunt-strict-include --terragrunt-include-dir=live/app\n"
    );
    assert_eq!(
        flags("filter").says("not-a-unit").stdout,
        "--filter=./live/app\n"
    );
}

#[test]
fn every_error_stops_terragrunt() {
    let repo = repository();
    for mistake in [
        "--base=nope",
        "--no-such-option",
        "nowhere",
        "-Cnowhere",
        "--relative-to=nowhere",
        "--strict",
    ] {
        assert_eq!(
            repo.run(&["--format", "terragrunt", mistake])
                .exits(2)
                .stdout,
            STOP,
            "{mistake}"
        );
    }
    for misspelt in [["--format", "teragrunt"], ["--fromat", "terragrunt"]] {
        assert_eq!(repo.run(&misspelt).exits(2).stdout, STOP);
    }
    assert_eq!(repo.run(&["--base=nope"]).exits(2).stdout, "");
}

#[test]
fn mistakes_name_their_cause_and_cure() {
    let repo = repository();
    repo.run(&["--base", "mian"])
        .exits(2)
        .says("`mian`")
        .says("`main`?");
    repo.run(&["--head", "main..main"])
        .exits(2)
        .says("--base A --head B");
    repo.run(&["live/netwrok"])
        .exits(2)
        .says("Did you mean live/network?");
    repo.run(&["README.md"]).exits(2).says("is a file");
    repo.run(&[".."]).exits(2).says("outside the repository");
    repo.run(&["--watch", "a["])
        .exits(2)
        .says("--watch")
        .says("not a valid glob");
    repo.run(&["--changed-files", "absent.txt"])
        .exits(2)
        .says("absent.txt");
    repo.run(&["modules"]).ok().says("no-roots");
    Repo::without_git()
        .run(&[])
        .exits(2)
        .says("not in a git repository")
        .says("--changed-files");
    repo.git(&["checkout", "-q", "--orphan", "apart"]);
    repo.edit("README.md").commit();
    repo.run(&[])
        .exits(2)
        .says("no history in common")
        .says("--exact");
}

#[test]
fn an_empty_range_warns_and_in_ci_fails_unless_it_was_asked_for() {
    let repo = repository();
    repo.run(&[]).ok().says("no-range");
    repo.tfaffected(&[])
        .env("CI", "true")
        .run()
        .exits(2)
        .says("--base");
    repo.tfaffected(&["--base", "main"])
        .env("CI", "true")
        .run()
        .ok()
        .says("no-range");
}

#[test]
fn a_list_of_changes_needs_no_git() {
    let repo = repository();
    repo.delete(".git");
    let run = |list: &str| {
        repo.tfaffected(&["--changed-files", "-"])
            .run_with_input(list.as_bytes())
    };
    assert_eq!(run("modules/app/main.tf\n").ok().lines(), ["live/app"]);
    assert_eq!(
        run("modules/app/gone.tf\0plain\0")
            .ok()
            .says("no-base")
            .lines(),
        ["live/app", "plain"]
    );
    assert_eq!(run("").ok().stdout, "");
    run("plain/backend.tf\n../other/main.tf\n")
        .exits(2)
        .says("line 2");
    run("plain/backend.tf modules/app/main.tf\n")
        .exits(2)
        .says("a line of its own");
    run("[\"plain/backend.tf\"]\n")
        .exits(2)
        .says("a line of its own");
    run("M\tplain/backend.tf\n").exits(2).says("--name-only");
}

#[test]
fn a_mistake_in_the_configuration_has_its_position_and_the_nearest_key() {
    let repo = repository();
    for (text, place, cure) in [
        ("\nexclued = [\"a\"]\n", ":2:1", "`exclude`?"),
        ("watch {\n  file = [\"a\"]\n}\n", ":2:3", "`files`?"),
        ("wach {}\n", ":1:1", "`watch`?"),
        ("depends { roots = [\"a\"] }\n", ":1:1", "needs `on"),
        ("roots = [1]\n", ":1:1", "quoted strings"),
        ("ignore = [\"a[\"]\n", ":1:1", "not a valid glob"),
        ("roots = []\nroots = []\n", ":2:1", "set twice"),
        ("roots = [\"a\"\nexclude = []\n", ":2", "not valid HCL"),
    ] {
        repo.write(".tfaffected.hcl", text)
            .run(&[])
            .exits(2)
            .says(&format!(".tfaffected.hcl{place}"))
            .says(cure);
    }
}

#[test]
fn a_rule_that_names_no_root_dangles() {
    let repo = repository();
    repo.write(
        ".tfaffected.hcl",
        "depends {\n  roots = [\"live/ap\"]\n  on = [\"plain\"]\n}\n",
    );
    repo.run(&["--strict"])
        .exits(2)
        .says(".tfaffected.hcl:1: \"live/ap\" names no root");
    assert!(repo.run(&["check"]).exits(1).stdout.contains("live/ap"));
}
