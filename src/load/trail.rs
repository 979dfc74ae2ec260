//! Follows paths through names, so that only expressions that can yield one are evaluated.
//!
//! A path starts as text that [`Hints`] can see. Each local, variable or module whose value holds one joins the
//! trail, and so does every expression that mentions a name on it.

use super::names;
use super::store::{Effort, Store};
use crate::eval::Value;
use crate::eval::syntax::{Attribute, Hints, Item, Name};
use crate::repo::{Node, RepoPath};

#[derive(Clone, Debug, Default)]
pub(super) struct Trail {
    /// What a path without `./` must start with to reach a file that the root does not own anyway.
    starts: Vec<Name>,
    carriers: Vec<Name>,
    takes_all: bool,
}

impl Trail {
    /// For expressions whose relative paths start in `dir`.
    pub(super) fn new(store: &Store, dir: &RepoPath) -> Self {
        let entries = store
            .snapshot
            .dir(dir)
            .into_iter()
            .flat_map(|dir| dir.entries());
        let starts = entries.filter(|entry| {
            !matches!(entry.node, Node::File { .. }) || names::is_inert(&entry.name)
        });
        // At the top, nearly every file is one that the root does not own.
        let takes_all = store.effort == Effort::Exhaustive || dir.is_top();
        Self {
            starts: starts.map(|entry| (&*entry.name).into()).collect(),
            carriers: Vec::new(),
            takes_all,
        }
    }

    /// The same starts, for another set of names.
    pub(super) fn anew(&self) -> Self {
        Self {
            carriers: Vec::new(),
            ..self.clone()
        }
    }

    pub(super) fn has_start(&self, name: &str) -> bool {
        self.starts.iter().any(|start| &**start == name)
    }

    pub(super) fn len(&self) -> usize {
        self.carriers.len()
    }

    /// Whether `name` is new to the trail.
    pub(super) fn add(&mut self, name: &str) -> bool {
        let is_new = !self.takes_all && !self.has(name);
        self.carriers.extend(is_new.then(|| name.into()));
        // Past this, searching for each name costs more than evaluating everything.
        self.takes_all |= self.carriers.len() > 256;
        is_new
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.carriers.iter().any(|carrier| &**carrier == name)
    }

    pub(super) fn holds_path(&self, value: &Value) -> bool {
        let has_start = |text: &str| self.starts.iter().any(|start| mentions(text, start));
        self.takes_all
            || value.holds_path()
            || (!self.starts.is_empty() && value.any_text(&has_start))
    }

    fn touches(&self, text: &str, hints: Hints) -> bool {
        let is_named = || {
            self.starts
                .iter()
                .chain(&self.carriers)
                .any(|name| mentions(text, name))
        };
        self.takes_all
            || hints.any()
            || is_named()
            || (!self.starts.is_empty() && self.may_compose_start(text))
    }

    /// Whether a template or format may put a start together, as `"chart-${var.env}"` does.
    fn may_compose_start(&self, text: &str) -> bool {
        let is_outside = |c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_' | '.');
        memchr::memchr3_iter(b'$', b'%', b'}', text.as_bytes()).any(|at| {
            let (before, from) = text.split_at(at);
            let word_before = before
                .rsplit(is_outside)
                .next()
                .filter(|word| !word.is_empty() && !from.starts_with('}'));
            let after = ["}", "%s", "%v", "%d"]
                .iter()
                .find_map(|gap| from.strip_prefix(gap));
            let word_after = after
                .and_then(|after| after.split(is_outside).next())
                .filter(|word| !word.is_empty());
            // In `"${a}-${b}/…"` neither end is written, and only the slash shows that it may be a path.
            let has_slash = || {
                from.bytes()
                    .take(256)
                    .take_while(|byte| !b"\" \n".contains(byte))
                    .any(|byte| byte == b'/')
            };
            self.starts.iter().any(|start| {
                word_before.is_some_and(|word| {
                    start.starts_with(word) || (start.contains(word) && has_slash())
                }) || word_after.is_some_and(|word| start.ends_with(word))
            })
        })
    }

    pub(super) fn touches_item(&self, item: Item<'_>) -> bool {
        self.touches(item.text(), item.hints())
    }

    pub(super) fn touches_attribute(&self, attribute: &Attribute) -> bool {
        self.touches(&attribute.source, attribute.hints)
    }
}

/// Whether `name` stands in `text` as a word of its own.
pub(super) fn mentions(text: &str, name: &str) -> bool {
    let continues =
        |byte: Option<&u8>| byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let bytes = text.as_bytes();
    // Setting up a substring search costs more than most of these texts take to scan.
    let Some(first) = name.bytes().next() else {
        return false;
    };
    memchr::memchr_iter(first, bytes)
        .filter(|at| bytes[*at..].starts_with(name.as_bytes()))
        .any(|at| {
            let before = &bytes[..at];
            // The letter of an escape such as `\n` is no part of a word.
            let is_escape = before.len() > 1 && before[before.len() - 2] == b'\\';
            (is_escape || !continues(before.last())) && !continues(bytes.get(at + name.len()))
        })
}
