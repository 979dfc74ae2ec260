//! Reads a [`PathPattern`]'s text, and matches paths against it.
//!
//! globset has no wildcard that crosses `/` inside a name, and a regular expression takes a hundred times as long to
//! compile as the few matches that most patterns see.

use std::ops::RangeInclusive;

use super::pattern::PathPattern;

/// Choices within choices past this depth make a pattern malformed, which keeps the stack safe.
const DEEPEST_CHOICE: usize = 32;

pub(super) enum Piece {
    Literal(String),
    /// One character that is, or is not, in one of the ranges. What is not can never be `/`.
    Class {
        is_negated: bool,
        ranges: Vec<RangeInclusive<char>>,
    },
    /// Any run of characters within one name.
    WithinName,
    AnyText,
    /// No directory or any number of them, each with its slash.
    Directories,
    Choice(Vec<Vec<Piece>>),
}

/// `None` when the glob is malformed.
pub(super) fn parse(glob: &str) -> Option<Vec<Piece>> {
    Reader { rest: glob }.pieces(true, 0)
}

struct Reader<'a> {
    rest: &'a str,
}

impl Reader<'_> {
    fn take(&mut self, text: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(text) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn next(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    /// Up to the end of the glob or, within `depth` choices, of one alternative.
    fn pieces(&mut self, mut at_name_start: bool, depth: usize) -> Option<Vec<Piece>> {
        let mut pieces = Vec::new();
        while !(depth > 0 && self.rest.starts_with([',', '}']))
            && let Some(first) = self.next()
        {
            let piece = match first {
                '*' if at_name_start && self.take("*/") => Piece::Directories,
                // An unknown directory may be `.` or empty, and so not be there at all.
                PathPattern::ANYTHING if at_name_start && self.take("/") => Piece::Directories,
                '*' if at_name_start && self.take_final_star() => Piece::AnyText,
                PathPattern::ANYTHING => Piece::AnyText,
                '*' => Piece::WithinName,
                '?' => Piece::Class {
                    is_negated: true,
                    ranges: Vec::new(),
                },
                '{' => self.choice(at_name_start, depth + 1)?,
                '[' if let Some((members, rest)) = self.rest.split_once(']') => {
                    self.rest = rest;
                    class(members)?
                }
                '\\' => Piece::Literal(self.next().unwrap_or(first).into()),
                _ => Piece::Literal(first.into()),
            };
            at_name_start = match &piece {
                Piece::Literal(text) => text == "/",
                other => matches!(other, Piece::Directories),
            };
            match (pieces.last_mut(), piece) {
                (Some(Piece::Literal(text)), Piece::Literal(more)) => text.push_str(&more),
                (_, piece) => pieces.push(piece),
            }
        }
        Some(pieces)
    }

    /// Takes the second star of a `**` that ends the glob, or one of its alternatives.
    fn take_final_star(&mut self) -> bool {
        let after = self.rest.strip_prefix('*');
        after.is_some_and(|after| after.is_empty() || after.starts_with([',', '}']))
            && self.take("*")
    }

    /// After its opening brace.
    fn choice(&mut self, at_name_start: bool, depth: usize) -> Option<Piece> {
        if depth > DEEPEST_CHOICE {
            return None;
        }
        let mut alternatives = vec![self.pieces(at_name_start, depth)?];
        while self.take(",") {
            alternatives.push(self.pieces(true, depth)?);
        }
        self.take("}").then_some(Piece::Choice(alternatives))
    }
}

/// `written` stands between `[` and `]`.
fn class(written: &str) -> Option<Piece> {
    let members: Vec<char> = written
        .trim_start_matches(['!', '^'])
        .replace('\\', "")
        .chars()
        .collect();
    let mut ranges = Vec::new();
    let mut rest = &members[..];
    while let [first, after @ ..] = rest {
        let last;
        (last, rest) = match after {
            ['-', last, after @ ..] => (last, after),
            _ => (first, after),
        };
        ranges.push(*first..=*last);
    }
    let is_valid = !ranges.is_empty() && !ranges.iter().any(RangeInclusive::is_empty);
    is_valid.then(|| Piece::Class {
        is_negated: written.starts_with(['!', '^']),
        ranges,
    })
}

pub(super) fn matches(pieces: &[Piece], path: &str) -> bool {
    ends(pieces, path, vec![0]).last() == Some(&path.len())
}

/// Where in `path` the pieces may end if they start at one of `starts`. Both lists are sorted and free of repeats.
///
/// All ways are followed at once, so no pattern takes longer than its length times that of the path.
fn ends(pieces: &[Piece], path: &str, mut starts: Vec<usize>) -> Vec<usize> {
    for piece in pieces {
        let Some(&earliest) = starts.first() else {
            break;
        };
        let later = (earliest..=path.len()).filter(|at| path.is_char_boundary(*at));
        let is_start = |at: &usize| starts.binary_search(at).is_ok();
        starts = match piece {
            Piece::Literal(text) => {
                let fitting = starts.iter().filter(|at| path[**at..].starts_with(text));
                fitting.map(|at| at + text.len()).collect()
            }
            Piece::Class { is_negated, ranges } => {
                let is_member = |c: &char| ranges.iter().any(|range| range.contains(c));
                let fits = |c: &char| {
                    if *is_negated {
                        *c != '/' && !is_member(c)
                    } else {
                        is_member(c)
                    }
                };
                let after =
                    |at: &usize| Some(at + path[*at..].chars().next().filter(fits)?.len_utf8());
                starts.iter().filter_map(after).collect()
            }
            Piece::WithinName => {
                let mut is_reached = false;
                let reaches = |at: &usize| {
                    is_reached = is_start(at) || (is_reached && !path[..*at].ends_with('/'));
                    is_reached
                };
                later.filter(reaches).collect()
            }
            Piece::AnyText => later.collect(),
            Piece::Directories => later
                .filter(|at| is_start(at) || path[..*at].ends_with('/'))
                .collect(),
            Piece::Choice(alternatives) => {
                let each = alternatives.iter();
                let mut all: Vec<usize> = each
                    .flat_map(|pieces| ends(pieces, path, starts.clone()))
                    .collect();
                all.sort_unstable();
                all.dedup();
                all
            }
        };
    }
    starts
}
