//! `--format matrix`.

use serde_json::{Value, json};

use super::unit;
use crate::support::Repo;

/// Two environments in which `app` follows `network`, and a root apart. Every root is new.
fn environments() -> Repo {
    let repo = Repo::new();
    repo.commit();
    for environment in ["production", "staging"] {
        unit(&repo, &format!("env/{environment}/network"), &[]);
        unit(&repo, &format!("env/{environment}/app"), &["../network"]);
    }
    repo.backend("dns");
    repo
}

fn matrix(repo: &Repo, options: &[&str]) -> (Vec<Value>, String) {
    let outcome = repo
        .run(
            &[
                &[
                    "--base",
                    "HEAD",
                    "-f",
                    "matrix",
                    "--terragrunt-style",
                    "filter",
                ],
                options,
            ]
            .concat(),
        )
        .ok();
    assert_eq!(outcome.lines().len(), 1);
    (
        outcome.json()["include"].as_array().unwrap().clone(),
        outcome.stderr,
    )
}

fn roots(entries: &[Value]) -> Vec<Vec<String>> {
    entries
        .iter()
        .map(|entry| serde_json::from_value(entry["roots"].clone()).unwrap())
        .collect()
}

#[test]
fn each_root_is_an_entry_and_a_dependency_between_two_is_noted() {
    let (entries, stderr) = matrix(&environments(), &["env/staging"]);
    assert_eq!(entries.len(), 2);
    let app = "env/staging/app";
    let expected = json!({
        "name": app, "roots": [app], "working_directory": app, "terragrunt_flags": "--filter=.",
        "path": app, "kind": "terragrunt", "wave": 2,
    });
    assert_eq!(entries[1], expected);
    assert!(
        stderr.contains("env/staging/app depends on env/staging/network"),
        "{stderr}"
    );
}

#[test]
fn a_group_is_an_entry_with_its_roots_in_order() {
    let (entries, stderr) = matrix(&environments(), &["--group-by", "env/*"]);
    assert_eq!(
        entries
            .iter()
            .map(|entry| &entry["name"])
            .collect::<Vec<_>>(),
        ["dns", "production", "staging"]
    );
    let expected = json!({
        "name": "staging", "roots": ["env/staging/network", "env/staging/app"],
        "working_directory": "env/staging", "terragrunt_flags": "--filter=./network --filter=./app",
    });
    assert_eq!(entries[2], expected);
    assert!(!stderr.contains("depends on"), "{stderr}");
}

#[test]
fn shards_keep_dependencies_together_even_when_there_is_room() {
    let repo = environments();
    let production = vec!["env/production/network", "env/production/app"];
    let staging = vec!["env/staging/network", "env/staging/app"];
    assert_eq!(
        roots(&matrix(&repo, &["--shards", "9"]).0),
        [production.clone(), staging.clone(), vec!["dns"]]
    );

    let (entries, _) = matrix(&repo, &["--shards", "2"]);
    assert_eq!(
        roots(&entries),
        [[&["dns"], &production[..]].concat(), staging]
    );
    assert_eq!(
        (&entries[0]["name"], &entries[0]["working_directory"]),
        (&json!("shard-1"), &json!("."))
    );
}

#[test]
fn shards_keep_a_group_whole() {
    let repo = environments();
    repo.backend("env/staging/lonely");
    let (entries, _) = matrix(&repo, &["--shards", "9", "--group-by", "env/*"]);
    assert_eq!(
        roots(&entries)[0],
        [
            "env/staging/lonely",
            "env/staging/network",
            "env/staging/app"
        ]
    );
}

#[test]
fn past_256_jobs_roots_are_packed_and_none_is_dropped() {
    let repo = Repo::new();
    repo.commit();
    let names: Vec<String> = (0..257).map(|number| format!("root-{number:03}")).collect();
    for name in &names[..256] {
        repo.backend(name);
    }
    assert_eq!(matrix(&repo, &[]).0[255]["name"], "root-255");

    repo.backend(&names[256]);
    for options in [&[][..], &["--shards", "1000"]] {
        let (entries, _) = matrix(&repo, options);
        assert_eq!(entries.len(), 256);
        let mut packed = roots(&entries).concat();
        packed.sort();
        assert_eq!(packed, names);
    }
}

#[test]
fn an_empty_answer_is_an_empty_matrix_and_names_removed_roots_on_stderr() {
    let repo = environments();
    repo.commit();
    let (entries, stderr) = matrix(repo.delete("dns"), &["--shards", "3"]);
    assert!(
        entries.is_empty() && stderr.contains("dns"),
        "{entries:?} {stderr}"
    );
}

#[test]
fn shards_need_a_matrix_and_a_positive_number() {
    let repo = environments();
    repo.run(&["--base", "HEAD", "--shards", "2"])
        .exits(2)
        .says("--format matrix");
    repo.run(&["--base", "HEAD", "-f", "matrix", "--shards", "0"])
        .exits(2)
        .says("1 or more");
}

#[test]
fn a_root_in_no_group_stays_apart_from_a_group_of_its_name() {
    let repo = Repo::new();
    repo.commit();
    repo.backend("aws/env/prod/a").backend("prod");
    let (entries, _) = matrix(&repo, &["--group-by", "aws/env/*"]);
    assert_eq!(roots(&entries), [["aws/env/prod/a"], ["prod"]]);
    assert_eq!(
        [&entries[0]["name"], &entries[1]["name"]],
        ["prod", "./prod"]
    );
    assert_eq!(
        matrix(&repo, &["--group-by", "aws/env/*", "prod"]).0[0]["name"],
        "./prod"
    );

    let filters = repo
        .run(&["triggers", "--group-by", "aws/env/*"])
        .ok()
        .json();
    assert_eq!(
        [&filters["roots"][0]["group"], &filters["roots"][1]["group"]],
        ["prod", "./prod"]
    );
}

#[test]
fn a_glob_that_groups_no_root_of_the_repository_is_a_warning() {
    let repo = environments();
    assert!(
        matrix(&repo, &["--group-by", "envs/*"])
            .1
            .contains("no-groups")
    );
    repo.run(&["triggers", "--group-by", "envs/*"])
        .ok()
        .says("no-groups")
        .says("`envs/*`");
    assert!(
        !matrix(&repo, &["--group-by", "env/*", "dns"])
            .1
            .contains("no-groups")
    );
}

#[test]
fn a_matrix_for_drift_has_no_advice_on_applying() {
    let repo = environments();
    assert!(matrix(&repo, &[]).1.contains("To apply in order"));
    let outcome = repo
        .run(&[
            "drift",
            "--list",
            "-f",
            "matrix",
            "--terragrunt-style",
            "filter",
        ])
        .ok();
    assert_eq!(
        (
            outcome.json()["include"].as_array().unwrap().len(),
            &*outcome.stderr
        ),
        (5, "")
    );
}
