//! Reads an argument as the type that a function wants, converting it as Terraform does.

use std::sync::Arc;

use super::{Outcome, Stop};
use crate::eval::{HOLE, Value};

/// A string, with holes for what is unknown.
pub(super) fn text(value: &Value) -> Outcome<Arc<str>> {
    value.to_text().ok_or(Stop::Failed)
}

/// A string with no hole.
pub(super) fn exact(value: &Value) -> Outcome<Arc<str>> {
    Some(text(value)?)
        .filter(|text| !text.contains(HOLE))
        .ok_or(Stop::Unknown)
}

pub(super) fn number(value: &Value) -> Outcome<f64> {
    value
        .to_number()
        .ok_or_else(|| exact(value).err().unwrap_or(Stop::Failed))
}

pub(super) fn integer(value: &Value) -> Outcome<i64> {
    let number = number(value)?;
    if number.fract() == 0.0 {
        Ok(number as i64)
    } else {
        Err(Stop::Failed)
    }
}

/// An integer that is not negative.
pub(super) fn count(value: &Value) -> Outcome<usize> {
    usize::try_from(integer(value)?).map_err(|_| Stop::Failed)
}

pub(super) fn boolean(value: &Value) -> Outcome<bool> {
    match &*exact(value)? {
        "true" => Ok(true),
        "false" => Ok(false),
        "1" if matches!(value, Value::Text(_)) => Ok(true),
        "0" if matches!(value, Value::Text(_)) => Ok(false),
        _ => Err(Stop::Failed),
    }
}

/// Lets a function go on without an argument that is unknown.
pub(super) fn if_known<T>(outcome: Outcome<T>) -> Outcome<Option<T>> {
    match outcome {
        Err(Stop::Unknown) => Ok(None),
        other => other.map(Some),
    }
}

/// The elements of a list or set.
#[derive(Clone, Copy)]
pub(super) struct Sequence<'a> {
    pub(super) items: &'a [Value],
    /// The length is unknown, and each element is like one of `items`.
    pub(super) is_open: bool,
}

impl<'a> Sequence<'a> {
    pub(super) fn of(value: &'a Value) -> Outcome<Self> {
        match value {
            Value::List(items) | Value::Set(items) => Ok(Self {
                items,
                is_open: false,
            }),
            Value::Many(items) => Ok(Self {
                items,
                is_open: true,
            }),
            Value::Unknown => Ok(Self {
                items: std::slice::from_ref(value),
                is_open: true,
            }),
            _ => Err(Stop::Failed),
        }
    }

    /// For the functions that refuse a set.
    pub(super) fn of_list(value: &'a Value) -> Outcome<Self> {
        if matches!(value, Value::Set(_)) {
            Err(Stop::Failed)
        } else {
            Self::of(value)
        }
    }

    pub(super) fn is_known(self) -> bool {
        !self.is_open && self.items.iter().all(Value::is_known)
    }

    pub(super) fn any_element(self) -> Value {
        Value::one_of(self.items.iter().cloned())
    }
}

/// A list of `items` or, when `is_open`, of any number of elements like them.
pub(super) fn list_or_many(items: impl IntoIterator<Item = Value>, is_open: bool) -> Value {
    let items: Vec<Value> = items.into_iter().collect();
    if is_open && !items.is_empty() {
        Value::many(Value::one_of(items))
    } else {
        Value::list(items)
    }
}
