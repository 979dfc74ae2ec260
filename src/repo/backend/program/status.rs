//! The index, and how the disk differs from it.

use anyhow::{Context, Result, bail, ensure};
use bstr::{BString, ByteSlice};

use super::command::{complaint, output_of, run};
use super::{Program, locate};
use crate::repo::backend::{Backend, IndexEntry, Unstaged, unreadable_on_disk};
use crate::repo::id::ObjectId;
use crate::repo::tree::{is_in_cache, is_submodule_mode};

pub(super) fn index(program: &Program) -> Result<Vec<IndexEntry>> {
    let mut git = program.git();
    git.args(["ls-files", "-z", "-t", "--stage"]);
    let listing = output_of(&mut git, b"").context("cannot read git's index")?;
    records(&listing)
        .map(|record| parse_index_entry(record).with_context(|| not_understood(record)))
        .collect()
}

/// `TAG MODE ID STAGE\tPATH`. A file added with `git add -N` has the empty blob here, and the status corrects that.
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

pub(super) struct Status {
    pub(super) unstaged: Vec<(BString, Unstaged)>,
    /// Whether nothing differs from `HEAD`, in the index or on disk.
    is_clean: bool,
}

pub(super) fn read(program: &Program, index: &[IndexEntry]) -> Result<Status> {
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
        unstaged: Vec::new(),
        is_clean: true,
    };
    for record in records(&output.stdout) {
        // A header, such as the count of stashes.
        if record.starts_with(b"#") {
            continue;
        }
        status.is_clean = false;
        status.unstaged.extend(parse_change(record)?);
    }
    for entry in index {
        if is_submodule_mode(entry.mode)
            && let Some(checkout) = read_submodule(program, entry)?
        {
            status.is_clean &= matches!(checkout, Unstaged::Repository(Some(_)));
            status.unstaged.push((entry.path.clone(), checkout));
        }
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

/// `None` when the change is only staged, or is a conflict, which the index shows.
fn parse_change(record: &[u8]) -> Result<Option<(BString, Unstaged)>> {
    if let Some(path) = record.strip_prefix(b"? ") {
        // A directory is listed whole only when it is a repository of its own.
        return Ok(Some(match path.strip_suffix(b"/") {
            Some(dir) => (dir.into(), Unstaged::Repository(None)),
            None => (path.into(), Unstaged::Untracked),
        }));
    }
    if record.starts_with(b"u ") {
        return Ok(None);
    }
    // `1 XY SUBMODULE HEAD_MODE INDEX_MODE DISK_MODE HEAD_ID INDEX_ID PATH`
    let fields: Vec<&[u8]> = record.splitn_str(9, " ").collect();
    let [b"1", [_, on_disk], _, _, _, mode, _, _, path] = fields[..] else {
        bail!(not_understood(record));
    };
    let mode = u32::from_str_radix(&mode.to_str_lossy(), 8)?;
    let unstaged = match on_disk {
        b'.' => return Ok(None),
        b'D' => Unstaged::Deleted,
        _ if is_submodule_mode(mode) => Unstaged::Repository(None),
        _ => Unstaged::Modified(mode),
    };
    Ok(Some((path.into(), unstaged)))
}

/// `None` when the submodule is not checked out.
fn read_submodule(outer: &Program, entry: &IndexEntry) -> Result<Option<Unstaged>> {
    let outer_top = outer.location.top.as_ref();
    let top = outer_top
        .context("there is no work tree")?
        .join(entry.path.to_path_lossy());
    if top.is_symlink() || !top.join(".git").exists() {
        return Ok(None);
    }
    let commit_if_clean = || -> Result<Option<ObjectId>> {
        let inner = Program::at(locate::submodule(&top, outer.location.id_format))?;
        if read(&inner, &index(&inner)?)?.is_clean {
            Ok(inner.head())
        } else {
            Ok(None)
        }
    };
    let commit = commit_if_clean().with_context(|| format!("in the submodule {}", entry.path))?;
    Ok(Some(Unstaged::Repository(commit)))
}

fn records(listing: &[u8]) -> impl Iterator<Item = &[u8]> {
    listing.split_str("\0").filter(|record| !record.is_empty())
}

fn not_understood(record: &[u8]) -> String {
    format!("cannot understand git's line {:?}", record.as_bstr())
}
