//! `yamldecode`.

mod events;
mod scalars;

use rustc_hash::FxHashMap;

use super::allowance::Allowance;
use super::arguments::text;
use super::cache::Cache;
use super::documents::{self, UNDECODED};
use super::maps::MapBuilder;
use super::{Outcome, Stop};
use crate::eval::{HOLE, Value};
use crate::limits::VALUE_DEPTH;
use events::{Event, Parser, Properties};

/// Problems that Terraform's port of libyaml reports too. The two have drifted apart on some others.
const CERTAIN_PROBLEMS: [&str; 12] = [
    "block sequence entries are not allowed in this context",
    "could not find expected ':'",
    "did not find expected ',' or ']'",
    "did not find expected ',' or '}'",
    "did not find expected '-' indicator",
    "did not find expected <document start>",
    "did not find expected comment or line break",
    "did not find expected key",
    "did not find expected node content",
    "found character that cannot start any token",
    "found unexpected end of stream",
    "mapping values are not allowed in this context",
];

thread_local! {
    static DECODED: Cache<Outcome> = documents::new_cache();
}

pub(super) fn decode(document: &Value) -> Outcome {
    DECODED.with(|cache| documents::decode(document, cache, parse))
}

fn parse(document: &str) -> Outcome {
    let document = document.strip_prefix('\u{feff}').unwrap_or(document);
    // The two disagree on a byte order mark that starts a later line, as where files were joined.
    if document.contains('\u{feff}') {
        return Err(UNDECODED);
    }
    let mut reader = Reader {
        parser: Parser::new(document),
        anchored: FxHashMap::default(),
        allowance: Allowance::default(),
    };
    reader.require(&Event::StreamStart)?;
    reader.require(&Event::DocumentStart)?;
    let value = reader.node(0)?.ok_or(Stop::Failed)?;
    reader.require(&Event::DocumentEnd)?;
    reader.require(&Event::StreamEnd)?;
    Ok(value)
}

struct Reader<'a> {
    parser: Parser<'a>,
    anchored: FxHashMap<String, Value>,
    /// An alias costs all that it stands for.
    allowance: Allowance,
}

impl Reader<'_> {
    fn event(&mut self) -> Outcome<Event> {
        match self.parser.next_event() {
            Ok(event) => Ok(event),
            Err(problem) if CERTAIN_PROBLEMS.contains(&problem.as_str()) => Err(Stop::Failed),
            Err(_) => Err(UNDECODED),
        }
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
        let (value, properties) = match self.event()? {
            Event::Alias(anchor) => return self.alias(&anchor, depth).map(Some),
            Event::Scalar {
                properties,
                text,
                style,
            } => {
                let value = scalars::resolve(&text, style, properties.tag.as_deref())?;
                (value, properties)
            }
            Event::SequenceStart(properties) => {
                self.open(&properties, "seq")?;
                (self.sequence(depth + 1)?, properties)
            }
            Event::MappingStart(properties) => {
                self.open(&properties, "map")?;
                (self.mapping(depth + 1)?, properties)
            }
            _ => return Ok(None),
        };
        if let Some(anchor) = properties.anchor {
            self.anchored.insert(anchor, value.clone());
        }
        Ok(Some(value))
    }

    fn alias(&mut self, anchor: &str, depth: usize) -> Outcome {
        let value = self.anchored.get(anchor).ok_or(Stop::Failed)?;
        if depth + value.size().depth > VALUE_DEPTH {
            return Err(Stop::TooLarge);
        }
        self.allowance.admit(value.clone())
    }

    /// A collection may have only the tag of its own `kind`, and may not refer to its own anchor.
    fn open(&mut self, properties: &Properties, kind: &str) -> Outcome<()> {
        if let Some(anchor) = &properties.anchor {
            self.anchored.remove(anchor);
        }
        match &properties.tag {
            Some(tag) if tag.strip_prefix(scalars::STANDARD_TAGS) != Some(kind) => {
                Err(Stop::Failed)
            }
            _ => Ok(()),
        }
    }

    fn sequence(&mut self, depth: usize) -> Outcome {
        let mut items = Vec::new();
        while let Some(item) = self.node(depth)? {
            self.allowance.spend(1)?;
            items.push(item);
        }
        Ok(Value::list(items))
    }

    fn mapping(&mut self, depth: usize) -> Outcome {
        let mut map = MapBuilder::default();
        while let Some(key) = self.node(depth)? {
            self.allowance.spend(1)?;
            if key.loss().is_some() {
                return Err(UNDECODED);
            }
            let key = text(&key)?;
            let value = self.node(depth)?.ok_or(Stop::Failed)?;
            match (&*key, &value) {
                // YAML allows a list here. Terraform refuses it, though a later release may not.
                ("<<", Value::List(_)) => return Err(UNDECODED),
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
    for (key, value) in &merged.entries {
        map.insert(key.clone(), value.clone())?;
    }
    if let Some(rest) = &merged.rest {
        map.insert(HOLE.to_string().into(), rest.clone())?;
    }
    Ok(())
}
