//! Splits a file into its top-level items.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::fragments::Fragments;
use super::lines::Lines;
use super::mask::Mask;
use super::parse::Layout;
use super::tokens::is_name_byte;
use super::{Body, Fault, Parsed, Schema, json, parse, scan};

pub(super) struct Split {
    pub(super) entries: Vec<Entry>,
    /// What is wrong with the file as a whole.
    pub(super) fault: Option<Fault>,
}

/// One item. A large repository has hundreds of thousands, so the fields are narrow.
#[derive(Clone)]
pub(super) struct Entry {
    pub(super) range: Range<u32>,
    /// From 1.
    pub(super) line: u32,
    /// The length of its first word.
    pub(super) kind_length: u16,
    /// Where in it the first label is, when that is a plain quoted name.
    pub(super) label: Option<Range<u8>>,

    pub(super) parsed: OnceLock<Arc<Parsed>>,
}

impl Entry {
    /// An item of native syntax, which is parsed when it is needed.
    fn unparsed(text: &str, range: Range<usize>, line: u32) -> Self {
        let own = &text[range.clone()];
        Self {
            range: range.start as u32..range.end as u32,
            line,
            kind_length: first_name(own).len().try_into().unwrap_or(0),
            label: plain_label(own),

            parsed: OnceLock::new(),
        }
    }

    /// An item of which only the tree says what it is.
    pub(super) fn of_tree(range: Range<usize>, line: u32, parsed: Parsed) -> Self {
        Self {
            range: range.start as u32..range.end as u32,
            line,
            kind_length: 0,
            label: None,
            parsed: Arc::new(parsed).into(),
        }
    }
}

impl Split {
    pub(super) fn of_native(text: &str) -> Self {
        let (ranges, fault) = match scan::items(text) {
            Ok(ranges) => (ranges, None),
            Err(offset) => (scan::items_by_margin(text), Some(unpaired(text, offset))),
        };
        let mut entries = Vec::with_capacity(ranges.len());
        let mut line = 1;
        let mut counted = 0;
        for range in ranges {
            line +=
                memchr::memchr_iter(b'\n', &text.as_bytes()[counted..range.start]).count() as u32;
            counted = range.start;
            entries.push(Entry::unparsed(text, range, line));
        }
        Self { entries, fault }
    }

    /// `text` has its markers hidden by `mask`.
    pub(super) fn of_json(text: &str, schema: &Schema, mask: Mask) -> Self {
        let items = match json::items(text, schema, mask, Layout::KEPT) {
            Ok(items) => items,
            Err(fault) => return Self::of_broken_json(text, mask, fault),
        };
        let lines = Lines::of(text);
        let mut entries = Vec::with_capacity(items.len());
        for item in items {
            let own = mask.reveal(&text[item.range.clone()]);
            let parsed = match Fault::of_unknown_name(&item.body) {
                Some(fault) => Parsed::broken(item.body, fault, Fragments::of_json(&own)),
                None => Parsed::whole(item.body),
            };
            let line = lines.at(item.range.start) + 1;
            entries.push(Entry::of_tree(item.range, line, parsed));
        }
        Self {
            entries,
            fault: None,
        }
    }

    /// The whole file is one item, of no kind.
    fn of_broken_json(text: &str, mask: Mask, fault: Fault) -> Self {
        let revealed = mask.reveal(text);
        let parsed = Parsed::broken(Body::default(), fault, Fragments::of_json(&revealed));
        Self {
            fault: parsed.fault.clone(),
            entries: vec![Entry::of_tree(0..text.len(), 1, parsed)],
        }
    }
}

/// The parser's message is more precise than ours, when it has one.
fn unpaired(text: &str, offset: usize) -> Fault {
    match parse::body(&text.into(), Layout::KEPT) {
        Err(fault) if !fault.is_limit => fault,
        _ => Fault::syntax(
            Lines::of(text).at(offset),
            "a quote or bracket is not closed",
        ),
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
