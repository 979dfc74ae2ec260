//! Reads an item that holds only plain data and references, without the parser.
//!
//! Nearly every root has such items with a text of their own, and parsing them would take a third of a run. This gives
//! up at anything else, such as a template or an operator, so it needs to know only what is certainly valid.

use super::{Attribute, Block, Body, Expr, Step};
use crate::eval::Value;

const DEEPEST: usize = 8;
const MOST_ATTRIBUTES: usize = 64;
/// Longer text may be past a limit, which the parser's side checks.
const LONGEST: usize = 8_000;

const KEYWORDS: [&str; 4] = ["true", "false", "null", "for"];

pub(super) fn body(text: &str) -> Option<Body> {
    if text.len() > LONGEST || memchr::memchr(b'(', text.as_bytes()).is_some() {
        return None;
    }
    let mut reader = Reader {
        rest: text,
        line: 0,
    };
    let body = reader.body(0)?;
    reader.rest.is_empty().then_some(body)
}

struct Reader<'a> {
    rest: &'a str,
    line: u32,
}

impl<'a> Reader<'a> {
    /// `is_taken` must accept only ASCII.
    fn take_while(&mut self, is_taken: impl Fn(&u8) -> bool) -> &'a str {
        let (taken, rest) = self
            .rest
            .split_at(self.rest.bytes().take_while(is_taken).count());
        self.rest = rest;
        taken
    }

    fn skip_spaces(&mut self) {
        self.rest = self.rest.trim_start_matches(' ');
    }

    /// Passes over spaces, and then over `mark` if it is next.
    fn take(&mut self, mark: char) -> bool {
        self.skip_spaces();
        let Some(rest) = self.rest.strip_prefix(mark) else {
            return false;
        };
        self.rest = rest;
        true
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
        let word = self.take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
        word.starts_with(|c: char| c.is_ascii_alphabetic())
            .then_some(word)
    }

    /// After its opening quote.
    fn string(&mut self) -> Option<&'a str> {
        let text = self.take_while(|byte| {
            matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\' | b'$' | b'%')
        });
        self.take('"').then_some(text)
    }

    fn body(&mut self, depth: usize) -> Option<Body> {
        let mut body = Body::default();
        self.take_newlines();
        while !self.rest.is_empty() && !self.rest.starts_with('}') {
            let name = self.word()?;
            if !self.take('=') {
                body.blocks.push(self.block(name, depth)?);
            } else if body.attributes.len() < MOST_ATTRIBUTES && body.attribute(name).is_none() {
                body.attributes.push(self.attribute(name, depth)?);
            } else {
                return None;
            }
            if !self.take_newlines() && !self.rest.is_empty() {
                return None;
            }
        }
        body.shrink_to_fit();
        Some(body)
    }

    /// After its `=`.
    fn attribute(&mut self, name: &str, depth: usize) -> Option<Attribute> {
        self.skip_spaces();
        let line = self.line;
        let from_value = self.rest;
        let value = self.value(depth)?;
        let source = &from_value[..from_value.len() - self.rest.len()];
        Some(Attribute::new(name, value, line, source))
    }

    /// After its first word.
    fn block(&mut self, kind: &str, depth: usize) -> Option<Block> {
        let line = self.line;
        let mut labels = Vec::new();
        while self.take('"') {
            labels.push(self.string()?.into());
        }
        if depth >= DEEPEST || !self.take('{') {
            return None;
        }
        // A block on one line has rules of its own, unless it is empty.
        if !self.take_newlines() && !self.rest.starts_with('}') {
            return None;
        }
        let body = self.body(depth + 1)?;
        if !self.take('}') {
            return None;
        }
        Some(Block {
            kind: kind.into(),
            labels,
            body,
            line,
        })
    }

    fn value(&mut self, depth: usize) -> Option<Expr> {
        let line = self.line;
        if depth > DEEPEST {
            None
        } else if self.take('"') {
            self.string().map(Expr::text)
        } else if self.take('[') {
            self.items(']', |reader| reader.value(depth + 1))
                .map(Expr::Tuple)
        } else if self.take('{') {
            Some(Expr::Object {
                items: self.items('}', |reader| reader.entry(depth + 1))?,
                line,
            })
        } else if self.rest.starts_with(|c: char| c.is_ascii_digit()) {
            let digits = self.take_while(u8::is_ascii_digit);
            Some(Expr::Literal(Value::Number(
                digits.parse::<u32>().ok()?.into(),
            )))
        } else {
            self.reference()
        }
    }

    /// Up to `closer`. Commas part them, and in an object so do the ends of lines.
    fn items<T>(&mut self, closer: char, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        loop {
            self.take_newlines();
            if self.take(closer) {
                return Some(items);
            }
            items.push(item(self)?);
            let is_parted = self.take(',') || (self.take_newlines() && closer == '}');
            if !is_parted {
                return self.take(closer).then_some(items);
            }
        }
    }

    fn entry(&mut self, depth: usize) -> Option<(Expr, Expr)> {
        let key = if self.take('"') {
            self.string()?
        } else {
            self.word().filter(|word| !KEYWORDS.contains(word))?
        };
        if !self.take('=') {
            return None;
        }
        Some((Expr::text(key), self.value(depth)?))
    }

    fn reference(&mut self) -> Option<Expr> {
        let root = self.word()?;
        if KEYWORDS.contains(&root) {
            return Some(Expr::Literal(Value::Bool(root.parse().ok()?)));
        }
        let mut steps = Vec::new();
        while let Some(rest) = self.rest.strip_prefix('.') {
            self.rest = rest;
            steps.push(Step::Attribute(self.word()?.into()));
        }
        if steps.is_empty() {
            return None;
        }
        Some(Expr::Traversal(
            Box::new(Expr::Variable(root.into())),
            steps,
        ))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::lower::Layout;
    use super::super::parse;
    use super::body;

    const BLOCK: &str = "a \"b\" {\n  c = \"../d\"\n\n  e {}\n  f = [\n    \"g\", \"h\",\n  ]\n  i {\n    j = true\n    k = { l = 1, \"m\" = n.o\n p = [{}] }\n  }\n}\n";

    #[test]
    fn a_plain_block_needs_no_parser() {
        assert_eq!(body(BLOCK), Some(parse::body(BLOCK, Layout::KEPT).unwrap()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5_000, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn what_it_accepts_the_parser_reads_alike(at in 0..BLOCK.len() - 2, cut in 0..3_usize, added in "[ac1 \n\"{}\\[\\],=$#.\\\\]{0,2}") {
            let text = [&BLOCK[..at], &added, &BLOCK[at + cut..]].concat();
            if let Some(read) = body(&text) {
                prop_assert_eq!(Ok(read), parse::body(&text, Layout::KEPT));
            }
        }
    }
}
