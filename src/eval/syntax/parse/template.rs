//! Quoted strings, heredocs and template files.
//!
//! A template is first read as a flat list of pieces, because `~` and the indentation of a heredoc take no notice of
//! how its directives nest.

use std::borrow::Cow;
use std::iter::Peekable;
use std::vec;

use super::collections::LoopHeader;
use super::compact;
use super::cursor::{LineBreaks, Parser};
use super::literal_text::{Form, narrow, unescape};
use crate::eval::Value;
use crate::eval::syntax::tokens::Kind;
use crate::eval::syntax::{Call, Expr, Fault, Name};
use crate::intern;

const UNCLOSED_QUOTE: &str = "a quote is not closed";

enum Piece<'a> {
    /// Outside quotes each line is a piece of its own, as it is to Terraform. So `~` reaches no further than one line.
    Text(Cow<'a, str>),
    Interpolation(Expr),
    If(Expr),
    Else,
    EndIf,
    /// With its line.
    For(Box<LoopHeader>, u32),
    EndFor,
}

type Pieces<'a> = Peekable<vec::IntoIter<Piece<'a>>>;

impl<'a> Parser<'a> {
    pub(super) fn whole_template(&mut self) -> Result<Expr, Fault> {
        let pieces = self.pieces(Form::Lines)?;
        self.assemble(pieces)
    }

    pub(super) fn quoted_template(&mut self) -> Result<Expr, Fault> {
        self.advance();
        let pieces = self.pieces(Form::Quoted)?;
        let template = self.assemble(pieces)?;
        self.closing_quote(UNCLOSED_QUOTE)?;
        Ok(template)
    }

    pub(super) fn quoted_label(&mut self) -> Result<Name, Fault> {
        self.advance();
        let label = match self.peek() {
            Some(Kind::Text) => intern::shared(&self.literal_text(Form::Quoted)?),
            _ => "".into(),
        };
        let message = match self.peek() {
            Some(Kind::SequenceStart) => "a label cannot be a template",
            _ => UNCLOSED_QUOTE,
        };
        self.closing_quote(message)?;
        Ok(label)
    }

    fn closing_quote(&mut self, otherwise: &str) -> Result<(), Fault> {
        if self.peek_text() != "\"" {
            return Err(self.fault(otherwise));
        }
        self.advance();
        Ok(())
    }

    pub(super) fn heredoc(&mut self) -> Result<Expr, Fault> {
        let opening_line = self.line_in_text();
        let form = if self.advance().starts_with("<<-") {
            Form::IndentedLines
        } else {
            Form::Lines
        };
        let mut pieces = self.pieces(form)?;
        if form == Form::IndentedLines {
            remove_indentation(&mut pieces);
        }
        let template = self.assemble(pieces)?;
        if !self.take(Kind::HeredocEnd) {
            return Err(Fault::syntax(opening_line, "this heredoc has no end"));
        }
        Ok(template)
    }

