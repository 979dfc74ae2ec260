//! Whether two values are equal to Terraform, which compares their types too.

use super::{Value, may_be_equal};

/// `None` when it may go either way.
pub(super) fn equals(left: &Value, right: &Value) -> Option<bool> {
    if !may_equal(left, right) {
        return Some(false);
    }
    // A list never equals a tuple, nor a map an object, and we do not tell them apart.
    let is_scalar = left.size().depth == 0;
    (is_scalar && left.is_known() && left == right).then_some(true)
}

fn may_equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        _ if left.is_opaque() || right.is_opaque() => true,
        (Value::OneOf(_), Value::OneOf(_)) => true,
        (Value::OneOf(alternatives), single) | (single, Value::OneOf(alternatives)) => alternatives
            .iter()
            .any(|alternative| may_equal(alternative, single)),
        (Value::Null, other) | (other, Value::Null) => *other == Value::Null,
        (Value::Number(left), Value::Number(right)) => left == right,
        (Value::Many(_), other) | (other, Value::Many(_)) => {
            matches!(other, Value::List(_) | Value::Set(_) | Value::Many(_))
        }
        (Value::List(left) | Value::Set(left), Value::List(right) | Value::Set(right)) => {
            left.len() == right.len()
                && left
                    .iter()
                    .zip(right.iter())
                    .all(|(left, right)| may_equal(left, right))
        }
        (Value::Map(left), Value::Map(right)) => {
            if !left.has_known_keys() || !right.has_known_keys() {
                return true;
            }
            let mut values = left.entries.values().zip(right.entries.values());
            left.entries.keys().eq(right.entries.keys())
                && values.all(|(left, right)| may_equal(left, right))
        }
        // 1 may equal "1": a null or an empty list has a type that we do not see, and that may have converted it.
        _ => match (left.to_text(), right.to_text()) {
            (Some(left), Some(right)) => may_be_equal(&left, &right),
            _ => false,
        },
    }
}
