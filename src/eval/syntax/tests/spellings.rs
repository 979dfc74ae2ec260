//! Holds this crate and real Terraform to the same table of odd spellings.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value as Json;

use super::{Syntax, file, parse_expression, values};
use crate::eval::{Budget, Constants, call_function, evaluate};

struct Row {
    source: String,
    /// `None` when it is not valid.
    expected: Option<Json>,
}

fn rows() -> Vec<Row> {
    let mut rows = Vec::new();
    for line in include_str!("../../../../fixtures/spellings.txt").lines() {
        if let Some((source, expected)) = line.split_once(" ==> ") {
            rows.push(Row {
                source: source
                    .replace('⏎', "\n")
                    .replace('␍', "\r")
                    .replace('⇥', "\t"),
                expected: (expected != "invalid").then(|| expected.parse().unwrap()),
            });
        }
    }
    rows
}

fn our_result(source: &str) -> Option<Json> {
    let document = file(&format!("locals {{\nv = {source}\n}}\n"), Syntax::Native);
    if document.fault().is_some() {
        return None;
    }
    let scope = Constants {
        budget: &Budget::default(),
        start: None,
    };
    let value = evaluate(&values(&document)[0], &scope, &[]);
    let json = call_function("jsonencode", &[value]);
    Some(json.as_exact().unwrap().parse().unwrap())
}

#[test]
fn our_results_match_the_table() {
    for Row { source, expected } in rows() {
        assert_eq!(our_result(&source), expected, "{source:?}");
    }
}

#[test]
fn layout_is_free_between_any_two_tokens_inside_brackets() {
    const SPACED: [&str; 5] = [
        "{ for k , v in a ? b : c : ! k || d => - v * e ... if f [ 0 ] . g < 1 }",
        "[ for v in a . * . b : c :: d ( v , e ... ) if v != - 1 ]",
        "[ a ( ) , ( b ) , c . 0 , ]",
        "\"${ a && b }%{ if c == d }%{ else }%{ endif }\"",
        "\"%{~ for k , v in a ? b : c ~}%{ endfor }\"",
    ];
    for spaced in SPACED {
        let meaning = |source: &str| file(&format!("v = {source}\n"), Syntax::Native).meaning();
        assert!(parse_expression(spaced).is_ok(), "{spaced}");
        for layout in ["\n", "\r\n", "\t", " /* a\n */ ", " # a\n", " // a\r\n"] {
            let source = spaced.replace(' ', layout);
            assert_eq!(meaning(&source), meaning(spaced), "{source:?}");
        }
    }
}

#[test]
#[ignore = "needs terraform"]
fn real_terraform_matches_the_table() {
    let tools = std::env::var_os("TFAFFECTED_TOOLS")
        .expect("set TFAFFECTED_TOOLS to what .ci/install-tools prints");
    let directory = tempfile::tempdir().unwrap();
    let terraform = |arguments: &[&str]| -> Output {
        Command::new(Path::new(&tools).join("terraform/bin/terraform"))
            .args(arguments)
            .env_clear()
            .env("HOME", directory.path())
            .env("CHECKPOINT_DISABLE", "1")
            .current_dir(&directory)
            .output()
            .unwrap()
    };
    let write_outputs = |rows: &[Row]| {
        let outputs = rows
            .iter()
            .enumerate()
            .map(|(index, row)| format!("output \"o{index}\" {{\nvalue = {}\n}}\n", row.source));
        std::fs::write(
            directory.path().join("main.tf"),
            outputs.collect::<String>(),
        )
        .unwrap();
    };

    let (valid, invalid): (Vec<Row>, _) =
        rows().into_iter().partition(|row| row.expected.is_some());
    for row in invalid {
        write_outputs(std::slice::from_ref(&row));
        assert!(
            !terraform(&["validate"]).status.success(),
            "{:?}",
            row.source
        );
    }
    write_outputs(&valid);
    assert!(terraform(&["apply", "-auto-approve"]).status.success());
    let outputs: Json = serde_json::from_slice(&terraform(&["output", "-json"]).stdout).unwrap();
    for (index, Row { source, expected }) in valid.iter().enumerate() {
        let result = &outputs[format!("o{index}")]["value"];
        assert_eq!(Some(result), expected.as_ref(), "{source:?}");
    }
}
