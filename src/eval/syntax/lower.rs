//! From the tree that hcl-edit makes of respelled text to ours.

use std::ops::Range;

use hcl::edit::expr::{Array, Expression, ForExpr, FuncCall, TraversalOperator};
use hcl::edit::structure;
use hcl::edit::template::{Directive, Element, ForDirective, IfDirective, Template};
use hcl::edit::{Decorated, Span};

use super::lines::Lines;
use super::mask::Mask;
use super::respell::Respelled;
use super::{Attribute, Block, Body, Call, Expr, For, Name, Step, number_literal};
use crate::eval::{HOLE, Value};
use crate::limits;

/// Whether a tree records lines and source text.
#[derive(Clone, Copy)]
pub(super) enum Layout {
    Kept {
        first_line: u32,
    },
    /// For trees that must compare equal when only their layout differs.
    Dropped,
}

impl Layout {
    pub(super) const KEPT: Self = Self::Kept { first_line: 0 };

    pub(super) fn starting_at(self, first_line: u32) -> Self {
        match self {
            Self::Kept { .. } => Self::Kept { first_line },
            Self::Dropped => Self::Dropped,
        }
    }

    /// Stands for `source`, which we give up on. A tree made for comparing keeps it, so that a change there still shows.
    pub(super) fn lost(self, source: &str) -> Expr {
        match self {
            Self::Kept { .. } => Expr::lost(),
            Self::Dropped => Expr::Template(vec![Expr::lost(), Expr::text(source)]),
        }
    }
}

pub(super) struct Lower<'a> {
    /// The text as it was written, with its markers hidden by `mask`.
    pub(super) source: &'a str,
    pub(super) respelled: &'a Respelled,
    pub(super) lines: &'a Lines,
    pub(super) mask: Mask,
    pub(super) layout: Layout,
}

fn span(node: &impl Span) -> Range<usize> {
    node.span().unwrap_or_default()
}

