//! How a path can travel between the names of one module.

use rustc_hash::FxHashMap;

use super::file::ModuleFile;
use crate::eval::syntax::Name;
use crate::load::facts::{Symbol, Symbols};

#[derive(Default)]
pub(crate) struct ReferenceGraph {
    /// For each name, the locals that refer to it.
    users: FxHashMap<Symbol, Vec<Symbol>>,
    /// The names that may hold a path whatever the caller passes.
    path_holders: Symbols,
    /// Terraform evaluates every local, so these read their files even when nothing uses them.
    reading_locals: Vec<Name>,
    has_broken_locals: bool,
}

impl ReferenceGraph {
    pub(super) fn new(files: &[ModuleFile]) -> Self {
        let mut graph = Self::default();
        let mut sources = Vec::new();
        for value in files.iter().flat_map(|file| file.code.named_values()) {
            for reference in &value.facts.references {
                graph
                    .users
                    .entry(*reference)
                    .or_default()
                    .push(value.symbol);
            }
            if value.facts.is_source() {
                sources.push(value.symbol);
            }
            if value.facts.may_read {
                graph.reading_locals.extend(value.local.clone());
            }
        }
        // Looking a local up parses all these blocks anyway.
        let mut items = files.iter().flat_map(|file| file.document().items());
        graph.has_broken_locals =
            items.any(|item| item.kind() == "locals" && item.parsed().fault.is_some());
        let mut path_holders = Symbols::default();
        graph.spread(sources, &mut path_holders);
        Self {
            path_holders,
            ..graph
        }
    }

    /// Whether a `locals` block did not parse, so that the graph may lack names.
    pub(crate) fn has_broken_locals(&self) -> bool {
        self.has_broken_locals
    }

    pub(crate) fn reading_locals(&self) -> &[Name] {
        &self.reading_locals
    }

    /// The names that may hold a path when the caller may pass one in each of `variables`.
    pub(crate) fn path_holders(&self, variables: &[Symbol]) -> Symbols {
        let mut path_holders = self.path_holders.clone();
        self.spread(variables.to_vec(), &mut path_holders);
        path_holders
    }

    /// Adds `pending`, and every local that refers to one of them by any route.
    pub(crate) fn spread(&self, mut pending: Vec<Symbol>, path_holders: &mut Symbols) {
        while let Some(symbol) = pending.pop() {
            if path_holders.insert(symbol) {
                pending.extend(self.users.get(&symbol).into_iter().flatten());
            }
        }
    }
}
