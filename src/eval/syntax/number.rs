//! Numbers as HCL and YAML write them. A long one, such as an id, keeps its digits.

use std::sync::LazyLock;

use regex::Regex;

use crate::eval::Value;

/// Terraform's 512 bits hold any number with this many digits.
const EXACT_DIGITS: usize = 150;

/// Each step of an exponent adds a digit to the number's text.
const LARGEST_EXPONENT: u64 = 1_000;

/// The number that `text` spells, such as `-1.5e3`, or `None` when it spells none.
///
/// One that a float would round becomes the string that Terraform would convert it to.
pub(crate) fn number_literal(text: &str) -> Option<Value> {
    static NUMBER: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"^([+-]?)([0-9]*)\.?([0-9]*)[eE]?([+-]?[0-9]*)$").ok());
    let lost = match Value::parse_number(text) {
        Value::Failed => return None,
        number @ Value::Number(_) => return Some(number),
        lost => lost,
    };
    let (_, [sign, whole, fraction, exponent]) = NUMBER.as_ref()?.captures(text)?.extract();
    Some(match without_exponent(whole, fraction, exponent) {
        Some(digits) => Value::text(format!("{}{digits}", sign.trim_matches('+'))),
        None => lost,
    })
}

/// The shortest spelling with no exponent, or `None` when the number is too large or too precise.
fn without_exponent(whole: &str, fraction: &str, exponent: &str) -> Option<String> {
    let exponent: i64 = match exponent {
        "" => 0,
        written => written.parse().ok()?,
    };
    let all = format!("{whole}{fraction}");
    let digits = all.trim_matches('0');
    if digits.len() > EXACT_DIGITS || exponent.unsigned_abs() > LARGEST_EXPONENT {
        return None;
    }
    let leading_zeros = all.len() - all.trim_start_matches('0').len();
    // How many of the digits stand before the decimal point.
    let point = whole.len() as i64 - leading_zeros as i64 + exponent;
    let places = point.unsigned_abs() as usize;
    Some(if point <= 0 {
        format!("0.{}{digits}", "0".repeat(places))
    } else if places >= digits.len() {
        format!("{digits}{}", "0".repeat(places - digits.len()))
    } else {
        format!("{}.{}", &digits[..places], &digits[places..])
    })
}
