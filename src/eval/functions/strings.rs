//! Functions that change, cut up and put together strings.

use bstr::ByteSlice;

use super::arguments::{Sequence, count, exact, integer, list_or_many, text};
use super::budget::{self, append, padding};
use super::holes::{Overhang, mirrored, unchanged_or_unknown};
use super::{Outcome, Stop, combinations, regexes, settle};
use crate::eval::{HOLE, Value};

/// What Terraform counts as the characters of a string.
pub(super) fn graphemes(string: &str) -> impl DoubleEndedIterator<Item = &str> {
    string.as_bytes().graphemes()
}

pub(super) fn lower(string: &Value) -> Outcome {
    Ok(Value::text(
        text(string)?
            .chars()
            .map(|c| c.to_lowercase().next().unwrap_or(c))
            .collect::<String>(),
    ))
}

pub(super) fn upper(string: &Value) -> Outcome {
    Ok(Value::text(
        text(string)?.chars().map(capital).collect::<String>(),
    ))
}

/// Go maps one character to one, so `ß` stays.
fn capital(letter: char) -> char {
    let mut capitals = letter.to_uppercase();
    if capitals.len() == 1 {
        capitals.next().unwrap_or(letter)
    } else {
        letter
    }
}

pub(super) fn title(string: &Value) -> Outcome {
    let string = text(string)?;
    let separates =
        |c: char| c.is_whitespace() || (c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_');
    let titled = std::iter::once(' ')
        .chain(string.chars())
        .zip(string.chars())
        .filter_map(|(previous, c)| {
            // After a hole a letter's case is unknown, so the hole takes it in.
            let is_undecided = previous == HOLE && capital(c) != c;
            (!is_undecided).then(|| if separates(previous) { capital(c) } else { c })
        });
    Ok(Value::text(titled.collect::<String>()))
}

pub(super) fn strrev(string: &Value) -> Outcome {
    Ok(Value::text(
        graphemes(&text(string)?).rev().collect::<String>(),
    ))
}

pub(super) fn indent(spaces: &Value, string: &Value) -> Outcome {
    let spaces = match count(spaces) {
        Err(Stop::Unknown) => HOLE.to_string(),
        spaces => padding(' ', spaces?)?,
    };
    joined(text(string)?.split('\n').map(Ok), &format!("\n{spaces}")).map(Value::text)
}

pub(super) fn substr(string: &Value, offset: &Value, length: &Value) -> Outcome {
    let (string, offset, length) = (exact(string)?, integer(offset)?, integer(length)?);
    let distance = usize::try_from(offset.unsigned_abs()).unwrap_or(usize::MAX);
    let start = if offset < 0 {
        graphemes(&string).count().saturating_sub(distance)
    } else {
        distance
    };
    // Terraform also reads a length of zero as "the rest" when the offset counts from the end.
    let length = usize::try_from(length)
        .ok()
        .filter(|&length| length > 0 || offset >= 0)
        .unwrap_or(usize::MAX);
    Ok(Value::text(
        graphemes(&string)
            .skip(start)
            .take(length)
            .collect::<String>(),
    ))
}

pub(super) fn split(separator: &Value, string: &Value) -> Outcome {
    let (separator, string) = (text(separator)?, text(string)?);
    if separator.contains(HOLE) {
        return Ok(Value::many(unchanged_or_unknown(&string)));
    }
    let pieces = string
        .split(&*separator)
        .filter(|piece| !(separator.is_empty() && piece.is_empty()));
    let is_open = string.contains(HOLE);
    let pieces = pieces
        .map(Value::text)
        .chain(is_open.then_some(Value::Unknown));
    Ok(list_or_many(budget::collect(pieces.map(Ok))?, is_open))
}

pub(super) fn join(arguments: &[Value]) -> Outcome {
    let [separator, lists @ ..] = arguments else {
        return Err(Stop::Failed);
    };
    if lists.is_empty() {
        return Err(Stop::Failed);
    }
    let separator = text(separator)?;
    // A list of unknown length becomes one piece, which is null when the list is empty.
    let (mut pieces, mut is_optional) = (Vec::new(), Vec::new());
    for list in lists {
        let list = Sequence::of(list)?;
        if list.is_open {
            pieces.push(joined_open_list(&list.any_element(), &separator)?);
        } else {
            pieces.extend_from_slice(list.items);
        }
        is_optional.resize(pieces.len(), list.is_open);
    }
    let results = combinations::each(&pieces, |pieces| {
        let present = pieces
            .iter()
            .zip(&is_optional)
            .filter(|(piece, optional)| !**optional || **piece != Value::Null);
        joined(present.map(|(piece, _)| text(piece)), &separator).map(Value::text)
    })?;
    // An empty string would read as a directory's own path, and says nothing that "unknown" does not.
    let is_redundant = |result: &&Value| {
        result.as_exact() == Some("") && results.alternatives().contains(&Value::Unknown)
    };
    Ok(Value::one_of(
        results
            .alternatives()
            .iter()
            .filter(|result| !is_redundant(result))
            .cloned(),
    ))
}

/// The text of one element, of one and more, or null for none.
fn joined_open_list(element: &Value, separator: &str) -> Outcome {
    let starts = element.alternatives().iter().map(|first| {
        settle(text(first).map(|start| match first {
            Value::Unknown => Value::Unknown,
            _ => Value::one_of([
                Value::text(start.clone()),
                Value::text(format!("{start}{separator}{HOLE}")),
            ]),
        }))
    });
    Ok(Value::one_of(
        budget::collect(starts)?.into_iter().chain([Value::Null]),
    ))
}

fn joined<T: AsRef<str>>(
    pieces: impl Iterator<Item = Outcome<T>>,
    separator: &str,
) -> Outcome<String> {
    let mut result = String::new();
    for (position, piece) in pieces.enumerate() {
        if position > 0 {
            append(&mut result, separator)?;
        }
        append(&mut result, piece?.as_ref())?;
    }
    Ok(result)
}

pub(super) fn replace(string: &Value, sought: &Value, replacement: &Value) -> Outcome {
    let (string, sought, replacement) = (text(string)?, text(sought)?, text(replacement)?);
    if sought.contains(HOLE) || (sought.is_empty() && string.contains(HOLE)) {
        return Ok(unchanged_or_unknown(&string));
    }
    if let Some(pattern) = sought
        .strip_prefix('/')
        .and_then(|rest| rest.strip_suffix('/'))
    {
        return regexes::replace(&string, pattern, &replacement);
    }
    let string = if string.contains(HOLE) {
        mirrored(&widen_holes(
            &mirrored(&widen_holes(&string, &sought)),
            &mirrored(&sought),
        ))
        .into()
    } else {
        string
    };
    joined(string.split(&*sought).map(Ok), &replacement).map(Value::text)
}

/// Lets each hole take in the text after it that a match which begins in the hole could change.
fn widen_holes(string: &str, sought: &str) -> String {
    let mut reach = sought.chars();
    reach.next();
    let overhang = Overhang::new(sought, reach.as_str());
    let mut parts = string.split(HOLE);
    let mut widened = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        widened.push(HOLE);
        widened.push_str(overhang.skip(part));
    }
    widened
}
