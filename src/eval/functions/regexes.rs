//! `regex`, `regexall`, and `replace` with a pattern.

use regex::{Captures, Match, Regex};

use super::arguments::{exact, if_known};
use super::budget::{self, Budget, append};
use super::holes::CHECKOUT_NAME;
use super::{Outcome, Stop, re2};
use crate::eval::{HOLE, Value};

pub(super) fn regex(pattern: &Value, string: &Value) -> Outcome {
    let (regex, string) = (re2::compile(exact(pattern)?)?, exact(string)?);
    let search = Search::new(&regex, &string);
    match regex.captures(&search.haystack) {
        Some(captures) => search.result(&captures),
        // The pattern may spell the name that the repository's directory really has.
        None if string.contains(CHECKOUT_NAME) => Err(Stop::Unknown),
        None => Err(Stop::Failed),
    }
}

pub(super) fn regexall(pattern: &Value, string: &Value) -> Outcome {
    let (Some(pattern), Some(string)) = (if_known(exact(pattern))?, if_known(exact(string))?)
    else {
        return Ok(Value::many(Value::Unknown));
    };
    let regex = re2::compile(pattern)?;
    let search = Search::new(&regex, &string);
    let results = budget::collect(
        regex
            .captures_iter(&search.haystack)
            .map(|captures| search.result(&captures)),
    )?;
    // A pattern with groups takes a path apart, and may spell the directory's name; one without only tests the path.
    let may_be_missed =
        results.is_empty() && regex.captures_len() > 1 && string.contains(CHECKOUT_NAME);
    Ok(if may_be_missed {
        Value::many(Value::Unknown)
    } else {
        Value::list(results)
    })
}

pub(super) fn replace(string: &str, pattern: &str, replacement: &str) -> Outcome {
    let regex = re2::compile(pattern.into())?;
    let search = Search::new(&regex, string);
    let (mut result, mut copied, mut budget) = (String::new(), 0, Budget::default());
    for captures in regex.captures_iter(&search.haystack) {
        budget.spend(1 + replacement.len() / 16)?;
        let whole = captures.get_match();
        append(
            &mut result,
            string.get(copied..whole.start()).unwrap_or_default(),
        )?;
        search.expand(replacement, &captures, &mut result)?;
        copied = whole.end();
    }
    append(&mut result, string.get(copied..).unwrap_or_default())?;
    // What a pattern makes of a hole is unknown. Reading the hole as a character at least keeps the likely result.
    match (string.contains(HOLE), result.contains(HOLE)) {
        (false, _) => Ok(Value::text(result)),
        (true, true) => Ok(Value::one_of([Value::text(result), Value::Unknown])),
        (true, false) => Err(Stop::Unknown),
    }
}

struct Search<'a> {
    regex: &'a Regex,
    string: &'a str,
    /// `string`, with a letter for each character that stands for a name, so that classes such as `\w` match it.
    haystack: String,
}

impl<'a> Search<'a> {
    fn new(regex: &'a Regex, string: &'a str) -> Self {
        let is_masked =
            |c| c == HOLE || (c == CHECKOUT_NAME && !regex.as_str().contains(CHECKOUT_NAME));
        Self {
            regex,
            string,
            haystack: string.replace(is_masked, "q"),
        }
    }

    fn text_of(&self, group: Option<Match>) -> Option<&'a str> {
        self.string.get(group?.range())
    }

    /// The matched text when there is no group, a list of unnamed groups, or a map of named ones.
    fn result(&self, captures: &Captures) -> Outcome {
        let value_of = |group| self.text_of(group).map_or(Value::Null, Value::text);
        let groups = budget::collect(captures.iter().skip(1).map(|group| Ok(value_of(group))))?;
        let names: Vec<&str> = self.regex.capture_names().flatten().collect();
        match (names.len(), groups.len()) {
            (_, 0) => Ok(value_of(captures.get(0))),
            (0, _) => Ok(Value::list(groups)),
            (named, all) if named == all => Ok(Value::map(
                names.into_iter().map(Into::into).zip(groups).collect(),
            )),
            _ => Err(Stop::Failed),
        }
    }

    /// Writes `replacement` with its references to groups filled in.
    fn expand(
        &self,
        mut replacement: &str,
        captures: &Captures,
        result: &mut String,
    ) -> Outcome<()> {
        while let Some((literal, rest)) = replacement.split_once('$') {
            append(result, literal)?;
            if let Some((name, after)) = reference(rest) {
                let number = name
                    .parse()
                    .ok()
                    .filter(|_| name == "0" || !name.starts_with('0'));
                let group =
                    number.map_or_else(|| captures.name(name), |number| captures.get(number));
                append(result, self.text_of(group).unwrap_or_default())?;
                replacement = after;
            } else {
                result.push('$');
                replacement = rest.strip_prefix('$').unwrap_or(rest);
            }
        }
        append(result, replacement)
    }
}

/// Splits `name` or `{name}` off the text after a `$`. The name is as long as it can be, so `$1x` names `1x`.
fn reference(text: &str) -> Option<(&str, &str)> {
    let braced = text.strip_prefix('{');
    let text = braced.unwrap_or(text);
    let (name, after) = text.split_at(
        text.find(|c: char| !c.is_alphanumeric() && c != '_')
            .unwrap_or(text.len()),
    );
    let after = if braced.is_some() {
        after.strip_prefix('}')?
    } else {
        after
    };
    (!name.is_empty()).then_some((name, after))
}
