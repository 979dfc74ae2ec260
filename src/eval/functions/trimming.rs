//! Functions that take text off the ends of a string.

use rustc_hash::FxHashSet;

use super::Outcome;
use super::arguments::text;
use super::holes::{Overhang, head, mirrored, unchanged_or_unknown};
use crate::eval::{HOLE, Value};

pub(super) fn trim(string: &Value, characters: &Value) -> Outcome {
    let (string, characters) = (text(string)?, text(characters)?);
    let characters: FxHashSet<char> = characters.chars().collect();
    if characters.contains(&HOLE) {
        return Ok(unchanged_or_unknown(&string));
    }
    Ok(trim_both_ends(&string, |c| characters.contains(&c)))
}

pub(super) fn trimspace(string: &Value) -> Outcome {
    Ok(trim_both_ends(&text(string)?, char::is_whitespace))
}

pub(super) fn chomp(string: &Value) -> Outcome {
    Ok(Value::text(trim_end(&text(string)?, |c| {
        matches!(c, '\r' | '\n')
    })))
}

pub(super) fn trimprefix(string: &Value, prefix: &Value) -> Outcome {
    Ok(without_prefix(&text(string)?, &text(prefix)?))
}

pub(super) fn trimsuffix(string: &Value, suffix: &Value) -> Outcome {
    let trimmed = without_prefix(&mirrored(&text(string)?), &mirrored(&text(suffix)?));
    Ok(trimmed.each(|trimmed| {
        trimmed
            .to_text()
            .map_or(Value::Unknown, |text| Value::text(mirrored(&text)))
    }))
}

fn trim_both_ends(string: &str, is_cut: impl Fn(char) -> bool) -> Value {
    Value::text(mirrored(&trim_end(
        &mirrored(&trim_end(string, &is_cut)),
        &is_cut,
    )))
}

/// A hole may be empty, so trimming goes on through it; one hole then stands for all that may be left.
fn trim_end(string: &str, is_cut: impl Fn(char) -> bool) -> String {
    let mut kept = string
        .trim_end_matches(|c| c == HOLE || is_cut(c))
        .to_owned();
    if string
        .trim_end_matches(|c| c != HOLE && is_cut(c))
        .ends_with(HOLE)
    {
        kept.push(HOLE);
    }
    kept
}

fn without_prefix(string: &str, prefix: &str) -> Value {
    if prefix.contains(HOLE) {
        return unchanged_or_unknown(string);
    }
    if let Some(rest) = string.strip_prefix(prefix) {
        return Value::text(rest);
    }
    let (Some(unmatched), Some((before, after))) =
        (prefix.strip_prefix(head(string)), string.split_once(HOLE))
    else {
        return Value::text(string);
    };
    let overhang = Overhang::new(unmatched, unmatched);
    let mut parts = after.split(HOLE).peekable();
    // The prefix may swallow whole known parts on its way from one hole to a later one.
    while parts
        .next_if(|part| overhang.skip(part).is_empty() || unmatched.contains(part))
        .is_some()
    {}
    let first = parts
        .next()
        .map(|part| overhang.skip(part))
        .unwrap_or_default();
    let trimmed = Value::text(
        ["", first]
            .into_iter()
            .chain(parts)
            .collect::<Vec<_>>()
            .join(&HOLE.to_string()),
    );
    if before.is_empty() && trimmed != Value::Unknown {
        trimmed
    } else {
        Value::one_of([Value::text(string), trimmed])
    }
}
