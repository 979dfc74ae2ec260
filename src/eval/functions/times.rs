//! `formatdate`, `timeadd` and `timecmp`.

use std::sync::LazyLock;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use regex::Regex;

use super::allowance::append;
use super::arguments::{exact, if_known};
use super::{Outcome, Stop};
use crate::eval::{HOLE, Value};

static TIMESTAMP: LazyLock<Regex> = LazyLock::new(|| {
    let clock = r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-5][0-9](?:\.[0-9]{1,9})?";
    let offset = "Z|([+-])([01][0-9]|2[0-3]):([0-5][0-9])";
    Regex::new(&format!("^({clock})(?:{offset})$")).expect("the pattern is valid")
});

static DURATION_TERM: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h)").expect("the pattern is valid")
});

/// An RFC 3339 timestamp.
struct Timestamp {
    clock: DateTime,
    minutes_east: i64,
}

impl Timestamp {
    fn parse(value: &Value) -> Outcome<Self> {
        let text = exact(value)?;
        let Some(parts) = TIMESTAMP.captures(&text) else {
            // Releases differ in which near misses they accept.
            let is_near_miss = text.contains('T') && text.contains(':');
            return Err(if is_near_miss {
                Stop::Unsupported
            } else {
                Stop::Failed
            });
        };
        let number = |group| {
            parts
                .get(group)
                .and_then(|digits| digits.as_str().parse().ok())
                .unwrap_or(0)
        };
        let minutes: i64 = number(3) * 60 + number(4);
        let is_west = parts.get(2).is_some_and(|sign| sign.as_str() == "-");
        Ok(Self {
            clock: parts[1].parse().map_err(|_| Stop::Failed)?,
            minutes_east: if is_west { -minutes } else { minutes },
        })
    }

    fn offset(&self, separator: &str) -> String {
        let sign = if self.minutes_east < 0 { '-' } else { '+' };
        let minutes = self.minutes_east.abs();
        format!("{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60)
    }

    /// What a run of one letter stands for in `formatdate`.
    fn field(&self, letters: &str) -> Outcome<String> {
        let directive = match letters {
            "Z" if self.minutes_east == 0 => return Ok("Z".to_owned()),
            "ZZZ" if self.minutes_east == 0 => return Ok("UTC".to_owned()),
            "Z" | "ZZZZZ" => return Ok(self.offset(":")),
            "ZZZ" | "ZZZZ" => return Ok(self.offset("")),
            "YY" => return Ok(format!("{:02}", self.clock.year() % 100)),
            "YYYY" => "%Y",
            "M" => "%-m",
            "MM" => "%m",
            "MMM" => "%b",
            "MMMM" => "%B",
            "D" => "%-d",
            "DD" => "%d",
            "EEE" => "%a",
            "EEEE" => "%A",
            "h" => "%-H",
            "hh" => "%H",
            "H" => "%-I",
            "HH" => "%I",
            "AA" => "%p",
            "aa" => "%P",
            "m" => "%-M",
            "mm" => "%M",
            "s" => "%-S",
            "ss" => "%S",
            _ => return Err(Stop::Failed),
        };
        Ok(self.clock.strftime(directive).to_string())
    }
}

pub(super) fn formatdate(format: &Value, timestamp: &Value) -> Outcome {
    let format = exact(format)?;
    // The fields of an unknown time are holes, between which the rest of the format is kept.
    let timestamp = if_known(Timestamp::parse(timestamp))?;
    let mut result = String::new();
    let mut is_quoted = false;
    let mut rest = &*format;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if rest.starts_with("''") {
            result.push('\'');
            length = 2;
        } else if first == '\'' {
            is_quoted = !is_quoted;
        } else if is_quoted || !first.is_ascii_alphabetic() {
            result.push(first);
        } else {
            length = rest.len() - rest.trim_start_matches(first).len();
            match &timestamp {
                Some(timestamp) => append(&mut result, &timestamp.field(&rest[..length])?)?,
                None => result.push(HOLE),
            }
        }
        rest = &rest[length..];
    }
    if is_quoted {
        return Err(Stop::Failed);
    }
    Ok(Value::text(result))
}

pub(super) fn timeadd(timestamp: &Value, duration: &Value) -> Outcome {
    let timestamp = Timestamp::parse(timestamp)?;
    let duration = parse_duration(&exact(duration)?)?;
    let clock = timestamp
        .clock
        .checked_add(duration)
        .map_err(|_| Stop::Unsupported)?;
    let zone = timestamp.field("Z")?;
    Ok(Value::text(format!(
        "{}{zone}",
        clock.strftime("%Y-%m-%dT%H:%M:%S")
    )))
}

pub(super) fn timecmp(one: &Value, other: &Value) -> Outcome {
    let one = Timestamp::parse(one)?;
    let other = Timestamp::parse(other)?;
    let between_zones = SignedDuration::from_mins(one.minutes_east - other.minutes_east);
    let later_by = one.clock.duration_since(other.clock) - between_zones;
    Ok(Value::Number(later_by.signum().into()))
}

/// Go's syntax, such as `-1.5h30m`.
fn parse_duration(text: &str) -> Outcome<SignedDuration> {
    let terms = text.strip_prefix(['-', '+']).unwrap_or(text);
    if terms != "0" && (terms.is_empty() || !DURATION_TERM.replace_all(terms, "").is_empty()) {
        return Err(Stop::Failed);
    }
    let mut nanoseconds: i64 = 0;
    for term in DURATION_TERM.captures_iter(terms) {
        let unit = match &term[2] {
            "h" => 3.6e12,
            "m" => 6e10,
            "s" => 1e9,
            "ms" => 1e6,
            "ns" => 1.0,
            _ => 1e3,
        };
        let amount: f64 = term[1].parse().map_err(|_| Stop::Failed)?;
        nanoseconds = nanoseconds.saturating_add((amount * unit).round() as i64);
    }
    if nanoseconds == i64::MAX {
        return Err(Stop::Failed);
    }
    Ok(SignedDuration::from_nanos(if text.starts_with('-') {
        -nanoseconds
    } else {
        nanoseconds
    }))
}
