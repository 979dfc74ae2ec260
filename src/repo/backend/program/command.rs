//! Starting `git`, and reading what it says.

use std::io::Write;
use std::process::{Command, Output, Stdio};
use std::thread;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

use crate::repo::backend::Location;

/// Git sets these for hooks. They describe one repository, and would mislead it in a submodule.
const REPOSITORY_VARIABLES: [&str; 4] = [
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
];

impl Location {
    /// Git as the user would run it in this repository, with all its settings and credentials.
    pub(in crate::repo) fn git(&self) -> Command {
        let mut git = Command::new("git");
        git.arg("--git-dir").arg(&self.git_dir);
        match &self.top {
            Some(top) => git.current_dir(top).env("GIT_WORK_TREE", "."),
            None => git.current_dir(&self.git_dir),
        };
        if self.is_submodule {
            for name in REPOSITORY_VARIABLES {
                git.env_remove(name);
            }
        }
        git
    }

    /// Git that only reads. It still runs filters.
    pub(in crate::repo) fn offline_git(&self) -> Command {
        let mut git = self.git();
        restrain(&mut git);
        git
    }
}

/// Keeps git from writing, from fetching what a partial clone lacks and from starting a file system monitor.
pub(super) fn restrain(git: &mut Command) {
    git.args(["-c", "core.fsmonitor="])
        .env("GIT_OPTIONAL_LOCKS", "0")
        .env("GIT_NO_LAZY_FETCH", "1")
        // Before 2.45 git may not know the variable above. This one leaves it no way to reach a remote.
        .env("GIT_ALLOW_PROTOCOL", "")
        // Some of its complaints are told apart by their words.
        .env("LC_ALL", "C");
}

/// Runs `git` to its end, whether or not it succeeds.
pub(super) fn run(git: &mut Command, input: &[u8]) -> Result<Output> {
    const CANNOT_START: &str = "cannot start `git`. Install it, or put it on PATH";
    if input.is_empty() {
        return git.stdin(Stdio::null()).output().context(CANNOT_START);
    }
    let mut child = git
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .context(CANNOT_START)?;
    let stdin = child.stdin.take();
    // Git may answer before it has read everything. If it ends early instead, its status tells.
    thread::scope(|scope| {
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
        Ok(child.wait_with_output()?)
    })
}

/// The error is git's own complaint.
pub(in crate::repo) fn output_of(git: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    let output = run(git, input)?;
    ensure!(output.status.success(), "{}", complaint(&output));
    Ok(output.stdout)
}

/// What git wrote to stderr, on one line.
pub(super) fn complaint(output: &Output) -> String {
    let text = output.stderr.to_str_lossy();
    let words: Vec<&str> = text.split_whitespace().collect();
    words.join(" ").trim_end_matches('.').to_owned()
}
