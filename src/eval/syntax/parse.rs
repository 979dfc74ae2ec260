//! Parses one item with hcl-rs, after rewriting the valid HCL that it refuses.

use std::borrow::Cow;
use std::sync::LazyLock;

use hcl::edit::parser;
use regex::Regex;

use super::fragments::Fragments;
use super::lower::{Layout, Lower};
use super::marks::Mask;
use super::scan::{MOST_KEY_PAIRS, scan};
use super::{Attribute, Block, Body, Expr, Name, literal, salvage};
use crate::limits;

/// A letter that nobody writes. The repairs make names of it.
pub(super) const PLACEHOLDER: char = '\u{a66e}';

/// How many bytes the repairs of one item may parse again.
const REPAIR_BYTES: usize = 32 << 20;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fault {
    /// From 0 at the start of the item.
    pub(crate) line: u32,
    pub(crate) message: String,
    /// The text may be valid, but is past what we parse.
    pub(crate) is_limit: bool,
}

impl Fault {
    pub(super) fn syntax(line: u32, message: impl Into<String>) -> Self {
        Self {
            line,
            message: message.into(),
            is_limit: false,
        }
    }

    fn too_large() -> Self {
        let (keys, megabytes) = (limits::OBJECT_KEYS, limits::ITEM_BYTES >> 20);
        let message = format!(
            "this block has more than {megabytes} MiB, or its file's objects have more than {keys} keys"
        );
        Self {
            line: 0,
            message,
            is_limit: true,
        }
    }
}

/// One top-level block or attribute.
#[derive(Debug, Default)]
pub(crate) struct Parsed {
    /// Holds just the item. After a fault, as much of it as could be made out.
    pub(crate) body: Body,
    pub(crate) fault: Option<Fault>,
    /// After a fault, each string, reference and call in the text that parses on its own.
    /// Each is named after the nearest `name =` before it.
    pub(crate) fragments: Vec<Attribute>,
    /// After a fault, the functions whose calls did not parse on their own.
    pub(crate) unparsed_calls: Vec<Name>,
}

impl Parsed {
    pub(super) fn new(text: &str) -> Self {
        match literal::body(text).map_or_else(|| parse_body(text, Layout::KEPT), Ok) {
            Ok(body) => Self::whole(body),
            Err(mut fault) => {
                fault.is_limit |= text.lines().count() > salvage::MOST_LINES;
                Self::broken(salvage::body(text), fault, Fragments::of_native(text))
            }
        }
    }

    pub(super) fn whole(body: Body) -> Self {
        Self {
            body,
            ..Self::default()
        }
    }

    pub(super) fn broken(body: Body, mut fault: Fault, fragments: Fragments) -> Self {
        fault.is_limit |= fragments.is_past_limit();
        Self {
            body,
            fault: Some(fault),
            fragments: fragments.attributes,
            unparsed_calls: fragments.unparsed_calls,
        }
    }

    /// Keeps only what the item's first line says.
    pub(super) fn too_large(text: &str) -> Self {
        let body = salvage::body(text.lines().next().unwrap_or_default());
        Self::broken(body, Fault::too_large(), Fragments::default())
    }

    pub(crate) fn block(&self) -> Option<&Block> {
        self.body.blocks.first()
    }
}

pub(super) fn parse_body(text: &str, layout: Layout) -> Result<Body, Fault> {
    let mask = Mask::for_text(text);
    let masked = mask.hide(text);
    let (text, body) = parse_repaired(prepare(&masked)?, parser::parse_body)?;
    let body = Lower::new(&text, mask, layout).body(&body);
    body.fault_of_unknown_name().map_or(Ok(body), Err)
}

impl Body {
    /// A hole in the name of an attribute or block of generated text may hide any of them.
    pub(super) fn fault_of_unknown_name(&self) -> Option<Fault> {
        let attributes = self
            .attributes
            .iter()
            .map(|attribute| (&attribute.name, attribute.line));
        let blocks = self.blocks.iter().map(|block| (&block.kind, block.line));
        match attributes
            .chain(blocks)
            .find(|(name, _)| name.contains(crate::eval::HOLE))
        {
            Some((_, line)) => Some(Fault::syntax(line, "a name here is not known")),
            None => self
                .blocks
                .iter()
                .find_map(|block| block.body.fault_of_unknown_name()),
        }
    }
}

