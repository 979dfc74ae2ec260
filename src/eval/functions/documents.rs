//! What decoding JSON and YAML have in common.
//!
//! A rendered template often has holes. One that follows other text on its line is taken to stay within one value.

use std::sync::Arc;

use super::arguments::text;
use super::cache::Cache;
use super::holes::CHECKOUT_NAME;
use super::{Outcome, Stop};
use crate::eval::{HOLE, Value};

/// Parsers refuse control characters, so ours pass through them as Unicode noncharacters.
pub(super) const MASKED_HOLE: char = '\u{fdd0}';
const MASKED_CHECKOUT_NAME: char = '\u{fdd1}';

pub(super) fn new_cache() -> Cache<Outcome> {
    Cache::new(|outcome| outcome.as_ref().map_or(1, |value| value.size().weight))
}

/// `parse` gets the text masked, and passes each string in it through [`unmask`].
pub(super) fn decode(
    document: &Value,
    cache: &Cache<Outcome>,
    parse: fn(&str) -> Outcome,
) -> Outcome {
    cache.get(text(document)?, |document| {
        let document = without_byte_order_mark(document);
        let masked = document.chars().map(|c| match c {
            HOLE => MASKED_HOLE,
            CHECKOUT_NAME => MASKED_CHECKOUT_NAME,
            other => other,
        });
        match parse(&masked.collect::<String>()) {
            Err(Stop::Failed) if document.contains(HOLE) => Err(Stop::Unknown),
            Ok(value)
                if document
                    .lines()
                    .any(|line| line.trim_start().starts_with(HOLE)) =>
            {
                Ok(Value::one_of([value, Value::Unknown]))
            }
            outcome => outcome,
        }
    })
}

pub(super) fn unmask(string: &str) -> Arc<str> {
    let unmasked = string.chars().map(|c| match c {
        MASKED_HOLE => HOLE,
        MASKED_CHECKOUT_NAME => CHECKOUT_NAME,
        other => other,
    });
    unmasked.collect::<String>().into()
}

pub(super) fn without_byte_order_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
