//! The parser's place in the text, and the steps that every rule of the grammar takes.

use std::mem;

use super::Layout;
use crate::eval::syntax::tokens::{Kind, Token, Tokens, is_identifier};
use crate::eval::syntax::{Fault, Name};
use crate::intern;
use crate::limits;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum LineBreaks {
    /// As in a body or an object.
    EndItems,
    /// As in parentheses, a tuple, a `for` or an interpolation.
    MeanNothing,
}

pub(super) struct Parser<'a> {
    text: &'a str,
    tokens: Tokens<'a>,
    /// The next token that is no space and no comment. `None` at the end of the text.
    next: Option<Token>,
    /// Where the last token that was taken ends.
    taken_to: usize,
    line_breaks: LineBreaks,
    depth: usize,
    pub(super) layout: Layout,
    /// Lines are counted as the parser goes: there are `counted_lines` breaks before `counted_to`.
    counted_to: usize,
    counted_lines: u32,
}

impl<'a> Parser<'a> {
    pub(super) fn new(mut tokens: Tokens<'a>, layout: Layout) -> Self {
        Self {
            text: tokens.text(),
            next: tokens.next_significant(),
            tokens,
            taken_to: 0,
            line_breaks: LineBreaks::EndItems,
            depth: 0,
            layout,
            counted_to: 0,
            counted_lines: 0,
        }
    }

    /// The kind of the next token that means something here.
    pub(super) fn peek(&mut self) -> Option<Kind> {
        if self.line_breaks == LineBreaks::MeanNothing {
            self.skip_line_breaks();
        }
        self.next.as_ref().map(|token| token.kind)
    }

    /// The same token as it is written.
    pub(super) fn peek_text(&mut self) -> &'a str {
        self.peek();
        match &self.next {
            Some(token) => &self.text[token.range.clone()],
            None => "",
        }
    }

    pub(super) fn skip_line_breaks(&mut self) {
        while self
            .next
            .as_ref()
            .is_some_and(|token| token.kind == Kind::Newline)
        {
            self.next = self.tokens.next_significant();
        }
    }

    /// Passes over the next token, and gives its text.
    pub(super) fn advance(&mut self) -> &'a str {
        let written = self.peek_text();
        if let Some(token) = mem::replace(&mut self.next, self.tokens.next_significant()) {
            self.taken_to = token.range.end;
        }
        written
    }

    /// Passes over the next token if it is of this kind.
    pub(super) fn take(&mut self, kind: Kind) -> bool {
        let is_next = self.peek() == Some(kind);
        if is_next {
            self.advance();
        }
        is_next
    }

    /// Passes over the next token if it is this keyword or operator.
    pub(super) fn take_word(&mut self, word: &str) -> bool {
        let is_next =
            matches!(self.peek(), Some(Kind::Name | Kind::Operator)) && self.peek_text() == word;
        if is_next {
            self.advance();
        }
        is_next
    }

    /// `expected` says what a token of this kind is, to complete "expected …".
    pub(super) fn expect(&mut self, kind: Kind, expected: &str) -> Result<(), Fault> {
        if self.take(kind) {
            Ok(())
        } else {
            Err(self.expected(expected))
        }
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Result<(), Fault> {
        if self.take_word(word) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{word}`")))
        }
    }

    pub(super) fn expect_end(&mut self, expected: &str) -> Result<(), Fault> {
        match self.peek() {
            None => Ok(()),
            Some(_) => Err(self.expected(expected)),
        }
    }

    pub(super) fn word(&mut self, expected: &str) -> Result<&'a str, Fault> {
        if self.peek() != Some(Kind::Name) {
            return Err(self.expected(expected));
        }
        // A token of ASCII is a valid name, but it takes in any other character unseen.
        let word = self.peek_text();
        if !word.is_ascii() && !is_identifier(word) {
            return Err(self.fault("this character cannot stand in a name"));
        }
        Ok(self.advance())
    }

    pub(super) fn name(&mut self, expected: &str) -> Result<Name, Fault> {
        self.word(expected).map(intern::shared)
    }

    /// Where the next token starts.
    pub(super) fn offset(&mut self) -> usize {
        self.peek();
        self.next
            .as_ref()
            .map_or(self.text.len(), |token| token.range.start)
    }

    /// The text from `start` to the end of the last token that was taken.
    pub(super) fn written_since(&self, start: usize) -> &'a str {
        self.text.get(start..self.taken_to).unwrap_or_default()
    }

    /// The line of the next token, as the tree records it.
    pub(super) fn line(&mut self) -> u32 {
        match self.layout {
            Layout::Kept { first_line } => first_line + self.line_in_text(),
            Layout::Dropped => 0,
        }
    }

    /// The line of the next token, from 0.
    pub(super) fn line_in_text(&mut self) -> u32 {
        let offset = self.offset();
        let passed = &self.text.as_bytes()[self.counted_to..offset];
        self.counted_lines += passed.iter().filter(|byte| **byte == b'\n').count() as u32;
        self.counted_to = offset;
        self.counted_lines
    }

    /// Reads something that lies one level deeper. The bound keeps the stack safe, here and in all that walks the tree.
    pub(super) fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        if self.depth >= limits::WRITTEN_NESTING {
            return Err(self.limit("this is nested too deeply"));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    pub(super) fn where_line_breaks<T>(
        &mut self,
        line_breaks: LineBreaks,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = mem::replace(&mut self.line_breaks, line_breaks);
        let result = read(self);
        self.line_breaks = outer;
        result
    }

    /// Passes over the token that opens something, and lets `read` go on to the end of it.
    pub(super) fn enclosed<T>(
        &mut self,
        line_breaks: LineBreaks,
        read: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.advance();
        self.nested(|parser| parser.where_line_breaks(line_breaks, read))
    }

    pub(super) fn expected(&mut self, expected: &str) -> Fault {
        self.fault(format!("expected {expected}"))
    }

    /// A fault at the next token. At the end of the text, it is on the last line that has something on it.
    pub(super) fn fault(&mut self, message: impl Into<String>) -> Fault {
        let line = match self.peek() {
            Some(_) => self.line_in_text(),
            None => self.text.trim_end().matches('\n').count() as u32,
        };
        Fault::syntax(line, message)
    }

    pub(super) fn limit(&mut self, message: &str) -> Fault {
        Fault {
            is_limit: true,
            ..self.fault(message)
        }
    }
}
