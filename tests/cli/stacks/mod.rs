//! The components and deployments that a report gives for a Terraform stack.

mod approval;
mod markdown;
mod reach;

use std::fs;

use serde_json::Value;

use crate::support::Repo;

/// The first root of the report on the work tree.
fn stack(repo: &Repo, arguments: &[&str]) -> Value {
    repo.run(&[&["--format", "json"], arguments].concat())
        .ok()
        .json()["roots"][0]
        .take()
}

#[track_caller]
fn replace(repo: &Repo, file: &str, old: &str, new: &str) {
    let text = fs::read_to_string(repo.top().join(file)).unwrap();
    assert!(text.contains(old), "no {old:?} in {file}");
    repo.write(file, text.replacen(old, new, 1));
}
