//! Tuples, objects, and the `for` expressions that make them.

use super::compact;
use super::cursor::{LineBreaks, Parser};
use crate::eval::syntax::tokens::Kind;
use crate::eval::syntax::{Expr, Fault, For, Name};

/// `key, value in collection`, which follows `for` in an expression and in a directive.
pub(super) struct LoopHeader {
    key_name: Option<Name>,
    value_name: Name,
    collection: Expr,
}

impl LoopHeader {
    /// The loop that makes a tuple with `value` for each element.
    pub(super) fn giving(self, value: Expr) -> For {
        For {
            key_name: self.key_name,
            value_name: self.value_name,
            collection: self.collection,
            key: None,
            value,
            groups: false,
            condition: None,
        }
    }
}

impl Parser<'_> {
    pub(super) fn tuple(&mut self) -> Result<Expr, Fault> {
        self.enclosed(LineBreaks::MeanNothing, |parser| {
            if parser.take_word("for") {
                return parser.tuple_loop();
            }
            let items = parser.listed_up_to(b']')?;
            parser.expect(Kind::Close(b']'), "a comma or `]`")?;
            Ok(Expr::Tuple(items))
        })
    }

    /// Expressions with commas between them, and perhaps one before the bracket `closer`.
    pub(super) fn listed_up_to(&mut self, closer: u8) -> Result<Vec<Expr>, Fault> {
        let mut items = Vec::new();
        while self.peek() != Some(Kind::Close(closer)) {
            items.push(self.expression()?);
            if !self.take(Kind::Symbol(b',')) {
                break;
            }
        }
        Ok(compact(items))
    }

    pub(super) fn object(&mut self) -> Result<Expr, Fault> {
        let line = self.line();
        self.enclosed(LineBreaks::EndItems, |parser| {
            parser.skip_line_breaks();
            if parser.take_word("for") {
                return parser.where_line_breaks(LineBreaks::MeanNothing, Self::object_loop);
            }
            let mut items = Vec::new();
            while !parser.take(Kind::Close(b'}')) {
                items.push(parser.entry()?);
                let is_ended = parser.take(Kind::Symbol(b','))
                    || matches!(parser.peek(), Some(Kind::Newline | Kind::Close(b'}')));
                if !is_ended {
                    return Err(parser.expected("a comma, a new line or `}`"));
                }
                parser.skip_line_breaks();
            }
            let items = compact(items);
            Ok(Expr::Object { items, line })
        })
    }

    fn entry(&mut self) -> Result<(Expr, Expr), Fault> {
        if matches!(self.peek(), None | Some(Kind::Close(_))) {
            return Err(self.expected("a key or `}`"));
        }
        let start = self.offset();
        let first_word = (self.peek() == Some(Kind::Name)).then(|| self.peek_text());
        let mut key = self.expression()?;
        // A bare word is the key itself, even when it is a keyword.
        if first_word == Some(self.written_since(start)) {
            key = match key {
                Expr::Variable(name) => Expr::shared_text(name),
                _ => Expr::text(self.written_since(start)),
            };
        }
        if !self.take(Kind::Symbol(b'=')) && !self.take(Kind::Symbol(b':')) {
            return Err(self.expected("`=` and a value after this key"));
        }
        Ok((key, self.expression()?))
    }

    /// After `for`.
    pub(super) fn loop_header(&mut self) -> Result<LoopHeader, Fault> {
        const VARIABLE: &str = "a name for the loop's variable";
        let mut key_name = None;
        let mut value_name = self.name(VARIABLE)?;
        if self.take(Kind::Symbol(b',')) {
            key_name = Some(value_name);
            value_name = self.name(VARIABLE)?;
        }
        self.expect_word("in")?;
        Ok(LoopHeader {
            key_name,
            value_name,
            collection: self.expression()?,
        })
    }

    /// After `[for`.
    fn tuple_loop(&mut self) -> Result<Expr, Fault> {
        let header = self.loop_header()?;
        self.expect(Kind::Symbol(b':'), "`:`")?;
        let mut each = header.giving(self.expression()?);
        each.condition = self.loop_condition()?;
        self.expect(Kind::Close(b']'), "`if` or `]`")?;
        Ok(Expr::For(Box::new(each)))
    }

    /// After `{ for`.
    fn object_loop(&mut self) -> Result<Expr, Fault> {
        let header = self.loop_header()?;
        self.expect(Kind::Symbol(b':'), "`:`")?;
        let key = self.expression()?;
        self.expect_word("=>")?;
        let mut each = header.giving(self.expression()?);
        each.key = Some(key);
        each.groups = self.take_word("...");
        each.condition = self.loop_condition()?;
        self.expect(Kind::Close(b'}'), "`if` or `}`")?;
        Ok(Expr::For(Box::new(each)))
    }

    fn loop_condition(&mut self) -> Result<Option<Expr>, Fault> {
        if !self.take_word("if") {
            return Ok(None);
        }
        self.expression().map(Some)
    }
}
