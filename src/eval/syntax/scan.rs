//! Finds where the top-level items of a file begin and end, many times faster than parsing them.

use std::ops::Range;

use memchr::{memchr, memchr2, memchr3, memmem};

use super::tokens::is_name_byte;
use crate::limits;

pub(super) const MOST_KEY_PAIRS: usize = limits::OBJECT_KEYS * limits::OBJECT_KEYS;

#[derive(Debug, Default)]
pub(super) struct Scan {
    /// Each runs from its first word to the end of its last line.
    pub(super) items: Vec<Range<usize>>,
    /// Where it showed that brackets, quotes or heredocs do not pair up. `items` then means nothing.
    pub(super) broken_at: Option<usize>,
    /// Places in heredocs where a line starts with the delimiter and does not end the heredoc.
    pub(super) false_ends: Vec<usize>,
    /// The sum of the squares of the number of keys in each object.
    pub(super) key_pairs: usize,
    /// Where the items with large objects start, from the one at which `key_pairs` passes the limit.
    pub(super) crowded: Vec<usize>,
}

enum Open<'a> {
    Bracket {
        closer: u8,
        keys: usize,
        is_object: bool,
    },
    Quote,
    Heredoc {
        delimiter: &'a [u8],
    },
}

pub(super) fn scan(text: &str) -> Scan {
    let mut scanner = Scanner {
        bytes: text.as_bytes(),
        at: 0,
        open: Vec::new(),
        scan: Scan::default(),
    };
    scanner.scan.broken_at = scanner.items().is_none().then_some(scanner.at);
    scanner.scan
}

struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
    open: Vec<Open<'a>>,
    scan: Scan,
}

/// The bytes that code acts on. Everything else is passed over in a tight loop.
const STOPS: [bool; 256] = {
    let (mut stops, mut index, bytes) = ([false; 256], 0, b"\n\"#/<{}[]()=:");
    while index < bytes.len() {
        stops[bytes[index] as usize] = true;
        index += 1;
    }
    stops
};

