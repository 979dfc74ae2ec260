//! Splits native syntax into tokens. It accepts any text, so it also serves for text that does not parse.

use std::ops::Range;

use memchr::{memchr, memchr3, memmem};
use unicode_ident::{is_xid_continue, is_xid_start};

use crate::eval::markers::{CHECKOUT_NAME, HOLE};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Space,
    Newline,
    /// A line comment does not include the end of its line.
    Comment,
    Name,
    Number,
    /// `(`, `[` or `{`.
    Open(u8),
    /// `)`, `]` or `}`.
    Close(u8),
    /// `::`
    DoubleColon,
    /// `...`, `=>`, `&&`, `||`, or a comparison that is written with `=`.
    Operator,
    /// Any other character of code.
    Symbol(u8),
    QuoteStart,
    /// Empty when the line ends before the string does.
    QuoteEnd,
    /// From `<<` to the end of that line, included.
    HeredocStart,
    /// The delimiter with the spaces around it.
    HeredocEnd,
    /// Literal text of a template. Outside quotes it does not go past the end of a line.
    Text,
    /// `${` or `%{`, with any `~`.
    SequenceStart,
    /// The `}` that closes one of those, with any `~`.
    SequenceEnd,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) range: Range<usize>,
}

impl Token {
    pub(super) fn is_layout(&self) -> bool {
        matches!(self.kind, Kind::Space | Kind::Newline | Kind::Comment)
    }
}

#[derive(Clone, Copy)]
enum Context<'a> {
    Brace,
    /// The code of an interpolation or a directive.
    Sequence,
    Quote,
    Heredoc {
        delimiter: &'a str,
    },
    /// A template that is the whole text.
    Template,
}

/// For each byte, whether a comment or a structural token of code can start with it.
const STRUCTURAL: [bool; 256] = {
    let bytes = b"\n\"#/<{}[]()";
    let mut table = [false; 256];
    let mut index = 0;
    while index < bytes.len() {
        table[bytes[index] as usize] = true;
        index += 1;
    }
    table
};

pub(super) struct Tokens<'a> {
    text: &'a str,
    at: usize,
    contexts: Vec<Context<'a>>,
    /// Set once a `/*` has no end, so that the next one does not search again.
    lacks_comment_end: bool,
}

