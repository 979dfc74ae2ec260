//! Opening a repository as git itself would, and taking snapshots of it.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use anyhow::{Context, Result, anyhow};
use git2::{ErrorCode, Repository, RepositoryOpenFlags};

use super::disk::Disk;
use super::id::ObjectId;
use super::objects::Objects;
use super::remotes::Remotes;
use super::snapshot::Snapshot;
use super::tree::{Dir, Node};
use super::work_tree;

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

    pub(super) fn require_top(&self) -> Result<&Path> {
        self.top()
            .context("this repository has no work tree. Name a commit with `--head REV`")
    }

    /// The files of `commit`. `None` stands for the time before the first commit.
    pub(crate) fn snapshot(&self, commit: Option<ObjectId>) -> Result<Snapshot> {
        let files = match commit {
            Some(commit) => {
                let commit = self.repository.find_commit(commit.into())?;
                Node::from_tree(commit.tree_id().into())
            }
            None => Node::from_dir(Dir::default()),
        };
        Ok(self.snapshot_of(files, None))
    }

    /// Staged, unstaged and untracked files, but not ignored ones.
    pub(crate) fn work_tree(&self) -> Result<Snapshot> {
        let top = self.require_top()?;
        // The snapshot keeps a handle of its own, to hash files with.
        let repository = open_repository(&self.start)?;
        // A commit hook may be given an index of its own.
        if let Some(path) = env::var_os("GIT_INDEX_FILE")
            && let Ok(mut index) = git2::Index::open(&top.join(path))
        {
            repository.set_index(&mut index)?;
        }
        let files = Node::from_dir(work_tree::read(&repository)?);
        let disk = Disk::work_tree(top.to_owned(), repository);
        Ok(self.snapshot_of(files, Some(disk)))
    }

    fn snapshot_of(&self, files: Node, disk: Option<Disk>) -> Snapshot {
        let objects = Some(self.objects.clone());
        Snapshot::new(files, objects, disk, self.remotes.clone())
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

/// libgit2 resolves `GIT_DIR` and `GIT_WORK_TREE` against other directories than git does, so they are applied here.
fn open_repository(start: &Path) -> Result<Repository, git2::Error> {
    let current = env::current_dir().unwrap_or_else(|_| start.to_owned());
    let git_dir = variable("GIT_DIR");
    let repository = match &git_dir {
        Some(dir) => {
            let no_ceilings: [&OsStr; 0] = [];
            Repository::open_ext(
                current.join(dir),
                RepositoryOpenFlags::NO_SEARCH,
                no_ceilings,
            )?
        }
        None => {
            let ceilings = variable("GIT_CEILING_DIRECTORIES").unwrap_or_default();
            Repository::open_ext(
                start,
                RepositoryOpenFlags::CROSS_FS,
                env::split_paths(&ceilings),
            )?
        }
    };

    let update_gitlink = false;
    if let Some(top) = variable("GIT_WORK_TREE") {
        repository.set_workdir(&current.join(top), update_gitlink)?;
    } else if git_dir.is_some()
        && !repository.is_bare()
        && !is_in_own_work_tree(&repository, &current)
        && repository.config()?.get_entry("core.worktree").is_err()
    {
        // With `GIT_DIR` alone, git takes the current directory for the top.
        repository.set_workdir(&current, update_gitlink)?;
    }
    Ok(repository)
}

/// Git sets `GIT_DIR` for hooks, and one that has moved into a subdirectory still means the whole work tree.
fn is_in_own_work_tree(repository: &Repository, dir: &Path) -> bool {
    let Some(top) = repository.workdir() else {
        return false;
    };
    match (top.canonicalize(), dir.canonicalize()) {
        (Ok(top), Ok(dir)) => dir.starts_with(&top) && top.join(".git").exists(),
        _ => false,
    }
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn explain(error: &git2::Error, start: &Path) -> OpenError {
    const LIST_INSTEAD: &str = "let git name the changes: \
        `git diff --name-only --no-renames -z main... | tfaffected --changed-files -`";
    let message = error.message();
    let explained = if message.contains("refstorage") {
        anyhow!(
            "this repository keeps its refs in a reftable, which libgit2 cannot read. \
             Run `git refs migrate --ref-format=files`, or {LIST_INSTEAD}"
        )
    } else if message.contains("sha256") {
        anyhow!(
            "this repository uses SHA-256 ids, which libgit2 cannot read. Instead, {LIST_INSTEAD}"
        )
    } else if error.code() == ErrorCode::Owner {
        // libgit2 quotes the path that it refused.
        let path = match message.split('\'').nth(1) {
            Some(path) => path.trim_end_matches('/').into(),
            None => start.to_string_lossy(),
        };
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
    };
    OpenError::Unusable(explained)
}
