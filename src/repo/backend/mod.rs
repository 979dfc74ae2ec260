//! The two ways of asking git's files a question: libgit2, which is fast, and the user's `git`, which is the authority.

mod libgit2;
mod program;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use bstr::{BStr, BString};

use super::config::Config;
use super::id::{IdFormat, ObjectId};
use super::tree::Node;
use libgit2::Libgit2;
pub(super) use program::{Program, output_of};

/// Set this to use the `git` program for everything.
const FORCE_PROGRAM: &str = "TFAFFECTED_USE_GIT";

pub(super) trait Backend {
    fn location(&self) -> &Location;

    fn config(&self) -> &Config;

    fn object_store(&self) -> Result<Box<dyn ObjectStore>>;

    fn file_hasher(&self) -> Result<Box<dyn FileHasher>>;

    /// What `HEAD` points at, without reading it. `None` before the first commit.
    fn head(&self) -> Option<ObjectId>;

    /// `None` when `revision` names no commit. An error means that the repository is damaged.
    fn commit_named(&self, revision: &str) -> Result<Option<ObjectId>>;

    /// The full name of the ref that the symbolic ref `name` points at.
    fn symbolic_target(&self, name: &str) -> Option<String>;

    /// The full names of the local and the remote-tracking branches.
    fn branches(&self) -> Vec<String>;

    /// The best common ancestor, or `None` when the history at hand shows none.
    fn merge_base(&self, one: ObjectId, other: ObjectId) -> Result<Option<ObjectId>>;

    /// `tips` and their ancestors, children before parents.
    fn commits(&self, tips: &[ObjectId], hidden: &Hidden) -> Result<Vec<ObjectId>>;

    /// How many commits the clone has along first parents from `tip`.
    fn depth(&self, tip: ObjectId) -> usize;

    /// The error may be [`NeedsProgram`].
    fn index(&self) -> Result<Vec<IndexEntry>>;

    /// The error may be [`NeedsProgram`].
    fn status(&self) -> Result<Status>;

    /// What [`Self::status`] leaves out about the submodule at `path`: whether its checkout holds changes.
    fn submodule(&self, path: &BStr) -> Result<Option<Unstaged>>;
}

pub(super) trait ObjectStore: Send + Sync {
    /// `None` when the store has no such object. An error means that it has one which it cannot read.
    fn read(&self, id: ObjectId) -> Result<Option<Vec<u8>>>;

    /// Whether many objects cost less together than one by one, so that [`Self::read_ahead`] is worth calling.
    fn reads_ahead(&self) -> bool {
        false
    }

    /// Says that these objects will soon be read, each once.
    fn read_ahead(&self, _ids: &[ObjectId]) {}
}

pub(super) trait FileHasher: Send + Sync {
    /// The id of a file of the work tree after git's line-ending rules. No filter is run.
    fn hash(&self, file: &Path) -> Option<ObjectId>;
}

/// Where a repository's parts are.
#[derive(Clone)]
pub(super) struct Location {
    pub(super) git_dir: PathBuf,
    /// What all work trees of the repository share.
    pub(super) common_dir: PathBuf,
    pub(super) objects_dir: PathBuf,
    /// The top of the work tree, free of links. A bare repository has none.
    pub(super) top: Option<PathBuf>,
    pub(super) id_format: IdFormat,
    /// Whether the repository lies inside the one that the environment describes.
    is_submodule: bool,
}

/// The commits that a walk leaves out, with their ancestors.
pub(super) enum Hidden {
    Nothing,
    Commit(ObjectId),
    /// A glob of full ref names.
    Refs(String),
}

pub(super) struct IndexEntry {
    pub(super) path: BString,
    pub(super) mode: u32,
    /// The index has no content for a file in conflict, nor for one added with `git add -N`.
    pub(super) id: Option<ObjectId>,
    pub(super) is_outside_checkout: bool,
}

/// The index and the disk, each as what differs from the one before.
pub(super) struct Status {
    pub(super) start: Start,
    /// `None` where the index lacks a file.
    pub(super) staged: Vec<(BString, Option<Node>)>,
    /// Apart from ignored files. Of two entries for one path, the later wins.
    pub(super) unstaged: Vec<(BString, Unstaged)>,
}

/// What the index is compared with.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    /// All of the index is listed.
    Nothing,
    Head,
}

/// What the disk has in place of the index's entry, or of none.
pub(super) enum Unstaged {
    Deleted,
    /// A file or a link with this git mode.
    Modified(u32),
    /// Whatever is there, with this git mode. The index has the path but no content.
    Unrecorded(u32),
    /// A file or a link that the index lacks.
    Untracked,
    /// A repository of its own, with its commit unless it holds changes.
    Repository(Option<ObjectId>),
}

/// Why libgit2 cannot answer, or would not answer as git does.
#[derive(Debug)]
pub(super) struct NeedsProgram(pub(super) String);

impl std::fmt::Display for NeedsProgram {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for NeedsProgram {}

impl NeedsProgram {
    /// Logs the choice. The error says what to install.
    pub(super) fn announce(&self) -> Result<()> {
        if which::which("git").is_err() {
            return Err(anyhow!(
                "{self}. That takes the `git` program, which is not on PATH. Install git"
            ));
        }
        tracing::debug!("reading with the git program: {self}");
        Ok(())
    }
}

pub(crate) enum OpenError {
    /// No repository holds the directory.
    Outside,
    /// There is one, but it cannot be used. The message has the cause and the cure.
    Unusable(anyhow::Error),
}

/// Opens the repository around `start`, or the one that `GIT_DIR` and `GIT_WORK_TREE` name.
pub(super) fn open(start: &Path) -> Result<Box<dyn Backend>, OpenError> {
    let reason = if variable(FORCE_PROGRAM).is_some() {
        NeedsProgram(format!("{FORCE_PROGRAM} is set"))
    } else {
        match Libgit2::open(start) {
            Ok(Some(backend)) => {
                tracing::debug!("reading with libgit2");
                return Ok(Box::new(backend));
            }
            Ok(None) => return Err(OpenError::Outside),
            Err(reason) => reason,
        }
    };
    reason.announce().map_err(OpenError::Unusable)?;
    Ok(Box::new(Program::open(start)?))
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// The cure for a repository that git does not trust.
fn other_owner_message(path: &str) -> String {
    let path = path.trim_end_matches('/');
    let quoted = shlex::try_quote(path).unwrap_or_default();
    format!(
        "{path} belongs to another user. If you trust it, run `git config --global --add safe.directory {quoted}`"
    )
}

/// What lies in a directory that cannot be opened must not pass for deleted, nor a new root there go unseen.
pub(super) fn unreadable_on_disk(
    path: impl std::fmt::Display,
    cause: impl std::fmt::Display,
) -> anyhow::Error {
    anyhow!("cannot read {path} in the work tree: {cause}. Correct its permissions")
}
