//! From hcl-rs's tree to ours.

use std::ops::Range;

use hcl::edit::Decorated;
use hcl::edit::Span;
use hcl::edit::expr::{Expression, ObjectKey, TraversalOperator};
use hcl::edit::structure::{self, Structure};
use hcl::edit::template::{Directive, Element, Strip, Template};

use super::lines::Lines;
use super::marks::Mask;
use super::parse::PLACEHOLDER;
use super::{Attribute, Block, Body, Call, Expr, For, Name, Step};
use crate::eval::{HOLE, Value};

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
    text: &'a str,
    lines: Lines,
    mask: Mask,
    layout: Layout,
}

impl<'a> Lower<'a> {
    pub(super) fn new(text: &'a str, mask: Mask, layout: Layout) -> Self {
        Self {
            text,
            lines: Lines::of(text),
            mask,
            layout,
        }
    }

    fn line(&self, span: Option<Range<usize>>) -> u32 {
        match (self.layout, span) {
            (Layout::Kept { first_line }, Some(span)) => first_line + self.lines.at(span.start),
            _ => 0,
        }
    }

    fn name(&self, name: &str) -> Name {
        self.mask.reveal(name).into()
    }

    fn literal(&self, text: &str) -> Expr {
        Expr::text(&self.mask.reveal(text))
    }

