//! `environments` blocks: mistakes in them, and those that the command writes.

use super::{declare, found, one_backend, settings, two_stages};
use crate::support::Repo;

#[test]
fn a_mistake_is_an_error_with_its_position() {
    let repo = one_backend();
    for (line, message) in [
        ("var_file = []", "Did you mean `var_files`?"),
        (
            "var_files = [\"${name}.tfvar\"]",
            "names app/dev.tfvar, and there is no such file",
        ),
        (
            "backend_config = [\"/${name}.hcl\"]",
            "names dev.hcl, and there is no such file",
        ),
        ("var_files = [\"../../x.tfvars\"]", "outside the repository"),
        ("var_files = [\".\"]", "no such file"),
        ("var_files = { a = 1 }", "must be a list of strings"),
        ("workspace = var.stage", "refers to `var.stage`"),
        ("workspace = root.nme", "refers to `root.nme`"),
        ("workspace = [name]", "must be a string"),
        (
            "workspace = { dev = \"a\" }[name]",
            "\"prod\" of app, `workspace` has no value",
        ),
        ("workspace = file(\"absent\")", "has no value"),
        ("workspace = no_such_function()", "has no value"),
        ("vars = [\"a\"]", "must be a map"),
        ("env = { A = [1] }", "must be a map of strings"),
        ("env = { \"A=B\" = 1 }", "holds `=`"),
    ] {
        declare(&repo, &format!("  {line}"));
        repo.run(&["environments"])
            .exits(2)
            .says(".tfaffected.hcl:4:3: ")
            .says(message);
    }
}

#[test]
fn a_mistyped_root_is_an_error() {
    let repo = one_backend();
    for (roots, message) in [
        (r#"["apq"]"#, r#""apq" names no root. Did you mean "app"?"#),
        (r#"["app", "services/*"]"#, r#""services/*" names no root"#),
    ] {
        repo.write(
            ".tfaffected.hcl",
            format!("environments {{\n  roots = {roots}\n  names = [\"dev\"]\n}}\n"),
        );
        repo.run(&["--all"])
            .exits(2)
            .says(".tfaffected.hcl:1: ")
            .says(message);
    }
}

#[test]
fn names_must_be_there_usable_and_distinct() {
    let repo = one_backend();
    for (names, message) in [
        ("", "needs `names"),
        ("names = [\"a\", \"a\"]", "a second time"),
        ("names = [\"\"]", "is empty"),
        ("names = [\"a\\tb\"]", "control character"),
        ("names = [name]", "refers to `name`"),
    ] {
        repo.write(
            ".tfaffected.hcl",
            format!("environments {{\n  roots = [\"app\"]\n  {names}\n}}\n"),
        );
        repo.run(&["--all"])
            .exits(2)
            .says(".tfaffected.hcl:")
            .says(message);
    }
}

#[test]
fn environments_that_differ_only_in_their_names_share_a_block() {
    let expected = r#"environments {
  roots          = ["app", "net"]
  names          = ["dev", "prod"]
  var_files      = ["env/${name}.tfvars"]
  backend_config = ["env/${name}.tfbackend"]
}
"#;
    let outcome = two_stages().run(&["environments", "-f", "hcl"]).ok();
    assert_eq!(outcome.stdout, expected);
}

#[test]
fn pasted_blocks_give_the_same_environments() {
    let atlantis = r#"
projects:
  - {dir: one, workspace: blue, workflow: odd}
  - {dir: one, workspace: green, workflow: odd}
workflows:
  odd:
    plan:
      steps:
        - env: {name: NOTE, value: '$blue ${x} %{y} "green" \'}
        - init: {extra_args: [-backend-config=key=blue.tfstate]}
        - plan: {extra_args: [-var, size=2]}
"#;
    let repo = two_stages();
    repo.backend("one").write("atlantis.yaml", atlantis);
    for root in ["é [x] ${y}", "loose", "."] {
        repo.backend(root);
    }
    repo.write("é [x] ${y}/main.tf", "variable \"a\" {}\n")
        .write("é [x] ${y}/dev.tfvars", "a = 1\n")
        .write("é [x] ${y}/envs/prod/terraform.tfvars", "a = 2\n")
        .write("é [x] ${y}/common.tfvars", "a = 0\n")
        .write("main.tf", "variable \"top\" {}\n")
        .write("qa.tfvars", "top = 1\n")
        .write("loose/main.tf", "variable \"b\" {}\n")
        .write("values/dev.tfvars", "b = 1\n")
        .write("values/prod.tfvars", "b = 2\n");
    let before = settings(&repo);
    assert_eq!(before.len(), 11, "{before:#?}");

    let blocks = repo.run(&["environments", "-f", "hcl"]).ok().stdout;
    repo.write(".tfaffected.hcl", &blocks);
    assert_eq!(settings(&repo), before, "{blocks}");
    assert!(found(&repo).iter().all(|one| one["source"] == "declared"));

    let again = repo.run(&["environments", "-f", "hcl"]).ok();
    assert_eq!(again.says("declares already").stdout, "");
}

#[test]
fn the_table_says_where_each_was_found() {
    let repo = two_stages();
    declare(&repo, "workspace = \"app-${name}\"");
    let expected = "\
ROOT  ENVIRONMENT  WORKSPACE  SOURCE    FROM
app   dev          app-dev    declared  .tfaffected.hcl:1
app   prod         app-prod   declared  .tfaffected.hcl:1
net   dev          -          layout    net/env/dev.tfvars, net/env/dev.tfbackend
net   prod         -          layout    net/env/prod.tfvars, net/env/prod.tfbackend
";
    assert_eq!(repo.run(&["environments"]).ok().stdout, expected);

    let plain = Repo::new();
    let outcome = plain.backend("a").run(&["environments"]).ok();
    assert_eq!(outcome.says("no root has environments").stdout, "");
}
