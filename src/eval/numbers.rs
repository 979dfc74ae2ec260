//! Numbers. Terraform's have 512 bits and ours are floats, so one that a float would round is lost.
//!
//! A [`Value::Number`] stands for the decimal that it prints as.

use super::{LossCause, Value};

/// Every whole number below this is a float.
const WHOLE_NUMBERS: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

impl Value {
    /// The number that `text` spells, which is lost if we cannot hold it, or [`Value::Failed`].
    pub(crate) fn parse_number(text: &str) -> Self {
        if let Ok(small) = text.parse::<i32>()
            && (small != 0 || text == "0")
        {
            return Self::Number(small.into());
        }
        match text.parse::<f64>() {
            Ok(number) if number.is_finite() => {
                if significant_digits(text) == significant_digits(&format!("{number:e}")) {
                    Self::Number(number)
                } else {
                    inexact()
                }
            }
            Ok(number) if number.is_infinite() => inexact(),
            // Terraform also reads a binary exponent, as in `1p4`.
            _ if text
                .replacen(['p', 'P'], "e", 1)
                .parse::<f64>()
                .is_ok_and(f64::is_finite) =>
            {
                inexact()
            }
            _ => Self::Failed,
        }
    }

    /// Converts one alternative to a number. The result is that number, or else unknown, lost or failed.
    pub(super) fn as_number(&self) -> Self {
        match self {
            Self::Number(_) | Self::Unknown => self.clone(),
            Self::Text(text) if self.is_known() => Self::parse_number(text),
            Self::Text(_) | Self::OneOf(_) => Self::Unknown,
            Self::Lost(lost) => Self::Unknown.marked_lost(&lost.loss),
            _ => Self::Failed,
        }
    }

    /// Converts a known number, or a string that spells one.
    pub(crate) fn to_number(&self) -> Option<f64> {
        match self.as_number() {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }
}

fn significant_digits(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
    let digits: String = mantissa.chars().filter(char::is_ascii_digit).collect();
    digits.trim_matches('0').to_owned()
}

pub(super) fn inexact() -> Value {
    Value::lost(LossCause::Conversion, None)
}

/// Whether the float is the very decimal that it prints as, which 0.25 is and 0.1 is not.
pub(super) fn is_exact(number: f64) -> bool {
    if number.fract() == 0.0 {
        number.abs() < WHOLE_NUMBERS
    } else {
        // Five digits before the point and ten after it are as many as a float is sure to print.
        number.abs() < 1e5 && (number * 1024.0).fract() == 0.0
    }
}

pub(super) fn add(left: f64, right: f64) -> Value {
    let sum = left + right;
    let error = (sum - left - right).abs() + (sum - right - left).abs();
    unless_rounded([left, right], sum, error)
}

pub(super) fn multiply(left: f64, right: f64) -> Value {
    let product = left * right;
    unless_rounded([left, right], product, left.mul_add(right, -product))
}

pub(super) fn divide(left: f64, right: f64) -> Value {
    let quotient = left / right;
    unless_rounded([left, right], quotient, quotient.mul_add(right, -left))
}

pub(super) fn remainder(left: f64, right: f64) -> Value {
    // Adding zero turns a negative zero into zero.
    unless_rounded([left, right], left % right + 0.0, 0.0)
}

fn unless_rounded(operands: [f64; 2], result: f64, error: f64) -> Value {
    if error == 0.0 && is_exact(result) && operands.into_iter().all(is_exact) {
        Value::Number(result)
    } else {
        inexact()
    }
}
