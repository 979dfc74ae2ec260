//! HCL's JSON syntax, read into the same trees as native syntax.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::lines::Lines;
use super::mask::Mask;
use super::parse::Layout;
use super::{Attribute, Block, Body, Expr, Fault, JsonString, Name, Schema, parse};
use crate::eval::HOLE;

const DEEPEST: usize = 64;

/// The name of a member that is a comment.
const COMMENT: &str = "//";

/// A string, which the end of its line may cut short.
const STRING: &str = r#""(?:\\.|[^"\\\n])*"?"#;

/// The schema of a file that holds only data.
pub(super) static DATA: Schema = Schema {
    name: "data",
    labels: |_, _| None,
    strings: |_, _| JsonString::Literal,
};

/// A top-level block or attribute.
pub(super) struct JsonItem {
    /// Where its value is in the text.
    pub(super) range: Range<usize>,
    pub(super) body: Body,
}

/// `text` has its markers hidden by `mask`.
pub(super) fn items(
    text: &str,
    schema: &Schema,
    mask: Mask,
    layout: Layout,
) -> Result<Vec<JsonItem>, Fault> {
    let whole: &RawValue = serde_json::from_str(text)
        .map_err(|error| Fault::syntax(error.line().saturating_sub(1) as u32, error.to_string()))?;
    let mut reader = Reader {
        text,
        lines: Lines::of(text),
        first_line: 0,
        schema,
        mask,
        layout,
    };
    let mut items = Vec::new();
    for object in repeats(whole) {
        let members =
            members(object).ok_or_else(|| Fault::syntax(0, "the file must hold a JSON object"))?;
        for (name, value) in members {
            if name != COMMENT {
                reader.add_items(&name, value, &mut items);
            }
        }
    }
    Ok(items)
}

/// Puts quotes around each hole that stands for a whole value, since a string that is only a hole is unknown.
pub(super) fn with_holes_quoted(text: &str) -> Cow<'_, str> {
    static STRING_OR_HOLE: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(&format!(r"{STRING}|[\w.+-]*\x00[\w.+\x00-]*")).ok());
    match &*STRING_OR_HOLE {
        Some(pattern) if text.contains(HOLE) => {
            pattern.replace_all(text, |found: &Captures<'_>| {
                if found[0].starts_with('"') {
                    found[0].to_owned()
                } else {
                    format!("\"{HOLE}\"")
                }
            })
        }
        _ => text.into(),
    }
}

/// Where the strings are in text that need not be valid JSON.
pub(super) fn strings(text: &str) -> impl Iterator<Item = Range<usize>> {
    static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(STRING).ok());
    let found = PATTERN.iter().flat_map(|pattern| pattern.find_iter(text));
    found.map(|string| string.range())
}

struct Reader<'a> {
    text: &'a str,
    lines: Lines,
    /// The line on which the item being read starts.
    first_line: u32,
    schema: &'a Schema,
    mask: Mask,
    layout: Layout,
}

