//! Expands a pattern, which may have groups, classes and unknown parts, into plain globs that cover it.

use super::glob::{Segment, Token};
use crate::repo::PathPattern;

const MOST_EXPANSIONS: usize = 64;

/// The segments of each glob. `None` when there are too many globs, or a brace is not closed.
pub(super) fn expand(pattern: &str) -> Option<Vec<Vec<Segment>>> {
    let mut globs = Vec::new();
    for text in without_groups(pattern)? {
        let names: Vec<&str> = text.split('/').filter(|name| !name.is_empty()).collect();
        let mut starts = vec![Vec::new()];
        for name in names {
            starts = each_pair(&starts, &covering_name(name))?;
        }
        for mut segments in starts {
            // Systems differ on what a glob that ends in `**` matches.
            if segments.last() == Some(&Segment::Directories) {
                segments.push(Segment::Name(vec![Token::AnyText]));
            }
            globs.push(segments);
        }
        if globs.len() > MOST_EXPANSIONS {
            return None;
        }
    }
    Some(globs)
}

/// Each of `starts` followed by each of `ends`. `None` when that makes too many.
fn each_pair<T: Clone>(starts: &[Vec<T>], ends: &[Vec<T>]) -> Option<Vec<Vec<T>>> {
    if starts.len() * ends.len() > MOST_EXPANSIONS {
        return None;
    }
    let mut joined = Vec::new();
    for start in starts {
        for end in ends {
            joined.push([start.as_slice(), end].concat());
        }
    }
    Some(joined)
}

/// A `{a,b}` group whose closing brace is still to come.
struct OpenGroup {
    /// The texts in front of it.
    starts: Vec<Vec<char>>,
    /// The texts of its alternatives up to the last comma.
    finished: Vec<Vec<char>>,
}

/// Each text that the pattern's groups spell out, with `?` for each class.
fn without_groups(pattern: &str) -> Option<Vec<String>> {
    let mut open: Vec<OpenGroup> = Vec::new();
    // What the pattern spells since the start of the innermost alternative.
    let mut texts: Vec<Vec<char>> = vec![Vec::new()];
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        match c {
            '{' => {
                open.push(OpenGroup {
                    starts: texts,
                    finished: Vec::new(),
                });
                texts = vec![Vec::new()];
            }
            ',' if let Some(group) = open.last_mut() => {
                group.finished.extend(texts);
                texts = vec![Vec::new()];
            }
            '}' if let Some(mut group) = open.pop() => {
                group.finished.extend(texts);
                texts = each_pair(&group.starts, &group.finished)?;
            }
            // Not every system has classes, and any one character takes in the class.
            '[' if let Some((_, after)) = chars.as_str().split_once(']') => {
                chars = after.chars();
                append(&mut texts, &['?']);
            }
            '\\' if let Some(escaped) = chars.next() => append(&mut texts, &[c, escaped]),
            _ => append(&mut texts, &[c]),
        }
    }
    if !open.is_empty() {
        return None;
    }
    Some(texts.into_iter().map(String::from_iter).collect())
}

fn append(texts: &mut [Vec<char>], end: &[char]) {
    for text in texts {
        text.extend_from_slice(end);
    }
}

/// The runs of segments that together cover one name of a pattern. An unknown part in it may hold slashes.
fn covering_name(name: &str) -> Vec<Vec<Segment>> {
    const ANY_TEXT: &[Token] = &[Token::AnyText];
    if name == "**" || name.chars().eq([PathPattern::ANYTHING]) {
        return vec![vec![Segment::Directories]];
    }
    let Some((start, rest)) = name.split_once(PathPattern::ANYTHING) else {
        return vec![vec![joined(&[&tokens(name)])]];
    };
    // Whatever lies between two unknown parts counts as unknown too.
    let end = tokens(
        rest.rsplit(PathPattern::ANYTHING)
            .next()
            .unwrap_or_default(),
    );
    let start = tokens(start);
    if start.is_empty() {
        return vec![vec![Segment::Directories, joined(&[ANY_TEXT, &end])]];
    }
    let without_slash = vec![joined(&[&start, ANY_TEXT, &end])];
    let with_slashes = vec![
        joined(&[&start, ANY_TEXT]),
        Segment::Directories,
        joined(&[ANY_TEXT, &end]),
    ];
    vec![without_slash, with_slashes]
}

fn joined(parts: &[&[Token]]) -> Segment {
    let mut tokens = parts.concat();
    tokens.dedup_by(|a, b| *a == Token::AnyText && *b == Token::AnyText);
    Segment::Name(tokens)
}

fn tokens(text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        tokens.push(match c {
            '*' => Token::AnyText,
            '?' => Token::AnyChar,
            '\\' => Token::Char(chars.next().unwrap_or('\\')),
            c => Token::Char(c),
        });
    }
    tokens
}
