//! Rewrites native syntax into the part of it that hcl-edit reads as Terraform does.
//!
//! Every byte keeps its offset, so the spans of the parser's tree point into the source.
//!
//! | in the source | for the parser | because the parser |
//! | --- | --- | --- |
//! | comments, and line breaks that end nothing | spaces | refuses some of those breaks, and reads on past some that end an item |
//! | `{ a = 1, b = 2 }` | `[ a , 1, b , 2 ]` | refuses a repeated key, and takes quadratic time to look for one |
//! | a heredoc | a quoted string | may end one too early or too late |
//! | the text of a template | dots | gets indentation wrong, and escapes within directives |
//! | a number | zeros | rounds or refuses large ones |

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::templates::{self, Form};
use super::tokens::{Kind, Token, Tokens};

/// What a text is as a whole.
#[derive(Clone, Copy)]
pub(super) enum Grammar {
    Body,
    /// It must start and end with a byte of layout. These become parentheses, without which the parser allows no layout
    /// around an expression.
    Expression,
    Template,
}

pub(super) struct Respelled {
    pub(super) text: String,
    /// What each run of dots stands for, by the offset at which it starts.
    pub(super) literals: FxHashMap<usize, String>,
}

/// A mistake that the parser would not see in the respelled text.
pub(super) struct Mistake {
    pub(super) offset: usize,
    pub(super) message: &'static str,
}

/// What the tokens being read are inside of.
enum Frame<'a> {
    /// A file or a block. A brace opens a block, except in the value of an attribute.
    Body {
        is_in_value: bool,
    },
    /// Parentheses, brackets, a `for` in braces, an interpolation or a directive: line breaks mean nothing here.
    Free,
    Object(Place),
    Template {
        form: Form,
        tokens: Vec<&'a Token>,
    },
}

/// A place within one item of an object.
#[derive(Clone, Copy)]
enum Place {
    BeforeKey,
    /// A colon ends the key, unless it belongs to a conditional.
    InKey {
        open_conditionals: usize,
    },
    BeforeValue,
    InValue,
}

pub(super) fn respell(source: &str, grammar: Grammar) -> Result<Respelled, Mistake> {
    let (tokens, outermost) = match grammar {
        Grammar::Body => (Tokens::of_code(source), Frame::Body { is_in_value: false }),
        Grammar::Expression => (Tokens::of_code(source), Frame::Free),
        Grammar::Template => (Tokens::of_template(source), Frame::template(Form::Lines)),
    };
    let tokens: Vec<Token> = tokens.collect();
    let mut speller = Speller {
        source,
        bytes: source.as_bytes().to_vec(),
        literals: FxHashMap::default(),
        frames: vec![outermost],
    };
    for (index, token) in tokens.iter().enumerate() {
        let around = Around {
            before: &tokens[..index],
            after: &tokens[index + 1..],
        };
        speller.separate_items(token, around)?;
        speller.token(token, around)?;
    }
    match (grammar, &mut speller.bytes[..]) {
        (Grammar::Expression, [first, .., last]) => {
            *first = b'(';
            *last = b')';
        }
        (Grammar::Template, _) => speller.close_template()?,
        _ => {}
    }
    Ok(Respelled {
        // Only whole tokens were overwritten, so nothing is lost.
        text: String::from_utf8_lossy(&speller.bytes).into_owned(),
        literals: speller.literals,
    })
}

impl Frame<'_> {
    fn template(form: Form) -> Self {
        Self::Template {
            form,
            tokens: Vec::new(),
        }
    }
}

impl Mistake {
    fn at(token: &Token, message: &'static str) -> Self {
        Self {
            offset: token.range.start,
            message,
        }
    }
}

/// The tokens on each side of one.
#[derive(Clone, Copy)]
struct Around<'a> {
    before: &'a [Token],
    after: &'a [Token],
}

impl<'a> Around<'a> {
    /// The kinds of the earlier tokens that are not layout, nearest first.
    fn previous(self) -> impl Iterator<Item = Kind> {
        let code = self.before.iter().rev().filter(|token| !token.is_layout());
        code.map(|token| token.kind)
    }

