//! A file of HCL with its facts, each worked out once however many modules hold the file.

use std::sync::{Arc, OnceLock};

use super::mentions::Mentions;
use super::outcomes::Outcomes;
use crate::eval::syntax::{Document, Item, Name};
use crate::load::facts::{Facts, Symbol};

pub(crate) struct Code {
    pub(crate) document: Arc<Document>,
    facts: OnceLock<Box<[Facts]>>,
    outcomes: OnceLock<Box<[Outcomes]>>,
    /// The positions of the items, sorted by their first words.
    by_name: OnceLock<Box<[usize]>>,
    named_values: OnceLock<Box<[NamedValue]>>,
    mentions: OnceLock<Option<Box<Mentions>>>,
}

/// A local, or what a variable's own block gives it.
pub(super) struct NamedValue {
    pub(super) symbol: Symbol,
    /// `None` for a variable.
    pub(super) local: Option<Name>,
    pub(super) facts: Facts,
}

impl Code {
    pub(crate) fn new(document: Document) -> Self {
        Self {
            document: Arc::new(document),
            facts: OnceLock::new(),
            outcomes: OnceLock::new(),
            by_name: OnceLock::new(),
            named_values: OnceLock::new(),
            mentions: OnceLock::new(),
        }
    }

    /// For a module's file. `None` unless all of it parses.
    pub(crate) fn mentions(&self) -> Option<&Mentions> {
        let find = || Mentions::of(&self.document).map(Box::new);
        self.mentions.get_or_init(find).as_deref()
    }

    /// Those of each item. One is parsed only if its text does not show them.
    pub(super) fn facts(&self) -> &[Facts] {
        let find = |item| Facts::of_text(item).unwrap_or_else(|| Facts::of_item(item));
        self.facts
            .get_or_init(|| self.document.items().map(find).collect())
    }

    /// Those of each item.
    pub(super) fn outcomes(&self) -> &[Outcomes] {
        self.outcomes
            .get_or_init(|| self.document.items().map(|_| Outcomes::default()).collect())
    }

    pub(crate) fn items_with_facts(&self) -> impl Iterator<Item = (Item<'_>, &Facts)> {
        self.document.items().zip(self.facts())
    }

    /// The last item that sets `name`, as in a variable file.
    pub(crate) fn assignment(&self, name: &str) -> Option<Item<'_>> {
        let name_at = |position: &usize| self.document.item(*position).map(Item::kind);
        let sorted = self.by_name.get_or_init(|| {
            let mut positions: Box<[usize]> = (0..self.document.items().len()).collect();
            positions.sort_by_key(name_at);
            positions
        });
        let end = sorted.partition_point(|position| name_at(position) <= Some(name));
        let item = self.document.item(*sorted[..end].last()?)?;
        (item.kind() == name).then_some(item)
    }

    /// The locals and variables that can yield a path, on their own or through other names.
    pub(super) fn named_values(&self) -> &[NamedValue] {
        self.named_values.get_or_init(|| {
            let mut found = Vec::new();
            for (item, facts) in self.items_with_facts() {
                if !facts.is_source() && facts.references.is_empty() {
                    continue;
                }
                match item.kind() {
                    "variable" => found.push(variable(item)),
                    "locals" => found.extend(locals(item)),
                    _ => {}
                }
            }
            found.into()
        })
    }
}

fn variable(item: Item<'_>) -> NamedValue {
    let mut facts = Facts::default();
    if let Some(block) = item.parsed().block() {
        // A type holds the defaults of optional attributes.
        for attribute in ["default", "type"]
            .iter()
            .filter_map(|name| block.body.attribute(name))
        {
            facts.add_expression(&attribute.value);
        }
    }
    facts.spells_path |= item.parsed().fault.is_some();
    NamedValue {
        symbol: Symbol::variable(item.label()),
        local: None,
        facts,
    }
}

fn locals(item: Item<'_>) -> impl Iterator<Item = NamedValue> {
    let attributes = item
        .parsed()
        .block()
        .into_iter()
        .flat_map(|block| &block.body.attributes);
    attributes.map(|attribute| NamedValue {
        symbol: Symbol::local(&attribute.name),
        local: Some(attribute.name.clone()),
        facts: Facts::of_expression(&attribute.value),
    })
}
