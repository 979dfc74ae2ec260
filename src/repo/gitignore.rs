//! Which paths git would ignore, by the `.gitignore` files alone.

use std::sync::Arc;

use bstr::ByteSlice;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::path::RepoPath;
use super::tree::is_cache;
use crate::memo::Memo;

#[derive(Default)]
pub(super) struct IgnoreFiles {
    /// The `.gitignore` of each directory that has been asked about.
    parsed: Memo<RepoPath, Option<Arc<Gitignore>>>,
    /// Many roots ask about the same places above them.
    answers: Memo<RepoPath, bool>,
}

impl IgnoreFiles {
    /// Whether git would ignore a file or a directory at `path`. `read` gives the bytes of a regular file.
    pub(super) fn ignores(
        &self,
        path: &RepoPath,
        read: impl Fn(&RepoPath) -> Option<Vec<u8>>,
    ) -> bool {
        self.answers
            .get(path.clone(), || self.apply_rules(path, read))
    }

    fn apply_rules(&self, path: &RepoPath, read: impl Fn(&RepoPath) -> Option<Vec<u8>>) -> bool {
        if path.components().any(is_cache) {
            return true;
        }
        // Git walks down from the top and never enters an ignored directory, so no rule can bring back what lies in one.
        let mut in_force = Vec::new();
        let mut here = RepoPath::top();
        for name in path.components() {
            let file = self.parsed.get(here.clone(), || {
                let bytes = read(&here.child(".gitignore"))?;
                parse(&bytes).map(Arc::new)
            });
            if let Some(file) = file {
                in_force.push((here.clone(), file));
            }
            here = here.child(name);
            if excludes(&in_force, &here, Kind::Directory) {
                return true;
            }
        }
        excludes(&in_force, path, Kind::File)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    File,
    Directory,
}

/// The deepest file that has a rule for `path` decides. `files` come with their directories, from the top down.
fn excludes(files: &[(RepoPath, Arc<Gitignore>)], path: &RepoPath, kind: Kind) -> bool {
    for (dir, file) in files.iter().rev() {
        let rule = file.matched(path.relative_to(dir), kind == Kind::Directory);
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
