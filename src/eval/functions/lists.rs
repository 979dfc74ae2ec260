//! Functions that build, reorder and take parts of lists.

use rustc_hash::FxHashSet;

use super::arguments::{Sequence, count, exact, if_known, integer, open_list, segments, text};
use super::conversions::unify;
use super::strings::graphemes;
use super::{Outcome, Stop, allowance};
use crate::eval::Value;
use crate::eval::combinations;
use crate::eval::evaluator::spelled_out;
use crate::eval::list::ListSegment;
use crate::eval::unify::unify_elements;
use crate::eval::widen::MOST_COLLECTIONS;

pub(super) fn length(value: &Value) -> Outcome {
    let length = match value {
        Value::Text(_) => graphemes(&exact(value)?).count(),
        Value::List(items) | Value::Set(items) => items.len(),
        Value::Map(map) if map.has_known_keys() => map.entries.len(),
        Value::Null | Value::Bool(_) | Value::Number(_) => return Err(Stop::Failed),
        _ => return Err(Stop::Unknown),
    };
    Ok(Value::Number(length as f64))
}

pub(super) fn concat(lists: &[Value]) -> Outcome {
    if lists.is_empty() {
        return Err(Stop::Failed);
    }
    let mut all = Vec::new();
    for list in lists {
        Sequence::of_list(list)?;
        all.extend(segments(list)?);
    }
    let plain = allowance::bounded(Value::from_segments(all))?;
    // The elements are converted to one type only if no argument is a tuple, which we can rarely tell.
    let unified = unify_elements(&plain);
    let may_be_list = |list: &Value| !list.is_known() || unify_elements(list) == *list;
    if plain.is_known() && unified != plain && lists.iter().all(may_be_list) {
        return Ok(Value::one_of([plain, unified]));
    }
    Ok(plain)
}

pub(super) fn flatten(list: &Value) -> Outcome {
    let mut leaves = Vec::new();
    for segment in segments(list)? {
        gather_leaves(segment, &mut leaves);
    }
    Ok(Value::from_segments(leaves))
}

fn gather_leaves(segment: ListSegment, leaves: &mut Vec<ListSegment>) {
    let is_list = |value: &Value| Sequence::of(value).is_ok();
    let element = segment.element();
    if element.is_opaque() {
        leaves.push(ListSegment::Any(element.clone()));
    } else if !element.alternatives().iter().any(is_list) {
        leaves.push(segment);
    } else if let Some(inner) = element.segments() {
        for part in inner {
            let part = if segment.is_one() {
                part
            } else {
                ListSegment::Any(part.element().clone())
            };
            gather_leaves(part, leaves);
        }
    } else {
        for alternative in element.alternatives() {
            gather_leaves(ListSegment::Any(alternative.clone()), leaves);
        }
    }
}

pub(super) fn element(list: &Value, position: &Value) -> Outcome {
    let list = Sequence::of_list(list)?;
    if list.items.is_empty() {
        return Err(Stop::Failed);
    }
    let Some(position) = if_known(integer(position))? else {
        return Ok(list.any_element());
    };
    let position = position.rem_euclid(list.items.len() as i64) as usize;
    Ok(list.items[position].clone())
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
    let start = if_known(count(start))?;
    let end = if_known(count(end))?;
    if list.is_open {
        return Ok(open_list(list.items.to_vec()));
    }
    let range = start.unwrap_or(0)..end.unwrap_or(list.items.len());
    let reachable = list.items.get(range).ok_or(Stop::Failed)?.to_vec();
    if start.is_some() && end.is_some() {
        return Ok(Value::list(reachable));
    }
    // With one bound known there are few enough results to list, and each keeps its order.
    if reachable.len() < MOST_COLLECTIONS && (start.is_some() || end.is_some()) {
        let cuts = (0..=reachable.len()).map(|at| reachable.split_at(at));
        let slices = cuts.map(|(before, after)| if start.is_some() { before } else { after });
        return Ok(Value::one_of(
            slices.map(|slice| Value::list(slice.to_vec())),
        ));
    }
    Ok(open_list(reachable))
}

pub(super) fn reverse(list: &Value) -> Outcome {
    Ok(Value::from_segments(segments(list)?.into_iter().rev()))
}

pub(super) fn sort(list: &Value) -> Outcome {
    let list = Sequence::of(list)?;
    if !list.is_known() {
        let strings = list.items.iter().map(|item| item.each(spelled_out));
        return Ok(in_unknown_order(list, strings.collect()));
    }
    let mut strings = list.items.iter().map(text).collect::<Outcome<Vec<_>>>()?;
    strings.sort();
    Ok(Value::list(strings.into_iter().map(Value::text)))
}

pub(super) fn distinct(list: &Value) -> Outcome {
    let list = Sequence::of(list)?;
    let mut items = unify(list.items)?;
    if !list.is_known() {
        return Ok(in_unknown_order(list, items));
    }
    let mut seen = FxHashSet::default();
    items.retain(|item| seen.insert(item.clone()));
    Ok(Value::list(items))
}

/// `items` are the converted elements of `list`.
fn in_unknown_order(list: Sequence, items: Vec<Value>) -> Value {
    if list.is_open || items.len() > 1 {
        open_list(items)
    } else {
        Value::list(items)
    }
}

pub(super) fn compact(list: &Value) -> Outcome {
    // Each element becomes the strings that it may be, and null if it may be left out.
    let string_or_absent = |item: &Value| match item {
        Value::Unknown => Value::one_of([Value::Unknown, Value::Null]),
        blank if blank.as_exact() == Some("") => Value::Null,
        other => spelled_out(other),
    };
    let segments: Vec<ListSegment> = segments(list)?
        .iter()
        .map(|segment| segment.with_element(|item| item.each(string_or_absent)))
        .collect();
    let items: Vec<Value> = segments
        .iter()
        .map(|segment| segment.element().clone())
        .collect();
    let is_closed = segments.iter().all(ListSegment::is_one);
    if is_closed
        && items
            .iter()
            .any(|item| item.is_known() && item.size().depth > 0)
    {
        return Err(Stop::Failed);
    }
    // Listing the few possible results keeps their order, which `join` needs to build a path.
    if is_closed && combinations::count(&items) <= MOST_COLLECTIONS {
        let rows = combinations::product(items.iter().map(Value::alternatives).collect());
        let lists =
            rows.map(|row| Value::list(row.into_iter().filter(|item| *item != Value::Null)));
        return Ok(Value::one_of(lists));
    }
    let kept = segments.into_iter().filter_map(|segment| {
        let alternatives = segment.element().alternatives();
        if !alternatives.contains(&Value::Null) {
            return Some(segment);
        }
        let strings: Vec<Value> = alternatives
            .iter()
            .filter(|item| **item != Value::Null)
            .cloned()
            .collect();
        (!strings.is_empty()).then(|| ListSegment::Any(Value::one_of(strings)))
    });
    Ok(Value::from_segments(kept))
}

pub(super) fn chunklist(list: &Value, size: &Value) -> Outcome {
    let list = Sequence::of(list)?;
    match if_known(count(size))? {
        Some(size) if !list.is_open => {
            let items = unify(list.items)?;
            let chunks = items.chunks(if size == 0 { usize::MAX } else { size });
            allowance::collect(chunks.map(|chunk| Ok(Value::list(chunk.to_vec())))).map(Value::list)
        }
        _ => Ok(open_list([open_list(list.items.to_vec())])),
    }
}
