//! Changes that the user lists, in place of a diff.

use std::borrow::Cow;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;

use super::changes::Pair;
use super::tree::is_cache;
use super::{Change, ChangeKind, Differs, RepoPath, Snapshot};

/// The changes that `list` names, sorted by path. A directory stands for every file beneath it.
pub(crate) fn listed_changes(
    list: &[u8],
    base: Option<&Snapshot>,
    head: &Snapshot,
) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for path in parse(list, head)?
        .into_iter()
        .filter(|path| !path.components().any(is_cache))
    {
        let before = changes.len();
        if let Some(base) = base {
            Pair { base, head }.compare(&path, base.node(&path), head.node(&path), &mut changes);
        }
        if changes.len() > before {
            continue;
        }
        // The user's word that it changed stands, though we cannot see how.
        let mut assume = |path, kind, redirects| {
            changes.push(Change {
                path,
                kind,
                differs: Differs::WHOLLY,
                redirects,
            })
        };
        match head.node(&path) {
            Some(node) => head.for_each_leaf(&path, node, &mut |path, node| {
                assume(path, ChangeKind::Modified, node.redirects())
            }),
            None => match path
                .ancestors()
                .find(|above| head.node(above).is_some_and(super::Node::redirects))
            {
                Some(link_or_submodule) => assume(link_or_submodule, ChangeKind::Modified, true),
                // With no extension, it may have been a directory or a link to one.
                None => assume(
                    path.clone(),
                    ChangeKind::Deleted,
                    !path.name().contains('.'),
                ),
            },
        }
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    changes.dedup_by(|a, b| a.path == b.path);
    Ok(changes)
}

fn parse(list: &[u8], head: &Snapshot) -> Result<Vec<RepoPath>> {
    if list.starts_with(b"\xff\xfe") || list.starts_with(b"\xfe\xff") {
        bail!("the list is UTF-16, as PowerShell's `>` writes it. Save it as UTF-8");
    }
    let list = list.strip_prefix("\u{feff}".as_bytes()).unwrap_or(list);
    let is_nul_separated = list.contains(&0);
    let names: Vec<&[u8]> = match is_nul_separated {
        true => list.split_str("\0").collect(),
        false => list.lines().flat_map(|line| line.split_str("\r")).collect(),
    };
    let exists = |name: &str| RepoPath::parse(name).is_some_and(|path| head.node(&path).is_some());
    let mut paths = Vec::new();
    for (index, name) in names
        .into_iter()
        .enumerate()
        .filter(|(_, name)| !name.trim().is_empty())
    {
        let mut name = name.to_str_lossy();
        // A name is taken to the letter when such a file exists; otherwise it is as people and git write names.
        if !is_nul_separated && !exists(&name) {
            name =
                Cow::Owned(unquote(name.trim()).unwrap_or_else(|| name.trim().replace('\\', "/")));
        }
        if name
            .split_once('\t')
            .is_some_and(|(status, _)| status.len() <= 4)
            && !exists(&name)
        {
            bail!(
                "line {}: {name:?} starts with a status. Use `git diff --name-only --no-renames`",
                index + 1
            );
        }
        let holds_several = name.starts_with("[\"")
            || name
                .split([' ', ','])
                .filter(|part| part.contains('.') && exists(part))
                .count()
                > 1;
        if holds_several && !exists(&name) {
            bail!(
                "line {}: this looks like several paths. Put each on a line of its own",
                index + 1
            );
        }
        let path = RepoPath::parse(&name).filter(|_| !name.starts_with('/'));
        paths.push(path.with_context(|| {
            format!("line {}: {name:?} is absolute or leaves the repository. Give paths relative to its top", index + 1)
        })?);
    }
    Ok(paths)
}

/// Undoes the C-style quoting that git gives to names with accents or control characters.
fn unquote(name: &str) -> Option<String> {
    let mut quoted = name.strip_prefix('"')?.strip_suffix('"')?.bytes();
    let mut bytes = Vec::new();
    while let Some(byte) = quoted.next() {
        bytes.push(
            match (byte, (byte == b'\\').then(|| quoted.next()).flatten()) {
                (_, Some(first @ b'0'..=b'3')) => {
                    u8::from_str_radix([first, quoted.next()?, quoted.next()?].to_str().ok()?, 8)
                        .ok()?
                }
                (_, Some(letter)) => b"abtnvfr"
                    .find_byte(letter)
                    .map_or(letter, |index| 7 + index as u8),
                (plain, None) => plain,
            },
        );
    }
    Some(bytes.to_str_lossy().into_owned())
}
