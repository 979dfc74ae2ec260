use super::{calls, findings, finds, holds};
use crate::support::Repo;

fn app() -> Repo {
    let repo = Repo::new();
    repo.backend("app");
    repo
}

#[test]
fn a_broken_file_is_unparsable_unless_it_is_a_fixture() {
    let repo = app();
    let broken = "locals {\n  a = = 1\n}\n";
    // The parser refuses a repeated key, but Terraform does not.
    finds(
        repo.write("app/main.tf", "locals {\n  a = { k = 1, k = 2 }\n}\n")
            .write("tests/bad/main.tf", broken),
        &[],
    );
    finds(
        repo.write("app/main.tf", broken),
        &["unparsable app/main.tf:2"],
    );
}

#[test]
fn a_scaffold_variable_file_need_not_parse_unless_it_is_certainly_loaded() {
    let unfilled = "region = <your region>\n";
    for file in ["app/example.tfvars", "vars/prod.template.tfvars"] {
        finds(app().write(file, unfilled), &[]);
    }
    for file in [
        "app/example.auto.tfvars",
        "app/env/prod.tfvars",
        "vars/prod.tfvars",
    ] {
        finds(
            app().write(file, unfilled),
            &[&format!("unparsable {file}:1")],
        );
    }
}

#[test]
fn a_call_or_dependency_that_leads_nowhere_dangles() {
    let repo = app();
    repo.write("app/main.tf", calls("../modules/net"));
    repo.write(
        "unit/terragrunt.hcl",
        "dependency \"db\" {\n  config_path = \"../db\"\n}\n",
    );
    finds(
        &repo,
        &["dangling app/main.tf:2", "dangling unit/terragrunt.hcl:2"],
    );
    assert_eq!(findings(&repo, &["app"]).len(), 1);
    finds(
        repo.write("modules/net/main.tf", "")
            .write("db/terragrunt.hcl", ""),
        &[],
    );
}

#[test]
fn a_ring_is_a_cycle_and_a_diamond_is_not() {
    let repo = Repo::new();
    let needs = |paths: &str| format!("dependencies {{\n  paths = [{paths}]\n}}\n");
    repo.write("a/terragrunt.hcl", needs("\"../b\", \"../c\""))
        .write("b/terragrunt.hcl", needs("\"../c\""));
    finds(repo.write("c/terragrunt.hcl", ""), &[]);
    holds(
        &finds(
            repo.write("c/terragrunt.hcl", needs("\"../a\"")),
            &["cycle a/terragrunt.hcl:2"],
        ),
        "a, b, c",
    );
}

#[test]
fn a_module_is_unused_when_nothing_calls_it_in_any_way() {
    let repo = app();
    repo.write("modules/old/main.tf", calls("../inner"))
        .write("modules/inner/main.tf", "");
    repo.write("examples/basic/main.tf", "")
        .write("service-template/main.tf", "");
    finds(&repo, &["unused-module modules/old/main.tf:1"]);
    for source in [
        "../modules/old",
        "git::https://example.com/infra.git//modules/old?ref=v1",
    ] {
        finds(repo.write("app/main.tf", calls(source)), &[]);
    }
    finds(repo.delete("app"), &[]);
}

#[test]
fn only_a_url_that_is_a_source_uses_a_module() {
    let repo = app();
    repo.write("modules/old/main.tf", "");
    let url = "git::https://example.com/infra.git//modules/old?ref=v1";
    let commented =
        format!("module \"called\" {{\n  # source = \"{url}\"\n  source = \"us/old/aws\"\n}}\n");
    finds(
        repo.write("app/main.tf", commented),
        &["unused-module modules/old/main.tf:1"],
    );
    finds(
        repo.write(
            "app/main.tf",
            calls("${local.infra}//modules/old?ref=${var.release}"),
        ),
        &[],
    );
}

#[test]
fn a_path_is_unknown_only_when_no_part_is_known() {
    let reads = |path| format!("variable \"key\" {{}}\nlocals {{\n  key = file({path})\n}}\n");
    finds(
        app().write("app/main.tf", reads("var.key")),
        &["unknown-path app/main.tf:3"],
    );
    finds(
        app().write("app/main.tf", reads("\"keys/${var.key}\"")),
        &[],
    );
}

#[test]
fn passing_a_limit_is_noted() {
    let nested = |depth| {
        format!(
            "locals {{\n  a = file({}\"x\"{})\n}}\n",
            "(".repeat(depth),
            ")".repeat(depth)
        )
    };
    finds(
        app().write("app/main.tf", nested(500)),
        &["limit app/main.tf:1"],
    );
    finds(app().write("app/main.tf", nested(5)), &[]);
}

#[test]
fn a_broken_terramate_file_is_found_although_no_root_loads_it() {
    let repo = Repo::new();
    repo.backend("app")
        .write("gate/globals.tm.hcl", "globals {\n  a = = 1\n}\n")
        .commit();
    let found = repo.run(&["check"]).exits(1).stdout;
    assert!(found.contains("unparsable"), "{found}");
    assert!(found.contains("gate/globals.tm.hcl:2"), "{found}");
}

#[test]
fn a_reader_that_leaves_early_changes_no_exit_code() {
    let repo = Repo::new();
    repo.backend("app").commit();
    repo.write("app/broken.tf", "locals {\n");
    for words in [
        &["check"][..],
        &["check", "-fsarif"],
        &["--base=HEAD", "--exit-code"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = repo.tfaffected(words).stdout(writer).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{words:?}");
    }
}
