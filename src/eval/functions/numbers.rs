//! Arithmetic functions and `range`.

use super::arguments::{Sequence, count, exact, if_known, integer, number, open_list};
use super::{Outcome, Stop, combinations};
use crate::eval::numbers::{add, is_exact};
use crate::eval::{LossCause, Value};

/// Terraform refuses a longer `range`.
const RANGE_LENGTH: usize = 1024;

const INEXACT: Stop = Stop::Lost(LossCause::Conversion);

/// Adding zero turns a negative zero, which would be written `-0`, into zero.
fn finite(number: f64) -> Outcome {
    if number.is_finite() {
        Ok(Value::Number(number + 0.0))
    } else {
        Err(INEXACT)
    }
}

fn unrounded(number: f64) -> Outcome {
    if is_exact(number) {
        finite(number)
    } else {
        Err(INEXACT)
    }
}

fn numbers(values: &[Value]) -> Outcome<Vec<f64>> {
    values.iter().map(number).collect()
}

pub(super) fn abs(value: &Value) -> Outcome {
    finite(number(value)?.abs())
}

pub(super) fn ceil(value: &Value) -> Outcome {
    finite(number(value)?.ceil())
}

pub(super) fn floor(value: &Value) -> Outcome {
    finite(number(value)?.floor())
}

pub(super) fn max(values: &[Value]) -> Outcome {
    finite(
        numbers(values)?
            .into_iter()
            .reduce(f64::max)
            .ok_or(Stop::Failed)?,
    )
}

pub(super) fn min(values: &[Value]) -> Outcome {
    finite(
        numbers(values)?
            .into_iter()
            .reduce(f64::min)
            .ok_or(Stop::Failed)?,
    )
}

pub(super) fn signum(value: &Value) -> Outcome {
    finite(integer(value)?.signum() as f64)
}

pub(super) fn sum(list: &Value) -> Outcome {
    let list = Sequence::of(list)?;
    if list.is_open {
        return Err(Stop::Unknown);
    }
    if list.items.is_empty() {
        return Err(Stop::Failed);
    }
    combinations::each(list.items, |items| {
        let mut total = 0.0;
        for term in numbers(items)? {
            total = number(&add(total, term))?;
        }
        finite(total)
    })
}

/// Terraform works this out in floats too, but Go may round the last digit in another way.
pub(super) fn pow(base: &Value, power: &Value) -> Outcome {
    unrounded(number(base)?.powf(number(power)?))
}

/// Terraform divides two floats too. Go's logarithm may differ in the last digit, except for a power of two, and that
/// decides on which side of a whole number the result falls.
pub(super) fn log(value: &Value, base: &Value) -> Outcome {
    let value = number(value)?;
    let base = number(base)?;
    let result = value.ln() / base.ln();
    let is_power_of_two = |number: f64| number.fract() == 0.0 && (number as u64).is_power_of_two();
    if (result - result.round()).abs() < 1e-9 && !(is_power_of_two(value) && is_power_of_two(base))
    {
        return Err(INEXACT);
    }
    finite(result)
}

pub(super) fn parseint(string: &Value, base: &Value) -> Outcome {
    if matches!(string, Value::Number(_) | Value::Bool(_)) {
        return Err(Stop::Failed);
    }
    let string = exact(string)?;
    let base = count(base)?;
    let digits = string.strip_prefix(['-', '+']).unwrap_or(&string);
    if digits.is_empty() || !(2..=62).contains(&base) {
        return Err(Stop::Failed);
    }
    let mut magnitude = 0.0;
    for character in digits.chars() {
        let mut digit = character.to_digit(36).ok_or(Stop::Failed)? as usize;
        // Past base 36, capitals are digits of their own.
        if base > 36 && character.is_ascii_uppercase() {
            digit += 26;
        }
        if digit >= base {
            return Err(Stop::Failed);
        }
        magnitude = magnitude * base as f64 + digit as f64;
    }
    unrounded(if string.starts_with('-') {
        -magnitude
    } else {
        magnitude
    })
}

pub(super) fn range(arguments: &[Value]) -> Outcome {
    let Some(numbers) = if_known(numbers(arguments))? else {
        return Ok(open_list([Value::Unknown]));
    };
    let towards = |start: f64, end: f64| (start, end, if end < start { -1.0 } else { 1.0 });
    let (start, end, step) = match *numbers {
        [end] => towards(0.0, end),
        [start, end] => towards(start, end),
        [start, end, step] => (start, end, step),
        _ => return Err(Stop::Unsupported),
    };
    if start == end {
        return Ok(Value::list([]));
    }
    let length = ((end - start) / step).ceil();
    if !(0.0..=RANGE_LENGTH as f64).contains(&length) || (end - start) * step < 0.0 {
        return Err(Stop::Failed);
    }
    let items = (0..length as usize).map(|position| unrounded(start + step * position as f64));
    items.collect::<Outcome<Vec<_>>>().map(Value::list)
}
