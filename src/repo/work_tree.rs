//! The work tree as `git add -A` would record it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::Path;

use super::backend::{Backend, Start, Unstaged, unreadable_on_disk};
use super::disk::Disk;
use super::path::RepoPath;
use super::snapshot::Snapshot;
use super::tree::{Content, Dir, Node, is_in_cache};
use anyhow::{Context, Result};
use bstr::{BStr, BString, ByteSlice};

/// The index, and what differs from it on disk.
pub(super) struct WorkTree {
    start: Start,
    staged: Vec<(BString, Option<Node>)>,
    /// What is at each path where the disk differs. `None` for a deleted file.
    pub(super) unstaged: BTreeMap<BString, Option<Node>>,
}

impl WorkTree {
    pub(super) fn read(backend: &dyn Backend) -> Result<Self> {
        let top = backend.location().top.as_deref();
        let top = top.context("there is no work tree")?;
        let status = backend.status()?;
        let has_file_modes = backend.config().switch("core.filemode") != Some(false);

        let mut unstaged = BTreeMap::new();
        for (path, change) in status.unstaged {
            if is_in_cache(&path) {
                continue;
            }
            let node = match change {
                Unstaged::Unrecorded(mode) => {
                    let node = examine(top, path.as_ref())?.map(|_| Node::on_disk(mode));
                    unstaged.insert(path, node);
                    continue;
                }
                Unstaged::Deleted => {
                    ensure_gone(top, path.as_ref())?;
                    // What took its place, such as a repository, may have been reported first.
                    unstaged.entry(path).or_insert(None);
                    continue;
                }
                Unstaged::Modified(mode) => {
                    // libgit2 also calls a file modified when its directory cannot be searched.
                    examine(top, path.as_ref())?;
                    Node::on_disk(mode)
                }
                Unstaged::Repository(commit) => Node::Submodule(commit),
                Unstaged::Untracked => match examine(top, path.as_ref())? {
                    Some(metadata) if metadata.is_symlink() => Node::Link(Content::OnDisk),
                    Some(metadata) => Node::File {
                        content: Content::OnDisk,
                        executable: has_file_modes && is_executable(&metadata),
                    },
                    None => continue,
                },
            };
            unstaged.insert(path, Some(node));
        }
        Ok(Self {
            start: status.start,
            staged: status.staged,
            unstaged,
        })
    }

    /// `head`, with what differs in the index and on disk laid over it. Unchanged files are read from git, so a
    /// sparse checkout is whole.
    pub(super) fn to_dir(&self, head: &Snapshot, disk: &mut Disk) -> Dir {
        let mut leaves = Vec::with_capacity(self.staged.len() + self.unstaged.len());
        for (raw, node) in &self.staged {
            leaves.push((raw.to_str_lossy().into_owned(), node.clone()));
        }
        for (raw, node) in &self.unstaged {
            let path = raw.to_str_lossy().into_owned();
            disk.note_name(&path, || raw.to_path_lossy().into_owned());
            leaves.push((path, node.clone()));
        }
        let under = match self.start {
            Start::Head => head.open(head.top()),
            Start::Nothing => None,
        };
        Dir::overlaid(under, leaves, &|node| head.open(node))
    }

    /// Adds what `backend` has still to say about submodules. `in_head` are those that `HEAD` has.
    pub(super) fn examine_submodules(
        &mut self,
        backend: &dyn Backend,
        in_head: &[RepoPath],
    ) -> Result<()> {
        let mut submodules: BTreeSet<&BStr> =
            in_head.iter().map(|path| path.as_str().as_ref()).collect();
        for (path, node) in &self.staged {
            if matches!(node, Some(Node::Submodule(_))) {
                submodules.insert(path.as_ref());
            } else {
                submodules.remove(path.as_bstr());
            }
        }
        for path in submodules {
            if let Some(Unstaged::Repository(commit)) = backend.submodule(path)? {
                self.unstaged
                    .insert(path.into(), Some(Node::Submodule(commit)));
            }
        }
        Ok(())
    }
}

/// What is at `path`, without following a link there. `None` only when it is certain that nothing is.
fn examine(top: &Path, path: &BStr) -> Result<Option<Metadata>> {
    match top.join(path.to_path_lossy()).symlink_metadata() {
        Ok(metadata) => Ok(Some(metadata)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(unreadable_on_disk(path, error)),
    }
}

/// libgit2 takes the files of a directory that it cannot open for deleted.
fn ensure_gone(top: &Path, path: &BStr) -> Result<()> {
    for slash in path.find_iter("/") {
        let dir = &path[..slash];
        // A link or a file that has replaced a directory takes all its files away.
        if !examine(top, dir)?.is_some_and(|metadata| metadata.is_dir()) {
            return Ok(());
        }
        if let Err(error) = fs::read_dir(top.join(dir.to_path_lossy())) {
            return Err(unreadable_on_disk(dir, error));
        }
    }
    examine(top, path).map(drop)
}

#[cfg(unix)]
fn is_executable(metadata: &Metadata) -> bool {
    use std::os::unix::fs::PermissionsExt;
    metadata.permissions().mode() & super::tree::EXECUTABLE_BIT != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    false
}
