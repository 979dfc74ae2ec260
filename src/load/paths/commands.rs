//! The words of a shell command that may name files.

use std::sync::LazyLock;

use regex::Regex;

use super::arguments::PathArguments;
use crate::eval::{HOLE, Value};
use crate::load::candidates::{LONGEST_PATH, is_explicit};
use crate::load::location::Location;
use crate::load::role::Role;
use crate::repo::RepoPath;

/// After one of these, the next word is the directory that the rest runs in.
const DIRECTORY_CHANGERS: [&str; 5] = ["cd", "pushd", "-C", "--cwd", "--prefix"];

/// Where a command runs, when that is not where Terraform does.
enum Elsewhere {
    Known(RepoPath),
    Unknown,
}

impl PathArguments<'_> {
    /// Records what `command`, a line or a list of words, names when it is started in `working_dir`.
    pub(crate) fn note_command_in(&self, working_dir: &Value, command: &Value) {
        self.note_as(Role::Path, working_dir);
        for location in Location::all(self.dir, working_dir) {
            let Some(start) = Elsewhere::at(location) else {
                continue;
            };
            let mut lines = Vec::new();
            collect_lines(command, &mut lines);
            for reading in lines.iter().flat_map(|line| readings(line)) {
                self.note_words(&reading, Some(&start));
            }
        }
    }

    pub(super) fn note_command(&self, command: &str) {
        // An element of a list of words may be a path with spaces, and so may a quoted word.
        for spaced in quoted_words(command).chain([command]) {
            if spaced.contains(' ') && self.names_something(spaced) {
                self.note_text(Role::Command, spaced);
            }
        }
        for reading in readings(command) {
            self.note_words(&reading, None);
        }
    }

    /// Any text with spaces may be a command. Only the words that say they are paths, and are there, count.
    pub(super) fn note_possible_command(&self, text: &str) {
        let guessing = PathArguments {
            origin: &self.origin.guessed(),
            ..*self
        };
        for word in words(text).filter(|word| is_explicit(word) && word.contains('/')) {
            if self.names_something(word) {
                guessing.note_text(Role::Other, word);
            }
        }
    }

    fn names_something(&self, text: &str) -> bool {
        if text.len() > LONGEST_PATH || text.contains('\n') || !text.contains(['/', '.']) {
            return false;
        }
        match Location::of_text(self.dir, text) {
            Location::Exact(path) => self.view.exists(self.origin, &path),
            _ => is_explicit(text),
        }
    }

    fn note_words(&self, command: &str, start: Option<&Elsewhere>) {
        let mut entered: Option<Elsewhere> = None;
        for simple in command.split([';', '&', '|', '\n', '(']) {
            let mut previous = None;
            for word in words(simple) {
                let elsewhere = entered.as_ref().or(start);
                for path in paths_in(word) {
                    // A `cd` may be undone at the end of a subshell, so both directories count.
                    self.note_text(Role::Command, path);
                    // A program's bare name is looked up in PATH.
                    if let Some(elsewhere) = elsewhere
                        && (previous.is_some() || path.contains('/'))
                    {
                        self.note_word_elsewhere(elsewhere, path);
                    }
                }
                if previous.is_some_and(|previous| DIRECTORY_CHANGERS.contains(&previous)) {
                    entered = match elsewhere {
                        Some(Elsewhere::Unknown) => Some(Elsewhere::Unknown),
                        Some(Elsewhere::Known(dir)) => Elsewhere::at(Location::of_text(dir, word)),
                        None => Elsewhere::at(Location::of_text(self.dir, word)),
                    };
                }
                previous = Some(word);
            }
        }
    }

    fn note_word_elsewhere(&self, elsewhere: &Elsewhere, word: &str) {
        match elsewhere {
            // Outside the root, a bare name may be a directory that nothing else makes an input.
            Elsewhere::Known(dir) => {
                let role = if word.contains(['*', '?', '{', '[']) {
                    Role::Command
                } else {
                    Role::Path
                };
                PathArguments { dir, ..*self }.note_text(role, word);
            }
            Elsewhere::Unknown if word.contains('/') && !word.starts_with('/') => {
                self.note_text(Role::Command, &format!("{HOLE}/{word}"));
            }
            Elsewhere::Unknown => {}
        }
    }
}

