//! A plain directory, for when there is no git to ask.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::disk::Disk;
use super::id::IdFormat;
use super::path::RepoPath;
use super::snapshot::Snapshot;
use super::tree::{Content, Dir, Node, is_cache};

impl Snapshot {
    /// Every file under `top`. Without git, ignored files are included and none counts as executable.
    pub(crate) fn of_directory(top: &Path) -> Result<Self> {
        let mut disk = Disk::new(top.to_owned(), IdFormat::Sha1);
        let mut files = Vec::new();
        let walk = WalkDir::new(top).min_depth(1).into_iter();
        for entry in walk.filter_entry(|entry| !is_cache(&entry.file_name().to_string_lossy())) {
            let entry =
                entry.with_context(|| format!("cannot list the files under {}", top.display()))?;
            let node = match entry.file_type() {
                kind if kind.is_symlink() => Node::Link(Content::OnDisk),
                kind if kind.is_file() => Node::File {
                    content: Content::OnDisk,
                    executable: false,
                },
                _ => continue,
            };
            if let Some(path) = RepoPath::from_host(top, entry.path()) {
                disk.note_name(path.as_str(), || entry.path().to_owned());
                files.push((path.as_str().to_owned(), node));
            }
        }
        let files = Node::from_dir(Dir::of_files(files));

        Ok(Self::new(files, None, Some(disk), Arc::default()))
    }
}
