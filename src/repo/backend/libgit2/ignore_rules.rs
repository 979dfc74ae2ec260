//! The ignore rules that libgit2 reads otherwise than git does.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use git2::Repository;
use rustc_hash::FxHashSet;

use crate::repo::backend::{NeedsProgram, variable};

pub(super) struct IgnoreRules<'a> {
    repository: &'a Repository,
    top: &'a Path,
    checked_dirs: FxHashSet<PathBuf>,
}

impl<'a> IgnoreRules<'a> {
    pub(super) fn new(repository: &'a Repository, top: &'a Path) -> Self {
        Self {
            repository,
            top,
            checked_dirs: FxHashSet::default(),
        }
    }

    /// Fails unless libgit2 can be trusted with every rule that may apply to `path`.
    pub(super) fn ensure_understood(&mut self, path: &Path) -> Result<(), NeedsProgram> {
        for dir in path.ancestors().skip(1) {
            if !self.checked_dirs.insert(dir.to_owned()) {
                break;
            }
            let gitignore = self.top.join(dir).join(".gitignore");
            // Git does not follow it.
            if gitignore.is_symlink() {
                return Err(self.refuse(&gitignore, "is a link"));
            }
            self.check_file(&gitignore)?;
            if dir.as_os_str().is_empty() {
                self.check_file(&self.repository.commondir().join("info/exclude"))?;
                if let Some(file) = self.users_file() {
                    self.check_file(&file)?;
                }
            }
        }
        Ok(())
    }

    fn check_file(&self, file: &Path) -> Result<(), NeedsProgram> {
        let rules = fs::read(file).unwrap_or_default();
        let rules = rules.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&rules);
        match rules.lines().find_map(misread_part) {
            Some(part) => Err(self.refuse(file, &format!("has a rule with {part}"))),
            None => Ok(()),
        }
    }

    fn refuse(&self, file: &Path, why: &str) -> NeedsProgram {
        let file = file.strip_prefix(self.top).unwrap_or(file).display();
        NeedsProgram(format!("{file} {why}"))
    }

    fn users_file(&self) -> Option<PathBuf> {
        if let Ok(path) = self.repository.config().ok()?.get_path("core.excludesFile") {
            return Some(self.top.join(path));
        }
        let config_home = match variable("XDG_CONFIG_HOME") {
            Some(dir) => PathBuf::from(dir),
            None => std::env::home_dir()?.join(".config"),
        };
        Some(config_home.join("git/ignore"))
    }
}

fn misread_part(line: &[u8]) -> Option<&'static str> {
    let rule = line.trim_end_with(|c| c == ' ');
    let mut names = rule.split_str("/");
    if rule.starts_with(b"#") {
        None
    } else if rule.starts_with(b"!") {
        // libgit2 drops it unless it sees which earlier rule of the same file it undoes.
        Some("`!`")
    } else if rule.iter().any(u8::is_ascii_control) {
        Some("a tab or another control character")
    } else if rule.ends_with(b"\\") {
        Some("a backslash at its end")
    } else if rule.ends_with(b"/") && rule.iter().all(|byte| b"*/".contains(byte)) {
        // libgit2 lets `*/` match the top itself, and so ignores the files there.
        Some("nothing but wildcards for directories")
    } else if rule.contains(&b'/') && names.any(|name| name != b"**" && name.contains_str("**")) {
        Some("`**` inside a name")
    } else {
        None
    }
}
