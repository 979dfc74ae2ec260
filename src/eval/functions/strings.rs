//! Functions that change, cut up and put together strings.

use bstr::ByteSlice;

use super::allowance::{self, append, padding};
use super::arguments::{count, if_known, integer, open_list, segments, text};
use super::holes::{Overhang, head, mirrored, unchanged_or_unknown};
use super::{Outcome, Stop, combinations, regexes};
use crate::eval::evaluator::spelled_out;
use crate::eval::list::ListSegment;
use crate::eval::markers::CHECKOUT_NAME;
use crate::eval::widen::TOO_MANY_ALTERNATIVES;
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
    let separates =
        |c: char| c.is_whitespace() || (c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_');
    let mut titled = String::new();
    let mut previous = ' ';
    for c in text(string)?.chars() {
        // After a hole a letter's case is unknown, so the hole takes it in.
        let is_undecided = previous == HOLE && capital(c) != c;
        if !is_undecided {
            titled.push(if separates(previous) { capital(c) } else { c });
        }
        previous = c;
    }
    Ok(Value::text(titled))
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
    let string = text(string)?;
    let (Some(offset), Some(length)) = (if_known(integer(offset))?, if_known(integer(length))?)
    else {
        return Ok(unchanged_or_unknown(&string));
    };
    // Terraform also reads a length of zero as "the rest" when the offset counts from the end.
    let is_to_the_end = length < 0 || (length == 0 && offset < 0);
    let length = if is_to_the_end {
        usize::MAX
    } else {
        length as usize
    };
    let distance = offset.unsigned_abs() as usize;
    let cut = |known: &str, start: usize| -> String {
        graphemes(known).skip(start).take(length).collect()
    };
    if offset < 0 {
        let tail = string.rsplit(HOLE).next().unwrap_or_default();
        return match graphemes(tail).count().checked_sub(distance) {
            Some(start) => Ok(Value::text(cut(tail, start))),
            None if string.contains(HOLE) => Err(Stop::Unknown),
            None => Ok(Value::text(cut(tail, 0))),
        };
    }
    let known = head(&string);
    let mut result = cut(known, distance);
    let known_length = graphemes(known).count();
    if string.contains(HOLE) && distance.saturating_add(length) > known_length {
        if is_to_the_end && distance <= known_length {
            result.push_str(&string[known.len()..]);
        } else {
            result.push(HOLE);
        }
    }
    Ok(Value::text(result))
}

pub(super) fn split(separator: &Value, string: &Value) -> Outcome {
    let separator = text(separator)?;
    let string = text(string)?;
    if separator.contains(HOLE) {
        return Ok(open_list([unchanged_or_unknown(&string)]));
    }
    let pieces = string
        .split(&*separator)
        .filter(|piece| !(separator.is_empty() && piece.is_empty()));
    let pieces = allowance::collect(pieces.map(|piece| Ok(Value::text(piece))))?;
    if !string.contains(HOLE) {
        return Ok(Value::list(pieces));
    }
    // A longer separator may begin inside a hole, which shifts the pieces around it.
    let are_in_place = separator.chars().count() == 1;
    Ok(Value::from_segments(pieces.into_iter().map(|piece| {
        if are_in_place && piece.is_known() {
            ListSegment::One(piece)
        } else {
            ListSegment::Any(Value::one_of([piece, Value::Unknown]))
        }
    })))
}

pub(super) fn join(arguments: &[Value]) -> Outcome {
    let [separator, lists @ ..] = arguments else {
        return Err(Stop::Failed);
    };
    if lists.is_empty() {
        return Err(Stop::Failed);
    }
    let separator = text(separator)?;
    let mut all = Vec::new();
    for list in lists {
        all.extend(segments(list)?);
    }
    // A stretch of unknown length becomes one piece, which is null when it is empty.
    let pieces: Vec<Value> = all
        .iter()
        .map(|segment| match segment {
            ListSegment::One(element) => element.each(spelled_out),
            ListSegment::Any(element) => joined_stretch(element, &separator),
        })
        .collect();
    let results = combinations::each(&pieces, |pieces| {
        let present = pieces
            .iter()
            .zip(&all)
            .filter(|(piece, segment)| segment.is_one() || **piece != Value::Null);
        joined(present.map(|(piece, _)| text(piece)), &separator).map(Value::text)
    })?;
    if !results.alternatives().iter().any(Value::is_opaque) {
        return Ok(results);
    }
    // An empty string would read as a directory's own path, and says nothing that "unknown" does not.
    let others = results
        .alternatives()
        .iter()
        .filter(|result| result.as_exact() != Some(""));
    Ok(Value::one_of(others.cloned()))
}

/// The text of one element, of one and more, or null for none.
fn joined_stretch(element: &Value, separator: &str) -> Value {
    // A hole in a path is taken to lead down, so it cannot stand for later elements that lead up or to the top.
    let builds_a_path = separator.is_empty() || separator.contains(['/', '\\']);
    let leaves_directory = |text: &str| {
        !text.contains(char::is_whitespace) && (text.contains("..") || text.contains(CHECKOUT_NAME))
    };
    let is_lost = builds_a_path && element.any_text(&leaves_directory);
    let mut results = Vec::new();
    for first in element.alternatives() {
        results.push(spelled_out(first));
        if let Some(start) = first.to_text()
            && (is_lost || !first.is_opaque())
        {
            let more = Value::text(format!("{start}{separator}{HOLE}"));
            results.push(if is_lost {
                more.marked_lost(&TOO_MANY_ALTERNATIVES.into())
            } else {
                more
            });
        }
    }
    results.push(Value::Null);
    Value::one_of(results)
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
    let string = text(string)?;
    let sought = text(sought)?;
    let replacement = text(replacement)?;
    if sought.contains(HOLE) || (sought.is_empty() && string.contains(HOLE)) {
        return Ok(unchanged_or_unknown(&string));
    }
    if let Some(pattern) = sought
        .strip_prefix('/')
        .and_then(|rest| rest.strip_suffix('/'))
    {
        return regexes::replace(&string, pattern, &replacement);
    }
    let mut string = string.to_string();
    if string.contains(HOLE) {
        string = widen_holes(&string, &sought);
        string = mirrored(&widen_holes(&mirrored(&string), &mirrored(&sought)));
    }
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
