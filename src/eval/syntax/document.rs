//! A file as a list of top-level items, each parsed when it is first needed.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use super::mask::Mask;
use super::parse::Layout;
use super::split::{Entry, Split};
use super::{Body, Fault, Parsed, Schema, Syntax, json, parse, without_marks};
use super::{ParseCache, SourceText};

pub(crate) struct Document {
    text: SourceText,
    form: Form,
    entries: Box<[Entry]>,
    /// What is wrong with the file as a whole, with its line counted from 1.
    whole_fault: Option<Fault>,
    first_fault: OnceLock<Option<Fault>>,
    /// Among those that have been parsed, here or in a scratch copy.
    has_broken_item: Arc<AtomicBool>,
    cache: Arc<ParseCache>,
}

#[derive(Clone, Copy)]
enum Form {
    Native,
    /// The text has its markers hidden by the mask.
    Json(&'static Schema, Mask),
    /// Made from part of another document's tree.
    Nested,
}

/// A top-level block or attribute.
#[derive(Clone, Copy)]
pub(crate) struct Item<'a> {
    document: &'a Document,
    entry: &'a Entry,
}

impl Document {
    /// A file as it is stored.
    pub(crate) fn new(bytes: &[u8], syntax: Syntax, cache: &Arc<ParseCache>) -> Self {
        // The strict check is much faster than the lossy conversion, and nearly always passes.
        let text = match std::str::from_utf8(bytes) {
            Ok(text) => text.into(),
            Err(_) => String::from_utf8_lossy(bytes),
        };
        let text = without_marks(&text);
        if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            let fault = Fault::syntax(0, "it is saved as UTF-16 and must be UTF-8");
            let split = Split {
                entries: Vec::new(),
                fault: Some(fault),
            };
            return Self::of_split(&text, Form::Native, split, cache);
        }
        Self::generated(&text, syntax, cache)
    }

    /// Text that evaluation made, which may hold holes and the checkout's marker.
    pub(crate) fn generated(text: &str, syntax: Syntax, cache: &Arc<ParseCache>) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        let schema = match syntax {
            Syntax::Native => {
                return Self::of_split(text, Form::Native, Split::of_native(text), cache);
            }
            Syntax::Json(schema) => schema,
            Syntax::JsonData => &json::DATA,
        };
        let mask = Mask::for_text(text);
        let quoted = json::with_holes_quoted(text);
        let text = mask.hide(&quoted);
        let split = Split::of_json(&text, schema, mask);
        Self::of_split(&text, Form::Json(schema, mask), split, cache)
    }

    fn of_split(text: &str, form: Form, split: Split, cache: &Arc<ParseCache>) -> Self {
        let mut trees = split.entries.iter().filter_map(|entry| entry.parsed.get());
        Self {
            has_broken_item: Arc::new(trees.any(|tree| tree.fault.is_some()).into()),
            text: text.into(),
            form,
            entries: split.entries.into(),
            whole_fault: split.fault.map(|fault| fault.counted_from(1)),
            first_fault: OnceLock::new(),
            cache: cache.clone(),
        }
    }

    /// The same file with trees of its own, which are freed with it.
    pub(crate) fn scratch_copy(&self) -> Self {
        Self {
            text: self.text.clone(),
            form: self.form,
            entries: self.entries.clone(),
            whole_fault: self.whole_fault.clone(),
            first_fault: OnceLock::new(),
            has_broken_item: self.has_broken_item.clone(),
            cache: self.cache.clone(),
        }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn items(&self) -> impl DoubleEndedIterator<Item = Item<'_>> + ExactSizeIterator {
        self.entries.iter().map(|entry| Item {
            document: self,
            entry,
        })
    }

    pub(crate) fn item(&self, index: usize) -> Option<Item<'_>> {
        self.entries.get(index).map(|entry| Item {
            document: self,
            entry,
        })
    }

    /// What keeps the file from being split into items with certainty, with its line counted from 1.
    pub(crate) fn whole_fault(&self) -> Option<&Fault> {
        self.whole_fault.as_ref()
    }

    /// The first thing wrong with the file, with its line counted from 1. This parses all of it.
    pub(crate) fn fault(&self) -> Option<&Fault> {
        self.whole_fault().or_else(|| {
            self.first_fault
                .get_or_init(|| self.items().find_map(Item::fault))
                .as_ref()
        })
    }

    /// Whether splitting the file, or parsing the items that were asked for, has found a fault. This parses nothing.
    pub(crate) fn has_shown_fault(&self) -> bool {
        self.whole_fault.is_some() || self.has_broken_item.load(Ordering::Relaxed)
    }

    /// Whether the two differ in nothing but comments and layout.
    pub(crate) fn means_the_same_as(&self, other: &Self) -> bool {
        self.meaning()
            .is_some_and(|meaning| Some(meaning) == other.meaning())
    }

    /// Each item's tree without lines or source text. `None` when the file does not parse.
    pub(crate) fn meaning(&self) -> Option<Vec<Body>> {
        if self.whole_fault.is_some() {
            return None;
        }
        match self.form {
            Form::Native => self.items().map(Item::meaning).collect(),
            Form::Json(..) if self.fault().is_some() => None,
            Form::Json(schema, mask) => {
                let items = json::items(&self.text, schema, mask, Layout::Dropped).ok()?;
                Some(items.into_iter().map(|item| item.body).collect())
            }
            Form::Nested => None,
        }
    }
}

