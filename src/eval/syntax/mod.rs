//! From a file's text to a compact tree, one top-level item at a time and only when it is asked for.
//!
//! A [`Document`] is split into [`Item`]s by `scan`, and `parse` reads one. If that fails, `salvage` and `fragments` keep
//! what can still be made out. JSON is read at once, by `json`, into the same trees.

mod cache;
mod candidates;
mod document;
mod fragments;
mod json;
mod lines;
mod mask;
mod number;
mod operators;
mod parse;
mod parsed;
mod salvage;
mod scan;
mod schema;
mod source_text;
mod split;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;
mod walk;

pub(crate) use cache::ParseCache;
pub(crate) use document::{Document, Item};
pub(crate) use mask::without_marks;
pub(crate) use number::number_literal;
pub(crate) use operators::{BinaryOperator, UnaryOperator};
pub(crate) use parse::{parse_expression, parse_template};
pub(crate) use parsed::{Fault, Parsed};
pub(crate) use schema::{JsonString, Schema, Syntax};
pub(crate) use source_text::SourceText;
pub(crate) use tokens::is_identifier;
pub(crate) use tree::{Attribute, Block, Body, Call, Expr, For, Name, Step};
pub(crate) use walk::Reference;
