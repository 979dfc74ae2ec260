//! Functions that build, reorder and take parts of lists.

use rustc_hash::FxHashSet;

use super::arguments::{Sequence, count, exact, if_known, integer, list_or_many, text};
use super::conversions::unify;
use super::strings::graphemes;
use super::{Outcome, Stop, budget, combinations};
use crate::eval::Value;

/// The most lists that `compact` tells apart. Whatever uses its result works through each of them.
const COMPACTED_LISTS: usize = 16;

pub(super) fn length(value: &Value) -> Outcome {
    let length = match value {
        Value::Text(_) => graphemes(&exact(value)?).count(),
        Value::List(items) | Value::Set(items) => items.len(),
        Value::Map(map) if map.rest.is_none() => map.entries.len(),
        Value::Null | Value::Bool(_) | Value::Number(_) => return Err(Stop::Failed),
        _ => return Err(Stop::Unknown),
    };
    Ok(Value::Number(length as f64))
}

pub(super) fn concat(lists: &[Value]) -> Outcome {
    let lists = lists
        .iter()
        .map(Sequence::of_list)
        .collect::<Outcome<Vec<_>>>()?;
    if lists.is_empty() {
        return Err(Stop::Failed);
    }
    let items = budget::collect(lists.iter().flat_map(|list| list.items).cloned().map(Ok))?;
    Ok(list_or_many(items, lists.iter().any(|list| list.is_open)))
}

pub(super) fn flatten(list: &Value) -> Outcome {
    Sequence::of(list)?;
    let mut leaves = Vec::new();
    let is_open = gather_leaves(list, &mut leaves);
    Ok(list_or_many(leaves, is_open))
}

/// Returns whether the number of leaves is unknown.
fn gather_leaves(value: &Value, leaves: &mut Vec<Value>) -> bool {
    let (items, mut is_open) = match value {
        Value::List(items) | Value::Set(items) => (items, false),
        Value::Many(items) => (items, true),
        Value::OneOf(items) if items.iter().any(|item| Sequence::of(item).is_ok()) => (items, true),
        leaf => {
            leaves.push(leaf.clone());
            return *leaf == Value::Unknown;
        }
    };
    for item in items.iter() {
        is_open |= gather_leaves(item, leaves);
    }
    is_open
}

pub(super) fn element(list: &Value, position: &Value) -> Outcome {
    let list = Sequence::of_list(list)?;
    if list.items.is_empty() {
        return Err(Stop::Failed);
    }
    let Some(position) = if_known(integer(position))? else {
        return Ok(list.any_element());
    };
    list.items
        .get(position.rem_euclid(list.items.len() as i64) as usize)
        .cloned()
        .ok_or(Stop::Failed)
}

pub(super) fn one(list: &Value) -> Outcome {
    match Sequence::of(list)? {
        list if list.is_open => Ok(Value::one_of([list.any_element(), Value::Null])),
        Sequence { items: [], .. } => Ok(Value::Null),
        Sequence { items: [only], .. } => Ok(only.clone()),
        _ => Err(Stop::Failed),
    }
}

pub(super) fn slice(list: &Value, start: &Value, end: &Value) -> Outcome {
    let list = Sequence::of_list(list)?;
    match (if_known(count(start))?, if_known(count(end))?) {
        (Some(start), Some(end)) if !list.is_open => list
            .items
            .get(start..end)
            .map(|items| Value::list(items.to_vec()))
            .ok_or(Stop::Failed),
        (start, end) if !list.is_open => {
            let reachable = list
                .items
                .get(start.unwrap_or(0)..end.unwrap_or(list.items.len()));
            Ok(list_or_many(reachable.ok_or(Stop::Failed)?.to_vec(), true))
        }
        _ => Ok(Value::many(list.any_element())),
    }
}

pub(super) fn reverse(list: &Value) -> Outcome {
    let list = Sequence::of(list)?;
    Ok(list_or_many(list.items.iter().rev().cloned(), list.is_open))
}

pub(super) fn sort(list: &Value) -> Outcome {
    let list = Sequence::of(list)?;
    if !list.is_known() {
        return Ok(in_unknown_order(list));
    }
    let mut strings = list.items.iter().map(text).collect::<Outcome<Vec<_>>>()?;
    strings.sort();
    Ok(Value::list(strings.into_iter().map(Value::text)))
}

pub(super) fn distinct(list: &Value) -> Outcome {
    let list = Sequence::of(list)?;
    if !list.is_known() {
        return Ok(in_unknown_order(list));
    }
    let mut seen = FxHashSet::default();
    Ok(Value::list(
        unify(list.items.to_vec())?
            .into_iter()
            .filter(|item| seen.insert(item.clone())),
    ))
}

fn in_unknown_order(list: Sequence) -> Value {
    list_or_many(list.items.to_vec(), list.is_open || list.items.len() > 1)
}

pub(super) fn compact(list: &Value) -> Outcome {
    let list = Sequence::of(list)?;
    let is_blank = |item: &Value| *item == Value::Null || item.as_exact() == Some("");
    let many = |items: &[Value]| {
        list_or_many(
            items
                .iter()
                .flat_map(Value::alternatives)
                .filter(|item| !is_blank(item))
                .cloned(),
            true,
        )
    };
    if list.is_open {
        return Ok(many(list.items));
    }
    // Telling "absent" from "unknown" keeps the order, which `join` needs to build a path.
    let or_absent = |item: &Value| match item {
        Value::Unknown => Value::one_of([Value::Unknown, Value::Null]),
        other => other.clone(),
    };
    let items: Vec<Value> = list.items.iter().map(|item| item.each(or_absent)).collect();
    combinations::up_to(COMPACTED_LISTS, &items, |items| {
        if items.iter().any(|item| matches!(item, Value::OneOf(_))) {
            return Ok(many(items));
        }
        let kept = items
            .iter()
            .filter(|item| !is_blank(item))
            .map(|item| text(item).map(Value::text));
        kept.collect::<Outcome<Vec<_>>>().map(Value::list)
    })
}

pub(super) fn chunklist(list: &Value, size: &Value) -> Outcome {
    let list = Sequence::of(list)?;
    match if_known(count(size))? {
        Some(size) if !list.is_open => {
            let items = unify(list.items.to_vec())?;
            let chunks = items.chunks(if size == 0 { usize::MAX } else { size });
            budget::collect(chunks.map(|chunk| Ok(Value::list(chunk.to_vec())))).map(Value::list)
        }
        _ => Ok(Value::many(list_or_many(list.items.to_vec(), true))),
    }
}
