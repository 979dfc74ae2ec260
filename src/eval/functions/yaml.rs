//! `yamldecode`, which reads YAML 1.1 with rules of its own for scalars.

use std::str::Chars;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;
use yaml_rust2::parser::{Event, Parser, Tag};
use yaml_rust2::scanner::{ScanError, TScalarStyle};

use super::arguments::text;
use super::budget::Budget;
use super::cache::Cache;
use super::documents::{self, unmask};
use super::maps::MapBuilder;
use super::{Outcome, Stop};
use crate::eval::{HOLE, Value};
use crate::limits::VALUE_DEPTH;

/// The parser's words for faults that Terraform reports too. It refuses some other layouts that Terraform accepts.
const CERTAIN_FAULTS: [&str; 3] = [
    "unknown anchor",
    "mapping values are not allowed",
    "did not find expected node content",
];

thread_local! {
    static DECODED: Cache<Outcome> = documents::new_cache();
}

pub(super) fn decode(document: &Value) -> Outcome {
    DECODED.with(|cache| documents::decode(document, cache, parse))
}

fn parse(document: &str) -> Outcome {
    let (mut document, mut rereading) = (document.to_owned(), Budget::default());
    loop {
        let mut reader = Reader {
            parser: Parser::new_from_str(&document),
            anchored: FxHashMap::default(),
            budget: Budget::default(),
            fault: None,
            end: document
                .split('\n')
                .enumerate()
                .last()
                .map_or((1, ""), |(before, line)| (before + 1, line)),
        };
        let outcome = reader.document();
        match reader.fault.and_then(|fault| respaced(&document, &fault)) {
            Some(mended) if rereading.spend(mended.len() / 4).is_ok() => document = mended,
            _ => return outcome,
        }
    }
}

/// Mends spacing that Terraform accepts and the parser does not: a tab after a key, or a line within brackets that
/// is indented too little.
fn respaced(document: &str, fault: &ScanError) -> Option<String> {
    let start: usize = document
        .split_inclusive('\n')
        .take(fault.marker().line().saturating_sub(1))
        .map(str::len)
        .sum();
    let (before, rest) = document.split_at_checked(start)?;
    match fault.info() {
        "invalid indentation" | "invalid indentation in flow construct" => {
            Some(format!("{before}{:64}{rest}", ""))
        }
        "':' must be followed by a valid YAML whitespace"
            if rest.lines().next()?.contains(":\t") =>
        {
            Some(format!("{before}{}", rest.replacen(":\t", ": ", 1)))
        }
        _ => None,
    }
}

struct Reader<'a> {
    parser: Parser<Chars<'a>>,
    anchored: FxHashMap<usize, Value>,
    /// An alias costs all that it stands for.
    budget: Budget,
    fault: Option<ScanError>,
    /// The number and text of the line after the last line break.
    end: (usize, &'a str),
}

