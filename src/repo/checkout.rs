//! What lies on disk beside the files that git tracks. No snapshot holds ignored files, but an archive does.

use std::path::PathBuf;

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use super::{Git, RepoPath};

pub(crate) struct Checkout {
    top: PathBuf,
    tracked: FxHashSet<Box<str>>,
}

/// The files at or beneath a directory.
#[derive(Default)]
pub(crate) struct Listing {
    pub(crate) has_tracked: bool,
    /// Sorted. Ignored files are among them.
    pub(crate) untracked: Vec<RepoPath>,
}

impl Git {
    pub(crate) fn checkout(&self) -> Result<Checkout> {
        let top = self
            .top()
            .context("this repository has no work tree. Name a commit with `--head REV`")?
            .to_owned();
        let tracked = self
            .repository
            .index()?
            .iter()
            .map(|entry| String::from_utf8_lossy(&entry.path).into())
            .collect();
        Ok(Checkout { top, tracked })
    }
}

impl Checkout {
    /// Follows no link, enters no submodule, and passes over whatever `is_wanted` refuses.
    pub(crate) fn list(&self, dir: &RepoPath, is_wanted: impl Fn(&RepoPath) -> bool) -> Listing {
        let (mut listing, host) = (Listing::default(), dir.to_host(&self.top));
        // An ignored link on the way may lead out of the repository.
        if host.canonicalize().ok().as_ref() != Some(&host) {
            return listing;
        }
        let mut walk = WalkDir::new(host).sort_by_file_name().into_iter();
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else { continue };
            let (path, is_dir) = (
                RepoPath::from_host(&self.top, entry.path()),
                entry.file_type().is_dir(),
            );
            match path.filter(&is_wanted) {
                Some(path) if self.tracked.contains(path.as_str()) => listing.has_tracked = true,
                Some(_) if is_dir => continue,
                Some(path) => listing.untracked.push(path),
                None => {}
            }
            if is_dir {
                walk.skip_current_dir();
            }
        }
        listing
    }
}
