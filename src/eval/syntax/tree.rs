//! The syntax tree, which is the same for native syntax and for JSON.
//!
//! Lines count from 0 at the start of the item, so that items with equal text share one tree.

use std::sync::Arc;

use super::{BinaryOperator, SourceText, UnaryOperator};
use crate::eval::{LossCause, Value};
use crate::intern;

pub(crate) type Name = Arc<str>;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Body {
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Attribute {
    pub(crate) name: Name,
    pub(crate) value: Expr,
    pub(crate) line: u32,
    /// The value as written.
    pub(crate) source: SourceText,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Block {
    pub(crate) kind: Name,
    pub(crate) labels: Vec<Name>,
    pub(crate) body: Body,
    pub(crate) line: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    Literal(Value),
    /// Parts that are joined as strings. Directives are the conditionals and loops that they abbreviate.
    Template(Vec<Expr>),
    Tuple(Vec<Expr>),
    Object {
        items: Vec<(Expr, Expr)>,
        line: u32,
    },
    Variable(Name),
    Traversal(Box<Expr>, Vec<Step>),
    Call(Box<Call>),
    /// The condition, then the two arms.
    Conditional(Box<[Expr; 3]>),
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<[Expr; 2]>),
    For(Box<For>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Step {
    Attribute(Name),
    Index(Expr),
    /// Applies the steps to each element.
    Splat(Vec<Step>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Call {
    pub(crate) name: Name,
    pub(crate) arguments: Vec<Expr>,
    pub(crate) expands_last: bool,
    pub(crate) line: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct For {
    pub(crate) key_name: Option<Name>,
    pub(crate) value_name: Name,
    pub(crate) collection: Expr,
    /// Present when the result is an object.
    pub(crate) key: Option<Expr>,
    pub(crate) value: Expr,
    pub(crate) groups: bool,
    pub(crate) condition: Option<Expr>,
}

impl Body {
    pub(super) fn of_attribute(attribute: Attribute) -> Self {
        Self {
            attributes: vec![attribute],
            blocks: Vec::new(),
        }
    }

    pub(super) fn of_block(block: Block) -> Self {
        Self {
            attributes: Vec::new(),
            blocks: vec![block],
        }
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes
            .iter()
            .find(|attribute| &*attribute.name == name)
    }

    pub(crate) fn blocks<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().filter(move |block| &*block.kind == kind)
    }
}

impl Attribute {
    pub(super) fn new(name: &str, value: Expr, line: u32, source: &str) -> Self {
        Self {
            name: intern::shared(name),
            value,
            line,
            source: source.into(),
        }
    }
}

impl Block {
    /// The first label, or nothing.
    pub(crate) fn label(&self) -> &str {
        self.labels.first().map_or("", |label| label)
    }
}

impl Step {
    /// The name in `.name` or in `["name"]`.
    pub(crate) fn written_name(&self) -> Option<&str> {
        match self {
            Self::Attribute(name) => Some(name),
            Self::Index(key) => key.as_literal(),
            Self::Splat(_) => None,
        }
    }
}

impl Expr {
    pub(crate) fn text(text: &str) -> Self {
        Self::Literal(Value::text(text))
    }

    pub(super) fn shared_text(text: Name) -> Self {
        Self::Literal(Value::text(text))
    }

    /// Stands for what could not be parsed.
    pub(super) fn lost() -> Self {
        Self::Literal(Value::lost(LossCause::Syntax, None))
    }

    /// The string, when it is written out with nothing to evaluate.
    pub(crate) fn as_literal(&self) -> Option<&str> {
        match self {
            Self::Literal(value) => value.as_exact(),
            _ => None,
        }
    }
}
