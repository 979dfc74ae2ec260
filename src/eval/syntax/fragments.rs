//! The strings, references and calls in text that does not parse as a whole.

use super::candidates::candidates;
use super::lines::Lines;
use super::{Attribute, Name, json, parse_template, salvage, without_marks};

/// How many bytes are parsed for one item. Nested calls are parsed once for each level.
const MOST_BYTES: usize = 4 << 20;

/// What a parse costs beyond its length, in the same unit.
const BYTES_PER_PARSE: usize = 32;

#[derive(Default)]
pub(super) struct Fragments {
    /// Each is named after the nearest `name =` before it.
    pub(super) attributes: Vec<Attribute>,
    /// The functions whose calls did not parse.
    pub(super) unparsed_calls: Vec<Name>,
    spent_bytes: usize,
}

impl Fragments {
    pub(super) fn of_native(text: &str) -> Self {
        let mut fragments = Self::default();
        fragments.add_native(text, "", 0);
        fragments
    }

    /// A string that does not parse as a template is searched as native syntax.
    pub(super) fn of_json(text: &str) -> Self {
        let mut fragments = Self::default();
        let mut attribute = String::new();
        for (line, line_text) in (0..).zip(text.lines()) {
            for range in json::strings(line_text) {
                let source = &line_text[range.clone()];
                let string = match serde_json::from_str::<String>(source) {
                    Ok(decoded) => without_marks(&decoded).into_owned(),
                    Err(_) => source.trim_matches('"').to_owned(),
                };
                if !fragments.spend(&attribute, source) {
                    return fragments;
                }
                match parse_template(&string) {
                    Ok(value) => {
                        let fragment = Attribute::new(&attribute, value, line, source);
                        fragments.attributes.push(fragment);
                    }
                    Err(_) => fragments.add_native(&string, &attribute, line),
                }
                if line_text[range.end..].trim_start().starts_with(':') {
                    attribute = string;
                }
            }
        }
        fragments
    }

    /// Whether some were left out because there were too many.
    pub(super) fn is_past_limit(&self) -> bool {
        self.spent_bytes > MOST_BYTES
    }

    /// Counts one more fragment, and says whether it is within the limit.
    fn spend(&mut self, attribute: &str, source: &str) -> bool {
        self.spent_bytes += attribute.len() + source.len() + BYTES_PER_PARSE;
        !self.is_past_limit()
    }

    /// `text` starts on `first_line`, within the attribute named `enclosing`.
    fn add_native(&mut self, text: &str, enclosing: &str, first_line: u32) {
        let lines = Lines::of(text);
        for candidate in candidates(text) {
            let line = first_line + lines.at(candidate.range.start);
            let attribute = candidate.attribute.unwrap_or(enclosing);
            let source = &text[candidate.range];
            if !self.spend(attribute, source) {
                return;
            }
            if let Some(value) = salvage::expression(source, line) {
                self.attributes
                    .push(Attribute::new(attribute, value, line, source));
            } else if let Some(function) = candidate.function {
                self.unparsed_calls.push(function.into());
            }
        }
    }
}