    /// The first later token that is not layout.
    fn next(self) -> Option<&'a Token> {
        self.after.iter().find(|token| !token.is_layout())
    }

    /// Whether a line break here falls inside an expression, beside an operator.
    fn splits_expression(self) -> bool {
        let mut previous = self.previous();
        let lacks_operand = match (previous.next(), previous.next()) {
            (Some(Kind::Symbol(b'*')), Some(Kind::Symbol(b'.'))) => false,
            (last, _) => matches!(
                last,
                Some(Kind::Symbol(_) | Kind::Operator | Kind::DoubleColon)
            ),
        };
        let next = self.next().map(|token| token.kind);
        lacks_operand || !matches!(next, None | Some(Kind::Name | Kind::Close(_)))
    }
}

struct Speller<'a> {
    source: &'a str,
    bytes: Vec<u8>,
    literals: FxHashMap<usize, String>,
    frames: Vec<Frame<'a>>,
}

impl<'a> Speller<'a> {
    fn written(&self, token: &Token) -> &'a str {
        &self.source[token.range.clone()]
    }

    fn fill(&mut self, range: &Range<usize>, byte: u8) {
        self.bytes[range.clone()].fill(byte);
    }

    /// Writes `byte` over the start of the token, and spaces over the rest.
    fn replace(&mut self, token: &Token, byte: u8) {
        self.fill(&token.range, b' ');
        self.bytes[token.range.start] = byte;
    }

    /// Follows the items of a body or an object, and deals with the line breaks between them.
    fn separate_items(&mut self, token: &Token, around: Around<'_>) -> Result<(), Mistake> {
        let replacement = match (self.frames.last_mut(), token.kind) {
            (Some(Frame::Body { is_in_value: true }), Kind::Newline)
                if around.splits_expression() =>
            {
                return Err(Mistake::at(
                    token,
                    "expected a whole value on this line, and an attribute or a block after it",
                ));
            }
            (
                Some(Frame::Body { is_in_value: false }),
                Kind::Symbol(b'<' | b'>') | Kind::Operator,
            ) => {
                return Err(Mistake::at(token, "expected an attribute or a block"));
            }
            (Some(Frame::Body { is_in_value }), Kind::Newline | Kind::Symbol(b'=')) => {
                *is_in_value = token.kind != Kind::Newline;
                None
            }
            (Some(Frame::Free | Frame::Object(Place::BeforeKey)), Kind::Newline) => Some(b' '),
            (Some(Frame::Object(place)), _) => {
                *place = place.after(token)?;
                let is_separator = matches!(place, Place::BeforeKey | Place::BeforeValue)
                    && matches!(token.kind, Kind::Newline | Kind::Symbol(b'=' | b':'));
                is_separator.then_some(b',')
            }
            _ => None,
        };
        if let Some(byte) = replacement {
            self.replace(token, byte);
        }
        Ok(())
    }

    fn token(&mut self, token: &'a Token, around: Around<'_>) -> Result<(), Mistake> {
        match token.kind {
            Kind::Comment => self.fill(&token.range, b' '),
            Kind::Number => self.number(token, around)?,
            Kind::Open(b'{') => self.open_brace(token, around),
            Kind::Open(_) => self.frames.push(Frame::Free),
            Kind::Close(bracket) => self.close_bracket(token, bracket)?,
            Kind::QuoteStart => self.frames.push(Frame::template(Form::Quoted)),
            Kind::QuoteEnd if token.range.is_empty() => {
                return Err(Mistake::at(token, "a quote is not closed"));
            }
            Kind::QuoteEnd => self.close_template()?,
            Kind::HeredocStart => self.open_heredoc(token),
            Kind::HeredocEnd => {
                self.replace(token, b'"');
                self.close_template()?;
            }
            Kind::Text => self.add_to_template(token),
            Kind::SequenceStart => {
                self.add_to_template(token);
                self.frames.push(Frame::Free);
            }
            Kind::SequenceEnd => {
                self.frames.pop();
                self.add_to_template(token);
            }
            _ => {}
        }
        Ok(())
    }

    fn number(&mut self, token: &Token, around: Around<'_>) -> Result<(), Mistake> {
        let written = self.written(token);
        if around.previous().next() == Some(Kind::Symbol(b'.')) {
            // The index in `a.0` is taken from the parser, which refuses leading zeros there.
            let digits = written.trim_start_matches('0').len().max(1);
            self.fill(&(token.range.start..token.range.end - digits), b' ');
        } else if written.parse::<f64>().is_ok() {
            self.fill(&token.range, b'0');
        } else {
            return Err(Mistake::at(token, "invalid number"));
        }
        Ok(())
    }

    fn open_brace(&mut self, token: &Token, around: Around<'_>) {
        let frame = if let Some(Frame::Body { is_in_value: false }) = self.frames.last() {
            Frame::Body { is_in_value: false }
        } else if around
            .next()
            .is_some_and(|token| self.written(token) == "for")
        {
            Frame::Free
        } else {
            self.replace(token, b'[');
            Frame::Object(Place::BeforeKey)
        };
        self.frames.push(frame);
    }

    fn close_bracket(&mut self, token: &Token, bracket: u8) -> Result<(), Mistake> {
        if self.frames.len() == 1 {
            return Err(Mistake::at(token, "this bracket closes nothing"));
        }
        if let Some(Frame::Object(_)) = self.frames.pop() {
            if bracket != b'}' {
                return Err(Mistake::at(token, "expected `}`"));
            }
            self.replace(token, b']');
        }
        Ok(())
    }

    /// The quote takes the place of the line break, so that the text follows it at once.
    fn open_heredoc(&mut self, token: &Token) {
        self.fill(&token.range, b' ');
        self.bytes[token.range.end - 1] = b'"';
        let form = if self.written(token).starts_with("<<-") {
            Form::IndentedLines
        } else {
            Form::Lines
        };
        self.frames.push(Frame::template(form));
    }

    fn add_to_template(&mut self, token: &'a Token) {
        if let Some(Frame::Template { tokens, .. }) = self.frames.last_mut() {
            tokens.push(token);
        }
    }

    fn close_template(&mut self) -> Result<(), Mistake> {
        let Some(Frame::Template { form, tokens }) = self.frames.pop() else {
            return Ok(());
        };
        // The parser reads a plain string correctly, and one may be a block's label.
        if form == Form::Quoted && tokens.len() <= 1 {
            return Ok(());
        }
        let literals =
            templates::literals(self.source, form, &tokens).map_err(|offset| Mistake {
                offset,
                message: "invalid escape sequence",
            })?;
        for literal in literals {
            self.literals.insert(literal.start, literal.text);
        }
        for token in tokens {
            if token.kind == Kind::Text {
                self.fill(&token.range, b'.');
            }
        }
        Ok(())
    }
}

impl Place {
    fn after(self, token: &Token) -> Result<Self, Mistake> {
        let ends_item = matches!(
            token.kind,
            Kind::Newline | Kind::Symbol(b',') | Kind::Close(_)
        );
        let in_key = |open_conditionals| Self::InKey { open_conditionals };
        Ok(match (self, token.kind) {
            (_, Kind::Space | Kind::Comment) => self,
            (Self::BeforeKey, Kind::Close(_)) => self,
            (Self::InValue, _) if ends_item => Self::BeforeKey,
            _ if ends_item => {
                return Err(Mistake::at(token, "expected a key, `=` and a value"));
            }
            (Self::BeforeKey, _) => in_key(0),
            (
                Self::InKey {
                    open_conditionals: 0,
                },
                Kind::Symbol(b'=' | b':'),
            ) => Self::BeforeValue,
            (Self::InKey { open_conditionals }, Kind::Symbol(b':')) => {
                in_key(open_conditionals - 1)
            }
            (Self::InKey { open_conditionals }, Kind::Symbol(b'?')) => {
                in_key(open_conditionals + 1)
            }
            (Self::InKey { .. }, _) => self,
            (Self::BeforeValue | Self::InValue, _) => Self::InValue,
        })
    }
}