impl Reader<'_> {
    fn add_items(&mut self, name: &str, value: &RawValue, items: &mut Vec<JsonItem>) {
        let Some(label_count) = (self.schema.labels)("", name) else {
            let range = self.start_item(value);
            let body = Body::of_attribute(self.attribute("", name, value));
            items.push(JsonItem { range, body });
            return;
        };
        for (labels, value) in labelled(value, label_count) {
            let range = self.start_item(value);
            let body = Body::of_block(self.block(name, &labels, value, 0));
            items.push(JsonItem { range, body });
        }
    }

    fn start_item(&mut self, value: &RawValue) -> Range<usize> {
        let start = self.offset(value);
        self.first_line = self.lines.at(start);
        start..start + value.get().len()
    }

    fn offset(&self, value: &RawValue) -> usize {
        value.get().as_ptr().addr() - self.text.as_ptr().addr()
    }

    fn line(&self, value: &RawValue) -> u32 {
        match self.layout {
            Layout::Kept { .. } => self.lines.at(self.offset(value)) - self.first_line,
            Layout::Dropped => 0,
        }
    }

    fn name(&self, name: &str) -> Name {
        self.mask.reveal(name).into()
    }

    fn block(&self, kind: &str, labels: &[String], value: &RawValue, depth: usize) -> Block {
        let mut body = Body::default();
        for (name, value) in members(value).unwrap_or_default() {
            if name == COMMENT {
                continue;
            }
            match (self.schema.labels)(kind, &name) {
                Some(label_count) if depth < DEEPEST => {
                    for (labels, value) in labelled(value, label_count) {
                        body.blocks
                            .push(self.block(&name, &labels, value, depth + 1));
                    }
                }
                _ => body.attributes.push(self.attribute(kind, &name, value)),
            }
        }
        Block {
            kind: self.name(kind),
            labels: labels.iter().map(|label| self.name(label)).collect(),
            body,
            line: self.line(value),
        }
    }

    fn attribute(&self, block: &str, name: &str, value: &RawValue) -> Attribute {
        let source = match self.layout {
            Layout::Kept { .. } => self.mask.reveal(value.get()),
            Layout::Dropped => "".into(),
        };
        let expression = self.expression(value, (self.schema.strings)(block, name), 0);
        Attribute::new(&self.name(name), expression, self.line(value), &source)
    }

    fn expression(&self, value: &RawValue, strings: JsonString, depth: usize) -> Expr {
        let inner = |value| self.expression(value, strings, depth + 1);
        let line = self.line(value);
        if depth > DEEPEST {
            self.layout.lost(value.get())
        } else if let Some(members) = members(value) {
            let keys = match strings {
                JsonString::Template => JsonString::Template,
                JsonString::Literal | JsonString::Expression => JsonString::Literal,
            };
            let items = members
                .into_iter()
                .map(|(key, value)| (self.string(&key, keys, line), inner(value)))
                .collect();
            Expr::Object { items, line }
        } else if let Some(elements) = elements(value) {
            Expr::Tuple(elements.into_iter().map(inner).collect())
        } else if let Ok(text) = serde_json::from_str::<String>(value.get()) {
            self.string(&text, strings, line)
        } else {
            // Numbers, booleans and null are spelled as in native syntax.
            self.string(value.get(), JsonString::Expression, line)
        }
    }

    fn string(&self, text: &str, meaning: JsonString, line: u32) -> Expr {
        let text = self.mask.reveal(text);
        let layout = self.layout.starting_at(line);
        let parsed = match meaning {
            JsonString::Literal => Ok(Expr::text(&text)),
            JsonString::Template => parse::template(&text, layout),
            JsonString::Expression => parse::expression(&text, layout),
        };
        parsed.unwrap_or_else(|_| layout.lost(&text))
    }
}

/// The bodies under `count` levels of labels, each with its labels.
fn labelled(value: &RawValue, count: usize) -> Vec<(Vec<String>, &RawValue)> {
    let mut bodies = Vec::new();
    for object in repeats(value) {
        let Some(members) = members(object) else {
            continue;
        };
        // A label leads to an object, an array or null. Any other value is an attribute of a block that omits its label.
        let omits_label = members
            .iter()
            .any(|(name, value)| name != COMMENT && !value.get().starts_with(['{', '[', 'n']));
        if count == 0 || omits_label {
            bodies.push((Vec::new(), object));
            continue;
        }
        for (label, value) in members {
            for (mut labels, body) in labelled(value, count - 1) {
                labels.insert(0, label.clone());
                bodies.push((labels, body));
            }
        }
    }
    bodies
}

/// Where an object is expected, an array stands for several.
fn repeats(value: &RawValue) -> Vec<&RawValue> {
    elements(value).unwrap_or_else(|| vec![value])
}

fn elements(value: &RawValue) -> Option<Vec<&RawValue>> {
    if !value.get().starts_with('[') {
        return None;
    }
    serde_json::from_str(value.get()).ok()
}

/// In order and with repeated keys, which stand for repeated blocks.
fn members(value: &RawValue) -> Option<Vec<(String, &RawValue)>> {
    struct Members;
    impl<'de> Visitor<'de> for Members {
        type Value = Vec<(String, &'de RawValue)>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }
    if !value.get().starts_with('{') {
        return None;
    }
    serde_json::Deserializer::from_str(value.get())
        .deserialize_map(Members)
        .ok()
}
