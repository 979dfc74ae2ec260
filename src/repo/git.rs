//! Opening a repository as git itself would, and taking snapshots of it.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use anyhow::{Context, Result, anyhow};
use git2::{ErrorCode, Repository, RepositoryOpenFlags};

use super::disk::Disk;
use super::id::ObjectId;
use super::objects::Objects;
use super::remotes::Remotes;
use super::tree::{Dir, Node};
use super::{Snapshot, work_tree};

pub(crate) struct Git {
    pub(super) repository: Repository,
    objects: Arc<Objects>,
    remotes: Arc<Remotes>,
    start: PathBuf,
    /// The top of the work tree, free of links. A bare repository has none.
    top: Option<PathBuf>,
}

pub(crate) enum OpenError {
    /// No repository holds the directory.
    Outside,
    /// There is one, but it cannot be used. The message has the cause and the cure.
    Unusable(anyhow::Error),
}

impl Git {
    /// Opens the repository around `start`, or the one that `GIT_DIR` and `GIT_WORK_TREE` name.
    pub(crate) fn open(start: &Path) -> Result<Self, OpenError> {
        configure_libgit2();
        let repository = open_repository(start).map_err(|error| explain(&error, start))?;
        let objects =
            Objects::open(&repository.commondir().join("objects")).map_err(OpenError::Unusable)?;
        let top = repository.workdir().and_then(|top| top.canonicalize().ok());
        Ok(Self {
            remotes: Arc::new(Remotes::of(&repository)),
            repository,
            objects: Arc::new(objects),
            start: start.to_owned(),
            top,
        })
    }

    /// Needed after a fetch: libgit2 remembers where a shallow history ended.
    pub(super) fn reopen(&mut self) -> Result<()> {
        *self = Self::open(&self.start).map_err(|error| match error {
            OpenError::Outside => anyhow!("the repository at {} is gone", self.start.display()),
            OpenError::Unusable(error) => error,
        })?;
        Ok(())
    }

    pub(crate) fn top(&self) -> Option<&Path> {
        self.top.as_deref()
    }

    /// The files of `commit`. `None` stands for the time before the first commit.
    pub(crate) fn snapshot(&self, commit: Option<ObjectId>) -> Result<Snapshot> {
        let top = match commit {
            Some(commit) => Node::from_git(
                0o040_000,
                self.repository.find_commit(commit.into())?.tree_id().into(),
            ),
            None => Node::from_dir(Dir::default()),
        };
        Ok(Snapshot::new(
            top,
            Some(self.objects.clone()),
            None,
            self.remotes.clone(),
        ))
    }

    /// Staged, unstaged and untracked files, but not ignored ones.
    pub(crate) fn work_tree(&self) -> Result<Snapshot> {
        let top = self
            .top
            .clone()
            .context("this repository has no work tree. Name a commit with `--head REV`")?;
        let repository = open_repository(&self.start)?;
        // A commit hook may be given an index of its own.
        if let Some(index) =
            env::var_os("GIT_INDEX_FILE").and_then(|path| git2::Index::open(&top.join(path)).ok())
        {
            repository.set_index(&mut { index })?;
        }
        let files = work_tree::read(&repository)?;
        let disk = Disk::work_tree(top, repository);
        Ok(Snapshot::new(
            Node::from_dir(files),
            Some(self.objects.clone()),
            Some(disk),
            self.remotes.clone(),
        ))
    }
}

fn configure_libgit2() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // Git does not hash what it reads either; doing so doubles the time.
        git2::opts::strict_hash_verification(false);
        // SAFETY: this runs once, before any repository is opened on any thread.
        unsafe { git2::opts::set_extensions(&["partialclone"]).ok() };
    });
}

/// libgit2 resolves these two variables against other directories than git does, so they are applied here.
fn open_repository(start: &Path) -> Result<Repository, git2::Error> {
    let from_env = |name| env::var_os(name).filter(|value| !value.is_empty());
    let current = env::current_dir().unwrap_or_else(|_| start.to_owned());
    let repository = match from_env("GIT_DIR") {
        Some(dir) => Repository::open_ext(
            current.join(dir),
            RepositoryOpenFlags::NO_SEARCH,
            [] as [&OsStr; 0],
        )?,
        None => {
            let ceilings = from_env("GIT_CEILING_DIRECTORIES").unwrap_or_default();
            Repository::open_ext(
                start,
                RepositoryOpenFlags::CROSS_FS,
                env::split_paths(&ceilings),
            )?
        }
    };
    if let Some(top) = from_env("GIT_WORK_TREE") {
        repository.set_workdir(&current.join(top), false)?;
    } else if from_env("GIT_DIR").is_some() && !repository.is_bare() {
        // Git takes the current directory here. A hook that has moved into a subdirectory still means the whole tree.
        let known = repository.workdir().and_then(|top| top.canonicalize().ok());
        let is_inside = known
            .zip(current.canonicalize().ok())
            .is_some_and(|(top, here)| here.starts_with(&top) && top.join(".git").exists());
        if !is_inside && repository.config()?.get_entry("core.worktree").is_err() {
            repository.set_workdir(&current, false)?;
        }
    }
    Ok(repository)
}

fn explain(error: &git2::Error, start: &Path) -> OpenError {
    const LIST_INSTEAD: &str = "let git name the changes: \
        `git diff --name-only --no-renames -z main... | tfaffected --changed-files -`";
    let message = error.message();
    OpenError::Unusable(if message.contains("refstorage") {
        anyhow!(
            "this repository keeps its refs in a reftable, which libgit2 cannot read. \
             Run `git refs migrate --ref-format=files`, or {LIST_INSTEAD}"
        )
    } else if message.contains("sha256") {
        anyhow!(
            "this repository uses SHA-256 ids, which libgit2 cannot read. Instead, {LIST_INSTEAD}"
        )
    } else if error.code() == ErrorCode::Owner {
        let path = message.split('\'').nth(1).map_or_else(
            || start.to_string_lossy(),
            |path| path.trim_end_matches('/').into(),
        );
        let quoted = shlex::try_quote(&path).unwrap_or_default();
        anyhow!(
            "{path} belongs to another user. If you trust it, run `git config --global --add safe.directory {quoted}` \
             (libgit2 takes only the exact path or `*`, and only from a configuration file)"
        )
    } else if error.code() == ErrorCode::NotFound && env::var_os("GIT_DIR").is_none() {
        return OpenError::Outside;
    } else {
        anyhow!(
            "cannot open the git repository at {}: {message}",
            start.display()
        )
    })
}
