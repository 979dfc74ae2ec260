//! Paths in arguments that we know nothing else about: a Helm chart, a build context, a script in a command.
//!
//! This is the one rule for which text counts as a path. [`crate::load::facts`] relies on its first condition: the text
//! holds a separator, or its [`Role`] takes a path.

use std::sync::Arc;

use super::charts;
use crate::eval::{CHECKOUT, HOLE, Lost, Value};
use crate::graph::{Aspect, FileGlob};
use crate::load::location::{Location, split_at_wildcard};
use crate::load::role::{Role, is_never_read};
use crate::load::view::{Origin, View};
use crate::repo::{PathPattern, RepoPath};

/// No file system takes a longer path.
pub(super) const LONGEST_PATH: usize = 4096;

#[derive(Clone, Copy)]
pub(crate) struct PathArguments<'a> {
    pub(crate) view: &'a View<'a>,
    pub(crate) origin: &'a Origin,
    /// Where relative paths start.
    pub(crate) dir: &'a RepoPath,
    /// The directory of the module or unit in which the argument stands.
    pub(crate) own_dir: &'a RepoPath,
}

impl PathArguments<'_> {
    /// Records each path into the repository within the argument `name`.
    pub(crate) fn note(&self, name: &str, value: &Value) {
        if !is_never_read(name) {
            self.note_as(Role::of(name), value);
        }
    }

    /// The same for a map of arguments by their names.
    pub(crate) fn note_each(&self, arguments: &Value) {
        for arguments in arguments.alternatives() {
            let Value::Map(map) = arguments else {
                continue;
            };
            for (name, value) in &map.entries {
                self.note(name, value);
            }
            if let Some(rest) = &map.rest {
                self.note_as(Role::Other, rest);
            }
        }
    }

    pub(crate) fn note_as(&self, role: Role, value: &Value) {
        if !self.view.budget.spend(1) {
            return;
        }
        match value {
            Value::Text(text) if role == Role::Command => self.note_command(text),
            Value::Text(text) => {
                self.note_text(role, text);
                self.note_possible_command(text);
            }
            Value::Lost(lost) => self.note_lost(role, lost),
            Value::List(items) | Value::Set(items) | Value::Many(items) | Value::OneOf(items) => {
                for item in items.iter() {
                    self.note_as(role, item);
                }
            }
            Value::Map(map) => {
                for (key, value) in &map.entries {
                    if is_explicit(key) {
                        self.note_text(Role::Other, key);
                    }
                    // A key may also be the user's own name for an entry, such as a function called `tags`.
                    let has_entries = value
                        .alternatives()
                        .iter()
                        .any(|value| matches!(value, Value::Map(_)));
                    if has_entries || !is_never_read(key) {
                        self.note_as(role.within(key), value);
                    }
                }
                if let Some(rest) = &map.rest {
                    self.note_as(Role::Other, &map.rest_keys);
                    self.note_as(role, rest);
                }
            }
            _ => {}
        }
    }

    fn note_lost(&self, role: Role, lost: &Lost) {
        let is_path =
            role != Role::Other || is_file_in_folder(&lost.text) || self.is_path(role, &lost.text);
        if role == Role::Command {
            self.view.widen(&lost.loss, &self.origin.site);
        } else if is_path && !lost.text.contains("://") && !lost.text.contains('\n') {
            self.view.widen_path(self.origin, lost);
        }
    }

    pub(super) fn note_text(&self, role: Role, text: &str) {
        let schemes = ["file://", "fileb://", "@"];
        let text = schemes
            .iter()
            .find_map(|scheme| text.strip_prefix(scheme))
            .unwrap_or(text);
        if self.is_path(role, text) {
            for start in self.view.starts_of(self.origin, self.dir, text) {
                self.note_path(role, &start, text);
            }
        }
    }

    fn note_path(&self, role: Role, start: &RepoPath, text: &str) {
        let wildcards: &[char] = if role == Role::Command {
            &['*', '?', '{']
        } else {
            &['*']
        };
        let (path, glob) = split_at_wildcard(text, wildcards);
        let (base, pattern) = match Location::of_glob(start, path, glob) {
            Location::Exact(path) => (path, None),
            Location::Pattern(base, pattern) => (base, Some(pattern)),
            Location::Outside | Location::Unknown | Location::Lost(_) => return,
        };
        // `path.module` in a tag or as a working directory does not make everything beneath it an input.
        let is_whole_dir = pattern
            .as_ref()
            .is_none_or(|pattern| says_nothing(pattern.text()));
        let holds_root = base.contains(self.dir) || base.contains(self.own_dir);
        if is_whole_dir && holds_root && role != Role::Contents {
            return;
        }
        // What matches may be a directory.
        let with_contents =
            |pattern: &Arc<PathPattern>| PathPattern::glob(format!("{}{{,/**}}", pattern.text()));
        let glob = FileGlob {
            include: pattern
                .as_ref()
                .map(|pattern| Arc::new(with_contents(pattern))),
            ..FileGlob::all_of(base)
        };
        self.view
            .take_in(self.origin, &glob, Aspect::ContentAndMode);
        if pattern.is_none() || role == Role::Contents || !glob.base.is_top() {
            charts::take_in_dependencies(self.view, self.origin, &glob.base, pattern.as_deref());
        }
    }

    fn is_path(&self, role: Role, text: &str) -> bool {
        if text.is_empty()
            || text.len() > LONGEST_PATH
            || text.contains('\n')
            || text.contains("://")
        {
            return false;
        }
        if is_explicit(text) {
            return true;
        }
        let first = first_name(text);
        let may_stand_alone = match role {
            Role::Other => false,
            Role::Path | Role::Contents => true,
            // Most words of a command are no files.
            Role::Command => first.contains('.'),
        };
        if !text.contains('/') && !may_stand_alone {
            return false;
        }
        if first.contains(HOLE) {
            // Nothing can be looked up, so the known rest must look like a path.
            let has_known_name = text
                .split('/')
                .any(|name| !name.contains(HOLE) && name.contains(char::is_alphanumeric));
            let is_behind_unknown_dir =
                first.starts_with(HOLE) && first.ends_with(HOLE) && has_known_name;
            return match role {
                Role::Other => is_file_in_folder(text),
                _ => is_behind_unknown_dir || has_extension(text),
            };
        }
        // Other text is a path only when it starts with something that is there.
        let is_name = !first.is_empty() && !first.contains(':');
        is_name && (first.contains('*') || self.view.exists(self.origin, &self.dir.child(first)))
    }
}

fn first_name(text: &str) -> &str {
    text.split(['/', '\\']).next().unwrap_or_default()
}

/// Whether the text says by its start that it is a path.
pub(super) fn is_explicit(text: &str) -> bool {
    matches!(first_name(text), "." | "..") || text.starts_with(CHECKOUT)
}

/// Whether the text ends in a file's name within a folder, and one of the two is known, as in `${root}/app.json`.
fn is_file_in_folder(text: &str) -> bool {
    let mut names = text.rsplit('/');
    match (names.next(), names.next()) {
        (Some(file), Some(folder)) => {
            has_extension(file) && !(file.contains(HOLE) && folder.contains(HOLE))
        }
        _ => false,
    }
}

fn has_extension(text: &str) -> bool {
    text.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.starts_with(|c: char| c.is_ascii_alphabetic())
            && extension.chars().all(|c| c.is_ascii_alphanumeric())
    })
}

/// Whether a pattern starts and ends with unknown parts, and so matches nearly anything.
fn says_nothing(pattern: &str) -> bool {
    pattern.starts_with(HOLE)
        && pattern.ends_with(HOLE)
        && !pattern.split('/').any(PathPattern::is_plain)
}
