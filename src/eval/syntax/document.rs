//! A file as a list of top-level items, each parsed when it is first needed.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::fragments::Fragments;
use super::lines::Lines;
use super::lower::Layout;
use super::marks::Mask;
use super::parsed::native_body;
use super::tokens::is_name_byte;
use super::{Body, Fault, Hints, Parsed, Schema, Syntax, json, parse, scan, without_marks};
use crate::memo::Memo;

/// Items by their text. Thousands of files repeat the same `include` or `terraform` block.
#[derive(Default)]
pub(crate) struct ParseCache {
    parsed: Memo<Box<str>, Arc<Parsed>>,
}

pub(crate) struct Document {
    text: Box<str>,
    form: Form,
    entries: Box<[Entry]>,
    /// What is wrong with the file as a whole, with its line counted from 1.
    whole_fault: Option<Fault>,
    first_fault: OnceLock<Option<Fault>>,
    cache: Arc<ParseCache>,
}

#[derive(Clone, Copy)]
enum Form {
    Native,
    /// The text has its marks hidden by the mask.
    Json(&'static Schema, Mask),
    /// Made from part of another document's tree.
    Nested,
}

struct Entry {
    range: Range<u32>,
    line: u32,
    /// The length of its first word.
    kind_length: u16,
    /// Where in it the first label is, when that is a plain quoted name.
    label: Option<Range<u8>>,
    hints: Hints,
    parsed: OnceLock<Arc<Parsed>>,
}

/// A top-level block or attribute.
#[derive(Clone, Copy)]
pub(crate) struct Item<'a> {
    document: &'a Document,
    entry: &'a Entry,
}

impl Entry {
    /// `parsed` is given for an item that is not to be parsed from its own text later.
    fn new(text: &str, range: Range<usize>, line: u32, parsed: Option<Parsed>) -> Self {
        let own = &text[range.clone()];
        Self {
            range: range.start as u32..range.end as u32,
            line,
            kind_length: first_name(own).len().try_into().unwrap_or(0),
            label: plain_label(own),
            hints: Hints::of(own),
            parsed: parsed.map_or_else(OnceLock::new, |parsed| Arc::new(parsed).into()),
        }
    }
}

/// The items of a file, and what is wrong with it as a whole.
type Split = (Vec<Entry>, Option<Fault>);

fn split_native(text: &str) -> Split {
    let (ranges, whole_fault) = match scan::items(text) {
        Ok(ranges) => (ranges, None),
        Err(offset) => (scan::items_by_margin(text), Some(unpaired(text, offset))),
    };
    let mut entries = Vec::with_capacity(ranges.len());
    let mut line = 1;
    let mut counted = 0;
    for range in ranges {
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..range.start]).count() as u32;
        counted = range.start;
        entries.push(Entry::new(text, range, line, None));
    }
    (entries, whole_fault)
}

/// The parser's message is more precise than ours, when it has one.
fn unpaired(text: &str, offset: usize) -> Fault {
    match native_body(text) {
        Err(fault) if !fault.is_limit => fault,
        _ => Fault::syntax(
            Lines::of(text).at(offset),
            "a quote or bracket is not closed",
        ),
    }
}

fn split_json(text: &str, schema: &Schema, mask: Mask) -> Split {
    match json::items(text, schema, mask, Layout::KEPT) {
        Ok(items) => {
            let lines = Lines::of(text);
            let entries = items.into_iter().map(|item| {
                let line = lines.at(item.range.start) + 1;
                let parsed = match Fault::of_unknown_name(&item.body) {
                    Some(fault) => {
                        let own = mask.reveal(&text[item.range.clone()]);
                        Parsed::broken(item.body, fault, Fragments::of_json(&own))
                    }
                    None => Parsed::whole(item.body),
                };
                Entry::new(text, item.range, line, Some(parsed))
            });
            (entries.collect(), None)
        }
        Err(fault) => {
            let fragments = Fragments::of_json(&mask.reveal(text));
            let parsed = Parsed::broken(Body::default(), fault, fragments);
            let fault = parsed.fault.clone();
            (
                vec![Entry::new(text, 0..text.len(), 1, Some(parsed))],
                fault,
            )
        }
    }
}

