//! The `to…` functions. Each lets null through, and so an unknown value too.

use super::arguments::{Sequence, boolean, number, segments, text};
use super::sets::open_set;
use super::{Outcome, Stop};
use crate::eval::Value;
use crate::eval::unify::{self, unify_elements};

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
    unless_null(value, || match value {
        Value::List(items) | Value::Set(items) => unify(items).map(Value::list),
        open => Ok(unify_elements(&Value::from_segments(segments(open)?))),
    })
}

pub(super) fn toset(value: &Value) -> Outcome {
    unless_null(value, || {
        let list = Sequence::of(value)?;
        let members = unify(list.items)?;
        Ok(if list.is_open {
            open_set(members)
        } else {
            Value::set(members)
        })
    })
}

pub(super) fn tomap(value: &Value) -> Outcome {
    unless_null(value, || {
        let Value::Map(map) = value else {
            return Err(Stop::Failed);
        };
        if map.has_known_keys() && cannot_share_a_type(map.entries.values()) {
            return Err(Stop::Failed);
        }
        Ok(unify_elements(value))
    })
}

fn unless_null(value: &Value, convert: impl FnOnce() -> Outcome) -> Outcome {
    if matches!(value, Value::Null | Value::Unknown) {
        Ok(value.clone())
    } else {
        convert()
    }
}

/// Gives the elements of a collection one type.
pub(super) fn unify(values: &[Value]) -> Outcome<Vec<Value>> {
    if cannot_share_a_type(values.iter()) {
        return Err(Stop::Failed);
    }
    Ok(unify::unify(values))
}

/// Whether that is certain from the kinds of the values alone.
fn cannot_share_a_type<'a>(values: impl Iterator<Item = &'a Value>) -> bool {
    let mut has_text = false;
    let mut has_number = false;
    let mut has_bool = false;
    let mut has_collection = false;
    for value in values {
        match value {
            Value::Text(_) => has_text = true,
            Value::Number(_) => has_number = true,
            Value::Bool(_) => has_bool = true,
            Value::List(_) | Value::Set(_) | Value::Many(_) | Value::Map(_) => {
                has_collection = true
            }
            // A null or unknown element may have a type that reconciles the others.
            _ => return false,
        }
    }
    if has_collection {
        has_text || has_number || has_bool
    } else {
        has_number && has_bool && !has_text
    }
}
