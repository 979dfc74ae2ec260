//! Git, with none of the user's settings.

use std::ffi::OsStr;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};

use anyhow::{Context, Result, ensure};

/// A command in `top` that no CI variable or git setting can steer.
pub fn isolated(top: &Path, program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    let kept = std::env::vars_os().filter(|(name, _)| {
        name.eq_ignore_ascii_case("PATH")
            || name == "RAYON_NUM_THREADS"
            || name == "TFAFFECTED_USE_GIT"
    });
    command
        .current_dir(top)
        .env_clear()
        .envs(kept)
        .env("GIT_CONFIG_NOSYSTEM", "1");
    command
}

pub fn output(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .with_context(|| format!("cannot start {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

pub fn git(top: &Path, arguments: &[&str]) -> Result<String> {
    output(isolated(top, "git").args(arguments))
}

pub fn git_with_input(top: &Path, arguments: &[&str], input: &str) -> Result<String> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(input.as_bytes())?;
    output(isolated(top, "git").args(arguments).stdin(file.reopen()?))
}

/// One commit, streamed into a pack without touching the work tree.
pub struct Commit {
    importer: Child,
    stream: BufWriter<ChildStdin>,
}

impl Commit {
    pub fn start(top: &Path, branch: &str, parent: Option<&str>) -> Result<Self> {
        let mut importer = isolated(top, "git")
            .args(["fast-import", "--quiet"])
            .stdin(Stdio::piped())
            .spawn()?;
        let mut stream = BufWriter::new(
            importer
                .stdin
                .take()
                .context("git fast-import takes no input")?,
        );
        writeln!(
            stream,
            "commit refs/heads/{branch}\ncommitter bench <bench@example.com> 1700000000 +0000\ndata 0"
        )?;
        if let Some(parent) = parent {
            writeln!(stream, "from {parent}^0")?;
        }
        Ok(Self { importer, stream })
    }

    pub fn write(&mut self, path: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let content = content.as_ref();
        let quoted = path
            .replace('\\', r"\\")
            .replace('"', "\\\"")
            .replace('\n', r"\n");
        writeln!(
            self.stream,
            "M 100644 inline \"{quoted}\"\ndata {}",
            content.len()
        )?;
        Ok(self.stream.write_all(content)?)
    }

    /// Neither name may need quoting.
    pub fn rename(&mut self, from: &str, to: &str) -> Result<()> {
        Ok(writeln!(self.stream, "R {from} {to}")?)
    }

    pub fn finish(mut self) -> Result<()> {
        // The importer ends when its input is closed.
        let input = self.stream.into_inner()?;
        drop(input);
        ensure!(self.importer.wait()?.success(), "git fast-import failed");
        Ok(())
    }
}