    fn literal_text(&mut self, form: Form) -> Result<Cow<'a, str>, Fault> {
        let text = unescape(self.peek_text(), form);
        let text = text.ok_or_else(|| self.fault("this string has an invalid escape sequence"))?;
        self.advance();
        Ok(text)
    }

    /// Up to whatever ends the template.
    fn pieces(&mut self, form: Form) -> Result<Vec<Piece<'a>>, Fault> {
        let mut pieces = Vec::new();
        loop {
            match self.peek() {
                Some(Kind::Text) => pieces.push(Piece::Text(self.literal_text(form)?)),
                Some(Kind::SequenceStart) => self.add_sequence(&mut pieces, form)?,
                _ => return Ok(pieces),
            }
        }
    }

    /// An interpolation or a directive. A `~` at either end takes the space from the text on that side.
    fn add_sequence(&mut self, pieces: &mut Vec<Piece<'a>>, form: Form) -> Result<(), Fault> {
        let opening = self.peek_text();
        if opening.ends_with('~')
            && let Some(Piece::Text(before)) = pieces.last_mut()
        {
            narrow(before, str::trim_end);
        }
        let closing = self.enclosed(LineBreaks::MeanNothing, |parser| {
            pieces.push(if opening.starts_with('$') {
                Piece::Interpolation(parser.expression()?)
            } else {
                parser.directive()?
            });
            let closing = parser.peek_text();
            parser.expect(Kind::SequenceEnd, "`}`")?;
            Ok(closing)
        })?;
        if closing.starts_with('~') && self.peek() == Some(Kind::Text) {
            let mut after = self.literal_text(form)?;
            narrow(&mut after, str::trim_start);
            pieces.push(Piece::Text(after));
        }
        Ok(())
    }

    fn directive(&mut self) -> Result<Piece<'a>, Fault> {
        const KEYWORD: &str = "`if`, `else`, `endif`, `for` or `endfor`";
        let line = self.line();
        Ok(match self.word(KEYWORD)? {
            "if" => Piece::If(self.expression()?),
            "else" => Piece::Else,
            "endif" => Piece::EndIf,
            "for" => Piece::For(Box::new(self.loop_header()?), line),
            "endfor" => Piece::EndFor,
            _ => return Err(self.expected(KEYWORD)),
        })
    }

    /// A template that is one interpolation gives that value itself, of whatever type.
    fn assemble(&mut self, mut pieces: Vec<Piece<'a>>) -> Result<Expr, Fault> {
        match &mut pieces[..] {
            [Piece::Text(only)] => return Ok(Expr::text(only)),
            [Piece::Interpolation(only)] => {
                return Ok(std::mem::replace(only, Expr::Tuple(vec![])));
            }
            _ => {}
        }
        let mut pieces = pieces.into_iter().peekable();
        match self.joined(&mut pieces)? {
            (template, None) => Ok(template),
            (_, Some(_)) => Err(self.fault("this template ends a directive that it has not begun")),
        }
    }

    /// Joins pieces up to one that ends a directive, and gives that one too.
    fn joined(&mut self, pieces: &mut Pieces<'a>) -> Result<(Expr, Option<Piece<'a>>), Fault> {
        let mut parts = Vec::new();
        let end = loop {
            parts.push(match pieces.next() {
                Some(Piece::Text(first)) => run_of_text(first, pieces),
                Some(Piece::Interpolation(expr)) => expr,
                Some(Piece::If(condition)) => {
                    self.nested(|parser| parser.if_directive(condition, pieces))?
                }
                Some(Piece::For(header, line)) => {
                    self.nested(|parser| parser.for_directive(*header, line, pieces))?
                }
                end @ (None | Some(Piece::Else | Piece::EndIf | Piece::EndFor)) => break end,
            });
        };
        let joined = match parts[..] {
            [] => Expr::text(""),
            [Expr::Literal(Value::Text(_))] => parts.swap_remove(0),
            _ => Expr::Template(compact(parts)),
        };
        Ok((joined, end))
    }

    fn if_directive(&mut self, condition: Expr, pieces: &mut Pieces<'a>) -> Result<Expr, Fault> {
        let (when_true, end) = self.joined(pieces)?;
        let (when_false, end) = match end {
            Some(Piece::Else) => self.joined(pieces)?,
            end => (Expr::text(""), end),
        };
        if !matches!(end, Some(Piece::EndIf)) {
            return Err(self.fault("an `if` in this template has no `endif`"));
        }
        let parts = [condition, when_true, when_false];
        Ok(Expr::Conditional(Box::new(parts)))
    }

    /// Becomes `join("", [for …])`.
    fn for_directive(
        &mut self,
        header: LoopHeader,
        line: u32,
        pieces: &mut Pieces<'a>,
    ) -> Result<Expr, Fault> {
        let (body, Some(Piece::EndFor)) = self.joined(pieces)? else {
            return Err(self.fault("a `for` in this template has no `endfor`"));
        };
        let rounds = Expr::For(Box::new(header.giving(body)));
        Ok(Expr::Call(Box::new(Call {
            name: "join".into(),
            arguments: vec![Expr::text(""), rounds],
            expands_last: false,
            line,
        })))
    }
}

fn run_of_text(mut text: Cow<'_, str>, pieces: &mut Pieces<'_>) -> Expr {
    while let Some(Piece::Text(line)) = pieces.next_if(|piece| matches!(piece, Piece::Text(_))) {
        text.to_mut().push_str(&line);
    }
    Expr::text(&text)
}

/// Takes from each line as much space as the least indented one has. Blank lines neither count nor change.
fn remove_indentation(pieces: &mut [Piece<'_>]) {
    let mut lines = Vec::new();
    let mut starts_line = true;
    for piece in pieces {
        match piece {
            Piece::Text(text) => {
                let ends_line = text.ends_with('\n');
                if starts_line && !(ends_line && text.trim().is_empty()) {
                    lines.push(text);
                }
                starts_line = ends_line;
            }
            _ if starts_line => return,
            _ => {}
        }
    }
    let indentation = |line: &str| line.chars().take_while(|c| c.is_whitespace()).count();
    let least = lines.iter().map(|line| indentation(line)).min();
    for line in lines {
        narrow(line, |line| {
            let indentation = line.chars().take(least.unwrap_or(0));
            &line[indentation.map(char::len_utf8).sum()..]
        });
    }
}
