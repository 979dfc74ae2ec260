//! Keeps users' names from acting on a terminal or passing for a line of their own.

use std::borrow::Cow;

/// Characters that move the cursor, end a line, or reorder what follows.
pub(super) fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// GitHub's runner obeys `##[…]`, and Azure's agent `##vso[…]`, anywhere in a line of the log.
fn holds_command(text: &str) -> bool {
    text.contains("##[") || text.contains("##vso[")
}

/// `text` with the second `#` of each such command spelled as `escape`.
pub(super) fn without_commands(text: String, escape: &str) -> String {
    if !holds_command(&text) {
        return text;
    }
    text.replace("##[", &format!("#{escape}["))
        .replace("##vso[", &format!("#{escape}vso["))
}

/// `text` with such characters and commands spelled out as escapes.
pub(crate) fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) && !holds_command(text) {
        return text.into();
    }
    let spelled = text.chars().map(|c| {
        if is_active(c) {
            c.escape_default().to_string()
        } else {
            c.to_string()
        }
    });
    without_commands(spelled.collect(), "\\u{23}").into()
}

/// A path for a line of its own: as it is, or in quotes with escapes when it holds such characters.
pub(crate) fn line(path: &str) -> Cow<'_, str> {
    // A runner takes a line that starts with `::` or `##` for a command.
    match path.contains(is_active) || holds_command(path) || path.starts_with('"') {
        true => format!(
            "\"{}\"",
            visible(&path.replace('\\', "\\\\").replace('"', "\\\""))
        )
        .into(),
        false if path.trim_start().starts_with([':', '#', '-']) => format!("./{path}").into(),
        false => path.into(),
    }
}
