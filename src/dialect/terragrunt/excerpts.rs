//! The part of a stack's files that one of its `unit` or `stack` blocks depends on.

use rustc_hash::FxHashSet;

use super::config::{Config, ConfigFile, Part};
use crate::eval::syntax::{Expr, Reference};
use crate::graph::Excerpt;

/// One for each file of `stack`: `block`, all that it refers to, and whatever is neither a local nor another block.
pub(super) fn of<'c>(stack: &'c Config<'_>, block: Part<'c>) -> Vec<Excerpt> {
    let mut search = Search {
        stack,
        found: Vec::new(),
        pending: Vec::new(),
    };
    search.add_part(block);
    for part in stack.files.iter().flat_map(ConfigFile::parts) {
        if !matches!(part.item.kind(), "locals" | "unit" | "stack") {
            search.add_part(part);
        }
    }
    let mut followed = FxHashSet::default();
    while let Some(reference) = search.pending.pop() {
        if followed.insert((reference.root.clone(), reference.names.first().cloned())) {
            search.follow(&reference);
        }
    }

    let of_file = |file: &ConfigFile| {
        let found = search.found.iter();
        let own = found.filter(|(holder, _)| std::ptr::eq(*holder, file));
        Excerpt {
            block: block.item.label().into(),
            file: file.real.clone(),
            texts: own.map(|(_, text)| text.clone()).collect(),
        }
    };
    stack.files.iter().map(of_file).collect()
}

struct Search<'c, 'a> {
    stack: &'c Config<'a>,
    found: Vec<(&'c ConfigFile, String)>,
    pending: Vec<Reference>,
}

impl<'c> Search<'c, '_> {
    fn add_part(&mut self, part: Part<'c>) {
        self.found
            .push((part.file, part.item.text().trim().to_owned()));
        let body = &part.item.parsed().body;
        body.walk_attributes(&mut |attribute| self.add_references(&attribute.value));
    }

    fn add_references(&mut self, expr: &Expr) {
        self.pending.extend(expr.references());
    }

    /// A reference with no name, such as `local[x]`, may mean any. One through `include` may mean anything.
    fn follow(&mut self, reference: &Reference) {
        let may_mean = |root: &str, name: &str| {
            let first = reference.names.first();
            &*reference.root == "include"
                || (&*reference.root == root && first.is_none_or(|first| &**first == name))
        };
        for part in self.stack.files.iter().flat_map(ConfigFile::parts) {
            if part.item.kind() != "locals" {
                if may_mean(part.item.kind(), part.item.label()) {
                    self.add_part(part);
                }
                continue;
            }
            for local in part.block().iter().flat_map(|block| &block.body.attributes) {
                if may_mean("local", &local.name) {
                    let text = format!("{} {}", local.name, local.source.trim());
                    self.found.push((part.file, text));
                    self.add_references(&local.value);
                }
            }
        }
    }
}
