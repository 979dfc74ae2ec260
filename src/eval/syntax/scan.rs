//! Finds where the top-level items of a file begin and end, many times faster than parsing them.

use std::ops::Range;

use super::tokens::{Kind, Token, Tokens};

/// Each item, from its first word to the end of its last line.
/// The error is the offset at which it showed that brackets, quotes or heredocs do not pair up.
pub(super) fn items(text: &str) -> Result<Vec<Range<usize>>, usize> {
    let mut tokens = Tokens::of_code(text);
    let mut items = Vec::new();
    while let Some(first) = tokens.find(|token| !token.is_layout()) {
        let start = first.range.start;
        items.push(start..end_of_item(first, &mut tokens, text)?);
    }
    Ok(items)
}

fn end_of_item(first: Token, tokens: &mut Tokens<'_>, text: &str) -> Result<usize, usize> {
    let mut awaited = Vec::new();
    let rest = std::iter::from_fn(|| tokens.next_structural());
    for token in std::iter::once(first).chain(rest) {
        match token.kind {
            Kind::Newline if awaited.is_empty() => return Ok(token.range.end),
            Kind::Open(b'(') => awaited.push(Kind::Close(b')')),
            Kind::Open(b'[') => awaited.push(Kind::Close(b']')),
            Kind::Open(_) => awaited.push(Kind::Close(b'}')),
            Kind::QuoteStart => awaited.push(Kind::QuoteEnd),
            Kind::HeredocStart => awaited.push(Kind::HeredocEnd),
            Kind::SequenceStart => awaited.push(Kind::SequenceEnd),
            Kind::Close(_) | Kind::QuoteEnd | Kind::HeredocEnd | Kind::SequenceEnd => {
                let expected = awaited.pop();
                if token.range.is_empty() || expected != Some(token.kind) {
                    return Err(token.range.start);
                }
            }
            _ => {}
        }
    }
    if awaited.is_empty() {
        Ok(text.len())
    } else {
        Err(text.len())
    }
}

/// The items of a file whose brackets do not pair up, guessed from its indentation.
///
/// A line at the margin starts an item when it opens a block, or when the line before it ends a value.
/// The margin is the indentation of the first line that starts with a word.
pub(super) fn items_by_margin(text: &str) -> Vec<Range<usize>> {
    let mut starts = vec![0];
    let mut margin = None;
    let mut follows_value = false;
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        let content = line.trim_start();
        let indentation = line.len() - content.len();
        if content.starts_with(|c: char| c.is_ascii_alphabetic())
            && indentation <= *margin.get_or_insert(indentation)
            && (follows_value || opens_block(content))
        {
            starts.push(line_start + indentation);
        }
        if !content.is_empty() {
            follows_value = content.trim_end().ends_with(['}', '"', ']']);
        }
        line_start += line.len();
    }
    starts.push(text.len());
    let items = starts.windows(2).map(|pair| pair[0]..pair[1]);
    items.filter(|item| !item.is_empty()).collect()
}

fn opens_block(line: &str) -> bool {
    line.split_once('{')
        .is_some_and(|(header, _)| !header.contains('='))
}