    fn source(&self, span: Option<Range<usize>>) -> &'a str {
        span.and_then(|span| self.text.get(span))
            .unwrap_or_default()
    }

    pub(super) fn body(&self, body: &structure::Body) -> Body {
        let (attributes, blocks) = (body.attributes().count(), body.blocks().count());
        let mut lowered = Body {
            attributes: Vec::with_capacity(attributes),
            blocks: Vec::with_capacity(blocks),
        };
        for structure in body.iter() {
            match structure {
                Structure::Attribute(attribute) => {
                    let whole = match self.layout {
                        Layout::Kept { .. } => self.source(attribute.span()),
                        Layout::Dropped => "",
                    };
                    let source = whole.strip_prefix(attribute.key.as_str()).unwrap_or(whole);
                    let (value, line) = (
                        self.expression(&attribute.value),
                        self.line(attribute.key.span()),
                    );
                    lowered.attributes.push(Attribute::new(
                        &self.name(&attribute.key),
                        value,
                        line,
                        &self.mask.reveal(source),
                    ));
                }
                Structure::Block(block) => lowered.blocks.push(Block {
                    kind: self.name(&block.ident),
                    labels: block
                        .labels
                        .iter()
                        .map(|label| self.name(label.as_str()))
                        .collect(),
                    body: self.body(&block.body),
                    line: self.line(block.ident.span()),
                }),
            }
        }
        lowered
    }

    pub(super) fn expression(&self, expression: &Expression) -> Expr {
        let lower = |expression| self.expression(expression);
        match expression {
            Expression::Null(_) => Expr::Literal(Value::Null),
            Expression::Bool(flag) => Expr::Literal(Value::Bool(*flag.value())),
            // Terraform's numbers are exact. One that a float would round stays as text, which converts on use.
            Expression::Number(number) => match (self.source(number.span()), number.as_f64()) {
                (source, Some(number)) if source.len() <= 15 => {
                    Expr::Literal(Value::Number(number))
                }
                (source, _) => Expr::text(source),
            },
            Expression::String(text) => self.literal(text.value()),
            Expression::Array(items) => Expr::Tuple(items.iter().map(lower).collect()),
            Expression::Object(object) => Expr::Object {
                items: object
                    .iter()
                    .map(|(key, value)| (self.key(key), lower(value.expr())))
                    .collect(),
                line: self.line(expression.span()),
            },
            Expression::StringTemplate(template) => self.template(template, true),
            Expression::HeredocTemplate(heredoc) => self.template(&heredoc.template, false),
            Expression::Parenthesis(inner) => lower(inner.inner()),
            Expression::Variable(name) => {
                let name = self.name(name);
                if name.contains(HOLE) {
                    Expr::Literal(Value::Unknown)
                } else {
                    Expr::Variable(name)
                }
            }
            Expression::Conditional(choice) => Expr::Conditional(Box::new(
                [&choice.cond_expr, &choice.true_expr, &choice.false_expr].map(lower),
            )),
            Expression::FuncCall(call) => {
                let namespace = call
                    .name
                    .namespace
                    .iter()
                    .filter(|part| part.as_str() != "core");
                let parts: Vec<&str> = namespace
                    .chain([&call.name.name])
                    .map(|part| part.as_str())
                    .collect();
                Expr::Call(Box::new(Call {
                    name: self.name(&parts.join("::")),
                    arguments: call.args.iter().map(lower).collect(),
                    expands_last: call.args.expand_final(),
                    line: self.line(expression.span()),
                }))
            }
            Expression::Traversal(traversal) => Expr::Traversal(
                Box::new(lower(&traversal.expr)),
                self.steps(&traversal.operators, 0),
            ),
            Expression::UnaryOp(operation) => Expr::Unary(
                *operation.operator.value(),
                Box::new(lower(&operation.expr)),
            ),
            Expression::BinaryOp(operation) => Expr::Binary(
                *operation.operator.value(),
                Box::new([&operation.lhs_expr, &operation.rhs_expr].map(lower)),
            ),
            Expression::ForExpr(each) => Expr::For(Box::new(For {
                key_name: each.intro.key_var.as_ref().map(|name| name.as_str().into()),
                value_name: each.intro.value_var.as_str().into(),
                collection: lower(&each.intro.collection_expr),
                key: each.key_expr.as_ref().map(lower),
                value: lower(&each.value_expr),
                groups: each.grouping,
                condition: each.cond.as_ref().map(|condition| lower(&condition.expr)),
            })),
        }
    }

    fn key(&self, key: &ObjectKey) -> Expr {
        let key = match key {
            ObjectKey::Ident(name) => return self.literal(name),
            ObjectKey::Expression(key) => key,
        };
        // A repeated key was made distinct for the parser by a conditional in front of it.
        let marks_repeat = |condition: &Expression| {
            condition
                .as_variable()
                .is_some_and(|name| name.starts_with(PLACEHOLDER))
        };
        match key
            .as_conditional()
            .filter(|choice| marks_repeat(&choice.cond_expr))
            .map(|choice| &choice.false_expr)
        {
            Some(Expression::Variable(name)) => self.literal(name),
            Some(repeated) => self.expression(repeated),
            None => self.expression(key),
        }
    }

    fn steps(&self, mut operators: &[Decorated<TraversalOperator>], splats: usize) -> Vec<Step> {
        let mut steps = Vec::new();
        while let Some((operator, rest)) = operators.split_first() {
            operators = rest;
            let is_dotted = |operator: &&Decorated<TraversalOperator>| {
                matches!(
                    operator.value(),
                    TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_)
                )
            };
            steps.push(match operator.value() {
                TraversalOperator::GetAttr(name) => {
                    let name = self.name(name);
                    if name.contains(HOLE) {
                        Step::Index(Expr::text(&name))
                    } else {
                        Step::Attribute(name)
                    }
                }
                TraversalOperator::Index(index) => Step::Index(self.expression(index)),
                TraversalOperator::LegacyIndex(index) => {
                    Step::Index(Expr::Literal(Value::Number(*index.value() as f64)))
                }
                _ if splats >= crate::limits::VALUE_DEPTH => Step::Index(Expr::lost()),
                // `[*]` takes all that follows it; `.*` only the dotted steps.
                splat => {
                    let is_full = matches!(splat, TraversalOperator::FullSplat(_));
                    let taken;
                    (taken, operators) = rest.split_at(if is_full {
                        rest.len()
                    } else {
                        rest.iter().take_while(is_dotted).count()
                    });
                    Step::Splat(self.steps(taken, splats + 1))
                }
            });
        }
        steps
    }

    /// A template that is one interpolation gives that value itself, of whatever type.
    pub(super) fn template(&self, template: &Template, is_quoted: bool) -> Expr {
        match template.as_single_element() {
            Some(Element::Interpolation(only)) => self.expression(&only.expr),
            _ => self.parts(
                template,
                Escapes {
                    is_quoted,
                    are_raw: false,
                },
                (Strip::None, Strip::None),
            ),
        }
    }

    /// `around` holds the markers of the directives before and after the template.
    fn parts(&self, template: &Template, escapes: Escapes, around: (Strip, Strip)) -> Expr {
        let inside = Escapes {
            are_raw: escapes.is_quoted,
            ..escapes
        };
        let parts = template
            .iter()
            .enumerate()
            .map(|(index, element)| match element {
                Element::Literal(text) => {
                    let before = index
                        .checked_sub(1)
                        .and_then(|index| template.get(index))
                        .map_or(around.0, |element| markers(element).1);
                    let after = template
                        .get(index + 1)
                        .map_or(around.1, |element| markers(element).0);
                    let text = if escapes.are_raw {
                        unescape(text)
                    } else {
                        text.value().clone()
                    };
                    self.literal(strip(
                        &text,
                        before.strip_end(),
                        after.strip_start(),
                        escapes.is_quoted,
                    ))
                }
                Element::Interpolation(interpolation) => self.expression(&interpolation.expr),
                Element::Directive(directive) => self.directive(directive, inside),
            });
        let mut parts: Vec<Expr> = parts.collect();
        match parts[..] {
            [Expr::Literal(Value::Text(_))] => parts.swap_remove(0),
            _ => Expr::Template(parts),
        }
    }

    fn directive(&self, directive: &Directive, escapes: Escapes) -> Expr {
        match directive {
            Directive::If(choice) => {
                let (start, otherwise, end) = (
                    &choice.if_expr,
                    choice.else_expr.as_ref(),
                    choice.endif_expr.strip,
                );
                Expr::Conditional(Box::new([
                    self.expression(&start.cond_expr),
                    self.parts(
                        &start.template,
                        escapes,
                        (start.strip, otherwise.map_or(end, |arm| arm.strip)),
                    ),
                    otherwise.map_or(Expr::text(""), |arm| {
                        self.parts(&arm.template, escapes, (arm.strip, end))
                    }),
                ]))
            }
            Directive::For(each) => {
                let start = &each.for_expr;
                let rounds = Expr::For(Box::new(For {
                    key_name: start.key_var.as_ref().map(|name| name.as_str().into()),
                    value_name: start.value_var.as_str().into(),
                    collection: self.expression(&start.collection_expr),
                    key: None,
                    value: self.parts(
                        &start.template,
                        escapes,
                        (start.strip, each.endfor_expr.strip),
                    ),
                    groups: false,
                    condition: None,
                }));
                let arguments = vec![Expr::text(""), rounds];
                Expr::Call(Box::new(Call {
                    name: "join".into(),
                    arguments,
                    expands_last: false,
                    line: 0,
                }))
            }
        }
    }
}

