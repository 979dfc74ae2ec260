//! A scratch copy of a real repository. It borrows the original's objects and never writes there.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use regex::Regex;

use crate::git::{git, git_with_input, isolated, output};
use crate::subject::{Subject, Targets, editable_files};

pub fn subject(original: &Path, store: &Path, binary: &Path) -> Result<Subject> {
    let original = fs::canonicalize(original)
        .with_context(|| format!("no clone at {}", original.display()))?;
    let head = git(&original, &["rev-parse", "HEAD"])?.trim().to_owned();
    let name = format!(
        "{}@{head:.7}",
        original.file_name().unwrap_or_default().display()
    );
    Subject::open(store, name, |top| {
        output(
            isolated(top, "git")
                .args(["clone", "-q", "--shared", "--no-checkout"])
                .arg(&original)
                .arg("."),
        )?;
        check_out(top, &head)?;
        let files = editable_files(top)?;
        Ok(Targets {
            one_file: file_of_a_root(top, binary, &files)?,
            shared: most_shared_file(top, binary, &files)?,
            moved: None,
        })
    })
}

/// Puts `main` at `head` and checks it out. Files whose blobs the original lacks are left out, as in a sparse checkout.
fn check_out(top: &Path, head: &str) -> Result<()> {
    git(top, &["update-ref", "refs/heads/main", head])?;
    git(top, &["symbolic-ref", "HEAD", "refs/heads/main"])?;
    git(top, &["read-tree", "HEAD"])?;
    let listing = git(
        top,
        &[
            "ls-files",
            "-z",
            "--format=%(objectmode) %(objectname) %(path)",
        ],
    )?;
    let files = listing
        .split_terminator('\0')
        .filter(|entry| !entry.starts_with("160000"));
    let blobs: Vec<(&str, &str)> = files
        .filter_map(|entry| entry.split_once(' ')?.1.split_once(' '))
        .collect();
    let ids: String = blobs.iter().flat_map(|&(id, _)| [id, "\n"]).collect();
    let checked = git_with_input(top, &["cat-file", "--batch-check"], &ids)?;
    let missing: HashSet<&str> = checked
        .lines()
        .filter_map(|line| line.strip_suffix(" missing"))
        .collect();
    let absent: String = blobs
        .iter()
        .filter(|(id, _)| missing.contains(id))
        .flat_map(|&(_, path)| [path, "\0"])
        .collect();
    git_with_input(
        top,
        &["update-index", "--skip-worktree", "-z", "--stdin"],
        &absent,
    )?;
    git(top, &["checkout-index", "-a", "-u"])?;
    Ok(())
}

/// A file of the root in the middle of the list.
fn file_of_a_root(top: &Path, binary: &Path, files: &[String]) -> Result<String> {
    let listed =
        output(isolated(top, binary).args(["--all", "--base", "main", "--format", "targets"]))?;
    let mut roots: Vec<String> = serde_json::from_str(&listed)?;
    roots.sort();
    let file = roots
        .iter()
        .skip(roots.len() / 2)
        .find_map(|root| first_file_in(root, files));
    file.context("the repository has no root with a file to edit")
}

/// A file of the local module with the most callers, or else the `terragrunt.hcl` with the most units beneath it.
/// One whose users are no roots is passed over.
fn most_shared_file(top: &Path, binary: &Path, files: &[String]) -> Result<Option<String>> {
    let call = Regex::new(r#"(?m)^\s*source\s*=\s*"(\.\.?/[^"]*)""#)?;
    let known: HashSet<&str> = files.iter().map(String::as_str).collect();
    let mut users: BTreeMap<String, HashSet<&str>> = BTreeMap::new();
    for file in files {
        let text = String::from_utf8_lossy(&fs::read(top.join(file))?).into_owned();
        let dir = parent(file);
        for (_, [source]) in call.captures_iter(&text).map(|found| found.extract()) {
            users.entry(join(dir, source)).or_default().insert(dir);
        }
        if text.contains("find_in_parent_folders()") {
            let mut above =
                std::iter::successors(Some(dir), |dir| (*dir != ".").then(|| parent(dir))).skip(1);
            if let Some(holder) =
                above.find(|dir| known.contains(join(dir, "terragrunt.hcl").as_str()))
            {
                users.entry(holder.to_owned()).or_default().insert(dir);
            }
        }
    }
    let candidates: BTreeSet<(usize, String)> = users
        .iter()
        .filter_map(|(dir, users)| Some((users.len(), first_file_in(dir, files)?)))
        .collect();
    for (_, file) in candidates.into_iter().rev() {
        if selects_a_root(top, binary, &file)? {
            return Ok(Some(file));
        }
    }
    Ok(None)
}

fn selects_a_root(top: &Path, binary: &Path, file: &str) -> Result<bool> {
    let list = tempfile::NamedTempFile::new()?;
    fs::write(&list, file)?;
    let listed = output(
        isolated(top, binary)
            .arg("--changed-files")
            .arg(list.path()),
    )?;
    Ok(!listed.is_empty())
}

fn first_file_in(dir: &str, files: &[String]) -> Option<String> {
    let is_loaded = |file: &str| file.ends_with(".tf") || file.ends_with("terragrunt.hcl");
    files
        .iter()
        .find(|file| parent(file) == dir && is_loaded(file))
        .cloned()
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or(".", |(dir, _)| dir)
}

fn join(dir: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in dir.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop();
            }
            name => parts.push(name),
        }
    }
    parts.join("/")
}