impl Document {
    /// A file as it is stored.
    pub(crate) fn new(bytes: &[u8], syntax: Syntax, cache: &Arc<ParseCache>) -> Self {
        let text = match std::str::from_utf8(bytes) {
            Ok(text) => text.into(),
            Err(_) => String::from_utf8_lossy(bytes),
        };
        let text = without_marks(&text);
        if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            let fault = Fault::syntax(0, "it is saved as UTF-16, not UTF-8");
            return Self::of_split(&text, Form::Native, (Vec::new(), Some(fault)), cache);
        }
        Self::generated(&text, syntax, cache)
    }

    /// Text that evaluation made, which may hold holes and the checkout's mark.
    pub(crate) fn generated(text: &str, syntax: Syntax, cache: &Arc<ParseCache>) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        let schema = match syntax {
            Syntax::Native => return Self::of_split(text, Form::Native, split_native(text), cache),
            Syntax::Json(schema) => schema,
            Syntax::JsonData => &json::DATA,
        };
        let mask = Mask::for_text(text);
        let quoted = json::with_holes_quoted(text);
        let text = mask.hide(&quoted);
        let split = split_json(&text, schema, mask);
        Self::of_split(&text, Form::Json(schema, mask), split, cache)
    }

    fn of_split(
        text: &str,
        form: Form,
        (entries, whole_fault): Split,
        cache: &Arc<ParseCache>,
    ) -> Self {
        Self {
            text: text.into(),
            form,
            entries: entries.into(),
            whole_fault: whole_fault.map(|fault| fault.counted_from(1)),
            first_fault: OnceLock::new(),
            cache: cache.clone(),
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

    /// Whether brackets and quotes pair up, and every item that may look at the repository parses.
    pub(crate) fn seems_whole(&self) -> bool {
        self.whole_fault.is_none()
            && self
                .items()
                .all(|item| !item.hints().any() || item.parsed().fault.is_none())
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
            None => native_body(self.text()).err()?,
        };
        Some(fault.counted_from(self.line()))
    }

    fn meaning(self) -> Option<Body> {
        parse::body(self.text(), Layout::Dropped).ok()
    }

    /// From 1. Lines inside the item count on from here.
    pub(crate) fn line(self) -> u32 {
        self.entry.line
    }

    pub(crate) fn hints(self) -> Hints {
        self.entry.hints
    }

    pub(crate) fn parsed(self) -> &'a Parsed {
        self.entry.parsed.get_or_init(|| {
            let key = self.text().trim_end().into();
            let cache = &self.document.cache.parsed;
            cache.get(key, || Arc::new(Parsed::of_native(self.text())))
        })
    }

    /// `body`, which is nested in this item, as a document. Its items keep this one's text, line and hints.
    pub(crate) fn nested_document(self, body: &Body) -> Document {
        let attributes = body.attributes.iter().cloned().map(Body::of_attribute);
        let blocks = body.blocks.iter().cloned().map(Body::of_block);
        let entries = attributes.chain(blocks).map(|body| Entry {
            label: None,
            kind_length: 0,
            range: 0..self.text().len() as u32,
            line: self.line(),
            hints: self.hints(),
            parsed: Arc::new(Parsed::whole(body)).into(),
        });
        Document::of_split(
            self.text(),
            Form::Nested,
            (entries.collect(), None),
            &self.document.cache,
        )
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

    fn parsed_kind(self) -> &'a str {
        let Body { attributes, blocks } = &self.parsed().body;
        blocks
            .first()
            .map(|block| &*block.kind)
            .or(attributes.first().map(|attribute| &*attribute.name))
            .unwrap_or_default()
    }

    /// The block's first label, or nothing. A plain one is read without parsing.
    pub(crate) fn label(self) -> &'a str {
        match &self.entry.label {
            Some(label) if self.is_plain_text() => {
                &self.text()[label.start.into()..label.end.into()]
            }
            _ => self.parsed().block().map_or("", |block| block.label()),
        }
    }
}

fn plain_label(text: &str) -> Option<Range<u8>> {
    let quoted = text[first_name(text).len()..]
        .trim_ascii_start()
        .strip_prefix('"')?;
    let start = text.len() - quoted.len();
    let end = start + first_name(quoted).len();
    text[end..]
        .starts_with('"')
        .then_some(start.try_into().ok()?..end.try_into().ok()?)
}

fn first_name(text: &str) -> &str {
    &text[..text.bytes().take_while(is_name_byte).count()]
}
