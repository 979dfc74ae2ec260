//! Which text within a value may name a file, wherever Terraform runs. This asks nothing of the repository.
//!
//! This is the one rule for which text counts as a path. [`super::facts`] relies on its first condition: the text holds
//! a separator, or its [`Role`] takes a path.

use std::sync::Arc;

use super::role::{Role, is_never_read};
use crate::eval::{Budget, CHECKOUT, HOLE, Lost, Value};

/// No file system takes a longer path.
pub(super) const LONGEST_PATH: usize = 4096;

/// Text that may name files.
pub(crate) enum Candidate {
    Path(Role, Arc<str>),
    Command(Arc<str>),
    /// Text with spaces, of which some word may say that it is a path.
    PossibleCommand(Arc<str>),
    Lost(Role, Arc<Lost>),
}

pub(super) struct CandidateFinder<'a> {
    pub(super) budget: &'a Budget,
    pub(super) found: &'a mut dyn FnMut(Candidate),
}

impl CandidateFinder<'_> {
    pub(super) fn in_argument(&mut self, name: &str, value: &Value) {
        if !is_never_read(name) {
            self.in_value(Role::of(name), value);
        }
    }

    pub(super) fn in_value(&mut self, role: Role, value: &Value) {
        if !self.budget.spend(1) {
            return;
        }
        match value {
            Value::Text(text) if role == Role::Command => {
                (self.found)(Candidate::Command(text.clone()))
            }
            Value::Text(text) => {
                if Shape::of(role, without_scheme(text)) != Shape::NoPath {
                    (self.found)(Candidate::Path(role, text.clone()));
                }
                if may_be_command(text) {
                    (self.found)(Candidate::PossibleCommand(text.clone()));
                }
            }
            Value::Lost(lost) => (self.found)(Candidate::Lost(role, lost.clone())),
            Value::List(items) | Value::Set(items) | Value::Many(items) | Value::OneOf(items) => {
                for item in items.iter() {
                    self.in_value(role, item);
                }
            }
            Value::Map(map) => {
                for (key, value) in &map.entries {
                    if is_explicit(key) {
                        (self.found)(Candidate::Path(Role::Other, key.clone()));
                    }
                    // A key may also be the user's own name for an entry, such as a function called `tags`.
                    let has_entries = value
                        .alternatives()
                        .iter()
                        .any(|value| matches!(value, Value::Map(_)));
                    if has_entries || !is_never_read(key) {
                        self.in_value(role.within(key), value);
                    }
                }
                if let Some(rest) = &map.rest {
                    self.in_value(Role::Other, &map.rest_keys);
                    self.in_value(role, rest);
                }
            }
            _ => {}
        }
    }
}

/// What a text is by its looks.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    NoPath,
    Path,
    /// It is a path when its first name is that of something in the directory where it starts.
    PathIfThere,
}

impl Shape {
    pub(super) fn of(role: Role, text: &str) -> Self {
        let first = first_name(text);
        let may_stand_alone = match role {
            Role::Other => false,
            Role::Path | Role::Contents => true,
            // Most words of a command are no files.
            Role::Command => first.contains('.'),
        };
        if text.is_empty() || text.len() > LONGEST_PATH {
            return Self::NoPath;
        }
        let is_explicit = is_explicit(text);
        if !(is_explicit || may_stand_alone || text.contains('/'))
            || text.contains('\n')
            || text.contains("://")
        {
            Self::NoPath
        } else if is_explicit {
            Self::Path
        } else if first.contains(HOLE) {
            // Nothing can be looked up, so the known rest must look like a path.
            if has_rest_of_path(role, text) {
                Self::Path
            } else {
                Self::NoPath
            }
        } else if first.is_empty() || first.contains(':') {
            Self::NoPath
        } else if first.contains('*') {
            Self::Path
        } else {
            Self::PathIfThere
        }
    }
}

/// For text whose first name has a hole.
fn has_rest_of_path(role: Role, text: &str) -> bool {
    if role == Role::Other {
        return is_file_in_folder(text);
    }
    let first = first_name(text);
    let has_known_name = text
        .split('/')
        .any(|name| !name.contains(HOLE) && name.contains(char::is_alphanumeric));
    let is_behind_unknown_dir = first.starts_with(HOLE) && first.ends_with(HOLE) && has_known_name;
    is_behind_unknown_dir || has_extension(text)
}

/// Whether `text` has several words, of which one may be [explicit](is_explicit).
fn may_be_command(text: &str) -> bool {
    let has_explicit_start = || {
        ["./", ".\\", CHECKOUT]
            .iter()
            .any(|start| text.contains(start))
    };
    text.len() <= LONGEST_PATH && text.contains(' ') && has_explicit_start()
}

/// Without the marks by which some programs are told that a path follows.
pub(super) fn without_scheme(text: &str) -> &str {
    let rest = text
        .strip_prefix("file://")
        .or(text.strip_prefix("fileb://"));
    rest.or(text.strip_prefix('@')).unwrap_or(text)
}

pub(super) fn first_name(text: &str) -> &str {
    &text[..memchr::memchr2(b'/', b'\\', text.as_bytes()).unwrap_or(text.len())]
}

/// Whether the text says by its start that it is a path.
pub(super) fn is_explicit(text: &str) -> bool {
    (text.starts_with('.') && matches!(first_name(text), "." | "..")) || text.starts_with(CHECKOUT)
}

/// Whether the text ends in a file's name within a folder, and one of the two is known, as in `${root}/app.json`.
pub(super) fn is_file_in_folder(text: &str) -> bool {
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
