//! One file that many jobs share, kept under a ref of the remote.
//!
//! The ref points at a commit that has no parent and only this file. So it never grows, and it holds no workflow, which
//! GitHub's default token might not push.

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;

use super::backend::{Location, output_of};
use super::git::Git;
use super::id::ObjectId;

/// The ref may move on between the question where it is and the fetch.
const MOST_FETCHES: usize = 50;

/// Jobs often have no identity of their own.
const IDENTITY: [(&str, &str); 4] = [
    ("GIT_AUTHOR_NAME", "tfaffected"),
    ("GIT_AUTHOR_EMAIL", "tfaffected@example.invalid"),
    ("GIT_COMMITTER_NAME", "tfaffected"),
    ("GIT_COMMITTER_EMAIL", "tfaffected@example.invalid"),
];

pub(crate) struct SharedFile {
    location: Location,
    remote: String,
    reference: &'static str,
    name: &'static str,
}

/// The file as the remote had it.
pub(crate) struct Version {
    pub(crate) commit: ObjectId,
    pub(crate) content: Vec<u8>,
}

impl SharedFile {
    pub(crate) fn new(git: &Git, reference: &'static str, name: &'static str) -> Result<Self> {
        let remote = git.main_remote().with_context(|| {
            format!(
                "this clone has no remote to keep {reference} in. Add one with `git remote add`"
            )
        })?;
        Ok(Self {
            location: git.backend.location().clone(),
            remote,
            reference,
            name,
        })
    }

    pub(crate) fn remote(&self) -> &str {
        &self.remote
    }

    /// `None` when the remote has no such ref. No local ref is written, so jobs can share a clone.
    pub(crate) fn read(&self) -> Result<Option<Version>> {
        let mut fetched = Vec::new();
        while fetched.len() < MOST_FETCHES {
            let Some(commit) = self.remote_commit()? else {
                return Ok(None);
            };
            if self.has(commit) {
                return self.version(commit).map(Some);
            }
            if fetched.contains(&commit) {
                bail!("git did not fetch the commit {commit}");
            }
            let mut fetch = self.location.git();
            fetch
                .args(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"])
                .args(["--no-write-fetch-head", "--no-auto-gc", "--refmap="])
                .args(["--", &self.remote, self.reference]);
            let result = output_of(&mut fetch, b"");
            if self.has(commit) {
                return self.version(commit).map(Some);
            }
            // A fetch can fail just because the ref has moved meanwhile.
            if self.remote_commit()? == Some(commit) {
                result?;
            }
            fetched.push(commit);
        }
        bail!("it changes faster than it can be fetched")
    }

    /// Gives the new commit. Fails unless the remote still has `expected`, or no such ref for `None`.
    pub(crate) fn replace(&self, expected: Option<ObjectId>, content: &[u8]) -> Result<ObjectId> {
        let blob = self.write_object(&["hash-object", "-w", "--stdin"], content)?;
        let entry = format!("100644 blob {blob}\t{}\n", self.name);
        let tree = self.write_object(&["mktree"], entry.as_bytes())?;
        let commit = self.write_object(
            &[
                "commit-tree",
                "--no-gpg-sign",
                "-m",
                self.name,
                &tree.to_string(),
            ],
            b"",
        )?;

        let reference = self.reference;
        let expected = expected.map(|id| id.to_string()).unwrap_or_default();
        let mut push = self.location.git();
        push.args([
            "push",
            "--quiet",
            "--no-verify",
            "--no-follow-tags",
            "--recurse-submodules=no",
        ])
        .arg(format!("--force-with-lease={reference}:{expected}"))
        .args(["--", &self.remote])
        .arg(format!("{commit}:{reference}"));
        output_of(&mut push, b"")?;
        Ok(commit)
    }

    fn remote_commit(&self) -> Result<Option<ObjectId>> {
        let mut git = self.location.git();
        git.args(["ls-remote", "--", &self.remote, self.reference]);
        for line in output_of(&mut git, b"")?.to_str_lossy().lines() {
            // The pattern also matches the end of a longer name, such as a branch's.
            if let Some((id, name)) = line.split_once('\t')
                && name == self.reference
            {
                return Ok(ObjectId::from_hex(id));
            }
        }
        Ok(None)
    }

    fn has(&self, commit: ObjectId) -> bool {
        let mut git = self.location.offline_git();
        output_of(git.args(["cat-file", "-e", &commit.to_string()]), b"").is_ok()
    }

    fn version(&self, commit: ObjectId) -> Result<Version> {
        let mut git = self.location.git();
        git.args(["cat-file", "blob", &format!("{commit}:{}", self.name)]);
        let content = output_of(&mut git, b"")?;
        Ok(Version { commit, content })
    }

    fn write_object(&self, arguments: &[&str], input: &[u8]) -> Result<ObjectId> {
        let mut git = self.location.git();
        let answer = output_of(git.args(arguments).envs(IDENTITY), input)?;
        ObjectId::from_hex(answer.to_str_lossy().trim()).context("git gave no id for a new object")
    }
}
