//! What decoding JSON, YAML and CSV have in common.
//!
//! A rendered template often has holes. One that follows other text on its line is taken to stay within one value.

use std::sync::Arc;

use super::arguments::text;
use super::cache::Cache;
use super::{Outcome, Stop};
use crate::eval::markers::CHECKOUT_NAME;
use crate::eval::syntax::without_marks;
use crate::eval::{HOLE, LossCause, Value};

/// Parsers refuse control characters, so ours pass through them as Unicode noncharacters.
pub(super) const MASKED_HOLE: char = '\u{fdd0}';
const MASKED_CHECKOUT_NAME: char = '\u{fdd1}';

/// We cannot decode the document, and Terraform may.
pub(super) const UNDECODED: Stop = Stop::Lost(LossCause::Document);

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
        match parse(&mask(document)?) {
            // What fills the holes may well make it valid.
            Err(Stop::Failed | Stop::Unknown | Stop::Lost(_)) if document.contains(HOLE) => {
                Err(partly_known(document))
            }
            Err(Stop::Unknown) => Err(UNDECODED),
            Ok(value) if has_hole_at_start_of_line(document) => {
                Ok(Value::one_of([value, Value::Unknown]))
            }
            outcome => outcome,
        }
    })
}

/// Why there is no result for text that is only partly known. A slash in it may be part of a path that we then lose.
pub(super) fn partly_known(text: &str) -> Stop {
    if text.contains('/') {
        UNDECODED
    } else {
        Stop::Unknown
    }
}

/// Such a hole may stand for any number of whole entries.
fn has_hole_at_start_of_line(document: &str) -> bool {
    document
        .lines()
        .any(|line| line.trim_start().starts_with(HOLE))
}

fn mask(document: &str) -> Outcome<String> {
    let masked = document.chars().map(|c| match c {
        HOLE => Ok(MASKED_HOLE),
        CHECKOUT_NAME => Ok(MASKED_CHECKOUT_NAME),
        MASKED_HOLE | MASKED_CHECKOUT_NAME => Err(UNDECODED),
        other => Ok(other),
    });
    masked.collect()
}

/// A marker that an escape in the document spells does not become one.
pub(super) fn unmask(string: &str) -> Arc<str> {
    let string = without_marks(string);
    let unmasked = string.chars().map(|c| match c {
        MASKED_HOLE => HOLE,
        MASKED_CHECKOUT_NAME => CHECKOUT_NAME,
        other => other,
    });
    unmasked.collect::<String>().into()
}
