//! Reads an item that holds only plain data and references, such as a backend or a module call, without the parser.
//!
//! Nearly every root has some with a text of their own, and parsing those was a third of the run. At anything else, such
//! as a template or an operator, this gives up, so it needs to know only what is certainly valid.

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
    reader.body(0).filter(|_| reader.rest.is_empty())
}

struct Reader<'a> {
    rest: &'a str,
    line: u32,
}

impl<'a> Reader<'a> {
    fn take_while(&mut self, is_taken: impl Fn(u8) -> bool) -> Option<&'a str> {
        let taken;
        (taken, self.rest) = self
            .rest
            .split_at_checked(self.rest.bytes().take_while(|byte| is_taken(*byte)).count())?;
        Some(taken)
    }

    /// Passes over spaces, and then over `mark` if it is next.
    fn take(&mut self, mark: char) -> bool {
        self.take_while(|byte| byte == b' ');
        self.rest
            .strip_prefix(mark)
            .map(|rest| self.rest = rest)
            .is_some()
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
        let text = self.take_while(|byte| {
            matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\' | b'$' | b'%')
        })?;
        self.take('"').then_some(text)
    }

    fn body(&mut self, depth: usize) -> Option<Body> {
        let mut body = Body::default();
        self.take_newlines();
        while !self.rest.is_empty() && !self.rest.starts_with('}') {
            let (line, name) = (self.line, self.word()?);
            let source = self.rest;
            if self.take('=') {
                let value = self.value(depth)?;
                if body.attributes.len() == MOST_ATTRIBUTES || body.attribute(name).is_some() {
                    return None;
                }
                body.attributes.push(Attribute::new(
                    name,
                    value,
                    line,
                    &source[..source.len() - self.rest.len()],
                ));
            } else {
                let mut labels = Vec::new();
                while self.take('"') {
                    labels.push(self.string()?.into());
                }
                let is_open = depth < DEEPEST
                    && self.take('{')
                    && (self.take_newlines() || self.rest.starts_with('}'));
                let inner = is_open
                    .then(|| self.body(depth + 1))?
                    .filter(|_| self.take('}'))?;
                body.blocks.push(Block {
                    kind: name.into(),
                    labels,
                    body: inner,
                    line,
                });
            }
            if !self.take_newlines() && !self.rest.is_empty() {
                return None;
            }
        }
        body.attributes.shrink_to_fit();
        body.blocks.shrink_to_fit();
        Some(body)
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
            let digits = self.take_while(|byte| byte.is_ascii_digit())?;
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
        self.take('=')
            .then(|| Some((Expr::text(key), self.value(depth)?)))?
    }

    fn reference(&mut self) -> Option<Expr> {
        let (root, mut steps) = (self.word()?, Vec::new());
        if KEYWORDS.contains(&root) {
            return root
                .parse()
                .ok()
                .map(|flag| Expr::Literal(Value::Bool(flag)));
        }
        while let Some(rest) = self.rest.strip_prefix('.') {
            self.rest = rest;
            steps.push(Step::Attribute(self.word()?.into()));
        }
        (!steps.is_empty()).then(|| Expr::Traversal(Box::new(Expr::Variable(root.into())), steps))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::lower::Layout;
    use super::super::parse::parse_body;
    use super::body;

    const BLOCK: &str = "a \"b\" {\n  c = \"../d\"\n\n  e {}\n  f = [\n    \"g\", \"h\",\n  ]\n  i {\n    j = true\n    k = { l = 1, \"m\" = n.o\n p = [{}] }\n  }\n}\n";

    #[test]
    fn a_plain_block_needs_no_parser() {
        assert_eq!(body(BLOCK), Some(parse_body(BLOCK, Layout::KEPT).unwrap()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5_000, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn what_it_accepts_the_parser_reads_alike(at in 0..BLOCK.len() - 2, cut in 0..3_usize, added in "[ac1 \n\"{}\\[\\],=$#.\\\\]{0,2}") {
            let text = [&BLOCK[..at], &added, &BLOCK[at + cut..]].concat();
            if let Some(read) = body(&text) {
                prop_assert_eq!(Ok(read), parse_body(&text, Layout::KEPT));
            }
        }
    }
}
