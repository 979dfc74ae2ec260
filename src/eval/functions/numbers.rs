//! Arithmetic functions and `range`.

use super::arguments::{Sequence, count, exact, if_known, number};
use super::{Outcome, Stop, combinations};
use crate::eval::Value;

/// Terraform refuses a longer `range`.
const RANGE_LENGTH: usize = 1024;

/// Adding zero turns a negative zero, which would be written `-0`, into zero.
fn finite(number: f64) -> Outcome {
    if number.is_finite() {
        Ok(Value::Number(number + 0.0))
    } else {
        Err(Stop::Unknown)
    }
}

pub(super) fn apply(value: &Value, function: fn(f64) -> f64) -> Outcome {
    finite(function(number(value)?))
}

pub(super) fn reduce(values: &[Value], function: fn(f64, f64) -> f64) -> Outcome {
    let numbers = values.iter().map(number).collect::<Outcome<Vec<_>>>()?;
    finite(numbers.into_iter().reduce(function).ok_or(Stop::Failed)?)
}

pub(super) fn sum(list: &Value) -> Outcome {
    let list = Sequence::of(list)?;
    if list.is_open {
        Err(Stop::Unknown)
    } else {
        combinations::each(list.items, |items| reduce(items, |a, b| a + b))
    }
}

pub(super) fn pow(base: &Value, power: &Value) -> Outcome {
    finite(number(base)?.powf(number(power)?))
}

pub(super) fn signum(value: &Value) -> Outcome {
    apply(
        value,
        |number| if number == 0.0 { 0.0 } else { number.signum() },
    )
}

pub(super) fn parseint(string: &Value, base: &Value) -> Outcome {
    if matches!(string, Value::Number(_) | Value::Bool(_)) {
        return Err(Stop::Failed);
    }
    let (string, base) = (exact(string)?, count(base)?);
    let digits = string.strip_prefix(['-', '+']).unwrap_or(&string);
    if digits.is_empty() || !(2..=62).contains(&base) {
        return Err(Stop::Failed);
    }
    let mut magnitude = 0.0;
    for digit in digits.chars() {
        // Past base 36, capitals are digits of their own.
        let offset = if base > 36 && digit.is_ascii_uppercase() {
            26
        } else {
            0
        };
        let digit = digit
            .to_digit(36)
            .map(|digit| digit as usize + offset)
            .filter(|&digit| digit < base);
        magnitude = magnitude * base as f64 + digit.ok_or(Stop::Failed)? as f64;
    }
    if magnitude > (1_u64 << f64::MANTISSA_DIGITS) as f64 {
        return Err(Stop::Unknown);
    }
    finite(if string.starts_with('-') {
        -magnitude
    } else {
        magnitude
    })
}

pub(super) fn range(arguments: &[Value]) -> Outcome {
    let Some(numbers) = if_known(arguments.iter().map(number).collect::<Outcome<Vec<_>>>())? else {
        return Ok(Value::many(Value::Unknown));
    };
    let towards = |start: f64, end: f64| (start, end, if end < start { -1.0 } else { 1.0 });
    let (start, end, step) = match *numbers {
        [end] => towards(0.0, end),
        [start, end] => towards(start, end),
        [start, end, step] => (start, end, step),
        _ => return Err(Stop::Unsupported),
    };
    let length = ((end - start) / step).ceil();
    if !(0.0..=RANGE_LENGTH as f64).contains(&length) || (end - start) * step < 0.0 {
        return Err(Stop::Failed);
    }
    Ok(Value::list((0..length as usize).map(|position| {
        Value::Number(start + step * position as f64)
    })))
}
