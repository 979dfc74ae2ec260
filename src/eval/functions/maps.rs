//! Functions that build maps and look into them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::arguments::{Sequence, exact, list_or_many, text};
use super::budget::Budget;
use super::{Outcome, Stop, combinations, lists};
use crate::eval::{Entries, HOLE, Value, may_be_equal};
use crate::repo::Site;

/// A map argument. One that is unknown reads as an open map with no known key.
#[derive(Clone, Copy)]
struct View<'a> {
    entries: &'a Entries,
    rest: Option<&'a Value>,
    origin: Option<&'a Site>,
}

impl<'a> View<'a> {
    fn of(value: &'a Value) -> Outcome<Self> {
        static NO_ENTRIES: Entries = Entries::new();
        match value {
            Value::Map(map) => Ok(Self {
                entries: &map.entries,
                rest: map.rest.as_ref(),
                origin: map.origin.as_ref(),
            }),
            Value::Unknown => Ok(Self {
                entries: &NO_ENTRIES,
                rest: Some(value),
                origin: None,
            }),
            _ => Err(Stop::Failed),
        }
    }
}

/// Gathers entries whose keys may have holes. A later entry replaces an earlier one.
#[derive(Default)]
pub(super) struct MapBuilder {
    entries: Entries,
    under_unknown_keys: Vec<Value>,
    budget: Budget,
}

impl MapBuilder {
    pub(super) fn insert(&mut self, key: Arc<str>, value: Value) -> Outcome<()> {
        if !key.contains(HOLE) {
            self.entries.insert(key, value);
            return Ok(());
        }
        self.budget.spend(self.entries.len())?;
        for (_, earlier) in self
            .entries
            .iter_mut()
            .filter(|(known, _)| may_be_equal(&key, known))
        {
            *earlier = self
                .budget
                .admit(Value::one_of([earlier.clone(), value.clone()]))?;
        }
        self.under_unknown_keys.push(value);
        Ok(())
    }

    pub(super) fn finish(self) -> Value {
        let rest =
            (!self.under_unknown_keys.is_empty()).then(|| Value::one_of(self.under_unknown_keys));
        Value::open_map(self.entries, rest, None)
    }
}

pub(super) fn keys(map: &Value) -> Outcome {
    let map = View::of(map)?;
    let keys = map
        .entries
        .keys()
        .cloned()
        .map(Value::text)
        .chain(map.rest.map(|_| Value::Unknown));
    Ok(list_or_many(keys, map.rest.is_some()))
}

pub(super) fn values(map: &Value) -> Outcome {
    let map = View::of(map)?;
    Ok(list_or_many(
        map.entries.values().chain(map.rest).cloned(),
        map.rest.is_some(),
    ))
}

pub(super) fn lookup(arguments: &[Value]) -> Outcome {
    let (map, key, default) = match arguments {
        [map, key] => (map, key, &Value::Failed),
        [map, key, default] => (map, key, default),
        _ => return Err(Stop::Unsupported),
    };
    let (map, key) = (View::of(map)?, text(key)?);
    if let Some(found) = map.entries.get(&key) {
        return Ok(found.clone());
    }
    let mut candidates = Vec::new();
    if key.contains(HOLE) {
        candidates.extend(
            map.entries
                .iter()
                .filter(|(known, _)| may_be_equal(&key, known))
                .map(|(_, value)| value),
        );
    }
    Ok(Value::one_of(
        candidates
            .into_iter()
            .chain(map.rest)
            .chain([default])
            .cloned(),
    ))
}

pub(super) fn merge(maps: &[Value]) -> Outcome {
    let (mut entries, mut rest, mut origin) = (Entries::new(), None::<Value>, None);
    let mut budget = Budget::default();
    // From the last to the first, so that `rest` is what the later maps may hold under any key.
    for map in maps.iter().rev().filter(|map| **map != Value::Null) {
        let map = View::of(map)?;
        let mut or_replaced = |value: &Value| match &rest {
            Some(later) => budget.admit(Value::one_of([value.clone(), later.clone()])),
            None => Ok(value.clone()),
        };
        for (key, value) in map.entries {
            if !entries.contains_key(key) {
                entries.insert(key.clone(), or_replaced(value)?);
            }
        }
        rest = map.rest.map(or_replaced).transpose()?.or(rest);
        origin = origin.or(map.origin);
    }
    Ok(Value::open_map(entries, rest, origin.cloned()))
}

