//! Trades many alternatives for fewer that cover them, so that they cannot multiply without end.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::list::ListSegment;
use super::map::{Map, MapParts};
use super::{HOLE, Loss, LossCause, Value};

/// Up to this many collections stay apart as alternatives.
pub(super) const MOST_COLLECTIONS: usize = 16;

pub(super) const TOO_MANY_ALTERNATIVES: LossCause = LossCause::Limit("alternatives");

impl Value {
    pub(crate) fn with_few_collections(self) -> Self {
        let collections = self
            .alternatives()
            .iter()
            .filter(|value| value.size().depth > 0);
        if collections.count() > MOST_COLLECTIONS {
            joined(&self)
        } else {
            self
        }
    }
}

/// Joins the maps among the alternatives into one, and likewise the lists. Every string in them is kept.
pub(super) fn joined(value: &Value) -> Value {
    let mut maps = Vec::new();
    let mut lists = Vec::new();
    let mut results = Vec::new();
    for alternative in value.alternatives() {
        match alternative {
            Value::Map(map) => maps.push(map),
            Value::List(_) | Value::Set(_) | Value::Many(_) => lists.push(alternative),
            other => results.push(other.clone()),
        }
    }
    match lists[..] {
        [] => {}
        [only] => results.push(only.clone()),
        _ => results.push(joined_lists(&lists)),
    }
    match maps[..] {
        [] => {}
        [only] => results.push(Value::Map(only.clone())),
        _ => results.push(joined_maps(&maps)),
    }
    Value::one_of(results)
}

fn joined_lists(lists: &[&Value]) -> Value {
    let segments: Vec<ListSegment> = lists
        .iter()
        .filter_map(|list| list.segments())
        .flatten()
        .collect();
    if segments.is_empty() {
        return Value::list([]);
    }
    let elements = segments.iter().map(|segment| segment.element().clone());
    let element = Value::one_of(elements).with_few_collections();
    if lists.iter().any(|list| list.may_be_set()) {
        Value::many(element)
    } else {
        Value::from_segments([ListSegment::Any(element)])
    }
}

fn joined_maps(maps: &[&Arc<Map>]) -> Value {
    let mut parts = MapParts::default();
    let mut fields: BTreeMap<&Arc<str>, Vec<Value>> = BTreeMap::new();
    let mut further_keys = Vec::new();
    let mut further_values = Vec::new();
    for map in maps {
        for (key, value) in &map.entries {
            fields.entry(key).or_default().push(value.clone());
        }
        parts.optional.extend(map.optional.iter().cloned());
        if let Some((keys, values)) = map.further() {
            further_keys.push(keys.clone());
            further_values.push(values.clone());
        }
    }
    for (key, values) in fields {
        if values.len() < maps.len() {
            parts.optional.insert(key.clone());
        }
        parts
            .entries
            .insert(key.clone(), Value::one_of(values).with_few_collections());
    }
    if !further_keys.is_empty() {
        let values = Value::one_of(further_values).with_few_collections();
        parts.further.push((Value::one_of(further_keys), values));
    }
    parts.finish_with_and_without_optional()
}

/// Whether what is guessed of an unknown value holds for all the alternatives anyway.
pub(super) fn blurs_without_loss(value: &Value) -> bool {
    let alternatives = value.alternatives();
    if let [Value::Number(_) | Value::Bool(_), Value::Text(_)] = alternatives
        && alternatives[0].to_text() == alternatives[1].to_text()
    {
        return true;
    }
    alternatives.contains(&Value::Unknown)
        && value.loss().is_none()
        && !value.any_text(&|text| text.contains(['/', '\\', '\n']) || text == "..")
}

/// One value that covers all the alternatives: for single lines, their common ends around a hole.
pub(super) fn blurred(value: &Value) -> Value {
    if blurs_without_loss(value) {
        return Value::Unknown;
    }
    let lines = value
        .alternatives()
        .iter()
        .map(|alternative| match alternative {
            Value::Text(text) if !text.contains('\n') => Some(&**text),
            _ => None,
        });
    let cover = match lines.collect::<Option<Vec<&str>>>() {
        Some(lines) => common_ends(&lines),
        None => Value::Unknown,
    };
    cover.marked_lost(value.loss().unwrap_or(&Loss::from(TOO_MANY_ALTERNATIVES)))
}

fn common_ends(texts: &[&str]) -> Value {
    let Some(first) = texts.first() else {
        return Value::Unknown;
    };
    let mut start = first.len();
    for other in texts {
        start = start.min(common_length(first.bytes(), other.bytes()));
    }
    let (head, rest) = first.split_at(first.floor_char_boundary(start));
    let mut end = rest.len();
    for other in texts {
        end = end.min(common_length(
            rest.bytes().rev(),
            other.bytes().skip(head.len()).rev(),
        ));
    }
    let tail = &rest[rest.ceil_char_boundary(rest.len() - end)..];
    Value::text(format!("{head}{HOLE}{tail}"))
}

fn common_length(one: impl Iterator<Item = u8>, other: impl Iterator<Item = u8>) -> usize {
    one.zip(other)
        .take_while(|(one, other)| one == other)
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::evaluate_constant;

    fn blur(texts: &[&str]) -> Value {
        blurred(&Value::one_of(texts.iter().copied().map(Value::text)))
    }

    #[test]
    fn blurring_keeps_the_common_ends_and_is_a_loss() {
        let value = blur(&["../env/dev.json", "../env/dév.json", "../env/d.json"]);
        assert_eq!(value.without_loss(), Value::text("../env/d\0.json"));
        assert_eq!(value.loss(), Some(&TOO_MANY_ALTERNATIVES.into()));
    }

    #[test]
    fn blurring_keeps_nothing_of_several_lines() {
        assert_eq!(
            blur(&["a {\n}", "ab {\n}"]),
            Value::lost(TOO_MANY_ALTERNATIVES, None)
        );
    }

    #[test]
    fn an_unknown_covers_names_but_not_paths() {
        assert_eq!(blur(&["\0", "dev", "prod"]), Value::Unknown);
        assert!(blur(&["\0", "dev", "../prod"]).loss().is_some());
        assert!(blur(&["\0", "dev", ".."]).loss().is_some());
    }

    #[test]
    fn joining_keeps_every_string_and_that_a_key_may_be_absent() {
        let joined = joined(&evaluate_constant(
            r#"x ? { a = "1", b = "2" } : { a = "3" }"#,
        ));
        assert_eq!(joined.get("a"), Value::one_of(["1", "3"].map(Value::text)));
        assert_eq!(
            joined.get("b"),
            Value::one_of([Value::text("2"), Value::Null])
        );
    }
}
