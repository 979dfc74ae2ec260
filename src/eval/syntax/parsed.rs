//! What comes of parsing one item, whether or not it is valid.

use super::fragments::Fragments;
use super::parse::Layout;
use super::{Attribute, Block, Body, Name, SourceText, parse, salvage};
use crate::eval::{HOLE, LossCause};
use crate::limits;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fault {
    /// From 0 at the start of the item.
    pub(crate) line: u32,
    pub(crate) message: String,
    /// The text may be valid, but is past what we parse.
    pub(crate) is_limit: bool,
}

impl Fault {
    pub(super) fn syntax(line: u32, message: impl Into<String>) -> Self {
        Self {
            line,
            message: message.into(),
            is_limit: false,
        }
    }

    /// Why a value in the faulty text is lost.
    pub(crate) fn cause(&self) -> LossCause {
        if self.is_limit {
            LossCause::Limit("the size or depth of a block")
        } else {
            LossCause::Syntax
        }
    }

    pub(super) fn too_large() -> Self {
        Self {
            line: 0,
            message: format!("this block has more than {} MiB", limits::ITEM_BYTES >> 20),
            is_limit: true,
        }
    }

    /// In generated text, a hole in the name of an attribute or a block may hide any of them.
    pub(super) fn of_unknown_name(body: &Body) -> Option<Self> {
        let attributes = body.attributes.iter().map(|one| (&one.name, one.line));
        let blocks = body.blocks.iter().map(|one| (&one.kind, one.line));
        for (name, line) in attributes.chain(blocks) {
            if name.contains(HOLE) {
                return Some(Self::syntax(line, "a name here is not known"));
            }
        }
        let mut inner = body.blocks.iter().map(|block| &block.body);
        inner.find_map(Self::of_unknown_name)
    }

    /// The same fault, with its line counted so that the text starts on `first_line`.
    pub(super) fn counted_from(self, first_line: u32) -> Self {
        Self {
            line: first_line + self.line,
            ..self
        }
    }
}

/// One top-level block or attribute.
#[derive(Debug, Default)]
pub(crate) struct Parsed {
    /// Holds just the item. After a fault, as much of it as could be made out.
    pub(crate) body: Body,
    pub(crate) fault: Option<Fault>,
    /// After a fault, each string, reference and call in the text that parses on its own.
    /// Each is named after the nearest `name =` before it.
    pub(crate) fragments: Vec<Attribute>,
    /// After a fault, the functions whose calls did not parse on their own.
    pub(crate) unparsed_calls: Vec<Name>,
}

impl Parsed {
    pub(super) fn of_native(text: &SourceText) -> Self {
        let fault = match parse::body(text, Layout::KEPT) {
            Ok(body) => return Self::whole(body),
            Err(fault) => fault,
        };
        if text.len() <= limits::ITEM_BYTES && text.lines().count() <= salvage::MOST_LINES {
            return Self::broken(salvage::body(text), fault, Fragments::of_native(text));
        }
        // The first line still says what kind of item this is.
        let header = salvage::body(text.lines().next().unwrap_or_default());
        let fault = Fault {
            is_limit: true,
            ..fault
        };
        Self::broken(header, fault, Fragments::default())
    }

    pub(super) fn whole(body: Body) -> Self {
        Self {
            body,
            ..Self::default()
        }
    }

    pub(super) fn broken(body: Body, mut fault: Fault, fragments: Fragments) -> Self {
        fault.is_limit |= fragments.is_past_limit();
        Self {
            body,
            fault: Some(fault),
            fragments: fragments.attributes,
            unparsed_calls: fragments.unparsed_calls,
        }
    }

    pub(crate) fn block(&self) -> Option<&Block> {
        self.body.blocks.first()
    }
}
