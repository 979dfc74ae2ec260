//! Runs workflows with real `act`, on this host and with no network.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::project_file;
use crate::support::{Outcome, Repo, Run, Tool, path_with};

/// The actions that recipes use to log in, and to install what the tests already have on `PATH`.
const INSTALLERS: [&str; 3] = [
    "aws-actions/configure-aws-credentials@v5",
    "gruntwork-io/terragrunt-action@v3",
    "hashicorp/setup-terraform@v3",
];

/// Puts the action where recipes expect it.
pub fn add_action(repo: &Repo, dir: &str) {
    for name in ["action.yml", "action/list.sh", "action/install.sh"] {
        repo.write(
            &format!("{dir}/{name}"),
            fs::read(project_file(name)).unwrap(),
        );
    }
}

/// Runs `workflow`. In place of `actions/checkout`, `act` copies `clone` into each job.
pub fn act(clone: &Repo, workflow: &Path, event: &str, payload: &Value, tools: &[Tool]) -> Outcome {
    let event_file = clone.home().join("event.json");
    let no_op = clone.home().join("no-op");
    fs::write(&event_file, payload.to_string()).unwrap();
    fs::create_dir_all(&no_op).unwrap();
    let steps = "runs:\n  using: composite\n  steps:\n    - { run: 'true', shell: bash }\n";
    fs::write(no_op.join("action.yml"), steps).unwrap();

    let mut act = clone.command("act");
    act.env("PATH", path_with(&[&[Tool::Actions], tools].concat()));
    act.args([
        event,
        "--platform=ubuntu-latest=-self-hosted",
        "--no-cache-server",
        "--action-offline-mode",
    ]);
    act.args(INSTALLERS.map(|name| format!("--local-repository={name}={}", no_op.display())));
    act.arg("--workflows")
        .arg(workflow)
        .arg("--eventpath")
        .arg(event_file)
        .run()
}

/// A file outside any checkout, in which units note that they ran.
pub struct Journal(std::path::PathBuf);

impl Journal {
    pub fn new(repo: &Repo) -> Self {
        Self(repo.home().join("journal"))
    }

    /// A Terragrunt unit that notes each plan or apply that succeeds.
    pub fn unit(&self, repo: &Repo, dir: &str, after: &[&str]) {
        super::unit(repo, dir, after);
        let path = format!("{dir}/terragrunt.hcl");
        let note =
            serde_json::to_string(&["sh", "-c", &format!("echo '{dir}' >>{}", self.0.display())])
                .unwrap();
        let hook = format!(
            "  after_hook \"note\" {{\n    commands = [\"plan\", \"apply\"]\n    execute = {note}\n  }}\n"
        );
        let text = fs::read_to_string(repo.top().join(&path)).unwrap();
        repo.write(&path, format!("{text}terraform {{\n{hook}}}\n"));
    }

    /// The units that ran since the last call, in order.
    pub fn take(&self) -> Vec<String> {
        let text = fs::read_to_string(&self.0).unwrap_or_default();
        fs::write(&self.0, "").unwrap();
        text.lines().map(str::to_owned).collect()
    }
}
