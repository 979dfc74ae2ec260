//! What `--format terragrunt` prints for stacks and beside Terragrunt's own filter files.

use serde_json::json;

use crate::support::{Outcome, Repo};

fn flags(repo: &Repo, style: &str) -> Outcome {
    repo.run(&[
        "--base=HEAD",
        "-f",
        "terragrunt",
        "--terragrunt-style",
        style,
    ])
    .ok()
}

fn edited_units(units: &[&str]) -> Repo {
    let repo = Repo::new();
    repo.commit();
    for unit in units {
        repo.write(&format!("{unit}/terragrunt.hcl"), "");
    }
    repo
}

fn stack_of_two() -> Repo {
    let repo = Repo::new();
    let unit = |name| {
        format!("unit \"{name}\" {{\n  source = \"../catalog/{name}\"\n  path = \"{name}\"\n}}\n")
    };
    repo.write("catalog/a/terragrunt.hcl", "")
        .write("catalog/b/terragrunt.hcl", "")
        .write("live/terragrunt.stack.hcl", unit("a") + &unit("b"))
        .write("other/terragrunt.stack.hcl", unit("b"));
    repo.commit();
    repo
}

#[test]
fn a_filters_file_keeps_only_its_negations() {
    let repo = edited_units(&["app", "old/db"]);
    let file = "\u{feff}./app\r\n# !./app\r\n\r\n  ! ./old/** | type = unit\r\n!reading=x.hcl\r\n";
    repo.write(".terragrunt-filters", file);
    let outcome = flags(&repo, "filter")
        .says(".terragrunt-filters:4")
        .says("affected: old/db.");
    assert_eq!(
        outcome.stdout,
        "--filter=./app --filter=./old/db --no-filters-file --filter=!./old/**|type=unit --filter=!reading=x.hcl\n"
    );
    assert_eq!(flags(&repo, "queue").stderr, "");
}

#[test]
fn only_a_negation_that_matches_is_reported() {
    let repo = edited_units(&["a", "d/e"]);
    for (line, excluded) in [
        ("!e", Some("d/e")),
        ("!name=a*", Some("a")),
        ("!{./d/e}", Some("d/e")),
        ("!d/*", Some("d/e")),
        ("!d", None),
        ("!./d", None),
        ("!./**/a", None),
        ("!type=stack", None),
    ] {
        repo.write(".terragrunt-filters", line);
        let outcome = flags(&repo, "filter");
        assert_eq!(outcome.stdout, "--filter=./a --filter=./d/e\n");
        match excluded {
            Some(unit) => drop(outcome.says(&format!("affected: {unit}."))),
            None => assert_eq!(outcome.stderr, "", "{line}"),
        }
    }
}

#[test]
fn a_filters_file_outside_the_repository_is_not_read() {
    let repo = edited_units(&["app"]);
    std::fs::write(repo.home().join("private"), "./a\n!private\n").unwrap();
    repo.link(".terragrunt-filters", "../home/private");
    assert_eq!(flags(&repo, "filter").stdout, "--filter=./app\n");
}

#[test]
fn a_job_of_the_matrix_heeds_the_filters_file_of_its_own_directory() {
    let repo = edited_units(&["live/dev/app", "live/dev/db"]);
    repo.write("live/dev/.terragrunt-filters", "./**\n");
    let arguments = [
        "--base=HEAD",
        "-f",
        "matrix",
        "--group-by=live/*",
        "--terragrunt-style=filter",
    ];
    let matrix = repo.run(&arguments).ok().json();
    let flags = matrix["include"][0]["terragrunt_flags"].as_str().unwrap();
    assert!(flags.ends_with("--no-filters-file"), "{flags}");
}

#[test]
fn parentheses_are_put_in_braces() {
    let repo = edited_units(&["app(old)"]);
    assert_eq!(flags(&repo, "filter").stdout, "--filter={./app(old)}\n");
}

#[test]
fn a_unit_is_named_alone_and_is_no_environment() {
    let repo = stack_of_two();
    assert_eq!(
        flags(&repo, "filter").stdout,
        "--filter=./__none__ --filter=./__none__|type=stack\n"
    );

    repo.edit("catalog/a/terragrunt.hcl");
    let expected = "--filter=./live/.terragrunt-stack/a --filter=./live|type=stack \
                    --filter=./live/.terragrunt-stack/**|type=stack\n";
    assert_eq!(flags(&repo, "filter").stdout, expected);

    let each = [
        "--base=HEAD",
        "--each-environment",
        "--terragrunt-style=filter",
        "-f",
    ];
    let in_format = |format| repo.run(&[&each[..], &[format]].concat()).ok();
    assert_eq!(in_format("terragrunt").stdout, expected);
    assert_eq!(in_format("targets").json(), json!(["live"]));
    assert_eq!(
        in_format("matrix").json()["include"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    let filters = repo.run(&["triggers", "--each-environment"]).ok().json();
    assert_eq!(filters["roots"].as_array().unwrap().len(), 2);
}

#[test]
fn a_unit_that_leaves_is_removed_and_names_its_stack() {
    let repo = stack_of_two();
    repo.write("other/terragrunt.stack.hcl", "");
    let report = repo.run(&["--base=HEAD", "-f", "json"]).ok().json();
    assert_eq!(
        report["removed"],
        json!([{"path": "other/.terragrunt-stack/b", "kind": "terragrunt", "moved_to": null, "stack": "other"}])
    );
    let elsewhere = repo
        .run(&["--base=HEAD", "-f", "json", "--exclude=other"])
        .ok();
    assert_eq!(elsewhere.json()["removed"], json!([]));
}
