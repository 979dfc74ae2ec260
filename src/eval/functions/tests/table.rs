//! Holds this crate and real Terraform to the same table of results.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value as Json;

use crate::eval::{Value, evaluate_constant};

fn rows() -> Vec<(&'static str, &'static str)> {
    let lines = include_str!("../../../../fixtures/functions.txt").lines();
    lines
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(|row| row.split_once(" ==> ").unwrap())
        .collect()
}

/// Each row's expression, made to give the string `error` where it fails.
fn attempts() -> Vec<String> {
    rows()
        .iter()
        .map(|(expression, _)| format!(r#"try({expression}, "error")"#))
        .collect()
}

fn check(results: Vec<Json>) {
    let rows = rows();
    assert_eq!(results.len(), rows.len());
    let mut wrong = Vec::new();
    for ((expression, expected), result) in rows.into_iter().zip(results) {
        if result
            != if expected == "error" {
                expected.into()
            } else {
                expected.parse::<Json>().unwrap()
            }
        {
            wrong.push(format!("{expression} gives {result}, not {expected}"));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

fn to_json(value: &Value) -> Json {
    match value {
        Value::Null => Json::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.to_string().parse().unwrap(),
        Value::Text(text) => (**text).into(),
        Value::List(items) | Value::Set(items) => items.iter().map(to_json).collect(),
        Value::Map(map) if map.rest.is_none() => map
            .entries
            .iter()
            .map(|(key, value)| (key.to_string(), to_json(value)))
            .collect(),
        partial => format!("{partial:?}").into(),
    }
}

#[test]
fn our_results_match_the_table() {
    check(
        attempts()
            .iter()
            .map(|attempt| to_json(&evaluate_constant(attempt)))
            .collect(),
    );
}

#[test]
#[ignore = "needs terraform"]
fn real_terraform_matches_the_table() {
    let tools = std::env::var_os("TFAFFECTED_TOOLS")
        .expect("set TFAFFECTED_TOOLS to what .ci/install-tools prints");
    let directory = tempfile::tempdir().unwrap();
    let mut console = Command::new(Path::new(&tools).join("terraform/bin/terraform"))
        .args(["console", "-no-color"])
        .env_clear()
        .env("HOME", directory.path())
        .env("CHECKPOINT_DISABLE", "1")
        .current_dir(&directory)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    // The console prints a string in HCL's quoting, which base64 gets through unchanged.
    writeln!(
        console.stdin.take().unwrap(),
        "base64encode(jsonencode([{}]))",
        attempts().join(", ")
    )
    .unwrap();
    let output = console.wait_with_output().unwrap();
    assert!(output.status.success());
    let encoded: String = serde_json::from_slice(&output.stdout).unwrap();
    let json = base64::Engine::decode(&base64::prelude::BASE64_STANDARD, encoded).unwrap();
    check(serde_json::from_slice(&json).unwrap());
}
