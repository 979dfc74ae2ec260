//! What can still be made out of an item that does not parse.

use std::sync::LazyLock;

use regex::Regex;

use super::lower::Layout;
use super::parse::expression_with;
use super::{Attribute, Block, Body, Expr};
use crate::eval::Value;

/// Salvage is for mistakes, not for bulk: each line costs a parse.
pub(super) const MOST_LINES: usize = 20_000;
const DEEPEST: usize = 32;

/// A quoted string, with one level of quotes inside its interpolations.
const QUOTED: &str = r#""(?:\$\{[^}\n]*\}|\\.|[^"\\\n])*""#;

/// Reads line by line: a header opens a block or an object, a lone brace closes one, and the rest may be attributes.
pub(super) fn body(text: &str) -> Body {
    static HEADER: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(
            r#"^([\w-]+)\s*(?:(=)\s*\{\s*$|((?:"[^"]*"\s*|[\w-]+\s+)*)\{)|^(backend\s+)("\w+")"#,
        )
        .ok()
    });
    let mut open: Vec<(Block, bool)> = Vec::new();
    let mut top = Body::default();
    for (line, mut rest) in (0..).zip(text.lines().take(MOST_LINES).map(str::trim)) {
        let mut closes = usize::from(rest.starts_with('}'));
        while let Some(header) = HEADER
            .as_ref()
            .and_then(|header| header.captures(rest))
            .filter(|_| open.len() < DEEPEST)
        {
            let part = |first, second| {
                header
                    .get(first)
                    .or(header.get(second))
                    .map_or("", |part| part.as_str().trim())
            };
            let labels = part(3, 5)
                .split(['"', ' '])
                .filter(|label| !label.is_empty())
                .map(Into::into)
                .collect();
            open.push((
                Block {
                    kind: part(1, 4).into(),
                    labels,
                    body: Body::default(),
                    line,
                },
                header.get(2).is_some(),
            ));
            rest = rest[header.get_match().end()..].trim_start();
            if let Some(inside) = rest.strip_suffix('}') {
                (rest, closes) = (inside.trim_end(), closes + 1);
            }
        }
        if let Some(attribute) = attribute(rest, line) {
            add(
                open.last_mut()
                    .map_or(&mut top, |(block, _)| &mut block.body),
                attribute,
            );
        }
        // The outermost block stays open: a stray brace should not cost what follows it.
        for _ in 0..closes.min(open.len().saturating_sub(1)) {
            close(&mut open, &mut top);
        }
    }
    while !open.is_empty() {
        close(&mut open, &mut top);
    }
    top
}

fn close(open: &mut Vec<(Block, bool)>, top: &mut Body) {
    let Some((block, is_object)) = open.pop() else {
        return;
    };
    let parent = open.last_mut().map_or(top, |(block, _)| &mut block.body);
    if !is_object {
        return parent.blocks.push(block);
    }
    let source: String = block
        .body
        .attributes
        .iter()
        .map(|attribute| format!("{}\n", attribute.source))
        .collect();
    let items = block
        .body
        .attributes
        .into_iter()
        .map(|attribute| (Expr::text(&attribute.name), attribute.value))
        .collect();
    add(
        parent,
        Attribute::new(
            &block.kind,
            Expr::Object {
                items,
                line: block.line,
            },
            block.line,
            &source,
        ),
    );
}

/// Both sides of a merge conflict count.
fn add(body: &mut Body, mut attribute: Attribute) {
    let recent = body.attributes.iter_mut().rev().take(DEEPEST);
    if let Some(earlier) =
        { recent }.find(|earlier| earlier.name == attribute.name && earlier.source.len() < 1_000)
    {
        let either = Expr::Conditional(Box::new([
            Expr::Literal(Value::Unknown),
            earlier.value.clone(),
            attribute.value,
        ]));
        attribute.source = format!("{}\n{}", earlier.source, attribute.source).into();
        *earlier = Attribute::new(&attribute.name, either, earlier.line, &attribute.source);
    } else {
        body.attributes.push(attribute);
    }
}

fn attribute(text: &str, line: u32) -> Option<Attribute> {
    static START: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(&format!(r"^([\w-]+)\s*=\s*({QUOTED})?")).ok());
    let start = START.as_ref()?.captures(text)?;
    let written = text.split_once('=')?.1.trim().trim_end_matches(',');
    let value = expression(written, line).or_else(|| expression(start.get(2)?.as_str(), line));
    Some(Attribute::new(
        start.get(1)?.as_str(),
        value.unwrap_or_else(Expr::lost),
        line,
        written,
    ))
}

/// Also reads a string that lacks only its closing quote.
pub(super) fn expression(text: &str, first_line: u32) -> Option<Expr> {
    let layout = Layout::Kept { first_line };
    expression_with(text, layout)
        .or_else(|_| expression_with(&format!("{}\"", text.trim_end()), layout))
        .ok()
}
