//! A stranger's pull request can make us neither read outside the repository, nor show a value, nor run anything.

use crate::support::{Repo, Run};

#[test]
fn nothing_outside_the_repository_is_read() {
    let repo = Repo::new();
    let outside = repo.home().to_str().unwrap().to_owned();
    // Were any of these read, the root would depend on `data/x`.
    std::fs::write(
        repo.home().join("main.tf"),
        "locals { a = file(\"../data/x\") }\n",
    )
    .unwrap();
    std::fs::write(repo.home().join("page.tftpl"), "${file(\"../data/x\")}").unwrap();
    repo.backend("a")
        .write("data/x", "")
        .link("a/up.tf", "../../home/main.tf")
        .link("a/away.tf", &format!("{outside}/main.tf"));
    repo.link("a/module", "../../home").write(
        "a/main.tf",
        format!(
            "module \"l\" {{ source = \"./module\" }}\nmodule \"m\" {{ source = \"../../home\" }}\n\
             locals {{\n  b = templatefile(\"{outside}/page.tftpl\", {{}})\n  c = templatefile(\"~/page.tftpl\", {{}})\n  \
             d = templatefile(\"module/page.tftpl\", {{}})\n}}\n"
        ),
    );
    let listed = || {
        repo.tfaffected(&["--changed-files", "-"])
            .run_with_input(b"data/x")
            .ok()
            .stdout
    };
    assert_eq!(listed(), "");
    repo.delete(".git");
    assert_eq!(listed(), "");
    std::fs::copy(repo.home().join("main.tf"), repo.fresh("a/inside.tf")).unwrap();
    assert_eq!(listed(), "a\n");
}

#[test]
fn nothing_is_run() {
    let repo = Repo::new();
    repo.write(
        "a/terragrunt.hcl",
        "locals { a = run_cmd(\"touch\", \"ran\") }\ninputs = { a = local.a }\n",
    );
    assert_eq!(repo.run(&[]).ok().lines(), ["a"]);
    assert!(!repo.top().join("ran").exists() && !repo.top().join("a/ran").exists());
}

#[test]
fn no_value_or_content_appears_in_a_report() {
    let repo = Repo::new();
    let root = |key: &str| {
        format!(
            "terraform {{\n  backend \"s3\" {{\n    bucket = \"hunter2\"\n    key = \"{key}\"\n  }}\n}}\nvariable \"token\" {{}}\n\
             module \"m\" {{ source = \"../${{var.token}}\" }}\nlocals {{ a = file(\"../d/x\") }}\n"
        )
    };
    repo.write("a/main.tf", root("hunter2"))
        .write("a/terraform.tfvars", "token = \"hunter2\"\n")
        .write("d/x", "hunter2")
        .commit();
    repo.write("a/main.tf", root("hunter2b"))
        .edit("d/x")
        .write("a/bad.tfvars", "token = hunter2 hunter2\n");
    repo.write("vars/x.tfvars.json", "{\"token\": \"hunter2\" \"hunter2\"}");
    for format in ["json", "text", "markdown"] {
        let outcome = repo
            .run(&["-f", format])
            .ok()
            .says("state-changed")
            .says("dangling")
            .says("unparsable");
        assert!(
            !format!("{}{}", outcome.stdout, outcome.stderr).contains("hunter2"),
            "{outcome:?}"
        );
    }
}

#[test]
fn names_stay_text_in_lines_and_flags() {
    let repo = Repo::new();
    for name in [
        "a\n::error::b",
        "\u{1b}[2J",
        "::warning::c",
        "d --terragrunt-non-interactive",
    ] {
        repo.write(
            &format!("{name}/terragrunt.hcl"),
            "dependencies { paths = [\"../nowhere\"] }\n",
        );
    }
    let listed = repo.run(&[]).ok().says("dangling");
    let quoted = [
        "\"\\u{1b}[2J\"",
        "./::warning::c",
        "\"a\\n::error::b\"",
        "d --terragrunt-non-interactive",
    ];
    assert_eq!(listed.lines(), quoted);
    assert!(
        !listed.stderr.contains('\u{1b}')
            && !listed.stderr.lines().any(|line| line.starts_with("::"))
    );

    let flags = repo
        .run(&["-f", "terragrunt", "--terragrunt-style", "queue"])
        .ok()
        .says("splits-in-shell")
        .stdout;
    assert!(
        flags
            .split_whitespace()
            .all(|word| word.starts_with("--queue-")),
        "{flags}"
    );
}

#[test]
fn no_name_is_a_runner_command_in_the_middle_of_a_line() {
    let repo = Repo::new();
    let names = ["a##[error]b", "c##vso[task.complete]"];
    for name in names {
        repo.write(
            &format!("{name}/terragrunt.hcl"),
            "dependencies { paths = [\"../nowhere\"] }\n",
        );
    }
    for format in [
        "text",
        "json",
        "targets",
        "matrix",
        "markdown",
        "terragrunt",
    ] {
        let outcome = repo.run(&["-f", format]).ok().says("dangling");
        let log = outcome.stdout + &outcome.stderr;
        assert!(!log.contains("##[") && !log.contains("##vso["), "{log}");
    }
    assert_eq!(
        repo.run(&["-f", "targets"]).json(),
        serde_json::json!(names)
    );
}
