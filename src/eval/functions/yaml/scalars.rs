//! Which value a YAML scalar is to Terraform, whose rules are neither those of YAML 1.1 nor of 1.2.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex::Regex;

use super::events::Style;
use crate::eval::functions::documents::{MASKED_HOLE, UNDECODED, unmask};
use crate::eval::functions::{Outcome, Stop, arguments};
use crate::eval::syntax::number_literal;
use crate::eval::{LossCause, Value};

/// What `!!` stands for.
pub(super) const STANDARD_TAGS: &str = "tag:yaml.org,2002:";

pub(super) fn resolve(text: &str, style: Style, tag: Option<&str>) -> Outcome {
    let typed = match standard_tag(tag)? {
        Some("binary") => STANDARD.decode(text).ok().map(|_| string(text)),
        _ if style == Style::Quoted => Some(string(text)),
        None => return untagged(text, style),
        Some("str") => Some(string(text)),
        Some("int" | "float") => number(text),
        Some("timestamp") => timestamp(text),
        Some(_) => keyword(text),
    };
    match typed {
        Some(value) => Ok(value),
        None if text.contains(MASKED_HOLE) => Ok(Value::Unknown),
        // A tag that does not fit its text is an error at times, and at times ignored.
        None => Err(UNDECODED),
    }
}

fn untagged(text: &str, style: Style) -> Outcome {
    if matches!(text, ".nan" | ".NaN" | ".NAN") {
        return Err(Stop::Failed);
    }
    let typed = keyword(text)
        .or_else(|| number(text))
        .or_else(|| timestamp(text));
    Ok(match typed {
        // Terraform reads a block of text in the same way, and then turns it back into a string: `yes` gives "true".
        Some(value @ (Value::Bool(_) | Value::Number(_))) if style == Style::Block => {
            Value::text(arguments::text(&value)?)
        }
        Some(value) => value,
        None => string(text),
    })
}

/// The name after `!!`. Terraform refuses every other tag.
fn standard_tag(tag: Option<&str>) -> Outcome<Option<&str>> {
    let Some(tag) = tag else {
        return Ok(None);
    };
    match tag.strip_prefix(STANDARD_TAGS) {
        name @ Some("str" | "binary" | "int" | "float" | "timestamp" | "bool" | "null") => Ok(name),
        _ => Err(Stop::Failed),
    }
}

fn string(text: &str) -> Value {
    Value::text(unmask(text))
}

fn keyword(text: &str) -> Option<Value> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            Some(Value::Bool(true))
        }
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Some(Value::Bool(false))
        }
        _ => None,
    }
}

fn number(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if matches!(unsigned, ".inf" | ".Inf" | ".INF") {
        return Some(Value::lost(LossCause::Conversion, None));
    }
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        _ => return number_literal(text),
    };
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return None;
    }
    match u64::from_str_radix(digits, radix) {
        Ok(number) => number_literal(&number.to_string()),
        Err(_) => Some(Value::lost(LossCause::Conversion, None)),
    }
}

/// Terraform rewrites a date, with or without a time, in the form of RFC 3339.
fn timestamp(text: &str) -> Option<Value> {
    static DATE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new("^([0-9]{4})-(0?[1-9]|1[0-2])-(0?[1-9]|[12][0-9]|3[01])(|[Tt ].*)$").ok()
    });
    if text.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    let (_, [year, month, day, rest]) = DATE.as_ref()?.captures(text)?.extract();
    if day.parse::<u32>().ok()? > days_in_month(year.parse().ok()?, month.parse().ok()?) {
        return None;
    }
    Some(Value::text(format!(
        "{year}-{month:0>2}-{day:0>2}T{}",
        time_of_day(rest)?
    )))
}

/// `text` follows a date. A time after a `T` must have a zone, and one after a space must not.
fn time_of_day(text: &str) -> Option<String> {
    static TIME: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let clock = "([01]?[0-9]|2[0-3]):([0-5]?[0-9]):([0-5]?[0-9])(?:[.,][0-9]+)?";
        let zone = "(|Z|[+-](?:[01][0-9]|2[0-4]):[0-5][0-9])";
        Regex::new(&format!("^([Tt]| +){clock}{zone}$")).ok()
    });
    if text.is_empty() {
        return Some("00:00:00Z".to_owned());
    }
    let (_, [separator, hour, minute, second, zone]) = TIME.as_ref()?.captures(text)?.extract();
    if separator.starts_with(' ') != zone.is_empty() {
        return None;
    }
    let zone = match zone {
        "" | "+00:00" | "-00:00" => "Z",
        other => other,
    };
    Some(format!("{hour:0>2}:{minute:0>2}:{second:0>2}{zone}"))
}

fn days_in_month(year: u32, month: u32) -> u32 {
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 if is_leap => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}