impl Reader<'_> {
    fn document(&mut self) -> Outcome {
        self.require(&Event::StreamStart)?;
        self.require(&Event::DocumentStart)?;
        let value = self.node(0)?.ok_or(Stop::Failed)?;
        self.require(&Event::DocumentEnd)?;
        self.require(&Event::StreamEnd)?;
        Ok(value)
    }

    fn event(&mut self) -> Outcome<Event> {
        self.parser
            .next_token()
            .map(|(event, _)| event)
            .map_err(|error| match self.fault.insert(error).info() {
                fault if fault.contains("recursion limit") => Stop::TooLarge,
                fault if CERTAIN_FAULTS.iter().any(|words| fault.contains(words)) => Stop::Failed,
                _ => Stop::Unknown,
            })
    }

    fn require(&mut self, expected: &Event) -> Outcome<()> {
        if self.event()? == *expected {
            Ok(())
        } else {
            Err(Stop::Failed)
        }
    }

    /// The next value, or `None` at the end of the enclosing collection.
    fn node(&mut self, depth: usize) -> Outcome<Option<Value>> {
        if depth > VALUE_DEPTH {
            return Err(Stop::TooLarge);
        }
        let (value, anchor) = match self.event()? {
            Event::Alias(anchor) => {
                let value = self.anchored.get(&anchor).ok_or(Stop::Failed)?;
                if depth + value.size().depth > VALUE_DEPTH {
                    return Err(Stop::TooLarge);
                }
                return self.budget.admit(value.clone()).map(Some);
            }
            Event::Scalar(source, TScalarStyle::Literal | TScalarStyle::Folded, anchor, _) => (
                Value::text(unmask(self.without_added_line_break(&source)?)),
                anchor,
            ),
            Event::Scalar(source, style, anchor, tag) => {
                (scalar(&source, style, tag.as_ref())?, anchor)
            }
            Event::SequenceStart(anchor, _) => (self.sequence(depth + 1)?, anchor),
            Event::MappingStart(anchor, _) => (self.mapping(depth + 1)?, anchor),
            _ => return Ok(None),
        };
        if anchor > 0 {
            self.anchored.insert(anchor, value.clone());
        }
        Ok(Some(value))
    }

    /// The parser ends a block of text with a line break even when the file stops without one. Terraform does not.
    fn without_added_line_break<'s>(&mut self, block: &'s str) -> Outcome<&'s str> {
        let (number, line) = self.end;
        let as_written = block
            .strip_suffix('\n')
            .filter(|text| !line.trim().is_empty() && text.ends_with(line.trim_start()));
        let Some(as_written) = as_written else {
            return Ok(block);
        };
        let (_, next) = self.parser.peek().map_err(|_| Stop::Unknown)?;
        Ok(
            if (next.line(), next.col()) >= (number, line.chars().count()) {
                as_written
            } else {
                block
            },
        )
    }

    fn sequence(&mut self, depth: usize) -> Outcome {
        let mut items = Vec::new();
        while let Some(item) = self.node(depth)? {
            self.budget.spend(1)?;
            items.push(item);
        }
        Ok(Value::list(items))
    }

    fn mapping(&mut self, depth: usize) -> Outcome {
        let mut map = MapBuilder::default();
        while let Some(key) = self.node(depth)? {
            self.budget.spend(1)?;
            let (key, value) = (text(&key)?, self.node(depth)?.ok_or(Stop::Failed)?);
            match (&*key, &value) {
                ("<<", Value::List(maps)) => maps
                    .iter()
                    .rev()
                    .try_for_each(|merged| merge_into(&mut map, merged))?,
                ("<<", merged) => merge_into(&mut map, merged)?,
                _ => map.insert(key, value)?,
            }
        }
        Ok(map.finish())
    }
}

/// Unlike the YAML specification, Terraform lets merged keys replace those written above them.
fn merge_into(map: &mut MapBuilder, merged: &Value) -> Outcome<()> {
    let Value::Map(merged) = merged else {
        return Err(Stop::Failed);
    };
    merged
        .entries
        .iter()
        .try_for_each(|(key, value)| map.insert(key.clone(), value.clone()))?;
    merged
        .rest
        .iter()
        .try_for_each(|rest| map.insert(HOLE.to_string().into(), rest.clone()))
}

fn scalar(source: &str, style: TScalarStyle, tag: Option<&Tag>) -> Outcome {
    let is_string = match tag {
        Some(tag) if tag.handle != "tag:yaml.org,2002:" => return Err(Stop::Failed),
        Some(tag) if matches!(&*tag.suffix, "str" | "binary") => true,
        _ => style != TScalarStyle::Plain,
    };
    let typed = if is_string {
        None
    } else {
        keyword(source)
            .or_else(|| number(source))
            .or_else(|| timestamp(source))
    };
    Ok(typed.unwrap_or_else(|| Value::text(unmask(source))))
}

fn keyword(source: &str) -> Option<Value> {
    match source {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            Some(Value::Bool(true))
        }
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Some(Value::Bool(false))
        }
        _ => matches!(
            source.trim_start_matches(['+', '-']),
            ".inf" | ".Inf" | ".INF"
        )
        .then_some(Value::Unknown),
    }
}

fn number(source: &str) -> Option<Value> {
    let in_base = |prefix, base| {
        u64::from_str_radix(source.strip_prefix(prefix)?, base)
            .ok()
            .map(|n| n as f64)
    };
    let decimal = || {
        source
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
    };
    in_base("0x", 16)
        .or_else(|| in_base("0o", 8))
        .or_else(decimal)
        .map(Value::Number)
}

/// Terraform rewrites a date or time in the form of RFC 3339.
fn timestamp(source: &str) -> Option<Value> {
    static TIMESTAMP: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new("^([0-9]{4})-(0?[1-9]|1[0-2])-(0?[1-9]|[12][0-9]|3[01])($|[Tt ][0-9]{1,2}:[0-9:.Z+-]+$)").ok()
    });
    if source.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    let (_, [year, month, day, time]) = TIMESTAMP.as_ref()?.captures(source)?.extract();
    let time = if time.is_empty() {
        "00:00:00Z".to_owned()
    } else {
        HOLE.to_string()
    };
    Some(Value::text(format!("{year}-{month:0>2}-{day:0>2}T{time}")))
}
