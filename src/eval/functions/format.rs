//! `format` and `formatlist`.

use super::arguments::{Sequence, boolean, if_known, list_or_many, number, text};
use super::budget::{self, append, padding};
use super::holes::head;
use super::strings::graphemes;
use super::{Outcome, Stop, combinations, json};
use crate::eval::{HOLE, Value};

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
    budget::Budget::default().spend(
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
    match budget::collect(rows) {
        // With no element there is nothing to fail on.
        Err(Stop::Failed) if is_open => Err(Stop::Unknown),
        rows => Ok(list_or_many(rows?, is_open)),
    }
}

fn fill(template: &str, values: &[Value]) -> Outcome {
    let mut used = 0;
    let filled = expand(template, |verb, position| {
        used = used.max(position + 1);
        verb.write(values.get(position).ok_or(Stop::Failed)?)
    });
    match filled.and_then(|filled| {
        if used < values.len() {
            Err(Stop::Failed)
        } else {
            Ok(filled)
        }
    }) {
        // A hole may hold verbs of its own, and then nobody knows which value goes where.
        Err(Stop::Failed) if template.contains(HOLE) => {
            expand(template, |_, _| Ok(HOLE.to_string())).map_err(|_| Stop::Unknown)
        }
        filled => filled,
    }
}

/// Replaces each verb with what `write` gives for it and the position of its value.
fn expand(template: &str, mut write: impl FnMut(&Verb, usize) -> Outcome<String>) -> Outcome {
    let (mut result, mut rest, mut next) = (String::new(), template, 0);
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
            take_char(rest, ']').then_some(())?;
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
            ('d' | 'b' | 'o' | 'x' | 'X', _) => self.write_integer(number(value)?),
            ('f', _) => {
                let number = number(value)?;
                // Terraform's numbers are more precise than ours, which would show in further places.
                let places = Some(self.precision.unwrap_or(6))
                    .filter(|&places| places <= 12)
                    .ok_or(Stop::Unknown)?;
                self.sign_and_pad(number, &format!("{:.places$}", number.abs()))
            }
            ('e' | 'E' | 'g' | 'G', _) => number(value).and(Err(Stop::Unknown)),
            _ => Err(Stop::Failed),
        }
    }

    fn write_integer(&self, number: f64) -> Outcome<String> {
        if number.fract() != 0.0 {
            return Err(Stop::Failed);
        }
        let magnitude = number.abs() as u64;
        if magnitude > 1 << f64::MANTISSA_DIGITS || self.flags.contains('#') {
            return Err(Stop::Unknown);
        }
        let digits = match self.letter {
            'b' => format!("{magnitude:b}"),
            'o' => format!("{magnitude:o}"),
            'x' => format!("{magnitude:x}"),
            'X' => format!("{magnitude:X}"),
            _ => magnitude.to_string(),
        };
        let zeros = padding(
            '0',
            self.precision.unwrap_or(0).saturating_sub(digits.len()),
        )?;
        self.sign_and_pad(number, &(zeros + &digits))
    }

    fn sign_and_pad(&self, number: f64, digits: &str) -> Outcome<String> {
        let asked = ["+", " "]
            .into_iter()
            .find(|sign| self.flags.contains(sign));
        let sign = if number < 0.0 {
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
    rest.strip_prefix(wanted)
        .map(|after| *rest = after)
        .is_some()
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
