//! The files of a snapshot that git has not stored: edited ones, new ones, and those of a plain directory.

use std::fs::File;
use std::io::{self, Read};
use std::path::{MAIN_SEPARATOR, PathBuf};

use rustc_hash::FxHashMap;

use super::backend::FileHasher;
use super::id::{IdFormat, ObjectId};
use super::path::RepoPath;
use crate::limits;

pub(super) struct Disk {
    top: PathBuf,
    /// The true names of the files whose names are not UTF-8, from the top.
    raw_names: FxHashMap<String, PathBuf>,
    id_format: IdFormat,
    /// Knows what git would store for a file, after its line-ending rules.
    hasher: Option<Box<dyn FileHasher>>,
}

impl Disk {
    pub(super) fn new(top: PathBuf, id_format: IdFormat) -> Self {
        Self {
            top,
            raw_names: FxHashMap::default(),
            id_format,
            hasher: None,
        }
    }

    pub(super) fn with_hasher(self, hasher: Box<dyn FileHasher>) -> Self {
        Self {
            hasher: Some(hasher),
            ..self
        }
    }

    /// Remembers where `path` really is, if its name lost bytes on becoming text.
    pub(super) fn note_name(&mut self, path: &str, raw: impl FnOnce() -> PathBuf) {
        if path.contains(char::REPLACEMENT_CHARACTER) {
            self.raw_names.insert(path.to_owned(), raw());
        }
    }

    fn host(&self, path: &RepoPath) -> PathBuf {
        match self.raw_names.get(path.as_str()) {
            Some(raw) => self.top.join(raw),
            None => path.to_host(&self.top),
        }
    }

    /// The target of a link, or the bytes of a file up to one more than the limit.
    pub(super) fn read(&self, path: &RepoPath) -> io::Result<Vec<u8>> {
        let host = self.host(path);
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

    /// The file and its size.
    pub(super) fn open(&self, path: &RepoPath) -> io::Result<(File, u64)> {
        let file = File::open(self.host(path))?;
        let size = file.metadata()?.len();
        Ok((file, size))
    }

    pub(super) fn link_id(&self, path: &RepoPath) -> Option<ObjectId> {
        ObjectId::of_blob(self.id_format, &self.read(path).ok()?)
    }

    /// The id that `git add` would give to the file if it had no filter.
    pub(super) fn file_id(&self, path: &RepoPath) -> Option<ObjectId> {
        let bytes = self.read(path).ok()?;
        if bytes.len() > limits::FILE_BYTES {
            let (file, size) = self.open(path).ok()?;
            return ObjectId::of_stream(self.id_format, size, file).ok();
        }
        match &self.hasher {
            Some(hasher) if memchr::memmem::find(&bytes, b"\r\n").is_some() => {
                hasher.hash(&self.host(path))
            }
            _ => ObjectId::of_blob(self.id_format, &bytes),
        }
    }
}
