//! Facts from an item's text, which show that most items need no parsing.
//!
//! This is the only place where the text of valid HCL is searched for what it means. It may say too much, never too
//! little: at anything that it does not understand it gives up, and the item is parsed.

use super::{Facts, MODELLED_DATA_SOURCES, Symbol, is_namespace, may_make_text, takes_path};
use crate::eval::syntax::Item;

impl Facts {
    /// Covers [`Facts::of_item`] for an item that parses. It leaves out the names that loops bind, since the loop
    /// itself stands in the same item.
    ///
    /// `None` when only the tree can tell.
    pub(crate) fn of_text(item: Item<'_>) -> Option<Self> {
        if !item.is_plain_text() {
            return None;
        }
        let mut scanner = Scanner {
            rest: item.text(),
            open: Vec::new(),
            before: [Token::Separator; 2],
            references: Vec::new(),
        };
        scanner.scan().ok()?;
        Some(Self {
            references: scanner.references,
            ..Self::default()
        })
    }
}

struct NeedsParsing;

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    /// What may stand in front of a key: a line break, a comma or an opening brace.
    Separator,
    /// A name, or a string with nothing to evaluate.
    Word(&'a str),
    Other,
}

enum Open {
    Brace,
    Interpolation,
}

struct Scanner<'a> {
    rest: &'a str,
    open: Vec<Open>,
    /// The last two tokens, the latest second.
    before: [Token<'a>; 2],
    references: Vec<Symbol>,
}

impl<'a> Scanner<'a> {
    fn scan(&mut self) -> Result<(), NeedsParsing> {
        while let Some(&byte) = self.rest.as_bytes().first() {
            match byte {
                b' ' | b'\t' | b'\r' => self.skip(1),
                b'#' => self.skip_line(),
                b'/' if self.rest.starts_with("//") => self.skip_line(),
                b'\n' | b',' => self.take(1, Token::Separator),
                b'{' => {
                    self.open.push(Open::Brace);
                    self.take(1, Token::Separator);
                }
                b'}' => self.close_brace()?,
                b'"' => self.string()?,
                b'=' | b'!' | b'<' | b'>' if self.rest[1..].starts_with('=') => {
                    self.take(2, Token::Other)
                }
                b'=' | b':' => self.assignment()?,
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => self.name()?,
                b'0'..=b'9' => self.number()?,
                b'.' | b'(' | b')' | b'[' | b']' | b'?' | b'!' | b'&' | b'|' | b'+' | b'-'
                | b'*' | b'>' => {
                    self.take(1, Token::Other);
                }
                // Heredocs, block comments, letters beyond ASCII and the marks in generated text.
                _ => return Err(NeedsParsing),
            }
        }
        Ok(())
    }

    /// `length` must end on the boundary of a character, as it does after ASCII.
    fn skip(&mut self, length: usize) {
        self.rest = &self.rest[length..];
    }

    fn skip_line(&mut self) {
        self.skip(self.rest.find('\n').unwrap_or(self.rest.len()));
    }

    fn take(&mut self, length: usize, token: Token<'a>) {
        self.skip(length);
        self.before = [self.before[1], token];
    }

    fn close_brace(&mut self) -> Result<(), NeedsParsing> {
        self.take(1, Token::Other);
        match self.open.pop() {
            Some(Open::Brace) => Ok(()),
            Some(Open::Interpolation) => self.rest_of_string().map(|_| ()),
            None => Err(NeedsParsing),
        }
    }

    fn string(&mut self) -> Result<(), NeedsParsing> {
        self.skip(1);
        let token = self.rest_of_string()?;
        self.take(0, token);
        Ok(())
    }

    /// Goes to the end of a string or into its next interpolation.
    fn rest_of_string(&mut self) -> Result<Token<'a>, NeedsParsing> {
        let is_special = |byte: u8| matches!(byte, b'"' | b'{' | b'/' | b'\\' | ..b' ' | 0x80..);
        let end = self.rest.bytes().position(is_special).ok_or(NeedsParsing)?;
        let (text, rest) = self.rest.split_at(end);
        let token = if rest.starts_with('"') {
            Token::Word(text)
        } else if rest.starts_with('{') && text.ends_with('$') && !text.ends_with("$$") {
            self.open.push(Open::Interpolation);
            Token::Other
        } else {
            return Err(NeedsParsing);
        };
        self.skip(end + 1);
        Ok(token)
    }

    /// Only a plain key that takes no path is harmless. A conditional or a `for` ends up here too.
    fn assignment(&mut self) -> Result<(), NeedsParsing> {
        match self.before {
            [Token::Separator, Token::Word(key)]
                if !takes_path(key) && !self.rest.starts_with("=>") =>
            {
                self.take(1, Token::Other);
                Ok(())
            }
            _ => Err(NeedsParsing),
        }
    }

    /// The parser reads a long or unusual number as text, or gives up on it.
    fn number(&mut self) -> Result<(), NeedsParsing> {
        let length = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        if length > 12 || self.rest[length..].starts_with(|c: char| c.is_ascii_alphabetic()) {
            return Err(NeedsParsing);
        }
        self.take(length, Token::Other);
        Ok(())
    }

    fn name(&mut self) -> Result<(), NeedsParsing> {
        let name = leading_name(self.rest);
        self.take(name.len(), Token::Word(name));
        let after = self.rest.trim_start_matches([' ', '\t']);
        // As a key, a keyword is a value and so counts as computed.
        let is_keyword_key =
            matches!(name, "true" | "false" | "null") && after.starts_with(['=', ':']);
        if name == "path" || MODELLED_DATA_SOURCES.contains(&name) || is_keyword_key {
            return Err(NeedsParsing);
        }
        if is_namespace(name) || name == "data" {
            return self.reference(name, after);
        }
        if may_be_called(after) && may_make_text(name) {
            return Err(NeedsParsing);
        }
        Ok(())
    }

    /// `after` follows `root`, which is `var`, `local`, `module` or `data`.
    fn reference(&mut self, root: &str, after: &str) -> Result<(), NeedsParsing> {
        // The header of a block, or a key.
        if after.starts_with(['"', '=']) {
            return Ok(());
        }
        let name = after
            .strip_prefix('.')
            .map(leading_name)
            .unwrap_or_default();
        if name.is_empty() {
            return Err(NeedsParsing);
        }
        if is_namespace(root) {
            self.references.push(Symbol::of(root, name));
        }
        Ok(())
    }
}

fn leading_name(text: &str) -> &str {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    &text[..text.bytes().take_while(is_in_name).count()]
}

/// Whether an opening parenthesis comes next. Inside brackets, line breaks and comments may come between.
fn may_be_called(mut after: &str) -> bool {
    loop {
        after = after.trim_ascii_start();
        if !after.starts_with('#') && !after.starts_with("//") {
            return after.starts_with('(');
        }
        after = after.split_once('\n').map_or("", |(_, rest)| rest);
    }
}
