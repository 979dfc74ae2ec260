//! The blocks and attributes that can still be made out in an item that does not parse.

use std::sync::LazyLock;

use regex::Regex;

use super::parse::Layout;
use super::{Attribute, Block, Body, Expr, parse};
use crate::eval::Value;

/// Salvage is for mistakes, not for bulk: each line costs a parse.
pub(super) const MOST_LINES: usize = 20_000;

/// Headers past this depth are passed over, and their attributes go to the block around them.
const DEEPEST: usize = 32;

/// How many attributes back to look for one of the same name.
const REPEAT_DISTANCE: usize = 32;

/// Repeats of an attribute are merged until their source is this long. After that its value is lost.
const LONGEST_MERGED: usize = 1_000;

/// Reads line by line: a header opens a block or an object, a brace closes one, and the rest may be attributes.
pub(super) fn body(text: &str) -> Body {
    let mut salvage = Salvage::default();
    for (line, text) in (0..).zip(text.lines()) {
        salvage.read_line(text.trim(), line);
    }
    while !salvage.open.is_empty() {
        salvage.close();
    }
    salvage.top
}

/// Also reads a string that lacks only its closing quote.
pub(super) fn expression(text: &str, first_line: u32) -> Option<Expr> {
    let layout = Layout::Kept { first_line };
    parse::expression(text, layout)
        .or_else(|_| parse::expression(&format!("{}\"", text.trim_end()), layout))
        .ok()
}

#[derive(Default)]
struct Salvage {
    top: Body,
    open: Vec<Open>,
}

/// A pair of braces of which only the first has been read.
enum Open {
    Block(Block),
    /// `name = {`
    Object {
        name: String,
        line: u32,
        items: Body,
    },
}

impl Salvage {
    fn read_line(&mut self, mut text: &str, line: u32) {
        let mut closing_braces = usize::from(text.starts_with('}'));
        while self.open.len() < DEEPEST
            && let Some((open, rest)) = header(text, line)
        {
            self.open.push(open);
            text = rest.trim_start();
            if let Some(inside) = text.strip_suffix('}') {
                text = inside.trim_end();
                closing_braces += 1;
            }
        }
        if let Some(attribute) = attribute(text, line) {
            add(self.innermost(), attribute);
        }
        // The outermost block stays open: a stray brace should not cost what follows it.
        for _ in 0..closing_braces.min(self.open.len().saturating_sub(1)) {
            self.close();
        }
    }

    fn innermost(&mut self) -> &mut Body {
        match self.open.last_mut() {
            Some(Open::Block(block)) => &mut block.body,
            Some(Open::Object { items, .. }) => items,
            None => &mut self.top,
        }
    }

    fn close(&mut self) {
        match self.open.pop() {
            Some(Open::Block(block)) => self.innermost().blocks.push(block),
            Some(Open::Object { name, line, items }) => {
                add(self.innermost(), object(&name, line, items))
            }
            None => {}
        }
    }
}

/// What the start of `text` opens, and the rest of `text`. A block with a quoted label may lack its brace.
fn header(text: &str, line: u32) -> Option<(Open, &str)> {
    static OBJECT: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"^([\w-]+)\s*=\s*\{$").ok());
    static BLOCK: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"^([\w-]+)\s*((?:"[^"]*"\s*|[\w-]+\s+)*\{|(?:"[\w-]+"\s*)+)"#).ok()
    });
    if let Some(found) = OBJECT.as_ref()?.captures(text) {
        let name = found[1].to_owned();
        let items = Body::default();
        return Some((Open::Object { name, line, items }, ""));
    }
    let (whole, [kind, labels]) = BLOCK.as_ref()?.captures(text)?.extract();
    let labels = labels
        .split(['"', ' ', '\t', '{'])
        .filter(|label| !label.is_empty());
    let block = Block {
        kind: kind.into(),
        labels: labels.map(Into::into).collect(),
        body: Body::default(),
        line,
    };
    Some((Open::Block(block), &text[whole.len()..]))
}

fn attribute(text: &str, line: u32) -> Option<Attribute> {
    static START: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"^([\w-]+)\s*=").ok());
    let (start, [name]) = START.as_ref()?.captures(text)?.extract();
    let written = text[start.len()..].trim().trim_end_matches(',');
    let value = expression(written, line).unwrap_or_else(Expr::lost);
    Some(Attribute::new(name, value, line, written))
}

fn object(name: &str, line: u32, body: Body) -> Attribute {
    let mut source = String::new();
    let mut items = Vec::new();
    for attribute in body.attributes {
        source.push_str(&attribute.source);
        source.push('\n');
        items.push((Expr::text(&attribute.name), attribute.value));
    }
    Attribute::new(name, Expr::Object { items, line }, line, &source)
}

/// An attribute that is set twice may have either value, so that both sides of a merge conflict count.
fn add(body: &mut Body, attribute: Attribute) {
    let mut recent = body.attributes.iter_mut().rev().take(REPEAT_DISTANCE);
    let Some(earlier) = recent.find(|earlier| earlier.name == attribute.name) else {
        body.attributes.push(attribute);
        return;
    };
    if earlier.source.len() > LONGEST_MERGED {
        earlier.value = Expr::lost();
        return;
    }
    let source = format!("{}\n{}", &*earlier.source, &*attribute.source);
    let either = Expr::Conditional(Box::new([
        Expr::Literal(Value::Unknown),
        earlier.value.clone(),
        attribute.value,
    ]));
    *earlier = Attribute::new(&attribute.name, either, earlier.line, &source);
}
