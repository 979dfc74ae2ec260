//! One `git fetch`, to show to the user or to run. The user's own git has the credentials that libgit2 lacks.

use std::process::Command;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use git2::Reference;

use super::backend::output_of;
use super::git::Git;
use super::id::ObjectId;

#[derive(Clone, Debug)]
pub(crate) struct Fetch {
    pub(crate) remote: String,
    pub(crate) depth: Depth,
    /// Refspecs and commit ids.
    pub(crate) wanted: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Depth {
    /// So many commits from each wanted one.
    Commits(usize),
    /// All history, also of what the clone already has.
    Whole,
    /// The commits up to those that the clone has.
    New,
}

impl Git {
    /// The remote to fetch from: `origin`, else the first.
    pub(crate) fn main_remote(&self) -> Option<String> {
        self.remotes()
            .into_iter()
            .find(|name| self.has_remote(name))
    }

    /// Asks `remote` which branch its `HEAD` points at.
    pub(crate) fn ask_default_branch(&self, remote: &str) -> Result<String> {
        let mut git = self.command();
        git.args(["ls-remote", "--symref", "--", remote, "HEAD"]);
        let answer = output_of(&mut git, b"")?;
        for line in answer.to_str_lossy().lines() {
            if let Some(rest) = line.strip_prefix("ref: refs/heads/")
                && let Some(branch) = rest.strip_suffix("\tHEAD")
            {
                return Ok(branch.to_owned());
            }
        }
        bail!("its HEAD is on no branch")
    }

    /// What to ask of `remote` so that [`Self::find_commit`] finds `name`. `None` when nothing would.
    pub(crate) fn refspec(name: &str, remote: &str) -> Option<String> {
        if ObjectId::from_hex(name).is_some() {
            return Some(name.to_owned());
        }
        let branch_prefixes = [
            "refs/heads/".to_owned(),
            format!("refs/remotes/{remote}/"),
            format!("{remote}/"),
        ];
        let (source, target) = match branch_prefixes
            .iter()
            .find_map(|prefix| name.strip_prefix(prefix))
        {
            Some("HEAD") => ("HEAD".to_owned(), format!("refs/remotes/{remote}/HEAD")),
            Some(branch) => (
                format!("refs/heads/{branch}"),
                format!("refs/remotes/{remote}/{branch}"),
            ),
            None if name.starts_with("refs/") => (name.to_owned(), name.to_owned()),
            // Only the remote knows whether this is a branch or a tag.
            None => (name.to_owned(), format!("refs/remotes/{remote}/{name}")),
        };
        if !Reference::is_valid_name(&target) {
            return None;
        }
        Some(format!("+{source}:{target}"))
    }

    /// The arguments of `git`. A depth would make a complete clone shallow, so there it is left out.
    fn fetch_arguments(&self, fetch: &Fetch) -> Vec<String> {
        let mut arguments = vec!["fetch".to_owned(), "--no-tags".to_owned()];
        if self.is_shallow() {
            match fetch.depth {
                Depth::Commits(count) => arguments.push(format!("--depth={count}")),
                Depth::Whole => arguments.push("--unshallow".to_owned()),
                Depth::New => {}
            }
        }
        arguments.push(fetch.remote.clone());
        arguments.extend_from_slice(&fetch.wanted);
        arguments
    }

    /// The command as one would type it.
    pub(crate) fn fetch_command(&self, fetch: &Fetch) -> String {
        format!("git {}", crate::shell::join(&self.fetch_arguments(fetch)))
    }

    /// Runs the fetch and takes in what it brought.
    pub(crate) fn fetch(&mut self, fetch: &Fetch) -> Result<()> {
        let mut git = self.command();
        git.args(self.fetch_arguments(fetch))
            .args(["--quiet", "--no-recurse-submodules"]);
        output_of(&mut git, b"")
            .with_context(|| format!("`{}` failed", self.fetch_command(fetch)))?;
        self.reopen()
    }

    /// Gets the directories and files of `commits` that a partial clone left on the remote.
    pub(crate) fn fetch_contents(&mut self, commits: &[ObjectId]) -> Result<()> {
        let Some(remote) = self.backend.config().promisor().map(str::to_owned) else {
            return Ok(());
        };
        // Directories come without their files, which the second round then finds missing.
        for _ in 0..2 {
            let missing = self.missing_objects(commits)?;
            if missing.is_empty() {
                break;
            }
            self.fetch_objects(&remote, &missing)
                .context("cannot fetch the files that this partial clone lacks")?;
        }
        self.reopen()
    }

    fn missing_objects(&self, commits: &[ObjectId]) -> Result<Vec<String>> {
        let mut git = self.command();
        git.args(["rev-list", "--objects", "--no-object-names"])
            .args(["--missing=print", "--no-walk"])
            .args(commits.iter().map(ObjectId::to_string));
        let objects = output_of(&mut git, b"")?;
        let objects = objects.to_str_lossy();
        let missing = objects.lines().filter_map(|line| line.strip_prefix('?'));
        Ok(missing.map(str::to_owned).collect())
    }

    /// This is how git itself fills a partial clone. If it told the remote which commits it has, the remote would leave their files out.
    fn fetch_objects(&self, remote: &str, ids: &[String]) -> Result<()> {
        let mut git = self.command();
        git.args(["-c", "fetch.negotiationAlgorithm=noop"])
            .args(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"])
            .args(["--filter=blob:none", "--stdin", remote]);
        output_of(&mut git, ids.join("\n").as_bytes())?;
        Ok(())
    }

    fn command(&self) -> Command {
        self.backend.location().git()
    }
}
