//! From native syntax to a tree: respell the text, parse it with hcl-edit, and lower the result.

use hcl::edit::parser;

use super::lines::Lines;
use super::lower::{Layout, Lower};
use super::mask::Mask;
use super::respell::{Grammar, respell};
use super::{Body, Expr, Fault};
use crate::limits;

/// `text` may hold markers, so the text of a file must first go through [`without_marks`](super::without_marks).
pub(crate) fn parse_expression(text: &str) -> Result<Expr, Fault> {
    expression(text, Layout::KEPT)
}

/// `text` may hold markers, as for [`parse_expression`].
pub(crate) fn parse_template(text: &str) -> Result<Expr, Fault> {
    template(text, Layout::KEPT)
}

pub(super) fn body(text: &str, layout: Layout) -> Result<Body, Fault> {
    let body = parse(text, Grammar::Body, layout, |text, lower| {
        Ok(lower.body(&parser::parse_body(text)?))
    })?;
    match Fault::of_unknown_name(&body) {
        Some(fault) => Err(fault),
        None => Ok(body),
    }
}

pub(super) fn expression(text: &str, layout: Layout) -> Result<Expr, Fault> {
    let padded = format!(" {text}\n");
    parse(&padded, Grammar::Expression, layout, |text, lower| {
        Ok(lower.expression(&parser::parse_expr(text)?))
    })
}

pub(super) fn template(text: &str, layout: Layout) -> Result<Expr, Fault> {
    if !text.contains("${") && !text.contains("%{") {
        return Ok(Expr::text(text));
    }
    parse(text, Grammar::Template, layout, |text, lower| {
        Ok(lower.template(&parser::parse_template(text)?))
    })
}

/// `read` gets the respelled text.
fn parse<T>(
    text: &str,
    grammar: Grammar,
    layout: Layout,
    read: impl FnOnce(&str, &Lower<'_>) -> Result<T, parser::Error>,
) -> Result<T, Fault> {
    if text.len() > limits::ITEM_BYTES {
        return Err(Fault::too_large());
    }
    let mask = Mask::for_text(text);
    let source = mask.hide(text);
    let lines = Lines::of(&source);
    let respelled = respell(&source, grammar)
        .map_err(|mistake| Fault::syntax(lines.at(mistake.offset), mistake.message))?;
    let lower = Lower {
        source: &source,
        respelled: &respelled,
        lines: &lines,
        mask,
        layout,
    };
    read(&respelled.text, &lower).map_err(|error| fault(&error, &lines))
}

fn fault(error: &parser::Error, lines: &Lines) -> Fault {
    const LIMIT_WORDS: [&str; 3] = ["nested", "nesting", "chained"];
    let message = error.message();
    Fault {
        line: lines.at(error.location().offset()),
        // The parser sees an object's braces as square brackets.
        message: message.replace("expected `]`", "expected a comma or a closing bracket"),
        is_limit: LIMIT_WORDS.iter().any(|word| message.contains(word)),
    }
}
