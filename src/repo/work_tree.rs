//! The work tree as `git add -A` would record it.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use git2::{Delta, DiffOptions, FileMode, IndexEntryExtendedFlag, Repository};
use rustc_hash::FxHashSet;

use super::tree::{Content, Dir, Node};

/// The index, with what differs on disk laid over it. Unchanged files are read from git, so a sparse checkout is whole.
pub(super) fn read(repository: &Repository) -> Result<Dir> {
    let index = repository.index().map_err(explain_index)?;
    let mut outside_checkout = FxHashSet::default();
    let mut staged = Vec::with_capacity(index.len());
    let mut unmerged = Vec::new();
    for entry in index.iter() {
        let path = String::from_utf8_lossy(&entry.path).into_owned();
        let flags = IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended);
        if flags.is_skip_worktree() {
            outside_checkout.insert(path.clone());
        }
        let stage = (entry.flags >> 12) & 3;
        if stage == 0 && !flags.is_intent_to_add() {
            staged.push((path, Node::from_git(entry.mode, entry.id.into())));
        } else {
            unmerged.push((path, entry.mode));
        }
    }

    let mut options = DiffOptions::new();
    options
        .include_untracked(true)
        .recurse_untracked_dirs(true)
        .include_typechange(true)
        .include_unreadable(true);
    let mut on_disk: BTreeMap<String, Option<Node>> = BTreeMap::new();
    for (path, mode) in unmerged {
        let exists = repository
            .workdir()
            .is_some_and(|top| top.join(&path).symlink_metadata().is_ok());
        on_disk.insert(path, exists.then(|| disk_node(mode)));
    }
    for delta in repository
        .diff_index_to_workdir(Some(&index), Some(&mut options))?
        .deltas()
    {
        let (old, new) = (delta.old_file(), delta.new_file());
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
            (_, FileMode::Commit | FileMode::Tree) => Some(Node::Submodule(None)),
            (_, mode) => Some(disk_node(mode.into())),
        };
        on_disk.insert(path, node);
    }

    if !on_disk.is_empty() {
        staged.retain(|(path, _)| !on_disk.contains_key(path));
        staged.extend(
            on_disk
                .into_iter()
                .filter_map(|(path, node)| Some((path, node?))),
        );
    }
    // Cheap on runs that are sorted already. An index that ignores case comes in another order.
    staged.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(Dir::from_sorted_files(staged))
}

fn disk_node(mode: u32) -> Node {
    if mode == u32::from(FileMode::Commit) {
        Node::Submodule(None)
    } else {
        Node::from_mode(mode, Content::OnDisk)
    }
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
