//! `regex`, `regexall`, and `replace` with a pattern.

use regex::{Captures, Match, Regex};

use super::allowance::{self, Allowance, append};
use super::arguments::{exact, open_list, text};
use super::{Outcome, Stop, re2};
use crate::eval::markers::CHECKOUT_NAME;
use crate::eval::{HOLE, Value};

pub(super) fn regex(pattern: &Value, string: &Value) -> Outcome {
    let regex = re2::compile(exact(pattern)?)?;
    if string.is_opaque() {
        return Err(Stop::Unknown);
    }
    let string = text(string)?;
    let search = Search::new(&regex, &string);
    match regex.captures(&search.haystack) {
        Some(captures) => Ok(search.or_unknown(search.result(&captures)?)),
        // The pattern may spell what is in a hole, or the name that the repository's directory really has.
        None if string.contains([HOLE, CHECKOUT_NAME]) => Err(Stop::Unknown),
        None => Err(Stop::Failed),
    }
}

pub(super) fn regexall(pattern: &Value, string: &Value) -> Outcome {
    if !pattern.is_known() || string.is_opaque() {
        return Ok(open_list([Value::Unknown]));
    }
    let regex = re2::compile(exact(pattern)?)?;
    let string = text(string)?;
    let search = Search::new(&regex, &string);
    let matches = regex.captures_iter(&search.haystack);
    let mut results = allowance::collect(matches.map(|captures| search.result(&captures)))?;
    // A pattern with groups takes a path apart, and may spell the directory's name; one without only tests the path.
    let may_spell_checkout =
        results.is_empty() && regex.captures_len() > 1 && string.contains(CHECKOUT_NAME);
    if may_spell_checkout || string.contains(HOLE) {
        results.push(Value::Unknown);
        return Ok(open_list(results));
    }
    Ok(Value::list(results))
}

pub(super) fn replace(string: &str, pattern: &str, replacement: &str) -> Outcome {
    let regex = re2::compile(pattern.into())?;
    if Value::text(string).is_opaque() {
        return Err(Stop::Unknown);
    }
    let search = Search::new(&regex, string);
    let mut result = String::new();
    let mut copied = 0;
    let mut allowance = Allowance::default();
    for captures in regex.captures_iter(&search.haystack) {
        allowance.spend(1 + replacement.len() / 16)?;
        let whole = captures.get_match();
        append(
            &mut result,
            string.get(copied..whole.start()).unwrap_or_default(),
        )?;
        search.expand(replacement, &captures, &mut result)?;
        copied = whole.end();
    }
    append(&mut result, string.get(copied..).unwrap_or_default())?;
    Ok(search.or_unknown(Value::text(result)))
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

    /// What a pattern makes of a hole is unknown. Reading the hole as a letter at least keeps the likely `result`.
    fn or_unknown(&self, result: Value) -> Value {
        if !self.string.contains(HOLE) {
            return result;
        }
        Value::one_of([result, Value::Unknown])
    }

    fn text_of(&self, group: Option<Match>) -> Option<&'a str> {
        self.string.get(group?.range())
    }

    /// The matched text when there is no group, a list of unnamed groups, or a map of named ones.
    fn result(&self, captures: &Captures) -> Outcome {
        let value_of = |group| self.text_of(group).map_or(Value::Null, Value::text);
        let groups = allowance::collect(captures.iter().skip(1).map(|group| Ok(value_of(group))))?;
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
                let has_leading_zero = name.len() > 1 && name.starts_with('0');
                let group = match name.parse() {
                    Ok(number) if !has_leading_zero => captures.get(number),
                    _ => captures.name(name),
                };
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
