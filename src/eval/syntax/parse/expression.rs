//! Conditionals, operators, references and calls.

use super::cursor::{LineBreaks, Parser};
use super::{Layout, compact};
use crate::eval::syntax::tokens::Kind;
use crate::eval::syntax::{BinaryOperator, Call, Expr, Fault, Step, UnaryOperator, number_literal};
use crate::eval::{HOLE, Value};
use crate::intern;
use crate::limits;

impl Parser<'_> {
    pub(super) fn whole_expression(&mut self) -> Result<Expr, Fault> {
        self.where_line_breaks(LineBreaks::MeanNothing, |parser| {
            let expr = parser.expression()?;
            parser.expect_end("the end of the expression")?;
            Ok(expr)
        })
    }

    pub(super) fn expression(&mut self) -> Result<Expr, Fault> {
        let first = self.operations(0, &mut 0)?;
        if !self.take(Kind::Symbol(b'?')) {
            return Ok(first);
        }
        self.nested(|parser| {
            let when_true = parser.expression()?;
            parser.expect(
                Kind::Symbol(b':'),
                "`:` and the value for a false condition",
            )?;
            let when_false = parser.expression()?;
            Ok(Expr::Conditional(Box::new([first, when_true, when_false])))
        })
    }

    /// Takes the operators that bind more tightly than `floor`. `chained` counts those of the whole expression.
    fn operations(&mut self, floor: u8, chained: &mut usize) -> Result<Expr, Fault> {
        let mut left = self.operand()?;
        while matches!(self.peek(), Some(Kind::Operator | Kind::Symbol(_)))
            && let Some(operator) = BinaryOperator::written_as(self.peek_text())
            && operator.precedence() > floor
        {
            *chained += 1;
            if *chained > limits::CHAINED_OPERATORS {
                return Err(self.limit("too many operators are chained here"));
            }
            self.advance();
            let right = self.operations(operator.precedence(), chained)?;
            left = Expr::Binary(operator, Box::new([left, right]));
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expr, Fault> {
        let operator = match self.peek() {
            Some(Kind::Symbol(b'-')) => UnaryOperator::Neg,
            Some(Kind::Symbol(b'!')) => UnaryOperator::Not,
            _ => return self.traversal(),
        };
        self.advance();
        // A long number is kept as its digits, which cannot be negated later.
        if operator == UnaryOperator::Neg && self.peek() == Some(Kind::Number) {
            let written = format!("-{}", self.peek_text());
            return self.number(&written);
        }
        Ok(Expr::Unary(operator, Box::new(self.nested(Self::operand)?)))
    }

    fn traversal(&mut self) -> Result<Expr, Fault> {
        let start = self.term()?;
        let steps = self.steps()?;
        if steps.is_empty() {
            return Ok(start);
        }
        Ok(Expr::Traversal(Box::new(start), steps))
    }

    fn term(&mut self) -> Result<Expr, Fault> {
        match self.peek() {
            Some(Kind::Name) => self.named_term(),
            Some(Kind::Number) => {
                let written = self.peek_text();
                self.number(written)
            }
            Some(Kind::QuoteStart) => self.quoted_template(),
            Some(Kind::HeredocStart) => self.heredoc(),
            Some(Kind::Open(b'[')) => self.tuple(),
            Some(Kind::Open(b'{')) => self.object(),
            Some(Kind::Open(_)) => self.enclosed(LineBreaks::MeanNothing, |parser| {
                let inner = parser.expression()?;
                parser.expect(Kind::Close(b')'), "`)`")?;
                Ok(inner)
            }),
            _ => Err(self.expected("a value")),
        }
    }

    /// `written` is the next token, with the sign that stood before it.
    fn number(&mut self, written: &str) -> Result<Expr, Fault> {
        let expr = match (number_literal(written), self.layout) {
            (None, _) => return Err(self.fault("this is no valid number")),
            (Some(number @ Value::Number(_)), _) | (Some(number), Layout::Kept { .. }) => {
                Expr::Literal(number)
            }
            (Some(_), Layout::Dropped) => self.layout.lost(written),
        };
        self.advance();
        Ok(expr)
    }

    fn named_term(&mut self) -> Result<Expr, Fault> {
        let line = self.line();
        let word = self.word("a value")?;
        if matches!(self.peek(), Some(Kind::Open(b'(') | Kind::DoubleColon)) {
            return self.call(word, line);
        }
        Ok(match word {
            "true" => Expr::Literal(Value::Bool(true)),
            "false" => Expr::Literal(Value::Bool(false)),
            "null" => Expr::Literal(Value::Null),
            _ if word.contains(HOLE) => Expr::Literal(Value::Unknown),
            _ => Expr::Variable(intern::shared(word)),
        })
    }

    /// After the first word of the function's name.
    fn call(&mut self, first_word: &str, line: u32) -> Result<Expr, Fault> {
        let mut name = first_word.to_owned();
        while self.take(Kind::DoubleColon) {
            name.push_str("::");
            name.push_str(self.word("the name of a function")?);
        }
        if self.peek() != Some(Kind::Open(b'(')) {
            return Err(self.expected("`(`"));
        }
        self.enclosed(LineBreaks::MeanNothing, |parser| {
            let arguments = parser.listed_up_to(b')')?;
            let expands_last = !arguments.is_empty() && parser.take_word("...");
            parser.expect(Kind::Close(b')'), "a comma or `)`")?;
            Ok(Expr::Call(Box::new(Call {
                // `core::upper` is another name for `upper`.
                name: intern::shared(name.strip_prefix("core::").unwrap_or(&name)),
                arguments,
                expands_last,
                line,
            })))
        })
    }

    fn steps(&mut self) -> Result<Vec<Step>, Fault> {
        let mut steps = Vec::new();
        loop {
            if self.peek() == Some(Kind::Open(b'[')) {
                steps.push(self.bracketed_step()?);
            } else if !self.take(Kind::Symbol(b'.')) {
                return Ok(compact(steps));
            } else if self.take(Kind::Symbol(b'*')) {
                steps.push(self.dotted_splat()?);
            } else {
                steps.push(self.dotted_step()?);
            }
        }
    }

    /// An index, or `[*]`, which applies all that follows it to each element.
    fn bracketed_step(&mut self) -> Result<Step, Fault> {
        let key = self.enclosed(LineBreaks::MeanNothing, |parser| {
            let key = if parser.take(Kind::Symbol(b'*')) {
                None
            } else {
                Some(parser.expression()?)
            };
            parser.expect(Kind::Close(b']'), "`]`")?;
            Ok(key)
        })?;
        match key {
            Some(key) => Ok(Step::Index(key)),
            None => self.nested(Self::steps).map(Step::Splat),
        }
    }

    /// After `.*`, which applies only the dotted steps that follow it to each element.
    fn dotted_splat(&mut self) -> Result<Step, Fault> {
        let mut steps = Vec::new();
        while self.take(Kind::Symbol(b'.')) {
            steps.push(self.dotted_step()?);
        }
        Ok(Step::Splat(steps))
    }

    /// After its dot.
    fn dotted_step(&mut self) -> Result<Step, Fault> {
        if self.peek() == Some(Kind::Number)
            && let Ok(index) = self.peek_text().parse::<u32>()
        {
            self.advance();
            return Ok(Step::Index(Expr::Literal(Value::Number(index.into()))));
        }
        let name = self.word("a name after the dot")?;
        if name.contains(HOLE) {
            return Ok(Step::Index(Expr::text(name)));
        }
        Ok(Step::Attribute(intern::shared(name)))
    }
}
