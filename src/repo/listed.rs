//! Changes that the user lists, in place of a diff.

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;

use super::changes::{Change, ChangeKind, Differs, diff_under};
use super::path::RepoPath;
use super::snapshot::Snapshot;
use super::tree::{Node, is_cache};

/// The changes that `list` names, sorted by path. A directory stands for every file beneath it.
pub(crate) fn listed_changes(
    list: &[u8],
    base: Option<&Snapshot>,
    head: &Snapshot,
) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for path in parse(list, head)? {
        if path.components().any(is_cache) {
            continue;
        }
        let seen = match base {
            Some(base) => diff_under(base, head, &path),
            None => Vec::new(),
        };
        if seen.is_empty() {
            changes.extend(assumed_changes(path, head));
        } else {
            changes.extend(seen);
        }
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    changes.dedup_by(|a, b| a.path == b.path);
    Ok(changes)
}

/// The user says that `path` changed, and we cannot see how. So it may have changed in every way.
fn assumed_changes(path: RepoPath, head: &Snapshot) -> Vec<Change> {
    let modified = |path, node: &Node| Change {
        path,
        kind: ChangeKind::Modified,
        differs: Differs::WHOLLY,
        redirects: node.redirects(),
    };
    if let Some(node) = head.find(&path) {
        let mut changes = Vec::new();
        head.for_each_leaf(&path, node, &mut |leaf, node| {
            changes.push(modified(leaf, node));
        });
        return changes;
    }
    for above in path.ancestors() {
        if let Some(node) = head.find(&above)
            && node.redirects()
        {
            return vec![modified(above, node)];
        }
    }
    // With no extension, it may have been a directory or a link to one.
    let redirects = !path.name().contains('.');
    vec![Change {
        path,
        kind: ChangeKind::Deleted,
        differs: Differs::WHOLLY,
        redirects,
    }]
}

fn parse(list: &[u8], head: &Snapshot) -> Result<Vec<RepoPath>> {
    if list.starts_with(b"\xff\xfe") || list.starts_with(b"\xfe\xff") {
        bail!("the list is UTF-16, as PowerShell's `>` writes it. Save it as UTF-8");
    }
    let list = list.strip_prefix("\u{feff}".as_bytes()).unwrap_or(list);
    let is_nul_separated = list.contains(&0);
    let lines: Vec<&[u8]> = if is_nul_separated {
        list.split_str("\0").collect()
    } else {
        list.lines().flat_map(|line| line.split_str("\r")).collect()
    };

    let mut paths = Vec::new();
    for (index, line) in lines.into_iter().enumerate() {
        if line.trim().is_empty() {
            continue;
        }
        let mut name = line.to_str_lossy().into_owned();
        // A name is taken to the letter when such a file exists. Otherwise it may be quoted, padded or from Windows.
        if !is_nul_separated && !exists(&name, head) {
            let trimmed = name.trim();
            name = unquote(trimmed).unwrap_or_else(|| trimmed.replace('\\', "/"));
        }
        let path = parse_name(&name, head).with_context(|| format!("line {}", index + 1))?;
        paths.push(path);
    }
    Ok(paths)
}

/// Refuses the usual mistakes, which would otherwise pass for a deleted file and select nothing.
fn parse_name(name: &str, head: &Snapshot) -> Result<RepoPath> {
    if !exists(name, head) {
        if starts_with_status(name) {
            bail!("{name:?} starts with a status. Use `git diff --name-only --no-renames`");
        }
        if holds_several_paths(name, head) {
            bail!("this looks like several paths. Put each on a line of its own");
        }
    }
    match RepoPath::parse(name) {
        Some(path) if !name.starts_with('/') => Ok(path),
        _ => bail!("{name:?} is absolute or leaves the repository. Give paths relative to its top"),
    }
}

fn exists(name: &str, head: &Snapshot) -> bool {
    RepoPath::parse(name).is_some_and(|path| head.find(&path).is_some())
}

/// `git diff --name-status` puts a status such as `M` or `R100` and a tab before each path.
fn starts_with_status(name: &str) -> bool {
    name.split_once('\t')
        .is_some_and(|(status, _)| status.len() <= "R100".len())
}

/// A JSON array, or the names of files with spaces or commas between them.
fn holds_several_paths(name: &str, head: &Snapshot) -> bool {
    let files = name
        .split([' ', ','])
        .filter(|part| part.contains('.') && exists(part, head));
    name.starts_with("[\"") || files.count() > 1
}

/// Undoes the C-style quoting that git gives to names with accents or control characters.
fn unquote(name: &str) -> Option<String> {
    let mut quoted = name.strip_prefix('"')?.strip_suffix('"')?.bytes();
    let mut bytes = Vec::new();
    while let Some(byte) = quoted.next() {
        if byte != b'\\' {
            bytes.push(byte);
            continue;
        }
        let unescaped = match quoted.next() {
            Some(first @ b'0'..=b'3') => {
                let digits = [first, quoted.next()?, quoted.next()?];
                u8::from_str_radix(digits.to_str().ok()?, 8).ok()?
            }
            Some(b'a') => 0x07,
            Some(b'b') => 0x08,
            Some(b't') => b'\t',
            Some(b'n') => b'\n',
            Some(b'v') => 0x0b,
            Some(b'f') => 0x0c,
            Some(b'r') => b'\r',
            Some(other) => other,
            None => b'\\',
        };
        bytes.push(unescaped);
    }
    Some(bytes.to_str_lossy().into_owned())
}