/// The parser leaves backslashes alone inside the directives of a quoted string.
#[derive(Clone, Copy)]
struct Escapes {
    is_quoted: bool,
    are_raw: bool,
}

fn unescape(raw: &str) -> String {
    serde_json::from_str(&format!("\"{raw}\"")).unwrap_or_else(|_| raw.to_owned())
}

/// The `~` markers of an element's first and last braces.
fn markers(element: &Element) -> (Strip, Strip) {
    match element {
        Element::Literal(_) => (Strip::None, Strip::None),
        Element::Interpolation(interpolation) => (interpolation.strip, interpolation.strip),
        Element::Directive(directive) => match &**directive {
            Directive::If(choice) => (choice.if_expr.strip, choice.endif_expr.strip),
            Directive::For(each) => (each.for_expr.strip, each.endfor_expr.strip),
        },
    }
}

/// Outside quotes each line is a literal of its own to Terraform, so `~` reaches no further than one line.
fn strip(mut text: &str, at_start: bool, at_end: bool, is_quoted: bool) -> &str {
    if at_start {
        let line = if is_quoted {
            text
        } else {
            text.split_inclusive('\n').next().unwrap_or_default()
        };
        text = &text[line.len() - line.trim_start().len()..];
    }
    if at_end {
        let line = if is_quoted {
            text
        } else {
            text.split_inclusive('\n').next_back().unwrap_or_default()
        };
        text = &text[..text.len() - (line.len() - line.trim_end().len())];
    }
    text
}
