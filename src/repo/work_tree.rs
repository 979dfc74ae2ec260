//! The work tree as `git add -A` would record it.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use git2::{Delta, DiffOptions, FileMode, Index, IndexEntryExtendedFlag, Repository};
use rustc_hash::FxHashSet;

use super::tree::{Dir, Node};

/// For each path at which the disk differs from the index, what is there. `None` for a deleted file.
type Unstaged = BTreeMap<String, Option<Node>>;

/// The index, with what differs on disk laid over it. Unchanged files are read from git, so a sparse checkout is whole.
pub(super) fn read(repository: &Repository) -> Result<Dir> {
    let index = repository.index().map_err(explain_index)?;
    let mut files = Vec::with_capacity(index.len());
    let mut unstaged = Unstaged::new();
    let mut outside_checkout = FxHashSet::default();
    for entry in index.iter() {
        let path = String::from_utf8_lossy(&entry.path).into_owned();
        let flags = IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended);
        if flags.is_skip_worktree() {
            outside_checkout.insert(path.clone());
        }
        // The index has no content for a file in conflict, nor for one added with `git add -N`.
        let merge_stage = (entry.flags >> 12) & 3;
        if merge_stage == 0 && !flags.is_intent_to_add() {
            files.push((path, Node::from_git(entry.mode, entry.id.into())));
        } else if is_on_disk(repository, &path) {
            unstaged.insert(path, Some(Node::on_disk(entry.mode)));
        } else {
            unstaged.insert(path, None);
        }
    }
    unstaged.extend(diff_with_disk(repository, &index, &outside_checkout)?);

    files.retain(|(path, _)| !unstaged.contains_key(path));
    for (path, node) in unstaged {
        if let Some(node) = node {
            files.push((path, node));
        }
    }
    // Cheap on runs that are sorted already. An index that ignores case comes in another order.
    files.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(Dir::from_sorted_files(files))
}

fn is_on_disk(repository: &Repository, path: &str) -> bool {
    repository
        .workdir()
        .is_some_and(|top| top.join(path).symlink_metadata().is_ok())
}

/// libgit2 takes the files outside a sparse checkout for deleted, so those are passed over.
fn diff_with_disk(
    repository: &Repository,
    index: &Index,
    outside_checkout: &FxHashSet<String>,
) -> Result<Unstaged> {
    let mut options = DiffOptions::new();
    options
        .include_untracked(true)
        .recurse_untracked_dirs(true)
        .include_typechange(true)
        .include_unreadable(true);
    let diff = repository.diff_index_to_workdir(Some(index), Some(&mut options))?;

    let mut unstaged = Unstaged::new();
    for delta in diff.deltas() {
        let old = delta.old_file();
        let new = delta.new_file();
        let path = String::from_utf8_lossy(new.path_bytes().unwrap_or_default())
            .trim_end_matches('/')
            .to_owned();
        let node = match (delta.status(), new.mode()) {
            (Delta::Conflicted, _) => continue,
            (Delta::Deleted, _) if outside_checkout.contains(&path) => continue,
            (Delta::Deleted, _) => None,
            (_, FileMode::Commit) if new.id() != old.id() && !new.id().is_zero() => {
                Some(Node::Submodule(Some(new.id().into())))
            }
            // A directory is reported whole only when it is a repository of its own.
            (_, FileMode::Tree) => Some(Node::Submodule(None)),
            (_, mode) => Some(Node::on_disk(mode.into())),
        };
        unstaged.insert(path, node);
    }
    Ok(unstaged)
}

fn explain_index(error: git2::Error) -> anyhow::Error {
    let cure = if error.message().contains("'sdir'") {
        "this clone has a sparse index, which libgit2 cannot read. Run `git sparse-checkout reapply --no-sparse-index`"
    } else if error.message().contains("'link'") {
        "this clone has a split index, which libgit2 cannot read. Run \
         `git config core.splitIndex false && git update-index --no-split-index`"
    } else {
        return anyhow!(
            "cannot read git's index: {}. Pass `--head HEAD` to compare commits",
            error.message()
        );
    };
    anyhow!("{cure}, or pass `--head HEAD` to compare commits")
}
