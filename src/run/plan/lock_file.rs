//! Undoes what `init` does to a root's dependency lock file, which is an input of the root.
//!
//! `-lockfile=readonly` is no cure: it fails where there is no lock file, or one made on another platform.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::names::LOCK_FILE;

pub(super) struct SavedLockFile {
    path: PathBuf,
    /// `None` when there was no file.
    content: Option<Vec<u8>>,
}

impl SavedLockFile {
    pub(super) fn of(dir: &Path) -> io::Result<Self> {
        let path = dir.join(LOCK_FILE);
        Ok(Self {
            content: content_of(&path)?,
            path,
        })
    }

    pub(super) fn restore(&self) -> io::Result<()> {
        if self.content == content_of(&self.path)? {
            return Ok(());
        }
        match &self.content {
            Some(before) => fs::write(&self.path, before),
            None => fs::remove_file(&self.path),
        }
    }
}

fn content_of(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
