//! `format` and `formatlist`.

use super::allowance::{self, append, padding};
use super::arguments::{Sequence, boolean, if_known, number, open_list, text};
use super::holes::head;
use super::strings::graphemes;
use super::{Outcome, Stop, combinations, json};
use crate::eval::numbers::is_exact;
use crate::eval::{HOLE, LossCause, Value};

/// Terraform's 512 bits hold this many decimal digits for certain.
const SURE_DIGITS: usize = 100;

pub(super) fn format(arguments: &[Value]) -> Outcome {
    let [template, values @ ..] = arguments else {
        return Err(Stop::Failed);
    };
    fill(&text(template)?, values)
}

pub(super) fn formatlist(arguments: &[Value]) -> Outcome {
    let [template, values @ ..] = arguments else {
        return Err(Stop::Failed);
    };
    let template = text(template)?;
    let lists: Vec<Option<Sequence>> = values
        .iter()
        .map(|value| Sequence::of(value).ok())
        .collect();
    let mut lengths = lists
        .iter()
        .flatten()
        .filter(|list| !list.is_open)
        .map(|list| list.items.len());
    let length = lengths.next();
    if lengths.any(|other| Some(other) != length) {
        return Err(Stop::Failed);
    }
    allowance::Allowance::default().spend(
        length
            .unwrap_or(1)
            .saturating_mul(values.len() + template.len() / 16),
    )?;
    let rows = (0..length.unwrap_or(1)).map(|position| {
        let row = values
            .iter()
            .zip(&lists)
            .filter_map(|(value, list)| match list {
                Some(list) => list.items.get(if list.is_open { 0 } else { position }),
                None => Some(value),
            });
        combinations::each(&row.cloned().collect::<Vec<_>>(), |row| {
            fill(&template, row)
        })
    });
    let is_open = length.is_none() && lists.iter().any(Option::is_some);
    match allowance::collect(rows) {
        // With no element there is nothing to fail on.
        Err(Stop::Failed) if is_open => Err(Stop::Unknown),
        rows if is_open => rows.map(open_list),
        rows => rows.map(Value::list),
    }
}

fn fill(template: &str, values: &[Value]) -> Outcome {
    if values.iter().all(|value| value.size().depth == 0) {
        return fill_variant(template, values);
    }
    combinations::encode_each(&Value::list(values.to_vec()), |variant| {
        fill_variant(template, Sequence::of(variant)?.items)
    })
}

fn fill_variant(template: &str, values: &[Value]) -> Outcome {
    let mut used = 0;
    let mut filled = expand(template, |verb, position| {
        used = used.max(position + 1);
        verb.write(values.get(position).ok_or(Stop::Failed)?)
    });
    if filled.is_ok() && used < values.len() {
        filled = Err(Stop::Failed);
    }
    if filled == Err(Stop::Failed) && template.contains(HOLE) {
        // A hole may hold verbs of its own, and then nobody knows which value goes where.
        return expand(template, |_, _| Ok(HOLE.to_string())).map_err(|_| Stop::Unknown);
    }
    filled
}

/// Replaces each verb with what `write` gives for it and the position of its value.
fn expand(template: &str, mut write: impl FnMut(&Verb, usize) -> Outcome<String>) -> Outcome {
    let mut result = String::new();
    let mut rest = template;
    let mut next = 0;
    while let Some((literal, after)) = rest.split_once('%') {
        append(&mut result, literal)?;
        rest = after;
        let verb = Verb::take(&mut rest).ok_or(Stop::Failed)?;
        if verb.letter == '%' {
            result.push('%');
        } else {
            let position = verb.position.unwrap_or(next);
            append(&mut result, &write(&verb, position)?)?;
            next = position.saturating_add(1);
        }
    }
    append(&mut result, rest)?;
    Ok(Value::text(result))
}

/// What follows a `%`.
struct Verb<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    position: Option<usize>,
    letter: char,
}

impl<'a> Verb<'a> {
    fn take(rest: &mut &'a str) -> Option<Self> {
        let flags = take_while(rest, |c| "0#-+ ".contains(c));
        let width = take_number(rest);
        let precision = take_char(rest, '.').then(|| take_number(rest));
        let mut position = None;
        if take_char(rest, '[') {
            position = Some(take_number(rest).checked_sub(1)?);
            *rest = rest.strip_prefix(']')?;
        }
        let letter = rest.chars().next()?;
        take_char(rest, letter);
        Some(Self {
            flags,
            width,
            precision,
            position,
            letter,
        })
    }

    fn write(&self, value: &Value) -> Outcome<String> {
        Ok(if_known(self.write_known(value))?.unwrap_or_else(|| HOLE.to_string()))
    }

    fn write_known(&self, value: &Value) -> Outcome<String> {
        match (self.letter, value) {
            ('s', _) => self.pad(&self.shorten(&text(value)?)),
            ('q', _) => self.pad(&json::text(&Value::Text(
                self.shorten(&text(value)?).into(),
            ))?),
            ('t', _) => Ok(boolean(value)?.to_string()),
            ('v', Value::Text(string)) if !self.flags.contains('#') => self.pad(string),
            ('v', Value::Number(number)) if !self.flags.contains('#') => {
                self.pad(&shortest(*number))
            }
            ('v', _) => self.pad(&json::text(value)?),
            ('d' | 'b' | 'o' | 'x' | 'X', _) => self.write_integer(value),
            ('f', _) => self.write_fraction(value),
            ('e' | 'E' | 'g' | 'G', _) => number(value).and(Err(Stop::Unsupported)),
            _ => Err(Stop::Failed),
        }
    }