/// Each method gives `None` when the text cannot be HCL.
impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    fn items(&mut self) -> Option<()> {
        while let Some(byte) = self.rest().first() {
            if byte.is_ascii_whitespace() {
                self.at += 1;
            } else if !self.skip_comment()? {
                let (start, pairs_before) = (self.at, self.scan.key_pairs);
                self.item()?;
                if self.scan.key_pairs > MOST_KEY_PAIRS
                    && self.scan.key_pairs - pairs_before > MOST_KEY_PAIRS / 1_000
                {
                    self.scan.crowded.push(start);
                }
                self.scan.items.push(start..self.at);
            }
        }
        Some(())
    }

    fn item(&mut self) -> Option<()> {
        loop {
            match self.open.last() {
                Some(Open::Quote) => self.quoted()?,
                Some(&Open::Heredoc { delimiter }) => self.heredoc(delimiter)?,
                _ => {
                    self.at += self
                        .rest()
                        .iter()
                        .take_while(|byte| !STOPS[usize::from(**byte)])
                        .count();
                    match self.rest().first() {
                        None => return self.open.is_empty().then_some(()),
                        Some(b'\n') if self.open.is_empty() => {
                            self.at += 1;
                            return Some(());
                        }
                        Some(&stop) => self.code(stop)?,
                    }
                }
            }
        }
    }

    fn code(&mut self, stop: u8) -> Option<()> {
        match stop {
            b'#' | b'/' if self.skip_comment()? => return Some(()),
            b'<' if self.open_heredoc() => return Some(()),
            b'"' => self.open.push(Open::Quote),
            b'(' => self.open_bracket(b')', false),
            b'[' => self.open_bracket(b']', false),
            b'{' => {
                let before = self.bytes[..self.at].trim_ascii_end().last();
                self.open_bracket(b'}', before.is_some_and(|byte| b"=:([{,?>".contains(byte)));
            }
            b')' | b']' | b'}' => match self.open.pop()? {
                Open::Bracket {
                    closer,
                    keys,
                    is_object,
                } if closer == stop => {
                    self.scan.key_pairs += if is_object {
                        keys.saturating_mul(keys)
                    } else {
                        0
                    };
                }
                _ => return None,
            },
            b'=' | b':' => {
                if let Some(Open::Bracket { keys, .. }) = self.open.last_mut() {
                    *keys += 1;
                }
            }
            _ => {}
        }
        self.at += 1;
        Some(())
    }

    fn open_bracket(&mut self, closer: u8, is_object: bool) {
        self.open.push(Open::Bracket {
            closer,
            keys: 0,
            is_object,
        });
    }

    /// Leaves the end of a line comment's line in place, since it may end an item.
    fn skip_comment(&mut self) -> Option<bool> {
        let rest = self.rest();
        self.at += match rest {
            [b'#', ..] | [b'/', b'/', ..] => memchr(b'\n', rest).unwrap_or(rest.len()),
            [b'/', b'*', inside @ ..] => memmem::find(inside, b"*/")? + 4,
            _ => return Some(false),
        };
        Some(true)
    }

    fn quoted(&mut self) -> Option<()> {
        self.at += self
            .rest()
            .iter()
            .position(|byte| matches!(byte, b'"' | b'\\' | b'{' | b'\n'))?;
        match self.rest().first()? {
            b'\n' => return None,
            b'\\' => self.at += 1,
            b'"' => drop(self.open.pop()),
            _ => self.open_interpolation(),
        }
        self.at += 1;
        Some(())
    }

    /// At a `{` in a template: `${` and `%{` open code, `$${` and `%%{` do not.
    fn open_interpolation(&mut self) {
        match self.bytes[..self.at] {
            [.., b'$', b'$'] | [.., b'%', b'%'] => {}
            [.., b'$' | b'%'] => self.open_bracket(b'}', false),
            _ => {}
        }
    }

    fn open_heredoc(&mut self) -> bool {
        let Some(after) = self.rest().strip_prefix(b"<<") else {
            return false;
        };
        let Some(end) = memchr3(b'\n', b'<', b' ', after).filter(|end| after[*end] == b'\n') else {
            return false;
        };
        let delimiter = after[..end]
            .strip_prefix(b"-")
            .unwrap_or(&after[..end])
            .trim_ascii_end();
        if delimiter.is_empty() || !delimiter.iter().all(is_name_byte) {
            return false;
        }
        self.open.push(Open::Heredoc { delimiter });
        self.at += 2 + end;
        true
    }

    fn heredoc(&mut self, delimiter: &[u8]) -> Option<()> {
        self.at += memchr2(b'\n', b'{', self.rest())?;
        if self.rest().first() == Some(&b'{') {
            self.open_interpolation();
            self.at += 1;
            return Some(());
        }
        self.at += 1;
        self.at += self
            .rest()
            .iter()
            .take_while(|byte| matches!(byte, b' ' | b'\t'))
            .count();
        if let Some(after) = self.rest().strip_prefix(delimiter) {
            if after[..memchr(b'\n', after).unwrap_or(after.len())]
                .trim_ascii()
                .is_empty()
            {
                self.open.pop();
            } else {
                self.scan.false_ends.push(self.at);
            }
            self.at += delimiter.len();
        }
        Some(())
    }
}

/// Items of a file whose brackets do not pair up: each line that starts with a word in the first column starts one.
pub(super) fn split_by_margin(text: &str) -> Vec<Range<usize>> {
    const BLOCKS: [&str; 6] = [
        "terraform",
        "module",
        "provider",
        "include",
        "dependency",
        "dependencies",
    ];
    let (mut starts, mut at) = (vec![0], 0);
    for line in text.split_inclusive('\n') {
        let word = line
            .trim_start()
            .split([' ', '"', '{'])
            .next()
            .unwrap_or_default();
        let opens_block =
            line.contains('{') && !line.split('{').next().unwrap_or_default().contains('=');
        if opens_block && BLOCKS.contains(&word) {
            starts.push(at + line.len() - line.trim_start().len());
        } else if line.starts_with(|c: char| c.is_ascii_alphabetic())
            && (opens_block || text[..at].trim_end().ends_with(['}', '"', ']']))
        {
            starts.push(at);
        }
        at += line.len();
    }
    starts.push(text.len());
    starts
        .windows(2)
        .map(|pair| pair[0]..pair[1])
        .filter(|item| !item.is_empty())
        .collect()
}