/// The fault of an item, without keeping its tree.
pub(super) fn check(text: &str) -> Option<Fault> {
    if literal::body(text).is_some() {
        return None;
    }
    parse_body(text, Layout::KEPT).err()
}

/// `text` may hold marks, so the text of a file must first go through [`without_marks`](super::without_marks).
pub(crate) fn parse_expression(text: &str) -> Result<Expr, Fault> {
    expression_with(text, Layout::KEPT)
}

/// `text` may hold marks, as for [`parse_expression`].
pub(crate) fn parse_template(text: &str) -> Result<Expr, Fault> {
    template_with(text, Layout::KEPT)
}

pub(super) fn expression_with(text: &str, layout: Layout) -> Result<Expr, Fault> {
    let mask = Mask::for_text(text);
    let masked = mask.hide(text);
    let (text, expression) = parse_repaired(prepare(&masked)?, parser::parse_expr)?;
    Ok(Lower::new(&text, mask, layout).expression(&expression))
}

pub(super) fn template_with(text: &str, layout: Layout) -> Result<Expr, Fault> {
    if !text.contains('{') {
        return Ok(Expr::text(text));
    }
    if text.len() > limits::OBJECT_KEYS {
        prepare(&format!("a = <<{PLACEHOLDER}\n{text}\n{PLACEHOLDER}\n"))?;
    }
    let mask = Mask::for_text(text);
    let (text, template) = parse_repaired(mask.hide(text), parser::parse_template)?;
    Ok(Lower::new(&text, mask, layout).template(&template, false))
}

/// Refuses what would take the parser too long, and keeps it from ending a heredoc too soon.
fn prepare(text: &str) -> Result<Cow<'_, str>, Fault> {
    if text.len() < limits::OBJECT_KEYS && !text.contains("<<") {
        return Ok(text.into());
    }
    let scan = scan(text);
    if scan.key_pairs > MOST_KEY_PAIRS || text.len() > limits::ITEM_BYTES {
        return Err(Fault::too_large());
    }
    if scan.false_ends.is_empty() {
        return Ok(text.into());
    }
    let cuts: Vec<usize> = [0]
        .into_iter()
        .chain(scan.false_ends)
        .chain([text.len()])
        .collect();
    Ok(cuts
        .windows(2)
        .map(|pair| &text[pair[0]..pair[1]])
        .collect::<Vec<_>>()
        .join("${\"\"}")
        .into())
}

/// No repair adds or removes a line.
fn parse_repaired<'a, T>(
    mut text: Cow<'a, str>,
    parse: fn(&str) -> Result<T, parser::Error>,
) -> Result<(Cow<'a, str>, T), Fault> {
    static HUGE_NUMBER: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?-u)\b\d+(\.\d+)?[eE]\+?\d{3,}\b").ok());
    for round in 1.. {
        let error = match parse(&text) {
            Ok(tree) => return Ok((text, tree)),
            Err(error) => error,
        };
        let (message, at) = (
            error.message(),
            text.floor_char_boundary(error.location().offset()),
        );
        let line = error.location().line().saturating_sub(1) as u32;
        if round * text.len() > REPAIR_BYTES {
            break;
        }
        let line_start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let huge = || {
            HUGE_NUMBER
                .as_ref()?
                .find_at(&text, line_start)
                .filter(|found| found.start() <= at)
                .map(|found| found.range())
        };
        if message.contains("redefined object key") {
            // Terraform takes the last of two equal keys.
            text.to_mut()
                .insert_str(at, &format!("{PLACEHOLDER}{round} ? 0 : "));
        } else if let Some(number) = huge() {
            let name = format!(
                "{PLACEHOLDER}_{}",
                text[number.clone()].replace(['.', '+'], "_")
            );
            text.to_mut().replace_range(number, &name);
        } else {
            let is_limit = ["nested", "nesting", "chained"]
                .iter()
                .any(|word| message.contains(word));
            return Err(Fault {
                line,
                message: message.to_owned(),
                is_limit,
            });
        }
    }
    Err(Fault {
        line: 0,
        message: "this block has too many repeated keys".to_owned(),
        is_limit: true,
    })
}
