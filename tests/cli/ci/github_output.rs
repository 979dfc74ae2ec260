//! `--github-output`.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use super::{four_roots, step_outputs, unit};
use crate::support::{Outcome, Repo, Run};

fn step(repo: &Repo, options: &[&str]) -> (Outcome, BTreeMap<String, String>) {
    let mut command = repo.tfaffected(&[
        "--base",
        "HEAD",
        "--github-output",
        "--terragrunt-style",
        "filter",
    ]);
    command
        .envs(["GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"].map(|name| (name, repo.home().join(name))));
    let outcome = command.env("RUNNER_TEMP", repo.home()).args(options).run();
    (outcome, step_outputs(&repo.home().join("GITHUB_OUTPUT")))
}

#[test]
fn the_outputs_agree_with_the_formats() {
    let repo = Repo::new();
    unit(&repo, "env/staging/network", &[]);
    unit(&repo, "env/staging/app", &["../network"]);
    repo.backend("env/staging/old").commit();
    repo.edit("env/staging/network/main.tf")
        .delete("env/staging/old");
    fs::write(repo.home().join("GITHUB_OUTPUT"), "earlier=kept\n").unwrap();

    let (outcome, outputs) = step(
        &repo,
        &["--group-by", "env/*", "--relative-to", "env/staging"],
    );
    assert_eq!(outcome.ok().lines(), ["network", "app"]);
    let short = [
        "earlier",
        "any",
        "targets",
        "removed",
        "groups",
        "terragrunt_flags",
    ]
    .map(|name| &outputs[name]);
    let flags = "--filter=./network --filter=./app";
    assert_eq!(
        short,
        [
            "kept",
            "true",
            r#"["network","app"]"#,
            r#"["old"]"#,
            r#"["staging"]"#,
            flags
        ]
    );

    let format = |name| {
        repo.run(&[
            "--base",
            "HEAD",
            "--group-by",
            "env/*",
            "--terragrunt-style",
            "filter",
            "-f",
            name,
        ])
        .ok()
        .stdout
    };
    assert_eq!(outputs["matrix"], format("matrix").trim());
    assert_eq!(
        fs::read_to_string(&outputs["report"]).unwrap(),
        format("json")
    );
    assert_eq!(
        fs::read_to_string(&outputs["comment"]).unwrap(),
        format("markdown")
    );
    assert_eq!(
        fs::read_to_string(repo.home().join("GITHUB_STEP_SUMMARY")).unwrap(),
        format("markdown")
    );
}

#[test]
fn a_removed_root_alone_starts_no_job() {
    let (outcome, outputs) = step(four_roots().delete("a"), &[]);
    outcome.ok().says("::warning title=Root removed::a ");
    let short = ["any", "targets", "groups", "matrix", "removed"].map(|name| &outputs[name]);
    assert_eq!(
        short,
        ["false", "[]", "[]", r#"{"include":[]}"#, r#"["a"]"#]
    );
    assert!(outputs["terragrunt_flags"].contains("__none__"));
}

#[test]
fn two_steps_of_a_job_keep_their_own_reports() {
    let repo = four_roots();
    repo.edit("a/backend.tf").edit("b/backend.tf");
    let reports = ["a", "b"].map(|root| step(&repo, &[root]).1["report"].clone());
    let first: Value = serde_json::from_str(&fs::read_to_string(&reports[0]).unwrap()).unwrap();
    assert_eq!(first["roots"][0]["path"], "a");
}

#[test]
fn odd_names_stay_text_in_outputs_and_in_a_shell() {
    let repo = Repo::new();
    repo.commit();
    let names = ["a b", "it's $(touch x) `touch y`", "line\nany=false"];
    for name in &names {
        unit(&repo, name, &[]);
    }
    let (outcome, outputs) = step(&repo, &["-f", "targets"]);
    outcome.ok();
    assert_eq!(outputs["any"], "true");
    assert_eq!(
        serde_json::from_str::<Value>(&outputs["targets"]).unwrap(),
        json!(names)
    );

    let script = format!("printf '%s\\0' {}", outputs["terragrunt_flags"]);
    let flags = repo
        .run(&[
            "--base",
            "HEAD",
            "-f",
            "terragrunt",
            "--terragrunt-style",
            "filter",
            "-0",
        ])
        .ok()
        .stdout;
    assert_eq!(
        repo.command("bash").args(["-c", &script]).run().ok().stdout,
        flags
    );
}

#[test]
fn warnings_are_annotations() {
    let repo = four_roots();
    repo.write("a/x,y:100%.tf", "\nmodule {{\n");
    step(&repo, &[])
        .0
        .ok()
        .says("::warning title=unparsable,file=a/x%2Cy%3A100%25.tf,line=2::");
}

#[test]
fn an_error_leaves_flags_that_stop_terragrunt() {
    let repo = four_roots();
    repo.write("a/broken.tf", "{{");
    for options in [["nowhere"], ["--strict"]] {
        let (outcome, outputs) = step(&repo, &options);
        outcome.exits(2);
        assert_eq!(
            outputs["terragrunt_flags"],
            "--terragrunt-parallelism=tfaffected-failed"
        );
        assert!(!outputs.contains_key("any"));
    }
}

#[test]
fn outside_a_workflow_it_is_an_error() {
    four_roots()
        .run(&["--all", "--github-output"])
        .exits(2)
        .says("GITHUB_OUTPUT");
}
