//! A file as a list of top-level items, each parsed when it is first needed.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::parse::{check, parse_body};
use super::scan::{is_name_byte, scan, split_by_margin};
use super::{Body, Fault, Hints, Parsed, json, salvage};
use crate::memo::Memo;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Syntax {
    Native,
    Json,
    /// JSON whose strings are not templates, as in a variable file.
    JsonData,
}

impl Syntax {
    pub(crate) fn of_file(name: &str) -> Self {
        match name.strip_suffix(".json") {
            Some(stem)
                if [".tf", ".tofu", ".hcl"]
                    .iter()
                    .any(|ending| stem.ends_with(ending)) =>
            {
                Self::Json
            }
            Some(stem)
                if [".tfcomponent", ".tfstack", ".tfdeploy", ".tftest"]
                    .iter()
                    .any(|ending| stem.ends_with(ending)) =>
            {
                Self::Json
            }
            Some(_) => Self::JsonData,
            None => Self::Native,
        }
    }
}

/// Items by their text. Thousands of files repeat the same `include` or `terraform` block.
#[derive(Default)]
pub(crate) struct ParseCache {
    parsed: Memo<Box<str>, Arc<Parsed>>,
}

pub(crate) struct Document {
    text: Box<str>,
    syntax: Syntax,
    entries: Box<[Entry]>,
    /// What is wrong with the file as a whole, with its line counted from 0.
    whole_fault: Option<Fault>,
    first_fault: OnceLock<Option<Fault>>,
    cache: Arc<ParseCache>,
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

impl Document {
    pub(crate) fn new(bytes: &[u8], syntax: Syntax, cache: &Arc<ParseCache>) -> Self {
        let text = match std::str::from_utf8(bytes) {
            Ok(text) => text.into(),
            Err(_) => String::from_utf8_lossy(bytes),
        };
        let text = text.trim_start_matches('\u{feff}');
        let (mut items, mut whole_fault): (Vec<(Range<usize>, Option<Parsed>)>, _) =
            (Vec::new(), None);
        if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            whole_fault = Some(Fault {
                line: 0,
                message: "it is saved as UTF-16, not UTF-8".to_owned(),
                is_limit: false,
            });
        } else if syntax == Syntax::Native {
            let scan = scan(text);
            let ranges = if scan.broken_at.is_some() {
                split_by_margin(text)
            } else {
                scan.items
            };
            // The parser lets a quoted string run over several lines, which Terraform does not.
            whole_fault = scan.broken_at.map(|at| {
                let line = text.bytes().take(at).filter(|byte| *byte == b'\n').count() as u32;
                let message = "a quote or bracket is not closed".to_owned();
                check(text).unwrap_or(Fault {
                    line,
                    message,
                    is_limit: false,
                })
            });
            let refused = |range: &Range<usize>| {
                scan.crowded
                    .contains(&range.start)
                    .then(|| Parsed::too_large(&text[range.clone()]))
            };
            items.extend(
                ranges
                    .into_iter()
                    .map(|range| (range.clone(), refused(&range))),
            );
        } else {
            match json::items(text, syntax == Syntax::JsonData, true) {
                Ok(found) => items.extend(found.into_iter().map(|(range, body)| {
                    (
                        range,
                        Some(Parsed {
                            body,
                            ..Parsed::default()
                        }),
                    )
                })),
                Err(fault) => {
                    let body = if text.contains("\"backend\"") {
                        salvage::body("terraform {\nbackend \"unknown\" {")
                    } else {
                        Body::default()
                    };
                    items.push((
                        0..text.len(),
                        Some(Parsed {
                            body,
                            fault: None,
                            salvaged_paths: salvage::paths(text),
                        }),
                    ));
                    whole_fault = Some(fault);
                }
            }
        }
        let (mut line, mut counted) = (1, 0);
        let entries = items.into_iter().map(|(range, parsed)| {
            line +=
                memchr::memchr_iter(b'\n', &text.as_bytes()[counted..range.start]).count() as u32;
            counted = range.start;
            let parsed = parsed.map_or_else(OnceLock::new, |parsed| Arc::new(parsed).into());
            let own = &text[range.clone()];
            let kind_length = first_name(own).len().try_into().unwrap_or(0);
            Entry {
                range: range.start as u32..range.end as u32,
                line,
                kind_length,
                label: plain_label(own).filter(|_| syntax == Syntax::Native),
                hints: Hints::of(own),
                parsed,
            }
        });
        let entries = entries.collect();
        Self {
            text: text.into(),
            syntax,
            entries,
            whole_fault,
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

    /// The first thing wrong with the file, with its line counted from 1. This parses all of it.
    pub(crate) fn fault(&self) -> Option<&Fault> {
        let find = || {
            let in_item = self.items().find_map(|item| {
                let fault = item
                    .entry
                    .parsed
                    .get()
                    .map_or_else(|| check(item.text()), |parsed| parsed.fault.clone())?;
                Some(Fault {
                    line: item.line() + fault.line,
                    ..fault
                })
            });
            self.whole_fault
                .clone()
                .map(|fault| Fault {
                    line: fault.line + 1,
                    ..fault
                })
                .or(in_item)
        };
        self.first_fault.get_or_init(find).as_ref()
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
        match self.syntax {
            Syntax::Native => {
                // A block that was refused for its size must not be parsed here either.
                let is_sound = |item: &Item<'_>| {
                    item.entry
                        .parsed
                        .get()
                        .is_none_or(|parsed| parsed.fault.is_none())
                };
                self.items()
                    .map(|item| parse_body(Some(item).filter(is_sound)?.text(), false).ok())
                    .collect()
            }
            json => Some(
                json::items(&self.text, json == Syntax::JsonData, false)
                    .ok()?
                    .into_iter()
                    .map(|(_, body)| body)
                    .collect(),
            ),
        }
    }
}

impl<'a> Item<'a> {
    pub(crate) fn text(self) -> &'a str {
        &self.document.text[self.entry.range.start as usize..self.entry.range.end as usize]
    }

