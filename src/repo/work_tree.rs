//! The work tree as `git add -A` would record it.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use bstr::{BStr, BString, ByteSlice};
use rustc_hash::FxHashSet;

use super::backend::{Backend, IndexEntry, Unstaged, unreadable_on_disk};
use super::disk::Disk;
use super::tree::{Content, Dir, Node, is_in_cache};

/// The index, and what differs from it on disk.
pub(super) struct WorkTree {
    pub(super) index: Vec<IndexEntry>,
    /// What is at each path where the disk differs. `None` for a deleted file.
    pub(super) unstaged: BTreeMap<BString, Option<Node>>,
}

impl WorkTree {
    pub(super) fn read(backend: &dyn Backend) -> Result<Self> {
        let top = backend.location().top.as_deref();
        let top = top.context("there is no work tree")?;
        let index = backend.index()?;
        let has_file_modes = backend.config().switch("core.filemode") != Some(false);

        let mut unstaged = BTreeMap::new();
        let mut outside_checkout = FxHashSet::default();
        for entry in &index {
            if entry.is_outside_checkout {
                outside_checkout.insert(&entry.path);
            }
            if entry.id.is_none() {
                let metadata = examine(top, entry.path.as_ref())?;
                let node = metadata.map(|_| Node::on_disk(entry.mode));
                unstaged.insert(entry.path.clone(), node);
            }
        }
        for (path, change) in backend.unstaged(&index)? {
            if is_in_cache(&path) {
                continue;
            }
            let node = match change {
                Unstaged::Deleted if outside_checkout.contains(&path) => continue,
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
        Ok(Self { index, unstaged })
    }

    /// The index, with what differs on disk laid over it. Unchanged files are read from git, so a sparse checkout is whole.
    pub(super) fn into_dir(self, disk: &mut Disk) -> Dir {
        let mut files = Vec::with_capacity(self.index.len());
        for entry in self.index {
            if let Some(id) = entry.id
                && !self.unstaged.contains_key(&entry.path)
            {
                let path = entry.path.to_str_lossy().into_owned();
                files.push((path, Node::from_git(entry.mode, id)));
            }
        }
        for (raw, node) in self.unstaged {
            if let Some(node) = node {
                let path = raw.to_str_lossy().into_owned();
                disk.note_name(&path, || raw.to_path_lossy().into_owned());
                files.push((path, node));
            }
        }
        // Cheap on runs that are sorted already. An index that ignores case comes in another order.
        files.sort_by(|a, b| a.0.cmp(&b.0));
        Dir::from_sorted_files(files)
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
