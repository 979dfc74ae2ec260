//! Paths in arguments that we know nothing else about: a Helm chart, a build context, a script in a command.

use std::sync::Arc;

use super::locate::{Located, locate};
use super::trail::Trail;
use super::view::{Origin, View};
use crate::eval::{CHECKOUT, HOLE, Value};
use crate::graph::Sense;
use crate::repo::{PathPattern, RepoPath};

/// Names of places that are written to, lie on another machine, or are prose.
const NEVER_READ: [&str; 9] = [
    "output_path",
    "destination",
    "description",
    "error_message",
    "tags",
    "working_directory",
    "trigger_patterns",
    "trigger_prefixes",
    "depends_on",
];

/// Names whose value is a command line or its words.
const COMMANDS: [&str; 9] = [
    "command",
    "commands",
    "cmd",
    "program",
    "interpreter",
    "execute",
    "args",
    "arguments",
    "build_command",
];

/// Names that take in a directory whole, even one that holds the root.
const CONTENTS: [&str; 9] = [
    "context",
    "build_context",
    "chart",
    "source",
    "source_dir",
    "source_directory",
    "source_path",
    "directory",
    "local_path",
];

/// Endings of names that take a path, so that a single word is one too.
const PATH_ENDINGS: [&str; 10] = [
    "file",
    "files",
    "filename",
    "script",
    "scripts",
    "path",
    "paths",
    "dir",
    "directory",
    "chart",
];

pub(super) struct PathArguments<'a> {
    pub(super) view: &'a View<'a>,
    pub(super) origin: Origin,
    /// The root's own, when `dir` is where it runs. It spares the paths that the root owns anyway.
    pub(super) trail: Option<&'a Trail>,
    /// Where relative paths start.
    pub(super) dir: &'a RepoPath,
    /// The directory of the module or unit in which the argument stands.
    pub(super) own_dir: &'a RepoPath,
}

impl PathArguments<'_> {
    /// Records each path into the repository within the argument `name`.
    pub(super) fn note(&self, name: &str, value: &Value) {
        if NEVER_READ.contains(&name) || !self.view.budget.spend(1) {
            return;
        }
        match value {
            Value::Text(text) if COMMANDS.contains(&name) => self.note_command(text),
            Value::Text(text) => self.note_text(name, text),
            Value::List(items) | Value::Set(items) | Value::Many(items) | Value::OneOf(items) => {
                items.iter().for_each(|item| self.note(name, item));
            }
            Value::Map(map) => {
                map.entries
                    .iter()
                    .for_each(|(key, value)| self.note(key, value));
                map.rest.iter().for_each(|value| self.note(name, value));
            }
            _ => {}
        }
    }

    fn note_command(&self, command: &str) {
        // An element of a list of words, or a quoted word, may be a path with spaces.
        let quoted = command
            .split(['"', '\''])
            .skip(1)
            .step_by(2)
            .filter(|word| word.contains(' '));
        [command]
            .into_iter()
            .chain(quoted)
            .for_each(|word| self.note_text("", word));
        let is_gap = |c: char| c.is_whitespace() || "\"'`;|&<>()=,".contains(c);
        let (mut entered, mut previous) = (None::<RepoPath>, "");
        for word in command
            .split(is_gap)
            .filter(|word| !word.is_empty() && word.len() < command.len())
        {
            // A mount has a path before its colon. A `cd` may be undone by a subshell's end, so both directories count.
            let path = if word.contains("://") {
                word
            } else {
                word.split(':').next().unwrap_or(word)
            };
            self.note_text("", path);
            if let Some(dir) = &entered {
                PathArguments {
                    dir,
                    trail: None,
                    origin: self.origin.clone(),
                    ..*self
                }
                .note_text("", path);
            }
            if let ("cd" | "pushd", Located::Exact(dir)) = (
                previous,
                locate(entered.as_ref().unwrap_or(self.dir), path, ""),
            ) {
                entered = Some(dir);
            }
            previous = word;
        }
    }

    fn note_text(&self, name: &str, text: &str) {
        let text = ["file://", "fileb://", "@"]
            .iter()
            .find_map(|scheme| text.strip_prefix(scheme))
            .unwrap_or(text);
        let first = text.split(['/', '\\']).next().unwrap_or_default();
        if text.is_empty()
            || text.len() > 4096
            || text.contains('\n')
            || text.contains("://")
            || first.contains(HOLE)
        {
            return;
        }
        let is_explicit = matches!(first, "." | "..") || text.starts_with(CHECKOUT);
        if !is_explicit && !self.is_bare_path(name, text, first) {
            return;
        }
        let (path, glob) = match text
            .find('*')
            .map(|star| text[..star].rfind('/').unwrap_or(0))
        {
            Some(slash) => text.split_at(slash),
            None => (text, ""),
        };
        let (base, include) = match locate(self.dir, path, glob) {
            Located::Exact(path) => (path, None),
            // What matches may be a directory.
            Located::Pattern(base, pattern) => (
                base,
                Some(Arc::new(PathPattern::glob(format!(
                    "{}{{,/**}}",
                    pattern.text()
                )))),
            ),
            Located::Outside | Located::Unknown => return,
        };
        // `path.module` in a tag or as a working directory does not make everything beneath it an input.
        let is_all_of_it = include.as_ref().is_none_or(|include| {
            include.text().starts_with(HOLE) && include.text().ends_with("\0{,/**}")
        });
        if is_all_of_it
            && (base.contains(self.dir) || base.contains(self.own_dir))
            && !CONTENTS.contains(&name)
        {
            return;
        }
        // A command taken whole, or a sentence, is no path unless something is there.
        if include.is_none()
            && text.contains(' ')
            && self.view.store.snapshot.resolve(&base).node.is_none()
            && name.is_empty()
        {
            return;
        }
        self.view.look_beneath(
            &self.origin,
            &base,
            include.as_ref(),
            &Arc::from([]),
            Sense::BytesAndMode,
            None,
        );
    }

    /// Text without `./` is a path only when it starts with something that is there, and is more than a word.
    fn is_bare_path(&self, name: &str, text: &str, first: &str) -> bool {
        let takes_path =
            CONTENTS.contains(&name) || PATH_ENDINGS.iter().any(|ending| name.ends_with(ending));
        let is_file_in_command = name.is_empty() && first.contains('.');
        if let Some(trail) = self.trail.filter(|_| !self.dir.is_top()) {
            return trail.has_start(first)
                && (takes_path || is_file_in_command || first.len() < text.len());
        }
        let is_there = self
            .view
            .store
            .snapshot
            .node(&self.dir.child(first))
            .is_some()
            && !first.is_empty();
        // A file that has just been deleted is not there either.
        let names_file = ["file", "filename", "script", "chart"]
            .iter()
            .any(|ending| name.ends_with(ending))
            && text.contains(['.', '/']);
        (names_file && self.dir.is_top())
            || (is_there && (takes_path || is_file_in_command || first.len() < text.len()))
    }
}