/// Terragrunt's: maps merge at every depth, and lists are appended.
pub(super) fn deep_merge(maps: &[Value]) -> Outcome {
    let mut budget = Budget::default();
    maps.iter()
        .filter(|map| **map != Value::Null)
        .try_fold(Value::map(Entries::new()), |merged, map| {
            merge_maps(View::of(&merged)?, View::of(map)?, &mut budget)
        })
}

fn merge_maps(earlier: View, later: View, budget: &mut Budget) -> Outcome {
    budget.spend(earlier.entries.len() + later.entries.len())?;
    let mut entries = Entries::new();
    let kept = earlier
        .entries
        .iter()
        .filter(|(key, _)| !later.entries.contains_key(*key));
    for (key, old) in kept {
        let overridden = later
            .rest
            .map(|new| merge_values(old, new, budget))
            .transpose()?;
        entries.insert(
            key.clone(),
            Value::one_of([old.clone()].into_iter().chain(overridden)),
        );
    }
    for (key, new) in later.entries {
        let merged = match (earlier.entries.get(key), earlier.rest) {
            (Some(old), _) => merge_values(old, new, budget)?,
            (None, Some(old)) => Value::one_of([new.clone(), merge_values(old, new, budget)?]),
            (None, None) => new.clone(),
        };
        entries.insert(key.clone(), merged);
    }
    let rest = match (earlier.rest, later.rest) {
        (Some(old), Some(new)) => Some(Value::one_of([
            old.clone(),
            new.clone(),
            merge_values(old, new, budget)?,
        ])),
        (old, new) => old.or(new).cloned(),
    };
    Ok(Value::open_map(
        entries,
        rest,
        later.origin.or(earlier.origin).cloned(),
    ))
}

fn merge_values(earlier: &Value, later: &Value, budget: &mut Budget) -> Outcome {
    let mut results = Vec::new();
    for old in earlier.alternatives() {
        for new in later.alternatives() {
            let merged = match (
                View::of(old),
                View::of(new),
                Sequence::of(old),
                Sequence::of(new),
            ) {
                _ if *old == Value::Unknown && *new == Value::Unknown => Value::Unknown,
                (Ok(old), Ok(new), ..) => merge_maps(old, new, budget)?,
                (.., Ok(old), Ok(new)) => {
                    let as_list = |list: Sequence| list_or_many(list.items.to_vec(), list.is_open);
                    budget.admit(lists::concat(&[as_list(old), as_list(new)])?)?
                }
                _ => new.clone(),
            };
            budget.spend(1)?;
            results.push(merged);
            results.extend((*new == Value::Unknown).then_some(Value::Unknown));
        }
    }
    Ok(Value::one_of(results))
}

pub(super) fn zipmap(keys: &Value, values: &Value) -> Outcome {
    let (keys, values) = (Sequence::of(keys)?, Sequence::of(values)?);
    if keys.is_open {
        return Ok(Value::open_map(
            Entries::new(),
            Some(values.any_element()),
            None,
        ));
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
    let entries = View::of(map)?.entries;
    if !map.is_known() {
        return Ok(Value::open_map(
            Entries::new(),
            Some(Value::many(Sequence::of(&keys(map)?)?.any_element())),
            None,
        ));
    }
    let mut transposed: BTreeMap<Arc<str>, Vec<Value>> = BTreeMap::new();
    for (key, list) in entries {
        for item in Sequence::of(list)?.items {
            transposed
                .entry(exact(item)?)
                .or_default()
                .push(Value::Text(key.clone()));
        }
    }
    Ok(Value::map(
        transposed
            .into_iter()
            .map(|(key, list)| (key, Value::list(list)))
            .collect(),
    ))
}
