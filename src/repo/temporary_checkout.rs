//! An old commit on disk, for as long as a command needs it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::backend::{Location, output_of};
use super::git::Git;
use super::id::ObjectId;

/// It is a linked work tree, since Terragrunt asks git where the top is.
pub(crate) struct TemporaryCheckout {
    location: Location,
    top: PathBuf,
    _folder: TempDir,
}

impl TemporaryCheckout {
    pub(crate) fn new(git: &Git, commit: ObjectId) -> Result<Self> {
        let folder =
            TempDir::with_prefix("tfaffected-").context("cannot make a temporary directory")?;
        let location = git.backend.location().clone();
        // Some code takes the repository's name from that of its directory.
        let name = git
            .top()
            .and_then(Path::file_name)
            .unwrap_or("repository".as_ref());
        let top = folder.path().join(name);
        let mut add = location.git();
        add.args(["worktree", "add", "--quiet", "--detach"])
            .arg(&top)
            .arg(commit.to_string());
        output_of(&mut add, b"").with_context(|| format!("cannot check out {commit:.10}"))?;
        let checkout = Self {
            location,
            top,
            _folder: folder,
        };

        // A new work tree takes over the patterns of a sparse checkout.
        if git
            .backend
            .location()
            .git_dir
            .join("info/sparse-checkout")
            .exists()
        {
            let mut widen = std::process::Command::new("git");
            widen
                .current_dir(&checkout.top)
                .env_remove("GIT_DIR")
                .env_remove("GIT_WORK_TREE");
            output_of(widen.args(["sparse-checkout", "disable"]), b"")
                .with_context(|| format!("cannot check out all of {commit:.10}"))?;
        }
        Ok(checkout)
    }

    pub(crate) fn top(&self) -> &Path {
        &self.top
    }
}

impl Drop for TemporaryCheckout {
    fn drop(&mut self) {
        let mut remove = self.location.git();
        remove
            .args(["worktree", "remove", "--force"])
            .arg(&self.top);
        // The folder goes in any case, and git then forgets the work tree by itself.
        output_of(&mut remove, b"").ok();
    }
}
