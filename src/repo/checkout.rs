//! What lies on disk beside the files that git tracks. No snapshot holds ignored files, but an archive does.

use std::path::PathBuf;

use anyhow::Result;
use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use super::git::Git;
use super::path::RepoPath;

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
        let top = self.require_top()?.to_owned();
        let index = self.ask_about_work_tree(|backend| backend.index())?;
        let paths = index.iter().map(|entry| &entry.path);
        let tracked = paths
            .map(|path| String::from_utf8_lossy(path).into())
            .collect();
        Ok(Checkout { top, tracked })
    }
}

impl Checkout {
    /// Follows no link, enters no submodule, and passes over whatever `is_wanted` refuses.
    pub(crate) fn list(&self, dir: &RepoPath, is_wanted: impl Fn(&RepoPath) -> bool) -> Listing {
        let mut listing = Listing::default();
        let host = dir.to_host(&self.top);
        // An ignored link on the way may lead out of the repository.
        if host.canonicalize().ok().as_ref() != Some(&host) {
            return listing;
        }
        let mut walk = WalkDir::new(host).sort_by_file_name().into_iter();
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else { continue };
            let is_dir = entry.file_type().is_dir();
            if let Some(path) = RepoPath::from_host(&self.top, entry.path())
                && is_wanted(&path)
            {
                if self.tracked.contains(path.as_str()) {
                    listing.has_tracked = true;
                } else if is_dir {
                    continue;
                } else {
                    listing.untracked.push(path);
                }
            }
            // A directory that gets here is unwanted, or is tracked itself and so is a submodule.
            if is_dir {
                walk.skip_current_dir();
            }
        }
        listing
    }
}
