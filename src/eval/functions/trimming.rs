//! Functions that take text off the ends of a string.

use rustc_hash::FxHashSet;

use super::Outcome;
use super::arguments::text;
use super::holes::{Overhang, head, mirrored, unchanged_or_unknown};
use crate::eval::{HOLE, Value};

pub(super) fn trim(string: &Value, characters: &Value) -> Outcome {
    let string = text(string)?;
    let characters: FxHashSet<char> = text(characters)?.chars().collect();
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
    let results = without_prefix(&text(string)?, &text(prefix)?);
    Ok(Value::one_of(results.into_iter().map(Value::text)))
}

pub(super) fn trimsuffix(string: &Value, suffix: &Value) -> Outcome {
    let results = without_prefix(&mirrored(&text(string)?), &mirrored(&text(suffix)?));
    Ok(Value::one_of(
        results.iter().map(|result| Value::text(mirrored(result))),
    ))
}

fn trim_both_ends(string: &str, is_cut: impl Fn(char) -> bool) -> Value {
    let backwards = mirrored(&trim_end(string, &is_cut));
    Value::text(mirrored(&trim_end(&backwards, &is_cut)))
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

/// The strings that may be left.
fn without_prefix(string: &str, prefix: &str) -> Vec<String> {
    if prefix.contains(HOLE) {
        return vec![string.to_owned(), HOLE.to_string()];
    }
    if let Some(rest) = string.strip_prefix(prefix) {
        return vec![rest.to_owned()];
    }
    let (Some(unmatched), Some((before, after))) =
        (prefix.strip_prefix(head(string)), string.split_once(HOLE))
    else {
        return vec![string.to_owned()];
    };
    let overhang = Overhang::new(unmatched, unmatched);
    // The prefix may swallow whole known parts on its way from one hole to a later one.
    let mut parts = after
        .split(HOLE)
        .skip_while(|part| overhang.skip(part).is_empty() || unmatched.contains(part));
    let Some(first) = parts.next() else {
        return vec![string.to_owned(), HOLE.to_string()];
    };
    let mut trimmed = format!("{HOLE}{}", overhang.skip(first));
    for part in parts {
        trimmed.push(HOLE);
        trimmed.push_str(part);
    }
    if before.is_empty() {
        vec![trimmed]
    } else {
        vec![string.to_owned(), trimmed]
    }
}
