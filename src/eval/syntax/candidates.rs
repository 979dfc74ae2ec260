//! Finds the pieces of broken text that may be expressions on their own.

use std::ops::Range;

use super::tokens::{Kind, Token, Tokens};

/// A string, a reference or a call.
pub(super) struct Candidate<'a> {
    pub(super) range: Range<usize>,
    /// The name in the nearest `name =` before it.
    pub(super) attribute: Option<&'a str>,
    /// The function's name, when it is a call.
    pub(super) function: Option<String>,
}

/// In order of their starts. One may lie within another.
pub(super) fn candidates(text: &str) -> Vec<Candidate<'_>> {
    let tokens = code_tokens(text);
    let ends = ends(&tokens);
    let written = |token: &Token| &text[token.range.clone()];
    let mut found = Vec::new();
    let mut attribute = None;
    for (index, token) in tokens.iter().enumerate() {
        let candidate = |last: usize, function| Candidate {
            range: token.range.start..tokens[last].range.end,
            attribute,
            function,
        };
        if matches!(token.kind, Kind::QuoteStart | Kind::HeredocStart) {
            found.push(candidate(ends[index].unwrap_or(tokens.len() - 1), None));
        }
        let is_name = token.kind == Kind::Name && !matches!(written(token), "if" | "in");
        if !is_name || !starts_term(&tokens[..index]) {
            continue;
        }
        let after_name = index + 1 + qualifiers(&tokens[index + 1..]);
        match tokens.get(after_name).map(|token| token.kind) {
            Some(Kind::Open(b'(')) => {
                let name: String = tokens[index..after_name].iter().map(written).collect();
                let name = name.trim_start_matches("core::").to_owned();
                found.push(candidate(
                    ends[after_name].unwrap_or(after_name),
                    Some(name),
                ));
            }
            Some(Kind::Symbol(b'.') | Kind::Open(b'[')) => {
                found.push(candidate(index + steps(&tokens[index + 1..]), None));
            }
            Some(Kind::Symbol(b'=')) => attribute = Some(written(token)),
            _ => {}
        }
    }
    found
}

/// The tokens without layout. What follows the start of a heredoc that never ends is read as code.
fn code_tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Tokens::of_code(text).collect();
    let ends = ends(&tokens);
    let unended = (0..tokens.len())
        .find(|index| tokens[*index].kind == Kind::HeredocStart && ends[*index].is_none());
    if let Some(index) = unended {
        let (before, after) = text.split_at(tokens[index].range.start);
        let without_heredocs = format!("{before}{}", after.replace("<<", "  "));
        tokens = Tokens::of_code(&without_heredocs).collect();
    }
    tokens.retain(|token| !token.is_layout());
    tokens
}

/// For each token that opens a string, a heredoc or parentheses, the index of the one that closes it.
fn ends(tokens: &[Token]) -> Vec<Option<usize>> {
    let mut ends = vec![None; tokens.len()];
    let (mut quotes, mut heredocs, mut parentheses) = (Vec::new(), Vec::new(), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        let mut close = |open: &mut Vec<usize>| {
            if let Some(start) = open.pop() {
                ends[start] = Some(index);
            }
        };
        match token.kind {
            Kind::QuoteStart => quotes.push(index),
            Kind::HeredocStart => heredocs.push(index),
            Kind::Open(b'(') => parentheses.push(index),
            Kind::QuoteEnd => close(&mut quotes),
            Kind::HeredocEnd => close(&mut heredocs),
            Kind::Close(b')') => close(&mut parentheses),
            _ => {}
        }
    }
    ends
}

/// Whether a name after `before` is neither a step of a reference nor a later part of a function's name.
fn starts_term(before: &[Token]) -> bool {
    let previous = before.last().map(|token| token.kind);
    !matches!(previous, Some(Kind::Symbol(b'.') | Kind::DoubleColon))
}

/// How many of `tokens` go on with a function's name, as `::b::c` does.
fn qualifiers(tokens: &[Token]) -> usize {
    const QUALIFIER: [Kind; 2] = [Kind::DoubleColon, Kind::Name];
    let mut count = 0;
    while starts_with(&tokens[count..], &QUALIFIER) {
        count += QUALIFIER.len();
    }
    count
}

/// How many of `tokens` are steps with a literal key, such as `.b[0]["c"]`.
fn steps(tokens: &[Token]) -> usize {
    use Kind::{Close, Name, Number, Open, QuoteEnd, QuoteStart, Symbol, Text};
    const STEPS: [&[Kind]; 4] = [
        &[Symbol(b'.'), Name],
        &[Symbol(b'.'), Number],
        &[Open(b'['), Number, Close(b']')],
        &[Open(b'['), QuoteStart, Text, QuoteEnd, Close(b']')],
    ];
    let mut count = 0;
    while let Some(step) = STEPS
        .iter()
        .find(|step| starts_with(&tokens[count..], step))
    {
        count += step.len();
    }
    count
}

fn starts_with(tokens: &[Token], kinds: &[Kind]) -> bool {
    let leading = tokens.iter().take(kinds.len());
    leading.map(|token| &token.kind).eq(kinds)
}
