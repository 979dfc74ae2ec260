//! From a file's text to a compact tree, one top-level item at a time and only when it is asked for.

mod document;
mod hints;
mod json;
mod literal;
mod lower;
mod parse;
mod salvage;
mod scan;
mod tree;

pub(crate) use document::{Document, Item, ParseCache, Syntax};
pub(crate) use hints::Hints;
#[cfg(test)]
pub(crate) use parse::parse_expression;
pub(crate) use parse::{Fault, Parsed, parse_template, with_holes_as_names};
pub(crate) use tree::{Attribute, Block, Body, Call, Expr, For, Name, Step};