    fn write_fraction(&self, value: &Value) -> Outcome<String> {
        let places = self.precision.unwrap_or(6);
        let decimal = Decimal::of(value)?;
        let (whole, fraction) = decimal
            .digits
            .split_once('.')
            .unwrap_or((&decimal.digits, ""));
        if fraction.len() <= places && (fraction.is_empty() || places <= SURE_DIGITS) {
            let point = if places > 0 { "." } else { "" };
            let zeros = padding('0', places - fraction.len())?;
            return self.sign_and_pad(&decimal, &format!("{whole}{point}{fraction}{zeros}"));
        }
        // Which way 2.675 rounds depends on the bits that Terraform has and we lack.
        let number = number(value)?.abs();
        if places > SURE_DIGITS || (fraction.get(places..) == Some("5") && !is_exact(number)) {
            return Err(Stop::Lost(LossCause::Conversion));
        }
        self.sign_and_pad(&decimal, &format!("{number:.places$}"))
    }

    fn write_integer(&self, value: &Value) -> Outcome<String> {
        let decimal = Decimal::of(value)?;
        if decimal.digits.contains('.') {
            return Err(Stop::Failed);
        }
        if self.flags.contains('#') {
            return Err(Stop::Unsupported);
        }
        let magnitude = || {
            decimal
                .digits
                .parse::<u128>()
                .map_err(|_| Stop::Unsupported)
        };
        let digits = match self.letter {
            'b' => format!("{:b}", magnitude()?),
            'o' => format!("{:o}", magnitude()?),
            'x' => format!("{:x}", magnitude()?),
            'X' => format!("{:X}", magnitude()?),
            _ => decimal.digits.clone(),
        };
        let zeros = padding(
            '0',
            self.precision.unwrap_or(0).saturating_sub(digits.len()),
        )?;
        self.sign_and_pad(&decimal, &(zeros + &digits))
    }

    fn sign_and_pad(&self, decimal: &Decimal, digits: &str) -> Outcome<String> {
        let asked = ["+", " "]
            .into_iter()
            .find(|sign| self.flags.contains(sign));
        let sign = if decimal.is_negative {
            "-"
        } else {
            asked.unwrap_or_default()
        };
        let missing = self.width.saturating_sub(sign.len() + digits.len());
        Ok(if self.flags.contains('-') {
            format!("{sign}{digits}{}", padding(' ', missing)?)
        } else if self.flags.contains('0') {
            format!("{sign}{}{digits}", padding('0', missing)?)
        } else {
            format!("{}{sign}{digits}", padding(' ', missing)?)
        })
    }

    fn shorten(&self, string: &str) -> String {
        let Some(limit) = self.precision.filter(|&limit| limit > 0) else {
            return string.to_owned();
        };
        let hole = string.contains(HOLE).then(|| HOLE.to_string());
        graphemes(head(string))
            .chain(hole.as_deref())
            .take(limit)
            .collect()
    }

    fn pad(&self, string: &str) -> Outcome<String> {
        let known = graphemes(string).filter(|grapheme| !grapheme.contains(HOLE));
        let missing = self.width - known.take(self.width).count();
        let filler = if missing > 0 && string.contains(HOLE) {
            HOLE.to_string()
        } else {
            padding(if self.flags.contains('0') { '0' } else { ' ' }, missing)?
        };
        Ok(if self.flags.contains('-') {
            format!("{string}{filler}")
        } else {
            filler + string
        })
    }
}

/// A number in decimal digits, which can be longer than a float holds.
struct Decimal {
    is_negative: bool,
    digits: String,
}

impl Decimal {
    fn of(value: &Value) -> Outcome<Self> {
        let spelling = match (number(value), value.as_exact()) {
            (Ok(number), _) => number.to_string(),
            (Err(Stop::Lost(_)), Some(text)) if is_long_integer(text) => text.to_owned(),
            (Err(stop), _) => return Err(stop),
        };
        let digits = spelling.trim_start_matches('-');
        if digits.len() > SURE_DIGITS {
            return Err(Stop::Lost(LossCause::Conversion));
        }
        Ok(Self {
            is_negative: spelling.starts_with('-') && digits != "0",
            digits: digits.to_owned(),
        })
    }
}

fn is_long_integer(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    !digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Go's `%g`.
fn shortest(number: f64) -> String {
    let scientific = format!("{number:e}");
    let parts = scientific
        .split_once('e')
        .and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?)));
    match parts {
        Some((digits, power)) if !(-4..6).contains(&power) => format!("{digits}e{power:+03}"),
        _ => number.to_string(),
    }
}

fn take_while<'a>(rest: &mut &'a str, is_taken: impl Fn(char) -> bool) -> &'a str {
    let (taken, after) = rest.split_at(rest.find(|c| !is_taken(c)).unwrap_or(rest.len()));
    *rest = after;
    taken
}

fn take_char(rest: &mut &str, wanted: char) -> bool {
    let Some(after) = rest.strip_prefix(wanted) else {
        return false;
    };
    *rest = after;
    true
}

/// Zero when no digit is there.
fn take_number(rest: &mut &str) -> usize {
    let digits = take_while(rest, |c| c.is_ascii_digit());
    digits.bytes().fold(0, |number: usize, digit| {
        number
            .saturating_mul(10)
            .saturating_add(usize::from(digit - b'0'))
    })
}
