//! Compiles a regular expression that is written in Go's syntax.

use std::rc::Rc;
use std::str::Chars;
use std::sync::Arc;

use regex::Regex;

use super::cache::Cache;
use super::{Outcome, Stop};
use crate::limits::VALUE_WEIGHT;

/// A parsed pattern takes some hundred bytes for each of its own.
const PATTERN_BYTES: usize = VALUE_WEIGHT / 16;

/// The `regex` crate's words for faults that Go reports too. It may refuse other patterns that Go accepts.
const CERTAIN_FAULTS: [&str; 4] = ["unclosed", "unopened", "look-around", "backreferences"];

thread_local! {
    static COMPILED: Cache<Outcome<Rc<Regex>>> = Cache::new(|_| VALUE_WEIGHT / 256);
}

pub(super) fn compile(pattern: Arc<str>) -> Outcome<Rc<Regex>> {
    if pattern.len() > PATTERN_BYTES {
        return Err(Stop::TooLarge);
    }
    COMPILED.with(|cache| {
        cache.get(pattern, |pattern| match Regex::new(&translate(pattern)) {
            Ok(regex) => Ok(Rc::new(regex)),
            Err(regex::Error::Syntax(report)) => {
                let fault = report.lines().last().unwrap_or_default();
                Err(
                    if CERTAIN_FAULTS.iter().any(|words| fault.contains(words)) {
                        Stop::Failed
                    } else {
                        Stop::Unsupported
                    },
                )
            }
            Err(_) => Err(Stop::TooLarge),
        })
    })
}

fn translate(pattern: &str) -> String {
    let mut result = String::new();
    let mut rest = pattern.chars();
    while let Some(c) = rest.next() {
        match c {
            '\\' => result.push_str(&escape(&mut rest)),
            '[' => class(&mut rest, &mut result),
            '{' if !starts_with_bounds(rest.as_str()) => result.push_str(r"\{"),
            _ => result.push(c),
        }
    }
    result
}

/// In Go a brace is literal unless it opens `{n}`, `{n,}` or `{n,m}`.
fn starts_with_bounds(text: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let rest = text.trim_start_matches(is_digit);
    text.starts_with(is_digit)
        && rest
            .strip_prefix(',')
            .unwrap_or(rest)
            .trim_start_matches(is_digit)
            .starts_with('}')
}

/// Translates what follows a backslash. Go's classes and word boundaries are ASCII.
fn escape(rest: &mut Chars) -> String {
    match rest.next() {
        Some('d') => "[0-9]".to_owned(),
        Some('D') => "[^0-9]".to_owned(),
        Some('w') => "[0-9A-Za-z_]".to_owned(),
        Some('W') => "[^0-9A-Za-z_]".to_owned(),
        Some('s') => r"[\t\n\f\r ]".to_owned(),
        Some('S') => r"[^\t\n\f\r ]".to_owned(),
        Some(c @ ('b' | 'B')) => format!(r"(?-u:\{c})"),
        Some('Q') => regex::escape(take_until(rest, r"\E")),
        Some(c @ ('p' | 'P' | 'x')) if rest.as_str().starts_with('{') => {
            format!(r"\{c}{}}}", take_until(rest, "}"))
        }
        Some(c) if c.is_ascii_alphanumeric() => format!(r"\{c}"),
        Some(c) => literal(c),
        None => r"\".to_owned(),
    }
}

/// Translates what follows `[`. Go has no nested classes and no operators such as `&&` and `--`.
fn class(rest: &mut Chars, result: &mut String) {
    result.push('[');
    if rest.as_str().starts_with('^') {
        result.extend(rest.next());
    }
    let mut is_first = true;
    while let Some(c) = rest.next() {
        if c == ']' && !is_first {
            result.push(']');
            return;
        }
        is_first = false;
        if c == '[' && rest.as_str().starts_with(':') && rest.as_str().contains(":]") {
            result.push_str(&format!("[{}:]", take_until(rest, ":]")));
            continue;
        }
        let low = if c == '\\' { escape(rest) } else { literal(c) };
        result.push_str(&low);
        let is_class = low.starts_with('[') || low.starts_with(r"\p") || low.starts_with(r"\P");
        if !is_class && rest.as_str().starts_with('-') && !rest.as_str().starts_with("-]") {
            result.extend(rest.next());
            match rest.next() {
                Some('\\') => result.push_str(&escape(rest)),
                Some(high) => result.push_str(&literal(high)),
                None => {}
            }
        }
    }
}

fn literal(c: char) -> String {
    regex::escape(&c.to_string())
}

/// Takes everything up to `end`, and `end` too.
fn take_until<'a>(rest: &mut Chars<'a>, end: &str) -> &'a str {
    let (taken, after) = rest.as_str().split_once(end).unwrap_or((rest.as_str(), ""));
    *rest = after.chars();
    taken
}
