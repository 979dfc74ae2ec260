//! The index, and how the disk differs from it.

use std::path::Path;

use anyhow::{Context, Result};
use bstr::{BString, ByteSlice, ByteVec};
use git2::{Delta, DiffOptions, FileMode, IndexEntryExtendedFlag, Repository};
use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use super::id;
use super::ignore_rules::IgnoreRules;
use crate::repo::backend::{IndexEntry, NeedsProgram, Start, Status, Unstaged, unreadable_on_disk};
use crate::repo::tree::{Node, is_cache, is_in_cache};

/// Past this, which is some ten thousand files, git's own `status` is several times faster.
const LARGE_INDEX_BYTES: u64 = 1 << 20;

pub(super) fn read(repository: &Repository) -> Result<Status> {
    let index_file = repository.path().join("index").metadata();
    if index_file.is_ok_and(|file| file.len() > LARGE_INDEX_BYTES) && which::which("git").is_ok() {
        return Err(NeedsProgram("this clone has a large index".to_owned()).into());
    }
    let mut status = Status {
        start: Start::Nothing,
        staged: Vec::new(),
        unstaged: Vec::new(),
    };
    let mut outside_checkout = FxHashSet::default();
    for entry in index(repository)? {
        if entry.is_outside_checkout {
            outside_checkout.insert(entry.path.clone());
        }
        match entry.id {
            Some(id) => status
                .staged
                .push((entry.path, Some(Node::from_git(entry.mode, id)))),
            None => status
                .unstaged
                .push((entry.path, Unstaged::Unrecorded(entry.mode))),
        }
    }
    for (path, change) in unstaged(repository)? {
        // libgit2 takes the files outside a sparse checkout for deleted.
        if !matches!(change, Unstaged::Deleted) || !outside_checkout.contains(&path) {
            status.unstaged.push((path, change));
        }
    }
    Ok(status)
}

pub(super) fn index(repository: &Repository) -> Result<Vec<IndexEntry>> {
    let index = repository.index().map_err(explain_index)?;
    let mut entries = Vec::with_capacity(index.len());
    for entry in index.iter() {
        let flags = IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended);
        let merge_stage = (entry.flags >> 12) & 3;
        let has_content = merge_stage == 0 && !flags.is_intent_to_add();
        entries.push(IndexEntry {
            path: entry.path.into(),
            mode: entry.mode,
            id: has_content.then(|| id(entry.id)),
            is_outside_checkout: flags.is_skip_worktree(),
        });
    }
    Ok(entries)
}

fn explain_index(error: git2::Error) -> NeedsProgram {
    let message = error.message();
    NeedsProgram(if message.contains("'sdir'") {
        "this clone has a sparse index".to_owned()
    } else if message.contains("'link'") {
        "this clone has a split index".to_owned()
    } else {
        format!("libgit2 cannot read git's index: {message}")
    })
}

fn unstaged(repository: &Repository) -> Result<Vec<(BString, Unstaged)>> {
    let mut options = DiffOptions::new();
    options
        .include_untracked(true)
        .include_ignored(true)
        .enable_fast_untracked_dirs(true)
        .include_typechange(true)
        .include_unreadable(true);
    let diff = repository
        .diff_index_to_workdir(None, Some(&mut options))
        .map_err(|error| {
            let message = error.message();
            NeedsProgram(format!("libgit2 cannot read the work tree: {message}"))
        })?;

    let top = repository.workdir().context("there is no work tree")?;
    let mut scan = Scan {
        repository,
        top,
        rules: IgnoreRules::new(repository, top),
        found: Vec::new(),
    };
    for delta in diff.deltas() {
        let old = delta.old_file();
        let new = delta.new_file();
        let path = new.path_bytes().unwrap_or_default();
        let path = path.strip_suffix(b"/").unwrap_or(path);
        if is_in_cache(path) {
            continue;
        }
        let unstaged = match (delta.status(), new.mode()) {
            (Delta::Conflicted, _) => continue,
            (Delta::Ignored, _) => {
                scan.rules.ensure_understood(&path.to_path_lossy())?;
                continue;
            }
            (Delta::Untracked, _) | (_, FileMode::Tree) => {
                scan.add_untracked(&path.to_path_lossy())?;
                continue;
            }
            (Delta::Deleted, _) => Unstaged::Deleted,
            (_, FileMode::Commit) if new.id() != old.id() && !new.id().is_zero() => {
                Unstaged::Repository(Some(id(new.id())))
            }
            (_, FileMode::Commit) => Unstaged::Repository(None),
            (_, mode) => Unstaged::Modified(mode.into()),
        };
        scan.found.push((path.into(), unstaged));
    }
    Ok(scan.found)
}

struct Scan<'a> {
    repository: &'a Repository,
    top: &'a Path,
    rules: IgnoreRules<'a>,
    found: Vec<(BString, Unstaged)>,
}

impl Scan<'_> {
    /// Adds what is at or beneath `path`. libgit2's own walk would take a directory that it cannot open for an empty one.
    fn add_untracked(&mut self, path: &Path) -> Result<()> {
        let walk = WalkDir::new(self.top.join(path)).follow_root_links(false);
        let mut walk = walk.into_iter();
        while let Some(entry) = walk.next() {
            let entry = entry.map_err(|error| self.explain_walk(&error))?;
            let path = entry.path().strip_prefix(self.top)?;
            let kind = entry.file_type();
            self.rules.ensure_understood(path)?;
            let name = git_name(path);
            // The diff has decided for the start of the walk.
            let is_ignored = entry.depth() > 0 && self.repository.is_path_ignored(path)?;
            let is_wanted = !is_ignored && !is_cache(&entry.file_name().to_string_lossy());
            if kind.is_dir() {
                if !is_wanted {
                    walk.skip_current_dir();
                } else if entry.path().join(".git").exists() {
                    self.found.push((name, Unstaged::Repository(None)));
                    walk.skip_current_dir();
                }
            } else if is_wanted && (kind.is_file() || kind.is_symlink()) {
                self.found.push((name, Unstaged::Untracked));
            }
        }
        Ok(())
    }

    fn explain_walk(&self, error: &walkdir::Error) -> anyhow::Error {
        let path = error.path().unwrap_or(self.top);
        let path = path.strip_prefix(self.top).unwrap_or(path).display();
        match error.io_error() {
            Some(cause) => unreadable_on_disk(path, cause),
            None => unreadable_on_disk(path, error),
        }
    }
}

/// A relative path as git writes it, with forward slashes.
fn git_name(path: &Path) -> BString {
    let names = path.iter().map(Vec::from_os_str_lossy);
    bstr::join("/", names).into()
}