impl Elsewhere {
    fn at(location: Location) -> Option<Self> {
        match location {
            Location::Exact(dir) => Some(Self::Known(dir)),
            Location::Pattern(..) | Location::Unknown | Location::Lost(_) => Some(Self::Unknown),
            Location::Outside => None,
        }
    }
}

/// Each line that `command` may be. The words of a list are joined with spaces.
fn collect_lines(command: &Value, lines: &mut Vec<String>) {
    for alternative in command.alternatives() {
        match alternative.to_text() {
            Some(line) => lines.push(line.to_string()),
            None => {
                let mut words = Vec::new();
                for round in alternative.rounds().into_iter().flatten() {
                    collect_lines(&round.value, &mut words);
                }
                lines.push(words.join(" "));
            }
        }
    }
}

/// The ways of reading `command`, with a hole for each part that the shell fills in.
///
/// The words of `$(…)` are a command of their own, and its result is a part of the word around it.
fn readings(command: &str) -> Vec<String> {
    static WORKING_DIR: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\$\(\s*pwd\s*\)|`\s*pwd\s*`|\$\{PWD\}|\$PWD(?-u:\b)").ok());
    static VARIABLE: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\$\{[^{}]*\}|\$[0-9A-Za-z_]+").ok());
    static SUBSTITUTION: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\$\([^()]*\)|`[^`]*`").ok());

    static DEFAULT: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\$\{[0-9A-Za-z_]+:?[-=]([^{}]*)\}").ok());
    if !command.contains(['$', '`']) {
        return vec![command.to_owned()];
    }
    let replaced = |text: &str, regex: &Option<Regex>, with: &str| match regex {
        Some(regex) => regex.replace_all(text, with).into_owned(),
        None => text.to_owned(),
    };
    let hole = HOLE.to_string();
    let inner = replaced(&replaced(command, &WORKING_DIR, "."), &VARIABLE, &hole);
    let outer = replaced(&inner, &SUBSTITUTION, &hole);
    // A quote may stand inside a word, as in `"$ROOT"/bin/run`.
    let unquoted = outer.replace(['"', '\''], "");
    let mut readings = vec![inner, outer, unquoted];
    if DEFAULT
        .as_ref()
        .is_some_and(|default| default.is_match(command))
    {
        readings.extend(self::readings(&replaced(command, &DEFAULT, "$1")));
    }
    readings.dedup();
    readings
}

/// Quoted text with spaces in it, which may be one path.
fn quoted_words(command: &str) -> impl Iterator<Item = &str> {
    let quoted = command.split(['"', '\'']).skip(1).step_by(2);
    quoted.filter(|word| word.contains(' '))
}

fn words(command: &str) -> impl Iterator<Item = &str> {
    // Within braces, a comma parts the choices of one word.
    let mut is_in_braces = false;
    let is_gap = move |c: char| {
        is_in_braces = c == '{' || (is_in_braces && c != '}' && !c.is_whitespace());
        c.is_whitespace() || "\"'`;|&<>()=".contains(c) || (c == ',' && !is_in_braces)
    };
    command.split(is_gap).filter(|word| !word.is_empty())
}

/// The parts of a word that may be paths: both sides of a mount, each entry of a search path, and an option's value.
fn paths_in(word: &str) -> Vec<&str> {
    if word.contains("://") {
        return vec![word];
    }
    // As in `-I../include`.
    let value = match word.find("./") {
        Some(at) if word.starts_with('-') => &word[word[..at].trim_end_matches('.').len()..],
        _ => word,
    };
    value.split(':').collect()
}
