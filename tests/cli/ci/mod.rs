//! tfaffected in CI systems and git hooks.

mod action;
mod applies;
mod events;
mod fetch;
mod github_output;
mod markdown;
mod matrix;
mod packaging;
mod pre_push;
mod recipes;
mod runner;
mod systems;
mod waves;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::support::Repo;

fn project_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

/// A repository whose one commit has the roots `a`, `b`, `c` and `d`.
fn four_roots() -> Repo {
    let repo = Repo::new();
    repo.backend("a")
        .backend("b")
        .backend("c")
        .backend("d")
        .commit();
    repo
}

/// Commits an edit to one root on the current branch.
fn change(repo: &Repo, root: &str) -> String {
    repo.edit(&format!("{root}/backend.tf")).commit()
}

/// Makes `dir` a Terragrunt unit that depends on the units at the relative paths `after`.
fn unit(repo: &Repo, dir: &str, after: &[&str]) {
    let paths = serde_json::to_string(after).unwrap();
    repo.write(
        &format!("{dir}/terragrunt.hcl"),
        format!("dependencies {{\n  paths = {paths}\n}}\n"),
    );
    repo.write(
        &format!("{dir}/main.tf"),
        "output \"ok\" {\n  value = true\n}\n",
    );
}

/// What CI systems leave on disk: one commit, detached, with no branch of the remote.
fn checkout(origin: &Repo, revision: &str) -> Repo {
    let clone = Repo::new();
    let id = origin.git(&["rev-parse", revision]);
    clone.git(&[
        "remote",
        "add",
        "origin",
        &format!("file://{}", origin.top().display()),
    ]);
    clone.git(&[
        "fetch",
        "-q",
        "--no-tags",
        "--depth=1",
        "origin",
        &format!("{id}:refs/remotes/run"),
    ]);
    clone.git(&["checkout", "-q", "--detach", &id]);
    clone
}

/// Merges `branch` into `main` under `refs/pull/1/merge`, as a host does for a pull request.
fn trial_merge(origin: &Repo, branch: &str) -> String {
    origin.git(&["checkout", "-q", "--detach", "main"]);
    origin.git(&["merge", "-q", "--no-ff", "--no-edit", branch]);
    origin.git(&["update-ref", "refs/pull/1/merge", "HEAD"]);
    origin.git(&["checkout", "-q", "main"]);
    origin.git(&["rev-parse", "refs/pull/1/merge"])
}

/// The binary as a step of a GitHub workflow starts it.
fn on_github(clone: &Repo, event: &str, payload: &Value, arguments: &[&str]) -> Command {
    let path = clone.home().join("event.json");
    fs::write(&path, payload.to_string()).unwrap();
    let mut command = clone.tfaffected(arguments);
    command.envs([
        ("CI", "true"),
        ("GITHUB_ACTIONS", "true"),
        ("GITHUB_EVENT_NAME", event),
    ]);
    command.env("GITHUB_EVENT_PATH", path);
    command
}

/// The step outputs in the file that `GITHUB_OUTPUT` named. As on GitHub, a later line replaces an earlier one.
fn step_outputs(file: &Path) -> std::collections::BTreeMap<String, String> {
    let text = fs::read_to_string(file).unwrap();
    let pairs = text.lines().map(|line| {
        line.split_once('=')
            .unwrap_or_else(|| panic!("not an output: {line:?}"))
    });
    pairs
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .collect()
}
