//! The demo repository, and commands typed into a terminal there.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use nix::pty::openpty;

use super::pages::project;
use crate::support::{Repo, Run, Tool, path_with};

pub struct Demo {
    scratch: Repo,
    top: PathBuf,
    search_path: OsString,
}

/// What a command showed on the terminal, with both streams together.
pub struct Screen {
    pub code: Option<i32>,
    pub text: String,
}

impl Demo {
    pub fn new(tools: &[Tool]) -> Self {
        let scratch = Repo::without_git();
        // conda-forge's Terraform complains when this file is missing.
        std::fs::write(scratch.home().join(".terraformrc"), "").unwrap();
        let made = scratch
            .command(project().join("fixtures/make-demo"))
            .env("TMPDIR", scratch.top())
            .run()
            .ok();
        Self {
            top: PathBuf::from(made.stdout.trim_end()),
            scratch,
            search_path: path_with(tools),
        }
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    pub fn shell(&self, shell: &str, line: &str) -> Command {
        let mut command = self.scratch.command(shell);
        command
            .current_dir(&self.top)
            .env("PATH", &self.search_path)
            .env("TMPDIR", self.scratch.top())
            // A dumb terminal gets no progress bars.
            .envs([("TERM", "dumb"), ("GIT_PAGER", "cat")]);
        // `cargo run` is typed in the project, and the binary under test is what it would build.
        match line.strip_prefix("cargo run -q -- ") {
            Some(arguments) => command
                .current_dir(project())
                .args(["-c", &format!("tfaffected {arguments}")]),
            None => command.args(["-c", line]),
        };
        command
    }

    pub fn type_into(&self, shell: &str, line: &str) -> Screen {
        let pty = openpty(None, None).unwrap();
        // Copies, unlike the originals, are closed on exec, so that no other test's command keeps them.
        let mut screen = File::from(pty.master.try_clone().unwrap());
        let terminal = pty.slave.try_clone().unwrap();
        drop(pty);
        let mut child = self
            .shell(shell, line)
            .stdin(Stdio::null())
            .stdout(terminal.try_clone().unwrap())
            .stderr(terminal)
            .spawn()
            .unwrap();
        let mut bytes = Vec::new();
        // On Linux, a terminal that nobody writes to any longer ends with an error.
        screen.read_to_end(&mut bytes).ok();
        Screen {
            code: child.wait().unwrap().code(),
            text: anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string(),
        }
    }
}
