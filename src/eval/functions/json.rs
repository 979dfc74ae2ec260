//! `jsondecode` and `jsonencode`.

use serde::de::IgnoredAny;
use serde_json::Value as Json;

use super::allowance::{Allowance, append};
use super::cache::Cache;
use super::documents::{self, MASKED_HOLE, unmask};
use super::maps::MapBuilder;
use super::{Outcome, Stop, combinations};
use crate::eval::markers::CHECKOUT_NAME;
use crate::eval::numbers::{inexact, is_exact};
use crate::eval::{HOLE, Value};
use crate::limits::VALUE_DEPTH;

thread_local! {
    static DECODED: Cache<Outcome> = documents::new_cache();
}

pub(super) fn decode(document: &Value) -> Outcome {
    DECODED.with(|cache| documents::decode(document, cache, parse))
}

fn parse(document: &str) -> Outcome {
    let document = prepare(document)?;
    match serde_json::from_str(&document) {
        Ok(json) => convert(json),
        // Well formed, with something that only Go can hold: a huge number, or half of a surrogate pair.
        Err(_) if serde_json::from_str::<IgnoredAny>(&document).is_ok() => {
            Err(documents::UNDECODED)
        }
        Err(_) => Err(Stop::Failed),
    }
}

/// Measures the document before a tree is built from it, and quotes the holes that stand for whole values.
fn prepare(document: &str) -> Outcome<String> {
    let mut prepared = String::with_capacity(document.len());
    let mut allowance = Allowance::default();
    let mut in_string = false;
    let mut is_escaped = false;
    let mut depth: usize = 0;
    for c in document.chars() {
        match c {
            _ if is_escaped => is_escaped = false,
            '"' => in_string = !in_string,
            _ if in_string => is_escaped = c == '\\',
            '[' | '{' if depth + 1 >= VALUE_DEPTH => return Err(Stop::TooLarge),
            '[' | '{' => {
                depth += 1;
                allowance.spend(1)?;
            }
            ']' | '}' => depth = depth.saturating_sub(1),
            ',' => allowance.spend(1)?,
            MASKED_HOLE => {
                prepared.extend(['"', MASKED_HOLE, '"']);
                continue;
            }
            _ => {}
        }
        prepared.push(c);
    }
    Ok(prepared)
}

fn convert(json: Json) -> Outcome {
    Ok(match json {
        Json::Null => Value::Null,
        Json::Bool(flag) => Value::Bool(flag),
        Json::Number(number) => match number.as_f64() {
            // The parser has already rounded a number that is larger.
            Some(number) if is_exact(number.trunc()) => Value::Number(number),
            _ => inexact(),
        },
        Json::String(string) => Value::text(unmask(&string)),
        Json::Array(items) => Value::list(
            items
                .into_iter()
                .map(convert)
                .collect::<Outcome<Vec<_>>>()?,
        ),
        Json::Object(entries) => {
            let mut map = MapBuilder::default();
            for (key, value) in entries {
                map.insert(unmask(&key), convert(value)?)?;
            }
            map.finish()
        }
    })
}

pub(super) fn encode(value: &Value) -> Outcome {
    combinations::encode_each(value, |value| text(value).map(Value::text))
}

/// Compact JSON for one variant of [`combinations::encode_each`], with a hole for each part that is not known.
pub(super) fn text(value: &Value) -> Outcome<String> {
    let mut json = String::new();
    write(value, &mut json)?;
    Ok(json)
}

fn write(value: &Value, json: &mut String) -> Outcome<()> {
    match value {
        Value::Null => append(json, "null"),
        Value::Text(string) => write_string(string, json),
        Value::List(items) | Value::Set(items) => {
            json.push('[');
            for (position, item) in items.iter().enumerate() {
                if position > 0 {
                    json.push(',');
                }
                write(item, json)?;
            }
            append(json, "]")
        }
        Value::Map(map) => {
            json.push('{');
            for (position, (key, value)) in map.entries.iter().enumerate() {
                if position > 0 {
                    json.push(',');
                }
                write_string(key, json)?;
                json.push(':');
                write(value, json)?;
            }
            append(json, "}")
        }
        other => append(json, &other.to_text().ok_or(Stop::Failed)?),
    }
}

/// Escapes as Go does, which includes the characters that matter in HTML.
fn write_string(string: &str, json: &mut String) -> Outcome<()> {
    json.push('"');
    for c in string.chars() {
        match c {
            HOLE | CHECKOUT_NAME => json.push(c),
            '"' => append(json, r#"\""#)?,
            '\\' => append(json, r"\\")?,
            '\n' => append(json, r"\n")?,
            '\r' => append(json, r"\r")?,
            '\t' => append(json, r"\t")?,
            '\u{8}' => append(json, r"\b")?,
            '\u{c}' => append(json, r"\f")?,
            ..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                append(json, &format!(r"\u{:04x}", u32::from(c)))?
            }
            _ => json.push(c),
        }
    }
    append(json, "\"")
}
