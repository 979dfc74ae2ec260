//! Tries each way to choose among the alternatives inside a function's arguments.

use super::{Outcome, allowance, settle};
use crate::eval::combinations::{self, Combinations};
use crate::eval::loss::try_carrying_loss;
use crate::eval::{HOLE, Value, widen};
use crate::limits::{COMBINED_WEIGHT, ENCODED_VARIANTS};

/// One of what `function` gives for each combination of the values' alternatives.
pub(super) fn each(values: &[Value], function: impl Fn(&[Value]) -> Outcome) -> Outcome {
    if combinations::count(values) == 1 {
        return try_carrying_loss(values, function);
    }
    let combinations = Combinations::of(values);
    let results = combinations
        .iter()
        .map(|chosen| try_carrying_loss(&chosen, |chosen| settle(function(chosen))));
    allowance::collect(results).map(Value::one_of)
}

/// One of the texts that `encode` gives for the variants of `value`. A variant has no alternatives at any depth, and
/// each list and map in it has a known length, so only whole values and holes are unknown.
pub(super) fn encode_each(value: &Value, encode: impl Fn(&Value) -> Outcome) -> Outcome {
    if value.is_known() {
        return encode(value);
    }
    let mut is_sample = false;
    let mut value = sample(value, &mut is_sample);
    let count = count_variants(&value);
    if count > ENCODED_VARIANTS || (count > 2 && count * value.size().weight > COMBINED_WEIGHT) {
        value = blurred_within(&value);
    }
    let results = variants(&value)
        .into_iter()
        .map(|variant| try_carrying_loss(&[variant], |variant| settle(encode(&variant[0]))));
    let mut results = allowance::collect(results)?;
    if is_sample {
        results.push(Value::Unknown);
    }
    Ok(Value::one_of(results))
}

/// Gives each collection of unknown length all the elements that it may have, so that their text is kept.
fn sample(value: &Value, is_sample: &mut bool) -> Value {
    let closed = match value {
        known if known.is_known() => return known.clone(),
        Value::Many(items) => {
            *is_sample = true;
            Value::list(items.iter().flat_map(Value::alternatives).cloned())
        }
        Value::Map(map) if !map.has_known_keys() => {
            *is_sample = true;
            let mut entries = map.entries.clone();
            if let Some(rest) = map.rest.as_ref().filter(|rest| **rest != Value::Unknown) {
                entries.insert(HOLE.to_string().into(), rest.clone());
            }
            Value::map(entries)
        }
        other => other.clone(),
    };
    closed.with_parts(|part| sample(part, is_sample))
}

fn count_variants(value: &Value) -> usize {
    match value {
        known if known.is_known() => 1,
        Value::OneOf(items) => items
            .iter()
            .map(count_variants)
            .fold(0, usize::saturating_add),
        Value::List(items) => items
            .iter()
            .map(count_variants)
            .fold(1, usize::saturating_mul),
        Value::Map(map) => map
            .entries
            .values()
            .map(count_variants)
            .fold(1, usize::saturating_mul),
        _ => 1,
    }
}

fn variants(value: &Value) -> Vec<Value> {
    let rows = |parts: Vec<Vec<Value>>| -> Vec<Vec<Value>> {
        combinations::product(parts.iter().map(Vec::as_slice).collect()).collect()
    };
    match value {
        known if known.is_known() => vec![known.clone()],
        Value::OneOf(items) => items.iter().flat_map(variants).collect(),
        Value::List(items) => rows(items.iter().map(variants).collect())
            .into_iter()
            .map(Value::list)
            .collect(),
        Value::Map(map) => rows(map.entries.values().map(variants).collect())
            .into_iter()
            .map(|row| Value::map(map.entries.keys().cloned().zip(row).collect()))
            .collect(),
        other => vec![other.clone()],
    }
}

fn blurred_within(value: &Value) -> Value {
    match value {
        known if known.is_known() => known.clone(),
        Value::OneOf(_) => widen::blurred(value),
        other => other.with_parts(blurred_within),
    }
}
