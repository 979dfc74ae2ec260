//! The words of a shell command that may name files.

use std::sync::LazyLock;

use regex::Regex;

use crate::eval::HOLE;

/// The ways of reading `command`, with a hole for each part that the shell fills in.
///
/// The words of `$(…)` are a command of their own, and its result is a part of the word around it.
pub(super) fn readings(command: &str) -> Vec<String> {
    static WORKING_DIR: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\$\(\s*pwd\s*\)|`\s*pwd\s*`|\$\{PWD\}|\$PWD(?-u:\b)").ok());
    static VARIABLE: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\$\{[^{}]*\}|\$[0-9A-Za-z_]+").ok());
    static SUBSTITUTION: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\$\([^()]*\)|`[^`]*`").ok());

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
    readings.dedup();
    readings
}

/// Quoted text with spaces in it, which may be one path.
pub(super) fn quoted_words(command: &str) -> impl Iterator<Item = &str> {
    let quoted = command.split(['"', '\'']).skip(1).step_by(2);
    quoted.filter(|word| word.contains(' '))
}

pub(super) fn words(command: &str) -> impl Iterator<Item = &str> {
    let is_gap = |c: char| c.is_whitespace() || "\"'`;|&<>()=,".contains(c);
    command.split(is_gap).filter(|word| !word.is_empty())
}

/// The parts of a word that may be paths: both sides of a mount, each entry of a search path, and an option's value.
pub(super) fn paths_in(word: &str) -> Vec<&str> {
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
