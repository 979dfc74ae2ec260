//! What the literal text of a template means, once its escapes are taken out.

use std::borrow::Cow;

use crate::eval::syntax::without_marks;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// In quotes, with backslash escapes.
    Quoted,
    /// A heredoc or a template file.
    Lines,
    /// A heredoc that starts with `<<-`.
    IndentedLines,
}

/// `None` when an escape is not valid.
pub(super) fn unescape(written: &str, form: Form) -> Option<Cow<'_, str>> {
    let find_escape = |text: &str| match form {
        Form::Quoted => memchr::memchr3(b'$', b'%', b'\\', text.as_bytes()),
        Form::Lines | Form::IndentedLines => memchr::memchr2(b'$', b'%', text.as_bytes()),
    };
    if find_escape(written).is_none() {
        return Some(written.into());
    }
    let mut text = String::with_capacity(written.len());
    let mut rest = written;
    while let Some(at) = find_escape(rest) {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        if let Some(escape) = rest.strip_prefix('\\') {
            let (character, after) = backslash_escape(escape)?;
            // No escape may make a marker.
            text.push_str(&without_marks(character.encode_utf8(&mut [0; 4])));
            rest = after;
        } else if rest.starts_with("$${") || rest.starts_with("%%{") {
            text.push_str(&rest[1..3]);
            rest = &rest[3..];
        } else {
            text.push_str(&rest[..1]);
            rest = &rest[1..];
        }
    }
    text.push_str(rest);
    Some(text.into())
}

/// The character that the start of `escape` stands for, and the rest. `escape` follows a backslash.
fn backslash_escape(escape: &str) -> Option<(char, &str)> {
    let (letter, rest) = escape.split_at_checked(1)?;
    let character = match letter {
        "n" => '\n',
        "r" => '\r',
        "t" => '\t',
        "\"" => '"',
        "\\" => '\\',
        "u" => return code_point(rest, 4),
        "U" => return code_point(rest, 8),
        _ => return None,
    };
    Some((character, rest))
}

fn code_point(text: &str, length: usize) -> Option<(char, &str)> {
    let (digits, rest) = text.split_at_checked(length)?;
    if !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return None;
    }
    let character = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
    Some((character, rest))
}

/// Cuts `text` down to the part of it that `keep` gives.
pub(super) fn narrow(text: &mut Cow<'_, str>, keep: impl Fn(&str) -> &str) {
    *text = match text {
        Cow::Borrowed(written) => Cow::Borrowed(keep(written)),
        Cow::Owned(unescaped) => Cow::Owned(keep(unescaped).to_owned()),
    };
}
