//! The index, and how the disk differs from it.

use anyhow::{Context, Result, ensure};
use bstr::{BStr, ByteSlice};

use super::command::{complaint, output_of, run};
use super::{Program, locate};
use crate::repo::backend::{Backend, IndexEntry, Start, Status, Unstaged, unreadable_on_disk};
use crate::repo::id::ObjectId;
use crate::repo::tree::{Node, is_in_cache, is_submodule_mode};

pub(super) fn index(program: &Program) -> Result<Vec<IndexEntry>> {
    let mut git = program.git();
    git.args(["ls-files", "-z", "-t", "--stage"]);
    let listing = output_of(&mut git, b"").context("cannot read git's index")?;
    records(&listing)
        .map(|record| parse_index_entry(record).with_context(|| not_understood(record)))
        .collect()
}

/// `TAG MODE ID STAGE\tPATH`. A file added with `git add -N` has the empty blob here.
fn parse_index_entry(record: &[u8]) -> Option<IndexEntry> {
    let (fields, path) = record.split_once_str("\t")?;
    let [tag, mode, id, stage] = fields.to_str().ok()?.split(' ').collect::<Vec<_>>()[..] else {
        return None;
    };
    let id = ObjectId::from_hex(id)?;
    Some(IndexEntry {
        path: path.into(),
        mode: u32::from_str_radix(mode, 8).ok()?,
        id: (stage == "0").then_some(id),
        is_outside_checkout: tag == "S",
    })
}

/// It shows no changes within submodules.
pub(super) fn read(program: &Program) -> Result<Status> {
    let mut git = program.git();
    git.args(["status", "--porcelain=v2", "-z", "--no-renames"])
        .arg("--untracked-files=all")
        // In a submodule git would run the filters that are configured there.
        .arg("--ignore-submodules=dirty");
    let output = run(&mut git, b"")?;
    ensure_all_was_read(&output.stderr.to_str_lossy())?;
    ensure!(
        output.status.success(),
        "cannot read the work tree: {}",
        complaint(&output)
    );

    let mut status = Status {
        start: Start::Head,
        staged: Vec::new(),
        unstaged: Vec::new(),
    };
    for record in records(&output.stdout) {
        add_record(&mut status, record).with_context(|| not_understood(record))?;
    }
    Ok(status)
}

/// Git only warns of what it cannot open, and goes on without it.
fn ensure_all_was_read(stderr: &str) -> Result<()> {
    for line in stderr.lines() {
        let Some((subject, cause)) = line.rsplit_once(": ") else {
            continue;
        };
        let path = match subject.strip_prefix("warning: could not open directory '") {
            Some(quoted) => quoted.trim_end_matches(['\'', '/']),
            // An entry of the index that cannot be examined is named with no preamble.
            None if cause == "Permission denied" && !subject.contains(": ") => subject,
            None => continue,
        };
        if !is_in_cache(path.as_bytes()) {
            return Err(unreadable_on_disk(path, cause));
        }
    }
    Ok(())
}

/// `None` when the record is not understood.
fn add_record(status: &mut Status, record: &[u8]) -> Option<()> {
    let mode = |octal: &[u8]| u32::from_str_radix(octal.to_str().ok()?, 8).ok();
    match record.split_once_str(" ")? {
        // A header, such as the count of stashes.
        (b"#", _) => {}
        // A directory is listed whole only when it is a repository of its own.
        (b"?", path) => status.unstaged.push(match path.strip_suffix(b"/") {
            Some(dir) => (dir.into(), Unstaged::Repository(None)),
            None => (path.into(), Unstaged::Untracked),
        }),
        // `XY SUBMODULE HEAD_MODE INDEX_MODE DISK_MODE HEAD_ID INDEX_ID PATH`
        (b"1", change) => {
            let fields: Vec<&[u8]> = change.splitn_str(8, " ").collect();
            let [
                [in_index, on_disk],
                _,
                _,
                index_mode,
                disk_mode,
                _,
                id,
                path,
            ] = fields[..]
            else {
                return None;
            };
            if *in_index != b'.' {
                let node =
                    Node::from_git(mode(index_mode)?, ObjectId::from_hex(id.to_str().ok()?)?);
                status
                    .staged
                    .push((path.into(), (*in_index != b'D').then_some(node)));
            }
            if *on_disk != b'.' {
                status
                    .unstaged
                    .push((path.into(), with_mode(mode(disk_mode)?)));
            }
        }
        // A conflict: `XY SUBMODULE MODE MODE MODE DISK_MODE ID ID ID PATH`
        (b"u", conflict) => {
            let fields: Vec<&[u8]> = conflict.splitn_str(10, " ").collect();
            let [_, _, _, _, _, disk_mode, _, _, _, path] = fields[..] else {
                return None;
            };
            status
                .unstaged
                .push((path.into(), with_mode(mode(disk_mode)?)));
        }
        _ => return None,
    }
    Some(())
}

fn with_mode(disk_mode: u32) -> Unstaged {
    match disk_mode {
        0 => Unstaged::Deleted,
        mode if is_submodule_mode(mode) => Unstaged::Repository(None),
        mode => Unstaged::Modified(mode),
    }
}

/// Whether nothing differs from `HEAD`: in the index, on disk or in a submodule.
fn is_clean(program: &Program) -> Result<bool> {
    let status = read(program)?;
    let mut is_clean = status.staged.is_empty() && status.unstaged.is_empty();
    for entry in index(program)? {
        if is_submodule_mode(entry.mode)
            && let Some(checkout) = read_submodule(program, entry.path.as_ref())?
        {
            is_clean &= matches!(checkout, Unstaged::Repository(Some(_)));
        }
    }
    Ok(is_clean)
}

/// `None` when the submodule is not checked out.
pub(super) fn read_submodule(outer: &Program, path: &BStr) -> Result<Option<Unstaged>> {
    let outer_top = outer.location.top.as_ref();
    let top = outer_top
        .context("there is no work tree")?
        .join(path.to_path_lossy());
    if top.is_symlink() || !top.join(".git").exists() {
        return Ok(None);
    }
    let commit_if_clean = || -> Result<Option<ObjectId>> {
        let inner = Program::at(locate::submodule(&top, outer.location.id_format))?;
        if is_clean(&inner)? {
            Ok(inner.head())
        } else {
            Ok(None)
        }
    };
    let commit = commit_if_clean().with_context(|| format!("in the submodule {path}"))?;
    Ok(Some(Unstaged::Repository(commit)))
}

fn records(listing: &[u8]) -> impl Iterator<Item = &[u8]> {
    listing.split_str("\0").filter(|record| !record.is_empty())
}

fn not_understood(record: &[u8]) -> String {
    format!("cannot understand git's line {:?}", record.as_bstr())
}
