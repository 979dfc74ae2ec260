//! The strings, references and calls in text that does not parse as a whole.

use std::ops::Range;

use super::lines::Lines;
use super::tokens::{Kind, Token, Tokens};
use super::{Attribute, Expr, Name, json, parse_template, salvage, without_marks};

/// How many bytes are parsed for one item. Nested calls are parsed once for each level.
const MOST_BYTES: usize = 4 << 20;

/// What a parse costs beyond its length, in the same unit.
const BYTES_PER_PARSE: usize = 32;

#[derive(Default)]
pub(super) struct Fragments {
    /// Each is named after the nearest `name =` before it.
    pub(super) attributes: Vec<Attribute>,
    /// The functions whose calls did not parse.
    pub(super) unparsed_calls: Vec<Name>,
    spent_bytes: usize,
}

/// A piece of text that may be an expression.
struct Candidate<'a> {
    range: Range<usize>,
    line: u32,
    attribute: &'a str,
    /// The function's name, when the piece is a call.
    function: Option<String>,
}

impl Fragments {
    pub(super) fn of_native(text: &str) -> Self {
        let mut fragments = Self::default();
        fragments.add_native(text, "", 0);
        fragments
    }

    /// A JSON string that is no template may hold expressions all the same.
    pub(super) fn of_json(text: &str) -> Self {
        let mut fragments = Self::default();
        let mut attribute = String::new();
        for (line, line_text) in (0..).zip(text.lines()) {
            for range in json::strings(line_text) {
                let source = &line_text[range.clone()];
                let string = match serde_json::from_str::<String>(source) {
                    Ok(decoded) => without_marks(&decoded).into_owned(),
                    Err(_) => source.trim_matches('"').to_owned(),
                };
                if !fragments.spend(source) {
                    return fragments;
                }
                match parse_template(&string) {
                    Ok(value) => fragments.add(&attribute, value, line, source),
                    Err(_) => fragments.add_native(&string, &attribute, line),
                }
                if line_text[range.end..].trim_start().starts_with(':') {
                    attribute = string;
                }
            }
        }
        fragments
    }

    /// Whether some were left out because there were too many.
    pub(super) fn is_past_limit(&self) -> bool {
        self.spent_bytes > MOST_BYTES
    }

    fn spend(&mut self, source: &str) -> bool {
        self.spent_bytes += source.len() + BYTES_PER_PARSE;
        !self.is_past_limit()
    }

    fn add(&mut self, attribute: &str, value: Expr, line: u32, source: &str) {
        self.attributes
            .push(Attribute::new(attribute, value, line, source));
    }

    fn add_native(&mut self, text: &str, attribute: &str, first_line: u32) {
        for candidate in candidates(text, attribute) {
            let source = &text[candidate.range];
            if !self.spend(source) {
                return;
            }
            let line = first_line + candidate.line;
            match salvage::expression(source, line) {
                Some(value) => self.add(candidate.attribute, value, line, source),
                None => self
                    .unparsed_calls
                    .extend(candidate.function.map(Name::from)),
            }
        }
    }
}

fn candidates<'a>(text: &'a str, mut attribute: &'a str) -> Vec<Candidate<'a>> {
    let tokens: Vec<Token> = code_tokens(text);
    let ends = ends(&tokens);
    let lines = Lines::of(text);
    let source = |token: &Token| &text[token.range.clone()];
    let mut found = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let mut function = None;
        let last = match token.kind {
            Kind::QuoteStart | Kind::HeredocStart => ends[index].unwrap_or(tokens.len() - 1),
            Kind::Name if starts_term(&tokens[..index]) => {
                let name_end = index + qualifiers(&tokens[index + 1..]);
                match tokens.get(name_end + 1).map(|token| token.kind) {
                    _ if matches!(source(token), "if" | "in") => continue,
                    Some(Kind::Open(b'(')) => {
                        let name: String = tokens[index..=name_end].iter().map(source).collect();
                        function = Some(name.trim_start_matches("core::").to_owned());
                        ends[name_end + 1].unwrap_or(name_end + 1)
                    }
                    Some(Kind::Symbol(b'.') | Kind::Open(b'[')) => {
                        index + steps(&tokens[index + 1..])
                    }
                    Some(Kind::Symbol(b'=')) => {
                        attribute = source(token);
                        continue;
                    }
                    _ => continue,
                }
            }
            _ => continue,
        };
        found.push(Candidate {
            range: token.range.start..tokens[last].range.end,
            line: lines.at(token.range.start),
            attribute,
            function,
        });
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
    let parts = tokens.chunks(QUALIFIER.len());
    QUALIFIER.len()
        * parts
            .take_while(|part| starts_with(part, &QUALIFIER))
            .count()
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
