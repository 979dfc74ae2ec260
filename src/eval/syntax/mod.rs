//! From a file's text to a compact tree, one top-level item at a time and only when it is asked for.
//!
//! A [`Document`] is split into [`Item`]s by `scan`. An item of plain data is read by `plain`. Any other goes through
//! `respell`, hcl-edit and `lower`. If that fails, `salvage` and `fragments` keep what can still be made out.
//! JSON is read at once, by `json`, into the same trees.

mod candidates;
mod document;
mod fragments;

mod json;
mod lines;
mod lower;
mod mask;
mod number;
mod parse;
mod parsed;
mod plain;
mod respell;
mod salvage;
mod scan;
mod schema;
mod split;
mod templates;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;
mod walk;

pub(crate) use document::{Document, Item, ParseCache};

pub(crate) use mask::without_marks;
pub(crate) use number::number_literal;
pub(crate) use parse::{parse_expression, parse_template};
pub(crate) use parsed::{Fault, Parsed};
pub(crate) use schema::{JsonString, Schema, Syntax};
pub(crate) use tree::{Attribute, Block, Body, Call, Expr, For, Name, Step};
pub(crate) use walk::Reference;
