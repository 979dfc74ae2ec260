//! The files of a snapshot that git has not stored: edited ones, new ones, and those of a plain directory.

use std::fs::File;
use std::io::{self, Read};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use git2::{ObjectType, Odb, Oid, Repository};

use super::id::ObjectId;
use super::path::RepoPath;
use crate::limits;

pub(super) struct Disk {
    top: PathBuf,
    /// Knows what git would store for a file, after its line-ending rules.
    repository: Option<Mutex<Repository>>,
}

impl Disk {
    pub(super) fn plain(top: PathBuf) -> Self {
        Self {
            top,
            repository: None,
        }
    }

    /// `repository` must be a handle of its own, because hashing a file replaces its object store.
    pub(super) fn work_tree(top: PathBuf, repository: Repository) -> Self {
        Self {
            top,
            repository: Some(Mutex::new(repository)),
        }
    }

    /// The target of a link, or the bytes of a file up to one more than the limit.
    pub(super) fn read(&self, path: &RepoPath) -> io::Result<Vec<u8>> {
        let host = path.to_host(&self.top);
        if host.is_symlink() {
            let target = host.read_link()?;
            let target = target.to_string_lossy().replace(MAIN_SEPARATOR, "/");
            return Ok(target.into_bytes());
        }
        let mut bytes = Vec::new();
        File::open(host)?
            .take(limits::FILE_BYTES as u64 + 1)
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub(super) fn link_id(&self, path: &RepoPath) -> Option<ObjectId> {
        ObjectId::of_blob(&self.read(path).ok()?)
    }

    /// The id that `git add` would give to the file.
    pub(super) fn file_id(&self, path: &RepoPath) -> Option<ObjectId> {
        let host = path.to_host(&self.top);
        let id = match &self.repository {
            Some(repository) if self.has_crlf(path) => {
                let repository = repository.lock().unwrap_or_else(PoisonError::into_inner);
                hash_with_line_ending_rules(&repository, &host)
            }
            _ => Oid::hash_file(ObjectType::Blob, host),
        };
        id.ok().map(ObjectId::from)
    }

    fn has_crlf(&self, path: &RepoPath) -> bool {
        let Ok(bytes) = self.read(path) else {
            return false;
        };
        bytes.len() <= limits::FILE_BYTES && memchr::memmem::find(&bytes, b"\r\n").is_some()
    }
}

/// git2 applies line-ending rules only while it writes an object, so this writes one to a store in memory.
fn hash_with_line_ending_rules(repository: &Repository, file: &Path) -> Result<Oid, git2::Error> {
    let store = Odb::new()?;
    store.add_new_mempack_backend(1)?;
    repository.set_odb(&store)?;
    repository.blob_path(file)
}
