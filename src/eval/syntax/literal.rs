//! Reads a block that holds nothing but plain strings, such as a backend or a dependency, without the parser.
//!
//! Nearly every root has one with a text of its own, and parsing those was a fifth of the run. At anything unusual this
//! gives up, so it needs to know only what is certainly valid.

use super::{Attribute, Block, Body, Expr};
use crate::eval::Value;

const DEEPEST: usize = 4;
const MOST_ATTRIBUTES: usize = 32;

pub(super) fn body(text: &str) -> Option<Body> {
    let mut reader = Reader { rest: text, line: 0 };
    reader.body(0).filter(|_| reader.rest.is_empty())
}

struct Reader<'a> {
    rest: &'a str,
    line: u32,
}

impl<'a> Reader<'a> {
    fn take_while(&mut self, is_taken: impl Fn(u8) -> bool) -> Option<&'a str> {
        let taken;
        (taken, self.rest) =
            self.rest.split_at_checked(self.rest.bytes().take_while(|byte| is_taken(*byte)).count())?;
        Some(taken)
    }

    /// Passes over spaces, and then over `mark` if it is next.
    fn take(&mut self, mark: char) -> bool {
        self.rest = self.rest.trim_start_matches(' ');
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    /// Whether it passed the end of a line.
    fn take_newlines(&mut self) -> bool {
        let before = self.line;
        while self.take('\n') {
            self.line += 1;
        }
        self.line > before
    }

    fn word(&mut self) -> Option<&'a str> {
        let word = self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        word.filter(|word| word.starts_with(|c: char| c.is_ascii_alphabetic()))
    }

    /// After its opening quote.
    fn string(&mut self) -> Option<&'a str> {
        let text =
            self.take_while(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\' | b'$' | b'%'))?;
        self.take('"').then_some(text)
    }

    fn body(&mut self, depth: usize) -> Option<Body> {
        let mut body = Body::default();
        self.take_newlines();
        while !self.rest.is_empty() && !self.rest.starts_with('}') {
            let (line, name) = (self.line, self.word()?);
            let source = self.rest;
            if self.take('=') {
                let value = self.value()?;
                if body.attributes.len() == MOST_ATTRIBUTES || body.attribute(name).is_some() {
                    return None;
                }
                body.attributes.push(Attribute::new(name, value, line, &source[..source.len() - self.rest.len()]));
            } else {
                let mut labels = Vec::new();
                while self.take('"') {
                    labels.push(self.string()?.into());
                }
                let is_open = depth < DEEPEST && self.take('{') && (self.take_newlines() || self.rest.starts_with('}'));
                let inner = is_open.then(|| self.body(depth + 1))?.filter(|_| self.take('}'))?;
                body.blocks.push(Block { kind: name.into(), labels, body: inner, line });
            }
            if !self.take_newlines() && !self.rest.is_empty() {
                return None;
            }
        }
        body.attributes.shrink_to_fit();
        body.blocks.shrink_to_fit();
        Some(body)
    }

    fn value(&mut self) -> Option<Expr> {
        if self.take('"') {
            return self.string().map(Expr::text);
        }
        if !self.take('[') {
            return Some(Expr::Literal(Value::Bool(self.word()?.parse().ok()?)));
        }
        let mut items = Vec::new();
        loop {
            self.take_newlines();
            if !self.take('"') {
                break;
            }
            items.push(Expr::text(self.string()?));
            self.take_newlines();
            if !self.take(',') {
                break;
            }
        }
        self.take(']').then_some(Expr::Tuple(items))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::parse::parse_body;
    use super::body;

    const BLOCK: &str =
        "a \"b\" {\n  c = \"../d\"\n\n  e {}\n  f = [\n    \"g\", \"h\",\n  ]\n  i {\n    j = true\n  }\n}\n";

    #[test]
    fn a_plain_block_needs_no_parser() {
        assert_eq!(body(BLOCK), Some(parse_body(BLOCK, true).unwrap()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5_000, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn what_it_accepts_the_parser_reads_alike(at in 0..BLOCK.len() - 2, cut in 0..3_usize, added in "[ac1 \n\"{}\\[\\],=$#\\\\]{0,2}") {
            let text = [&BLOCK[..at], &added, &BLOCK[at + cut..]].concat();
            if let Some(read) = body(&text) {
                prop_assert_eq!(Ok(read), parse_body(&text, true));
            }
        }
    }
}
