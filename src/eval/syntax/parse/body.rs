//! Attributes and blocks.

use rustc_hash::FxHashSet;

use super::cursor::{LineBreaks, Parser};
use super::{Layout, compact};
use crate::eval::syntax::tokens::Kind;
use crate::eval::syntax::{Attribute, Block, Body, Fault, SourceText};
use crate::intern;

const ITEM: &str = "an attribute or a block";

/// The names of a body's attributes. Most bodies have so few that looking through them is faster than hashing.
#[derive(Default)]
struct AttributeNames<'a> {
    later: FxHashSet<&'a str>,
}

impl<'a> AttributeNames<'a> {
    const SEARCHED: usize = 32;

    /// Whether `name` is new after the attributes `earlier`.
    fn insert(&mut self, name: &'a str, earlier: &[Attribute]) -> bool {
        let mut first = earlier.iter().take(Self::SEARCHED);
        first.all(|attribute| &*attribute.name != name)
            && (earlier.len() < Self::SEARCHED || self.later.insert(name))
    }
}

impl<'a> Parser<'a> {
    /// `text` is all that the parser reads.
    pub(super) fn whole_body(&mut self, text: &SourceText) -> Result<Body, Fault> {
        let body = self.body(text)?;
        self.expect_end(ITEM)?;
        Ok(body)
    }

    /// Up to a closing brace or the end of the text.
    fn body(&mut self, text: &SourceText) -> Result<Body, Fault> {
        let mut attributes = Vec::new();
        let mut blocks = Vec::new();
        let mut names = AttributeNames::default();
        self.skip_line_breaks();
        while !matches!(self.peek(), None | Some(Kind::Close(b'}'))) {
            let line = self.line();
            let name = self.word(ITEM)?;
            if self.peek() != Some(Kind::Symbol(b'=')) {
                blocks.push(self.block(name, line, text)?);
            } else if names.insert(name, &attributes) {
                attributes.push(self.attribute(name, line, text)?);
            } else {
                return Err(self.fault(format!("`{name}` is set twice")));
            }
            if !matches!(self.peek(), None | Some(Kind::Newline)) {
                return Err(self.expected("the end of the line"));
            }
            self.skip_line_breaks();
        }
        Ok(Body {
            attributes: compact(attributes),
            blocks: compact(blocks),
        })
    }

    /// After its name.
    fn attribute(&mut self, name: &str, line: u32, text: &SourceText) -> Result<Attribute, Fault> {
        self.expect(Kind::Symbol(b'='), "`=`")?;
        let start = self.offset();
        let value = self.expression()?;
        let length = match self.layout {
            Layout::Kept { .. } => self.written_since(start).trim_end().len(),
            Layout::Dropped => 0,
        };
        Ok(Attribute {
            name: intern::shared(name),
            value,
            line,
            source: text.part(start..start + length),
        })
    }

    /// After its first word.
    fn block(&mut self, kind: &str, line: u32, text: &SourceText) -> Result<Block, Fault> {
        let mut labels = Vec::new();
        while self.peek() != Some(Kind::Open(b'{')) {
            labels.push(match self.peek() {
                Some(Kind::QuoteStart) => self.quoted_label()?,
                _ => self.name("`=`, a label or `{`")?,
            });
        }
        Ok(Block {
            kind: intern::shared(kind),
            labels: compact(labels),
            body: self.enclosed(LineBreaks::EndItems, |parser| parser.rest_of_block(text))?,
            line,
        })
    }

    /// A block that stays on one line may hold one attribute and nothing else.
    fn rest_of_block(&mut self, text: &SourceText) -> Result<Body, Fault> {
        if self.peek() != Some(Kind::Name) {
            let opening_line = self.line_in_text();
            let body = self.body(text)?;
            if !self.take(Kind::Close(b'}')) {
                return Err(Fault::syntax(opening_line, "this block is not closed"));
            }
            return Ok(body);
        }
        let line = self.line();
        let name = self.word(ITEM)?;
        let attribute = self.attribute(name, line, text)?;
        self.expect(
            Kind::Close(b'}'),
            "`}`: a block on one line can hold only one attribute",
        )?;
        Ok(Body::of_attribute(attribute))
    }
}
