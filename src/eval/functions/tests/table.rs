//! Holds this crate and real Terraform to the same table of results.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value as Json;

use crate::eval::{Value, evaluate_constant, may_be_equal};

struct Example {
    /// The row's expression, made to give the string `error` where it fails.
    attempt: String,
    expected: Json,
    is_exact: bool,
}

fn rows() -> Vec<Example> {
    let mut rows = Vec::new();
    for line in include_str!("../../../../fixtures/functions.txt").lines() {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let is_exact = line.contains(" ==> ");
        let arrow = if is_exact { " ==> " } else { " ~~> " };
        let (expression, expected) = line.split_once(arrow).unwrap();
        rows.push(Example {
            attempt: format!(r#"try({expression}, "error")"#),
            expected: match expected {
                "error" => expected.into(),
                json => json.parse().unwrap(),
            },
            is_exact,
        });
    }
    rows
}

fn covers(value: &Value, expected: &Json) -> bool {
    match (value, expected) {
        _ if value.is_opaque() => true,
        (Value::OneOf(alternatives), _) => alternatives.iter().any(|value| covers(value, expected)),
        (Value::Lost(lost), Json::String(text)) => may_be_equal(&lost.text, text),
        (Value::List(items), Json::Array(expected)) => {
            items.len() == expected.len()
                && items
                    .iter()
                    .zip(expected)
                    .all(|(item, expected)| covers(item, expected))
        }
        _ => to_json(value) == *expected,
    }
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
    let mut wrong = Vec::new();
    for Example {
        attempt,
        expected,
        is_exact,
    } in rows()
    {
        let value = evaluate_constant(&attempt);
        let is_right = if is_exact {
            to_json(&value) == expected
        } else {
            // Nothing in a row comes from outside, so only a boolean may be unknown.
            let is_unknown =
                value.alternatives().contains(&Value::Unknown) && !expected.is_boolean();
            !value.is_known() && !is_unknown && covers(&value, &expected)
        };
        if !is_right {
            wrong.push(format!("{attempt} gives {value:?}, not {expected}"));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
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
    let rows = rows();
    let attempts: Vec<&str> = rows.iter().map(|row| row.attempt.as_str()).collect();
    // The console prints a string in HCL's quoting, which base64 gets through unchanged.
    writeln!(
        console.stdin.take().unwrap(),
        "base64encode(jsonencode([{}]))",
        attempts.join(", ")
    )
    .unwrap();
    let output = console.wait_with_output().unwrap();
    assert!(output.status.success());
    let encoded: String = serde_json::from_slice(&output.stdout).unwrap();
    let json = base64::Engine::decode(&base64::prelude::BASE64_STANDARD, encoded).unwrap();
    let results: Vec<Json> = serde_json::from_slice(&json).unwrap();
    assert_eq!(results.len(), rows.len());
    for (row, result) in rows.iter().zip(results) {
        assert_eq!(result, row.expected, "{}", row.attempt);
    }
}
