use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{Outcome, Run, path_with};

/// A scratch repository. Commands start in it with a clean environment, so no CI variable or git setting leaks in.
pub struct Repo {
    scratch: TempDir,
    top: PathBuf,
}

impl Repo {
    /// An empty repository on the branch `main`, with no commit.
    pub fn new() -> Self {
        let repo = Self::without_git();
        repo.git(&["init", "-qb", "main"]);
        repo
    }

    pub fn without_git() -> Self {
        let scratch = TempDir::new().unwrap();
        let top = scratch.path().canonicalize().unwrap().join("repo");
        fs::create_dir(&top).unwrap();
        fs::create_dir(scratch.path().join("home")).unwrap();
        Self { scratch, top }
    }

    /// A clone over `file://`, so that `options` such as `--depth=1` hold.
    pub fn clone_with(&self, options: &[&str]) -> Self {
        let clone = Self::without_git();
        let url = format!("file://{}", self.top.display());
        clone.git(&[&["clone", "-q"], options, &[&url, "."]].concat());
        clone
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    /// A directory outside the repository, which is also `HOME` for its commands.
    pub fn home(&self) -> PathBuf {
        self.scratch.path().join("home")
    }

    /// The host path of `name`, with its directory made and any file or link in its place removed.
    pub fn fresh(&self, name: &str) -> PathBuf {
        let path = self.top.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::remove_file(&path).ok();
        path
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.fresh(name), content).unwrap();
        self
    }

    /// Appends an empty line.
    pub fn edit(&self, name: &str) -> &Self {
        let path = self.top.join(name);
        fs::write(&path, [fs::read(&path).unwrap(), b"\n".to_vec()].concat()).unwrap();
        self
    }

    pub fn link(&self, name: &str, target: &str) -> &Self {
        std::os::unix::fs::symlink(target, self.fresh(name)).unwrap();
        self
    }

    pub fn delete(&self, name: &str) -> &Self {
        let path = self.top.join(name);
        fs::remove_file(&path)
            .or_else(|_| fs::remove_dir_all(&path))
            .unwrap();
        self
    }

    /// Makes `dir` a root with an S3 backend: bucket `state`, key `DIR.tfstate`.
    pub fn backend(&self, dir: &str) -> &Self {
        let key = serde_json::to_string(&format!("{dir}.tfstate"))
            .unwrap()
            .replace("${", "$${");
        let text = format!(
            "terraform {{\n  backend \"s3\" {{\n    bucket = \"state\"\n    key    = {key}\n  }}\n}}\n"
        );
        self.write(&format!("{dir}/backend.tf"), text)
    }

    pub fn add_submodule(&self, name: &str, library: &Self) {
        let url = library.top().to_str().unwrap();
        self.git(&[
            "-c",
            "protocol.file.allow=always",
            "submodule",
            "add",
            "-q",
            url,
            name,
        ]);
    }

    /// Commits everything and gives the commit's id.
    pub fn commit(&self) -> String {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-qm", "step", "--allow-empty"]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// Runs git, which must succeed, and gives its trimmed output.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        self.command("git")
            .args(arguments)
            .run()
            .ok()
            .stdout
            .trim()
            .to_owned()
    }

    /// Any program, with the binary under test on its `PATH`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.top)
            .env_clear()
            .env("PATH", path_with(&[]))
            .env("HOME", self.home());
        // `.ci/run` sets this to run the tests again on the other back end.
        if let Some(value) = std::env::var_os("TFAFFECTED_USE_GIT") {
            command.env("TFAFFECTED_USE_GIT", value);
        }
        command.envs([
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("CHECKPOINT_DISABLE", "1"),
            ("ACT_DISABLE_VERSION_CHECK", "1"),
        ]);
        command.envs([
            ("GIT_AUTHOR_NAME", "test"),
            ("GIT_AUTHOR_EMAIL", "test@example.com"),
        ]);
        command.envs([
            ("GIT_COMMITTER_NAME", "test"),
            ("GIT_COMMITTER_EMAIL", "test@example.com"),
        ]);
        command
    }

    /// The binary under test, not yet started.
    pub fn tfaffected(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_tfaffected"));
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        self.tfaffected(arguments).run()
    }
}
