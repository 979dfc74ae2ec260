//! From a file's text to a compact tree, one top-level item at a time and only when it is asked for.

mod document;
mod fragments;
mod hints;
mod json;
mod lines;
mod literal;
mod lower;
mod marks;
mod parse;
mod salvage;
mod scan;
mod schema;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;
mod walk;

pub(crate) use document::{Document, Item, ParseCache};
pub(crate) use hints::Hints;
pub(crate) use marks::without_marks;
pub(crate) use parse::{Fault, Parsed, parse_expression, parse_template};
pub(crate) use schema::{JsonString, Schema, Syntax};
pub(crate) use tree::{Attribute, Block, Body, Call, Expr, For, Name, Step};
pub(crate) use walk::Reference;