impl<'a> Tokens<'a> {
    pub(super) fn of_code(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            contexts: Vec::new(),
            lacks_comment_end: false,
        }
    }

    pub(super) fn of_template(text: &'a str) -> Self {
        Self {
            contexts: vec![Context::Template],
            ..Self::of_code(text)
        }
    }

    pub(super) fn text(&self) -> &'a str {
        self.text
    }

    /// The next token that is no space and no comment.
    pub(super) fn next_significant(&mut self) -> Option<Token> {
        if self.is_in_code() {
            self.at += count(self.rest(), |byte| *byte == b' ');
        }
        self.find(|token| !matches!(token.kind, Kind::Space | Kind::Comment))
    }

    /// The next token that may open or close something, or end a line. It passes over the others in a tight loop.
    pub(super) fn next_structural(&mut self) -> Option<Token> {
        if self.is_in_code() {
            self.at += count(self.rest(), |byte| !STRUCTURAL[usize::from(*byte)]);
        }
        self.next()
    }

    fn is_in_code(&self) -> bool {
        matches!(
            self.contexts.last(),
            None | Some(Context::Brace | Context::Sequence)
        )
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// This and the methods below give the kind and length of the next token.
    fn code(&mut self) -> (Kind, usize) {
        let rest = self.rest();
        let is_in_sequence = matches!(self.contexts.last(), Some(Context::Sequence));
        match *rest.as_bytes() {
            [b'\n', ..] => (Kind::Newline, 1),
            [b'\r', b'\n', ..] => (Kind::Newline, 2),
            [b' ' | b'\t', ..] => (Kind::Space, count(rest, |byte| b" \t".contains(byte))),
            [b'#', ..] | [b'/', b'/', ..] => (Kind::Comment, first_line(rest).len()),
            [b'/', b'*', ..] if let Some(length) = self.block_comment() => (Kind::Comment, length),
            [b'<', b'<', ..] if let Some((delimiter, length)) = heredoc_start(rest) => {
                self.contexts.push(Context::Heredoc { delimiter });
                (Kind::HeredocStart, length)
            }
            [b'"', ..] => {
                self.contexts.push(Context::Quote);
                (Kind::QuoteStart, 1)
            }
            [b'}', ..] | [b'~', b'}', ..] if is_in_sequence => {
                self.contexts.pop();
                (Kind::SequenceEnd, 1 + usize::from(rest.starts_with('~')))
            }
            [b'{', ..] => {
                self.contexts.push(Context::Brace);
                (Kind::Open(b'{'), 1)
            }
            [b'}', ..] => {
                self.contexts.pop();
                (Kind::Close(b'}'), 1)
            }
            [bracket @ (b'(' | b'['), ..] => (Kind::Open(bracket), 1),
            [bracket @ (b')' | b']'), ..] => (Kind::Close(bracket), 1),
            [b':', b':', ..] => (Kind::DoubleColon, 2),
            [b'.', b'.', b'.', ..] => (Kind::Operator, 3),
            [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'=', b'>', ..] => (Kind::Operator, 2),
            [b'&', b'&', ..] | [b'|', b'|', ..] => (Kind::Operator, 2),
            [b'0'..=b'9', ..] => (Kind::Number, number_length(rest)),
            [first, ..] if first == b'-' || !is_name_byte(&first) => (Kind::Symbol(first), 1),
            _ => (Kind::Name, count(rest, is_name_byte)),
        }
    }

    fn block_comment(&mut self) -> Option<usize> {
        if self.lacks_comment_end {
            return None;
        }
        let end = memmem::find(&self.rest().as_bytes()[2..], b"*/");
        self.lacks_comment_end = end.is_none();
        Some(end? + 4)
    }

    fn quoted(&mut self) -> (Kind, usize) {
        let rest = self.rest().as_bytes();
        let mut length = 0;
        loop {
            let is_plain = |byte: &&u8| !matches!(byte, b'"' | b'\n' | b'$' | b'%' | b'\\');
            length += rest[length..].iter().take_while(is_plain).count();
            length += match rest[length..] {
                [] | [b'"' | b'\n', ..] | [b'$' | b'%', b'{', ..] => break,
                [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 3,
                [b'\\', b'"' | b'\\', ..] => 2,
                _ => 1,
            };
        }
        match rest {
            _ if length > 0 => (Kind::Text, length),
            [b'$' | b'%', ..] => self.sequence_start(),
            _ => {
                self.contexts.pop();
                (Kind::QuoteEnd, usize::from(rest.starts_with(b"\"")))
            }
        }
    }

    fn heredoc(&mut self, delimiter: &str) -> (Kind, usize) {
        if self.text[..self.at].ends_with('\n') {
            let line = first_line(self.rest());
            if line.trim() == delimiter {
                self.contexts.pop();
                return (Kind::HeredocEnd, line.len());
            }
        }
        self.unquoted()
    }

    fn unquoted(&mut self) -> (Kind, usize) {
        let rest = self.rest().as_bytes();
        let mut length = 0;
        loop {
            length += memchr3(b'\n', b'$', b'%', &rest[length..]).unwrap_or(rest.len() - length);
            length += match rest[length..] {
                [b'\n', ..] => return (Kind::Text, length + 1),
                [b'$' | b'%', b'{', ..] if length == 0 => return self.sequence_start(),
                [] | [b'$' | b'%', b'{', ..] => return (Kind::Text, length),
                [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 3,
                _ => 1,
            };
        }
    }

    fn sequence_start(&mut self) -> (Kind, usize) {
        self.contexts.push(Context::Sequence);
        let has_marker = self.rest()[2..].starts_with('~');
        (Kind::SequenceStart, 2 + usize::from(has_marker))
    }
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        if self.rest().is_empty() {
            return None;
        }
        let (kind, length) = match self.contexts.last() {
            None | Some(Context::Brace | Context::Sequence) => self.code(),
            Some(Context::Quote) => self.quoted(),
            Some(&Context::Heredoc { delimiter }) => self.heredoc(delimiter),
            Some(Context::Template) => self.unquoted(),
        };
        let range = self.at..self.at + length;
        self.at = range.end;
        Some(Token { kind, range })
    }
}

/// The two lowest bytes are the markers of generated text, which may stand for part of a name.
#[inline]
pub(super) fn is_name_byte(byte: &u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'_' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | 0 | 1 | 0x80..)
}

/// Whether `text` can stand as a name, such as that of an attribute.
pub(crate) fn is_identifier(text: &str) -> bool {
    let is_marker = |c: char| matches!(c, HOLE | CHECKOUT_NAME);
    let mut characters = text.chars();
    characters
        .next()
        .is_some_and(|c| is_xid_start(c) || c == '_' || is_marker(c))
        && characters.all(|c| is_xid_continue(c) || c == '-' || is_marker(c))
}

/// The delimiter of the heredoc that `text` starts with, and the length of its first line.
fn heredoc_start(text: &str) -> Option<(&str, usize)> {
    let after_marker = text.strip_prefix("<<-").or(text.strip_prefix("<<"))?;
    let (delimiter, rest) = after_marker.split_at(count(after_marker, is_name_byte));
    let body = rest.strip_prefix("\r\n").or(rest.strip_prefix('\n'))?;
    if delimiter.is_empty() {
        return None;
    }
    Some((delimiter, text.len() - body.len()))
}

fn count(text: &str, is_taken: impl Fn(&u8) -> bool) -> usize {
    text.bytes().take_while(is_taken).count()
}

fn first_line(text: &str) -> &str {
    match memchr(b'\n', text.as_bytes()) {
        Some(end) => text[..end].strip_suffix('\r').unwrap_or(&text[..end]),
        None => text,
    }
}

fn number_length(text: &str) -> usize {
    let mut length = 0;
    loop {
        length += match text.as_bytes()[length..] {
            [b'0'..=b'9', ..] => 1,
            [b'.' | b'e' | b'E', b'0'..=b'9', ..] => 2,
            [b'.', b'e' | b'E', b'0'..=b'9', ..] => 3,
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => 3,
            _ => return length,
        };
    }
}
