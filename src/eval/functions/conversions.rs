//! The `to…` functions. Each lets null through.

use super::arguments::{Sequence, boolean, list_or_many, number, text};
use super::sets::set_or_many;
use super::{Outcome, Stop};
use crate::eval::Value;

pub(super) fn tostring(value: &Value) -> Outcome {
    unless_null(value, || text(value).map(Value::text))
}

pub(super) fn tonumber(value: &Value) -> Outcome {
    unless_null(value, || number(value).map(Value::Number))
}

pub(super) fn tobool(value: &Value) -> Outcome {
    unless_null(value, || boolean(value).map(Value::Bool))
}

pub(super) fn tolist(value: &Value) -> Outcome {
    unless_null(value, || {
        let list = Sequence::of(value)?;
        Ok(list_or_many(unify(list.items.to_vec())?, list.is_open))
    })
}

pub(super) fn toset(value: &Value) -> Outcome {
    unless_null(value, || {
        let list = Sequence::of(value)?;
        Ok(set_or_many(unify(list.items.to_vec())?, list.is_open))
    })
}

pub(super) fn tomap(value: &Value) -> Outcome {
    match value {
        Value::Null | Value::Unknown => Ok(value.clone()),
        Value::Map(map) => {
            let values = unify(map.entries.values().cloned().collect())?;
            let entries = map.entries.keys().cloned().zip(values).collect();
            Ok(Value::open_map(
                entries,
                map.rest.clone(),
                map.origin.clone(),
            ))
        }
        _ => Err(Stop::Failed),
    }
}

/// An unknown value may be null, so nothing is learnt from converting it.
fn unless_null(value: &Value, convert: impl FnOnce() -> Outcome) -> Outcome {
    if matches!(value, Value::Null | Value::Unknown) {
        Ok(value.clone())
    } else {
        convert()
    }
}

/// Gives the elements of a collection one type: beside a string, numbers and booleans become strings.
///
/// What lies inside the elements is left as it is, since `1` and `"1"` spell the same path.
pub(super) fn unify(mut values: Vec<Value>) -> Outcome<Vec<Value>> {
    let has = |is_kind: fn(&Value) -> bool| values.iter().any(is_kind);
    let has_text = has(|value| matches!(value, Value::Text(_)));
    let has_number = has(|value| matches!(value, Value::Number(_)));
    let has_bool = has(|value| matches!(value, Value::Bool(_)));
    let has_collection =
        has(|value| matches!(value, Value::List(_) | Value::Set(_) | Value::Map(_)));
    let is_mixed = (has_collection && (has_text || has_number || has_bool))
        || (has_number && has_bool && !has_text);
    // A null or unknown element may have a type that reconciles the others.
    if is_mixed && !has(|value| matches!(value, Value::Null | Value::Unknown | Value::OneOf(_))) {
        return Err(Stop::Failed);
    }
    for value in values
        .iter_mut()
        .filter(|value| has_text && matches!(value, Value::Number(_) | Value::Bool(_)))
    {
        *value = Value::text(text(value)?);
    }
    Ok(values)
}