impl<'a> Item<'a> {
    pub(crate) fn text(self) -> &'a str {
        &self.document.text[self.entry.range.start as usize..self.entry.range.end as usize]
    }

    /// Whether [`text`](Self::text) is native syntax and exactly this item's source.
    pub(crate) fn is_plain_text(self) -> bool {
        matches!(self.document.form, Form::Native)
    }

    /// With its line counted from 1 at the start of the file.
    fn fault(self) -> Option<Fault> {
        let fault = match self.entry.parsed.get() {
            Some(parsed) => parsed.fault.clone()?,
            None => parse::body(&self.source(), Layout::KEPT).err()?,
        };
        Some(fault.counted_from(self.line()))
    }

    pub(crate) fn meaning(self) -> Option<Body> {
        parse::body(&self.source(), Layout::Dropped).ok()
    }

    /// From 1. Lines inside the item count on from here.
    pub(crate) fn line(self) -> u32 {
        self.entry.line
    }

    pub(crate) fn parsed(self) -> &'a Parsed {
        self.entry.parsed.get_or_init(|| {
            let parsed = self.document.cache.parse(&self.source());
            if parsed.fault.is_some() {
                self.document.has_broken_item.store(true, Ordering::Relaxed);
            }
            parsed
        })
    }

    fn source(self) -> SourceText {
        let range = &self.entry.range;
        self.document
            .text
            .part(range.start as usize..range.end as usize)
    }

    /// `body`, which is nested in this item, as a document. Its items keep this one's text and line.
    pub(crate) fn nested_document(self, body: &Body) -> Document {
        let attributes = body.attributes.iter().cloned().map(Body::of_attribute);
        let blocks = body.blocks.iter().cloned().map(Body::of_block);
        let range = 0..self.text().len();
        let entries = attributes
            .chain(blocks)
            .map(|body| Entry::of_tree(range.clone(), self.line(), Parsed::whole(body)));
        let split = Split {
            entries: entries.collect(),
            fault: None,
        };
        Document::of_split(self.text(), Form::Nested, split, &self.document.cache)
    }

    /// The block's type or the attribute's name.
    #[inline]
    pub(crate) fn kind(self) -> &'a str {
        if self.is_plain_text() {
            let start = self.entry.range.start as usize;
            return &self.document.text[start..start + usize::from(self.entry.kind_length)];
        }
        self.parsed_kind()
    }

    /// As comparing [`Self::kind`], but most items are told apart without touching their text.
    #[inline]
    pub(crate) fn is_of_kind(self, kind: &str) -> bool {
        let may_be = !self.is_plain_text() || usize::from(self.entry.kind_length) == kind.len();
        may_be && self.kind() == kind
    }

    fn parsed_kind(self) -> &'a str {
        let Body { attributes, blocks } = &self.parsed().body;
        match (blocks.first(), attributes.first()) {
            (Some(block), _) => &block.kind,
            (None, Some(attribute)) => &attribute.name,
            (None, None) => "",
        }
    }

    /// The block's first label, or nothing. A plain one is read without parsing.
    pub(crate) fn label(self) -> &'a str {
        match &self.entry.label {
            Some(label) => &self.text()[label.start.into()..label.end.into()],
            None => self.parsed().block().map_or("", |block| block.label()),
        }
    }
}
