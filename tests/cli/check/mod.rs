//! `tfaffected check`: each code fires, and a near miss does not.

mod archives;
mod formats;
mod loading;
mod state;
mod workspaces;

use crate::support::Repo;

/// Each finding as `CODE FILE:LINE`, with its message.
#[track_caller]
fn findings(repo: &Repo, arguments: &[&str]) -> Vec<(String, String)> {
    let outcome = repo.run(&[&["check", "-f", "json"], arguments].concat());
    let findings = outcome.json()["findings"].as_array().unwrap().clone();
    outcome.exits(i32::from(
        findings.iter().any(|finding| finding["severity"] != "note"),
    ));
    let brief = |finding: &serde_json::Value| {
        let text = |key| finding[key].as_str().unwrap().to_owned();
        (
            format!("{} {}:{}", text("code"), text("file"), finding["line"]),
            text("message"),
        )
    };
    findings.iter().map(brief).collect()
}

/// Asserts that these are all the findings, and gives their messages.
#[track_caller]
fn finds(repo: &Repo, expected: &[&str]) -> String {
    let (places, messages): (Vec<_>, Vec<_>) = findings(repo, &[]).into_iter().unzip();
    assert_eq!(places, expected, "{messages:#?}");
    messages.join("\n")
}

#[track_caller]
fn holds(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

fn calls(source: &str) -> String {
    format!("module \"called\" {{\n  source = \"{source}\"\n}}\n")
}
