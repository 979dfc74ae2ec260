//! Which paths git would ignore, by the `.gitignore` files alone.

use std::sync::Arc;

use bstr::ByteSlice;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::path::RepoPath;
use super::tree::is_cache;
use crate::memo::Memo;

pub(super) const FILE_NAME: &str = ".gitignore";

#[derive(Default)]
pub(super) struct IgnoreFiles {
    /// The `.gitignore` files that have been asked about, by their directories.
    parsed: Memo<RepoPath, Option<Arc<Gitignore>>>,
    /// Many roots ask about the same places above them.
    answers: Memo<RepoPath, bool>,
}

impl IgnoreFiles {
    /// Whether git would ignore a file or a directory at `path`.
    ///
    /// `holders` are the directories above it that have a `.gitignore`, from the top down, and `read` gives such a file.
    pub(super) fn ignores(
        &self,
        path: &RepoPath,
        holders: &[RepoPath],
        read: impl Fn(&RepoPath) -> Option<Vec<u8>>,
    ) -> bool {
        if path.components().any(is_cache) {
            return true;
        }
        if holders.is_empty() {
            return false;
        }
        self.answers.get(path.clone(), || {
            let parsed = |dir: &RepoPath| {
                self.parsed.get(dir.clone(), || {
                    parse(&read(&dir.child(FILE_NAME))?).map(Arc::new)
                })
            };
            let files: Vec<_> = holders
                .iter()
                .filter_map(|dir| Some((dir, parsed(dir)?)))
                .collect();
            // Git never enters an ignored directory, so no rule can bring back what lies in one.
            let mut dirs = path.ancestors().take_while(|dir| !dir.is_top());
            dirs.any(|dir| excludes(&files, &dir, Kind::Directory))
                || excludes(&files, path, Kind::File)
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    File,
    Directory,
}

/// The deepest file that has a rule for `path` decides. `files` come with their directories, from the top down.
fn excludes(files: &[(&RepoPath, Arc<Gitignore>)], path: &RepoPath, kind: Kind) -> bool {
    for (dir, file) in files.iter().rev() {
        let Some(relative) = dir.strip_from(path).filter(|rest| !rest.is_empty()) else {
            continue;
        };
        let rule = file.matched(relative, kind == Kind::Directory);
        if !rule.is_none() {
            return rule.is_ignore();
        }
    }
    false
}

fn parse(bytes: &[u8]) -> Option<Gitignore> {
    let text = bytes.to_str_lossy();
    let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
    for line in text.split('\n') {
        let line = line.strip_suffix('\r').unwrap_or(line);
        // To git, a malformed pattern matches nothing and the other lines still count.
        builder.add_line(None, &escape_braces(line)).ok();
    }
    builder.build().ok()
}

/// The matcher reads `{a,b}` as a choice, but git reads it to the letter.
fn escape_braces(line: &str) -> String {
    let mut escaped = String::with_capacity(line.len());
    let mut follows_backslash = false;
    for c in line.chars() {
        if matches!(c, '{' | '}') && !follows_backslash {
            escaped.push('\\');
        }
        escaped.push(c);
        follows_backslash = c == '\\' && !follows_backslash;
    }
    escaped
}
