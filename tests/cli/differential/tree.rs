//! A repository's files, in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::Repo;

#[derive(Clone, PartialEq)]
pub enum Entry {
    File {
        text: String,
        executable: bool,
    },
    /// Points at the first of `targets`. The others would do as well.
    Link {
        targets: Vec<String>,
    },
}

impl Entry {
    pub fn file(text: impl Into<String>) -> Self {
        Self::File {
            text: text.into(),
            executable: false,
        }
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Tree(pub BTreeMap<String, Entry>);

/// The files that exist, and those that would make sense to add.
#[derive(Clone, Default)]
pub struct World {
    pub tree: Tree,
    pub spare: Tree,
}

impl Tree {
    /// Turns a work tree that holds `old` into this one.
    pub fn write_over(&self, old: &Self, repo: &Repo) {
        for path in old.0.keys().filter(|path| !self.0.contains_key(*path)) {
            repo.delete(path);
            // As after a checkout, no empty directory stays.
            for dir in repo.top().join(path).ancestors().skip(1) {
                if fs::remove_dir(dir).is_err() {
                    break;
                }
            }
        }
        for (path, entry) in self
            .0
            .iter()
            .filter(|(path, entry)| old.0.get(*path) != Some(entry))
        {
            match entry {
                Entry::Link { targets } => {
                    repo.link(path, &targets[0]);
                }
                Entry::File { text, executable } => {
                    let mode = fs::Permissions::from_mode(if *executable { 0o755 } else { 0o644 });
                    fs::set_permissions(repo.write(path, text).top().join(path), mode).unwrap();
                }
            }
        }
    }

    /// The paths at which the two differ.
    pub fn difference<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a str> {
        let paths = self.0.keys().chain(other.0.keys());
        paths
            .filter(|path| self.0.get(*path) != other.0.get(*path))
            .map(String::as_str)
            .collect()
    }

    pub fn has_dangling_link(&self) -> bool {
        self.0.iter().any(|(path, entry)| {
            let Entry::Link { targets } = entry else {
                return false;
            };
            let mut parts: Vec<&str> = path.split('/').collect();
            for part in [".."].into_iter().chain(targets[0].split('/')) {
                if part == ".." {
                    parts.pop();
                } else {
                    parts.push(part)
                }
            }
            let target = parts.join("/");
            !self
                .0
                .keys()
                .any(|path| *path == target || path.starts_with(&format!("{target}/")))
        })
    }
}
