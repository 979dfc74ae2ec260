//! Keeps users' names from acting on a terminal or passing for a line of their own.

use std::borrow::Cow;

/// Characters that move the cursor, end a line, or reorder what follows.
pub(super) fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with such characters spelled out as escapes.
pub(crate) fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) {
        return text.into();
    }
    text.chars()
        .map(|c| if is_active(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect::<String>()
        .into()
}

/// A path for a line of its own: as it is, or in quotes with escapes when it holds such characters.
pub(crate) fn line(path: &str) -> Cow<'_, str> {
    // A runner takes a line that starts with `::` or `##` for a command.
    match path.contains(is_active) || path.starts_with('"') {
        true => format!("\"{}\"", visible(&path.replace('\\', "\\\\").replace('"', "\\\""))).into(),
        false if path.trim_start().starts_with([':', '#', '-']) => format!("./{path}").into(),
        false => path.into(),
    }
}