impl Lower<'_> {
    fn line(&self, node: &impl Span) -> u32 {
        match self.layout {
            Layout::Kept { first_line } => first_line + self.lines.at(span(node).start),
            Layout::Dropped => 0,
        }
    }

    fn written(&self, range: Range<usize>) -> &str {
        self.source.get(range).unwrap_or_default()
    }

    fn name(&self, name: &str) -> Name {
        self.mask.reveal(name).into()
    }

    pub(super) fn body(&self, body: &structure::Body) -> Body {
        let mut lowered = Body {
            attributes: body.attributes().map(|one| self.attribute(one)).collect(),
            blocks: body.blocks().map(|one| self.block(one)).collect(),
        };
        lowered.shrink_to_fit();
        lowered
    }

    fn block(&self, block: &structure::Block) -> Block {
        let labels = block.labels.iter().map(|label| self.name(label.as_str()));
        Block {
            kind: self.name(&block.ident),
            labels: labels.collect(),
            body: self.body(&block.body),
            line: self.line(&block.ident),
        }
    }

    fn attribute(&self, attribute: &structure::Attribute) -> Attribute {
        let source = match self.layout {
            Layout::Kept { .. } => self.value_source(attribute),
            Layout::Dropped => "",
        };
        Attribute::new(
            &self.name(&attribute.key),
            self.expression(&attribute.value),
            self.line(&attribute.key),
            &self.mask.reveal(source),
        )
    }

    /// The value's own span will not do, since the parser sees only one byte of a heredoc's first and last lines.
    fn value_source(&self, attribute: &structure::Attribute) -> &str {
        let start = span(&attribute.key).end;
        let mut end = span(&attribute.value).end;
        let Some((gap, _)) = self
            .respelled
            .text
            .get(start..end)
            .and_then(|text| text.split_once('='))
        else {
            return "";
        };
        let ends_with_heredoc = self.source.as_bytes()[..end - 1].ends_with(b"\n")
            && self.respelled.text[..end].ends_with('"');
        if ends_with_heredoc {
            let last_line = self.written(end - 1..self.source.len()).lines().next();
            end += last_line.unwrap_or_default().len().saturating_sub(1);
        }
        self.written(start + gap.len() + 1..end).trim()
    }

    pub(super) fn expression(&self, expression: &Expression) -> Expr {
        let lower = |expression| self.expression(expression);
        match expression {
            Expression::Null(_) => Expr::Literal(Value::Null),
            Expression::Bool(flag) => Expr::Literal(Value::Bool(*flag.value())),
            Expression::Number(number) => self.number(span(number)),
            Expression::String(text) => self.literal(span(text).start + 1, text),
            Expression::StringTemplate(template) => self.template(template),
            Expression::Array(items) if self.written(span(items)).starts_with('{') => {
                self.object(items)
            }
            Expression::Array(items) => Expr::Tuple(items.iter().map(lower).collect()),
            Expression::Parenthesis(inner) => lower(inner.inner()),
            Expression::Variable(name) => self.variable(name),
            Expression::Conditional(choice) => {
                let parts = [&choice.cond_expr, &choice.true_expr, &choice.false_expr];
                Expr::Conditional(Box::new(parts.map(lower)))
            }
            Expression::FuncCall(call) => self.call(call),
            Expression::Traversal(traversal) => Expr::Traversal(
                Box::new(lower(&traversal.expr)),
                self.steps(&traversal.operators, 0),
            ),
            Expression::UnaryOp(operation) => Expr::Unary(
                *operation.operator.value(),
                Box::new(lower(&operation.expr)),
            ),
            Expression::BinaryOp(operation) => {
                let operands = [&operation.lhs_expr, &operation.rhs_expr];
                Expr::Binary(*operation.operator.value(), Box::new(operands.map(lower)))
            }
            Expression::ForExpr(each) => self.for_expression(each),
            // Respelled text has these only where it holds a mistake.
            Expression::Object(_) | Expression::HeredocTemplate(_) => {
                self.layout.lost(self.written(span(expression)))
            }
        }
    }

    /// The span may start with a minus sign, which layout may part from the digits.
    fn number(&self, span: Range<usize>) -> Expr {
        let respelled = self.respelled.text.get(span.clone()).unwrap_or_default();
        let sign = if respelled.starts_with('-') { "-" } else { "" };
        let length = respelled.trim_start_matches(['-', ' ', '\t']).len();
        let written = format!("{sign}{}", self.written(span.end - length..span.end));
        match (number_literal(&written), self.layout) {
            (Some(number @ Value::Number(_)), _) | (Some(number), Layout::Kept { .. }) => {
                Expr::Literal(number)
            }
            _ => self.layout.lost(&written),
        }
    }

    /// The text that starts at `start`, which the parser read as `parsed`.
    fn literal(&self, start: usize, parsed: &str) -> Expr {
        let text = self
            .respelled
            .literals
            .get(&start)
            .map_or(parsed, String::as_str);
        Expr::text(&self.mask.reveal(text))
    }

    fn variable(&self, name: &str) -> Expr {
        let name = self.name(name);
        if name.contains(HOLE) {
            Expr::Literal(Value::Unknown)
        } else {
            Expr::Variable(name)
        }
    }

    /// Keys and values alternate in `parts`.
    fn object(&self, parts: &Array) -> Expr {
        let line = self.line(parts);
        let mut items = Vec::with_capacity(parts.len() / 2);
        let mut parts = parts.iter();
        while let (Some(key), Some(value)) = (parts.next(), parts.next()) {
            items.push((self.key(key), self.expression(value)));
        }
        Expr::Object { items, line }
    }

    /// A bare word is the key itself, even when it is a keyword.
    fn key(&self, key: &Expression) -> Expr {
        match key {
            Expression::Variable(_) | Expression::Null(_) | Expression::Bool(_) => {
                Expr::text(&self.name(self.written(span(key))))
            }
            _ => self.expression(key),
        }
    }

    fn call(&self, call: &FuncCall) -> Expr {
        let parts = call.name.namespace.iter().chain([&call.name.name]);
        let name = parts
            .map(|part| part.as_str())
            .collect::<Vec<_>>()
            .join("::");
        Expr::Call(Box::new(Call {
            // `core::upper` is another name for `upper`.
            name: self.name(name.strip_prefix("core::").unwrap_or(&name)),
            arguments: call.args.iter().map(|one| self.expression(one)).collect(),
            expands_last: call.args.expand_final(),
            line: self.line(call),
        }))
    }

    fn for_expression(&self, each: &ForExpr) -> Expr {
        let lower = |expression| self.expression(expression);
        Expr::For(Box::new(For {
            key_name: each.intro.key_var.as_ref().map(|name| self.name(name)),
            value_name: self.name(&each.intro.value_var),
            collection: lower(&each.intro.collection_expr),
            key: each.key_expr.as_ref().map(lower),
            value: lower(&each.value_expr),
            groups: each.grouping,
            condition: each.cond.as_ref().map(|condition| lower(&condition.expr)),
        }))
    }

    /// `splats` is how many splats enclose these steps.
    fn steps(&self, mut operators: &[Decorated<TraversalOperator>], splats: usize) -> Vec<Step> {
        let mut steps = Vec::new();
        while let Some(operator) = operators.split_off_first() {
            steps.push(match operator.value() {
                TraversalOperator::GetAttr(name) => self.attribute_step(name),
                TraversalOperator::Index(index) => Step::Index(self.expression(index)),
                TraversalOperator::LegacyIndex(index) => {
                    Step::Index(Expr::Literal(Value::Number(*index.value() as f64)))
                }
                _ if splats >= limits::VALUE_DEPTH => Step::Index(Expr::lost()),
                // `[*]` applies all that follows it to each element.
                TraversalOperator::FullSplat(_) => {
                    Step::Splat(self.steps(std::mem::take(&mut operators), splats + 1))
                }
                // `.*` applies only the dotted steps.
                TraversalOperator::AttrSplat(_) => {
                    let count = operators.iter().take_while(|next| is_dotted(next)).count();
                    let (dotted, rest) = operators.split_at(count);
                    operators = rest;
                    Step::Splat(self.steps(dotted, splats + 1))
                }
            });
        }
        steps
    }

    fn attribute_step(&self, name: &str) -> Step {
        let name = self.name(name);
        if name.contains(HOLE) {
            Step::Index(Expr::text(&name))
        } else {
            Step::Attribute(name)
        }
    }

    /// A template that is one interpolation gives that value itself, of whatever type.
    pub(super) fn template(&self, template: &Template) -> Expr {
        match template.as_single_element() {
            Some(Element::Interpolation(only)) => self.expression(&only.expr),
            _ => self.joined(template),
        }
    }

    fn joined(&self, template: &Template) -> Expr {
        let mut parts: Vec<Expr> = template.iter().map(|part| self.element(part)).collect();
        match parts[..] {
            [Expr::Literal(Value::Text(_))] => parts.swap_remove(0),
            _ => Expr::Template(parts),
        }
    }

    fn element(&self, element: &Element) -> Expr {
        match element {
            Element::Literal(text) => self.literal(span(text).start, text),
            Element::Interpolation(interpolation) => self.expression(&interpolation.expr),
            Element::Directive(directive) => match &**directive {
                Directive::If(choice) => self.if_directive(choice),
                Directive::For(each) => self.for_directive(each),
            },
        }
    }

    fn if_directive(&self, choice: &IfDirective) -> Expr {
        let otherwise = match &choice.else_expr {
            Some(arm) => self.joined(&arm.template),
            None => Expr::text(""),
        };
        Expr::Conditional(Box::new([
            self.expression(&choice.if_expr.cond_expr),
            self.joined(&choice.if_expr.template),
            otherwise,
        ]))
    }

    /// Becomes `join("", [for …])`.
    fn for_directive(&self, each: &ForDirective) -> Expr {
        let header = &each.for_expr;
        let rounds = Expr::For(Box::new(For {
            key_name: header.key_var.as_ref().map(|name| self.name(name)),
            value_name: self.name(&header.value_var),
            collection: self.expression(&header.collection_expr),
            key: None,
            value: self.joined(&header.template),
            groups: false,
            condition: None,
        }));
        Expr::Call(Box::new(Call {
            name: "join".into(),
            arguments: vec![Expr::text(""), rounds],
            expands_last: false,
            line: self.line(&header.value_var),
        }))
    }
}

fn is_dotted(operator: &TraversalOperator) -> bool {
    matches!(
        operator,
        TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_)
    )
}
