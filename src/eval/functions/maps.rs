//! Functions that build maps and look into them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::allowance::Allowance;
use super::arguments::{self, Sequence, exact, open_list, text};
use super::{Outcome, Stop, combinations};
use crate::eval::list::ListSegment;
use crate::eval::map::{Map, MapParts};
use crate::eval::unify::Type;
use crate::eval::{HOLE, Value};

/// How many of a map's values are asked for their type. Asking fewer than all can only add an alternative.
const TYPE_SAMPLES: usize = 8;

/// Gathers entries whose keys may have holes. A later entry replaces an earlier one.
#[derive(Default)]
pub(super) struct MapBuilder {
    parts: MapParts,
    allowance: Allowance,
}

impl MapBuilder {
    pub(super) fn insert(&mut self, key: Arc<str>, value: Value) -> Outcome<()> {
        match Value::text(key) {
            Value::Text(key) if !key.contains(HOLE) => self.parts.insert(key, value),
            keys => self
                .allowance
                .spend(self.parts.insert_further(keys, value))?,
        }
        Ok(())
    }

    fn insert_all(&mut self, map: &Map) -> Outcome<()> {
        if let Some((keys, values)) = map.further() {
            self.allowance
                .spend(self.parts.insert_further(keys.clone(), values.clone()))?;
        }
        if self.parts.entries.is_empty() {
            // A copy is much faster than inserting each entry.
            self.parts.entries = map.entries.clone();
            self.parts.optional = map.optional.clone();
        } else {
            self.insert_each(map);
        }
        if map.origin.is_some() {
            self.parts.origin = map.origin.clone();
        }
        Ok(())
    }

    fn insert_each(&mut self, map: &Map) {
        for (key, value) in &map.entries {
            if map.optional.contains(key) {
                self.parts.insert_optional(key.clone(), value.clone());
            } else {
                self.parts.insert(key.clone(), value.clone());
            }
        }
    }

    pub(super) fn finish(self) -> Value {
        self.parts.finish()
    }
}

pub(super) fn keys(map: &Value) -> Outcome {
    list_entries(map, |key, _| key)
}

pub(super) fn values(map: &Value) -> Outcome {
    list_entries(map, |_, value| value)
}

/// A list of what `pick` takes from each key and its value.
fn list_entries(map: &Value, pick: fn(Value, Value) -> Value) -> Outcome {
    let is_open = arguments::map(map)?.rest.is_some();
    let rounds = map.rounds().ok_or(Stop::Failed)?;
    Ok(Value::from_segments(rounds.into_iter().map(|round| {
        // Further keys may sort anywhere among the known ones.
        if round.is_certain && !is_open {
            ListSegment::One(pick(round.key, round.value))
        } else {
            ListSegment::Any(pick(round.key, round.value))
        }
    })))
}

pub(super) fn lookup(arguments: &[Value]) -> Outcome {
    let (map, key, default) = match arguments {
        [map, key] => (map, key, &Value::Failed),
        [map, key, default] => (map, key, default),
        _ => return Err(Stop::Unsupported),
    };
    let map = arguments::map(map)?;
    let found = map.find(&text(key)?);
    if !found.alternatives().contains(&Value::Failed) {
        return Ok(found);
    }
    let default = Value::one_of([default.clone(), as_element_of(&map, default)]);
    Ok(found.or_on_failure(&default))
}

/// What `default` becomes if `map` is a map and not an object: it then takes the type of the values.
fn as_element_of(map: &Map, default: &Value) -> Value {
    let samples = map.entries.values().take(TYPE_SAMPLES);
    let mut samples = samples.filter(|value| value.is_known() && **value != Value::Null);
    let Some(first) = samples.next() else {
        return default.clone();
    };
    if samples.any(|other| std::mem::discriminant(other) != std::mem::discriminant(first)) {
        return default.clone();
    }
    let converted = match first {
        Value::Number(_) => default.to_number().map(Value::Number),
        Value::Bool(_) => default.to_bool().map(Value::Bool),
        _ if default.is_convertible() => Some(Type::of(first).apply(default)),
        _ => None,
    };
    converted.unwrap_or_else(|| default.clone())
}

pub(super) fn merge(maps: &[Value]) -> Outcome {
    let mut merged = MapBuilder::default();
    for map in maps.iter().filter(|map| **map != Value::Null) {
        merged.insert_all(&*arguments::map(map)?)?;
    }
    Ok(merged.finish())
}

pub(super) fn zipmap(keys: &Value, values: &Value) -> Outcome {
    let keys = Sequence::of(keys)?;
    let values = Sequence::of(values)?;
    if keys.is_open {
        let mut map = MapParts::default();
        map.further.push((keys.any_element(), values.any_element()));
        return Ok(map.finish());
    }
    if !values.is_open && keys.items.len() != values.items.len() {
        return Err(Stop::Failed);
    }
    combinations::each(keys.items, |keys| {
        let mut map = MapBuilder::default();
        for (key, value) in keys.iter().zip(values.items.iter().cycle()) {
            map.insert(text(key)?, value.clone())?;
        }
        Ok(map.finish())
    })
}

pub(super) fn transpose(map: &Value) -> Outcome {
    if !map.is_known() {
        return transpose_partly_known(map);
    }
    let mut transposed: BTreeMap<Arc<str>, Vec<Value>> = BTreeMap::new();
    for (key, list) in &arguments::map(map)?.entries {
        for item in Sequence::of(list)?.items {
            transposed
                .entry(exact(item)?)
                .or_default()
                .push(Value::Text(key.clone()));
        }
    }
    let entries = transposed
        .into_iter()
        .map(|(key, list)| (key, Value::list(list)));
    Ok(Value::map(entries.collect()))
}

/// Any element may become a key, with any of the keys in its list.
fn transpose_partly_known(map: &Value) -> Outcome {
    let elements = Sequence::of(&values(map)?)?
        .any_element()
        .each(|list| Sequence::of(list).map_or(Value::Unknown, Sequence::any_element));
    let mut transposed = MapParts::default();
    transposed.further.push((
        elements,
        open_list(Sequence::of(&keys(map)?)?.items.to_vec()),
    ));
    Ok(transposed.finish())
}
