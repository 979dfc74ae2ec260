//! From native syntax to a tree, by recursive descent over the tokens.
//!
//! It accepts what Terraform does. `fixtures/spellings.txt` holds the two to one table of odd spellings.

mod body;
mod collections;
mod cursor;
mod expression;
mod literal_text;
mod template;

use self::cursor::Parser;
use super::tokens::Tokens;
use super::{Body, Expr, Fault, SourceText};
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

/// `text` may hold markers, so the text of a file must first go through [`without_marks`](super::without_marks).
pub(crate) fn parse_expression(text: &str) -> Result<Expr, Fault> {
    expression(text, Layout::KEPT)
}

/// `text` may hold markers, as for [`parse_expression`].
pub(crate) fn parse_template(text: &str) -> Result<Expr, Fault> {
    template(text, Layout::KEPT)
}

pub(super) fn body(text: &SourceText, layout: Layout) -> Result<Body, Fault> {
    check_size(text)?;
    let body = Parser::new(Tokens::of_code(text), layout).whole_body(text)?;
    match Fault::of_unknown_name(&body) {
        Some(fault) => Err(fault),
        None => Ok(body),
    }
}

pub(super) fn expression(text: &str, layout: Layout) -> Result<Expr, Fault> {
    check_size(text)?;
    Parser::new(Tokens::of_code(text), layout).whole_expression()
}

pub(super) fn template(text: &str, layout: Layout) -> Result<Expr, Fault> {
    if !text.contains("${") && !text.contains("%{") {
        return Ok(Expr::text(text));
    }
    check_size(text)?;
    Parser::new(Tokens::of_template(text), layout).whole_template()
}

fn check_size(text: &str) -> Result<(), Fault> {
    if text.len() > limits::ITEM_BYTES {
        return Err(Fault::too_large());
    }
    Ok(())
}

/// Trees are kept for the whole run, so spare capacity adds up.
fn compact<T>(mut items: Vec<T>) -> Vec<T> {
    items.shrink_to_fit();
    items
}
