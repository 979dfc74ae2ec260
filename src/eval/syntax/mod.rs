//! From a file's text to a compact tree, one top-level item at a time and only when it is asked for.

mod document;
mod fragments;
mod hints;
mod json;
mod lines;
mod lower;
mod marks;
mod number;
mod parse;
mod parsed;
mod plain;
mod respell;
mod salvage;
mod scan;
mod schema;
mod templates;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;
mod walk;

pub(crate) use document::{Document, Item, ParseCache};
pub(crate) use hints::Hints;
pub(crate) use marks::without_marks;
pub(crate) use number::parse_number;
pub(crate) use parse::{parse_expression, parse_template};
pub(crate) use parsed::{Fault, Parsed};
pub(crate) use schema::{JsonString, Schema, Syntax};
pub(crate) use tree::{Attribute, Block, Body, Call, Expr, For, Name, Step};
pub(crate) use walk::Reference;