    /// From 1. Lines inside the item count on from here.
    pub(crate) fn line(self) -> u32 {
        self.entry.line
    }

    pub(crate) fn hints(self) -> Hints {
        self.entry.hints
    }

    pub(crate) fn parsed(self) -> &'a Parsed {
        let parse = || {
            self.document
                .cache
                .parsed
                .get(self.text().trim_end().into(), || {
                    Arc::new(Parsed::new(self.text()))
                })
        };
        self.entry.parsed.get_or_init(parse)
    }

    /// `body`, which is nested in this item, as a document. Its items keep this one's text, line and hints.
    pub(crate) fn nested_document(self, body: &Body) -> Document {
        let attributes = body.attributes.iter().map(|one| Body {
            attributes: vec![one.clone()],
            blocks: Vec::new(),
        });
        let blocks = body.blocks.iter().map(|one| Body {
            attributes: Vec::new(),
            blocks: vec![one.clone()],
        });
        let entries = attributes.chain(blocks).map(|body| Entry {
            label: None,
            kind_length: 0,
            range: 0..self.text().len() as u32,
            line: self.line(),
            hints: self.hints(),
            parsed: Arc::new(Parsed {
                body,
                ..Parsed::default()
            })
            .into(),
        });
        Document {
            text: self.text().into(),
            // As with JSON, only the trees say what the items are.
            syntax: Syntax::Json,
            entries: entries.collect(),
            whole_fault: None,
            first_fault: OnceLock::new(),
            cache: self.document.cache.clone(),
        }
    }

    /// The block's type or the attribute's name.
    #[inline]
    pub(crate) fn kind(self) -> &'a str {
        if self.document.syntax == Syntax::Native {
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
            Some(label) => &self.text()[label.start.into()..label.end.into()],
            None => self.parsed().block().map_or("", |block| block.label()),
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
