//! A file of HCL with its facts, each worked out once however many modules hold the file.

use std::sync::{Arc, OnceLock};

use super::mentions::Mentions;
use crate::eval::syntax::{Document, Item, Name};
use crate::load::facts::{Facts, Symbol};

pub(crate) struct Code {
    pub(crate) document: Arc<Document>,
    text_facts: OnceLock<Box<[Facts]>>,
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
            text_facts: OnceLock::new(),
            named_values: OnceLock::new(),
            mentions: OnceLock::new(),
        }
    }

    /// For a module's file. `None` unless all of it parses.
    pub(crate) fn mentions(&self) -> Option<&Mentions> {
        let find = || Mentions::of(&self.document).map(Box::new);
        self.mentions.get_or_init(find).as_deref()
    }

    /// Each item, with what its text shows.
    pub(crate) fn items_with_facts(&self) -> impl Iterator<Item = (Item<'_>, &Facts)> {
        let find = || self.document.items().map(Facts::of_text).collect();
        self.document.items().zip(self.text_facts.get_or_init(find))
    }

    /// The locals and variables that can yield a path, on their own or through other names.
    pub(super) fn named_values(&self) -> &[NamedValue] {
        self.named_values.get_or_init(|| {
            let mut found = Vec::new();
            for (item, text_facts) in self.items_with_facts() {
                if !text_facts.is_source() && text_facts.references.is_empty() {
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
