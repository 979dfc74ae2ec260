//! Keeps users' names from acting on a terminal or passing for a line of their own.

use std::borrow::Cow;

/// Whether `c` moves the cursor, ends a line, or reorders what follows.
pub(crate) fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// GitHub's runner obeys `##[…]`, and Azure's agent `##vso[…]`, anywhere in a line of the log.
fn holds_command(text: &str) -> bool {
    text.contains("##[") || text.contains("##vso[")
}

fn needs_escapes(text: &str) -> bool {
    text.contains(is_active) || holds_command(text)
}

/// `text` with the second `#` of each CI command spelled as `escape`.
pub(crate) fn without_commands(text: String, escape: &str) -> String {
    if !holds_command(&text) {
        return text;
    }
    text.replace("##[", &format!("#{escape}["))
        .replace("##vso[", &format!("#{escape}vso["))
}

/// `text` with its active characters and CI commands spelled out as escapes.
pub(crate) fn visible(text: &str) -> Cow<'_, str> {
    if !needs_escapes(text) {
        return text.into();
    }
    let mut spelled = String::new();
    for c in text.chars() {
        if is_active(c) {
            spelled.extend(c.escape_default());
        } else {
            spelled.push(c);
        }
    }
    without_commands(spelled, "\\u{23}").into()
}

/// A path for a line of its own: as it is, or in quotes when it needs escapes.
pub(crate) fn line(path: &str) -> Cow<'_, str> {
    if needs_escapes(path) || path.starts_with('"') {
        let escaped = path.replace('\\', "\\\\").replace('"', "\\\"");
        format!("\"{}\"", visible(&escaped)).into()
    } else if path.trim_start().starts_with([':', '#', '-']) {
        // A CI runner would take `::` or `##` for a command, and a program `-` for a flag.
        format!("./{path}").into()
    } else {
        path.into()
    }
}
