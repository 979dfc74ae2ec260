//! What one file of a module defines, and what refers to what in it.

use rustc_hash::FxHashMap;

use super::address::Address;
use crate::eval::is_function;
use crate::eval::syntax::{Attribute, Document, Expr};
use crate::load::facts::is_type_constructor;

#[derive(Default)]
pub(crate) struct Mentions {
    pub(crate) defined: Vec<Address>,
    /// Those of `defined` that call a function which may look at files.
    pub(crate) file_readers: Vec<Address>,
    pub(super) has_settings_that_refer: bool,
    users: FxHashMap<Address, Vec<Address>>,
}

impl Mentions {
    /// `None` unless all of `document` parses, and into blocks.
    pub(super) fn of(document: &Document) -> Option<Self> {
        if document.whole_fault().is_some() {
            return None;
        }
        let mut mentions = Self::default();
        for item in document.items() {
            if item.parsed().fault.is_some() {
                return None;
            }
            let block = item.parsed().block()?;
            let defined = Address::defined_by(block);
            match &defined[..] {
                [only] => block
                    .body
                    .walk_attributes(&mut |attribute| mentions.add(only, attribute)),
                locals => {
                    for (local, attribute) in locals.iter().zip(&block.body.attributes) {
                        mentions.add(local, attribute);
                    }
                }
            }
            mentions.defined.extend(defined);
        }
        Some(mentions)
    }

    fn add(&mut self, user: &Address, attribute: &Attribute) {
        for reference in attribute.value.references() {
            if let Some((used, _)) = Address::of_reference(&reference.root, &reference.names) {
                self.has_settings_that_refer |= *user == Address::Settings;
                add_once(self.users.entry(used).or_default(), user);
            }
        }
        attribute.value.walk(&mut |part| {
            if matches!(part, Expr::Call(call) if may_look_at_files(&call.name)) {
                add_once(&mut self.file_readers, user);
            }
        });
    }

    pub(crate) fn users_of(&self, used: &Address) -> &[Address] {
        self.users.get(used).map_or(&[], Vec::as_slice)
    }
}

fn add_once(all: &mut Vec<Address>, address: &Address) {
    if all.last() != Some(address) {
        all.push(address.clone());
    }
}

fn may_look_at_files(function: &str) -> bool {
    !(is_function(function) || is_type_constructor(function) || matches!(function, "try" | "can"))
}
