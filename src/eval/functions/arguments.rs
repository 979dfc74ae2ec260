//! Reads an argument as the type that a function wants, converting it as Terraform does.

use std::sync::Arc;

use super::{Outcome, Stop};
use crate::eval::list::ListSegment;
use crate::eval::map::Map;
use crate::eval::markers::CHECKOUT_NAME;
use crate::eval::widen::TOO_MANY_ALTERNATIVES;
use crate::eval::{HOLE, Value};

/// A string, with holes for what is unknown.
pub(super) fn text(value: &Value) -> Outcome<Arc<str>> {
    if matches!(value, Value::OneOf(_)) {
        // A hole in their place would drop the alternatives unnoticed.
        return Err(Stop::Lost(TOO_MANY_ALTERNATIVES));
    }
    value.to_text().ok_or(Stop::Failed)
}

/// A string with no hole.
pub(super) fn exact(value: &Value) -> Outcome<Arc<str>> {
    let text = text(value)?;
    if text.contains(HOLE) {
        return Err(Stop::Unknown);
    }
    Ok(text)
}

/// A string that is the same on every machine, which the path of the checkout is not.
pub(super) fn portable(value: &Value) -> Outcome<Arc<str>> {
    let text = exact(value)?;
    if text.contains(CHECKOUT_NAME) {
        return Err(Stop::Unknown);
    }
    Ok(text)
}

pub(super) fn number(value: &Value) -> Outcome<f64> {
    match value.as_number() {
        Value::Number(number) => Ok(number),
        Value::Lost(lost) => Err(Stop::Lost(lost.loss.cause.clone())),
        Value::Failed => Err(Stop::Failed),
        _ => Err(Stop::Unknown),
    }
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
    match value.to_bool() {
        Some(flag) => Ok(flag),
        None if value.is_known() => Err(Stop::Failed),
        None => Err(Stop::Unknown),
    }
}

pub(super) fn map(value: &Value) -> Outcome<Arc<Map>> {
    value.to_map().ok_or(Stop::Failed)
}

/// A list or set, for the functions that keep what is known of its order.
pub(super) fn segments(value: &Value) -> Outcome<Vec<ListSegment>> {
    value.segments().ok_or(Stop::Failed)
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
        let (items, is_open): (&[Value], bool) = match value {
            Value::List(items) | Value::Set(items) => (items, false),
            Value::Many(items) => (items, true),
            opaque if opaque.is_opaque() => (std::slice::from_ref(opaque), true),
            _ => return Err(Stop::Failed),
        };
        Ok(Self { items, is_open })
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

/// A list of any number of elements like `items`, in any order.
pub(super) fn open_list(items: impl IntoIterator<Item = Value>) -> Value {
    Value::from_segments(items.into_iter().map(ListSegment::Any))
}
