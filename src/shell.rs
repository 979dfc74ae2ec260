//! Text for a shell to read back.

use std::borrow::Cow;

/// `word` as one argument, on one line. A plain word stays bare, so that it also survives an unquoted `$FLAGS`.
pub(crate) fn quote(word: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./=:+@".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else if word.contains(char::is_control) {
        format!("$'{}'", word.as_bytes().escape_ascii()).into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''")).into()
    }
}

pub(crate) fn join(words: &[String]) -> String {
    words
        .iter()
        .map(|word| quote(word))
        .collect::<Vec<_>>()
        .join(" ")
}
