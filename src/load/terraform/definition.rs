//! One block of a module, as written and once override files are applied.

use super::module::ModuleFile;
use crate::eval::syntax::{Attribute, Block, Item};
use crate::repo::Site;

/// A top-level block in one of a module's files.
#[derive(Clone, Copy)]
pub(crate) struct Part<'m> {
    pub(crate) file: &'m ModuleFile,
    pub(crate) item: Item<'m>,
}

/// A block with those that override it, in order.
pub(crate) struct Definition<'m> {
    pub(crate) base: Part<'m>,
    pub(super) overrides: Vec<Part<'m>>,
}

impl<'m> Part<'m> {
    pub(crate) fn block(self) -> Option<&'m Block> {
        self.item.parsed().block()
    }

    pub(crate) fn start(self) -> Site {
        Site {
            file: self.file.path.clone(),
            line: self.file.generated_at.unwrap_or(self.item.line()),
        }
    }
}

impl<'m> Definition<'m> {
    pub(super) fn parts(&self) -> impl DoubleEndedIterator<Item = Part<'m>> {
        [self.base]
            .into_iter()
            .chain(self.overrides.iter().copied())
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<(Part<'m>, &'m Attribute)> {
        self.parts()
            .rev()
            .find_map(|part| Some((part, part.block()?.body.attribute(name)?)))
    }

    pub(super) fn attributes(&self) -> impl Iterator<Item = (Part<'m>, &'m Attribute)> {
        let all = self.parts().flat_map(|part| {
            part.block()
                .into_iter()
                .flat_map(|block| &block.body.attributes)
                .map(move |attribute| (part, attribute))
        });
        all.filter(|(_, attribute)| {
            self.overrides.is_empty()
                || self
                    .attribute(&attribute.name)
                    .is_some_and(|(_, winner)| std::ptr::eq(winner, *attribute))
        })
    }

    /// Nested blocks. An override replaces all those of the same type.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = (Part<'m>, &'m Block)> {
        let of = |part: Part<'m>| {
            part.block()
                .into_iter()
                .flat_map(|block| &block.body.blocks)
        };
        self.parts().enumerate().flat_map(move |(index, part)| {
            let is_replaced = move |block: &Block| {
                self.overrides
                    .iter()
                    .skip(index)
                    .flat_map(|later| of(*later))
                    .any(|other| other.kind == block.kind && other.labels == block.labels)
            };
            of(part)
                .filter(move |block| !is_replaced(block))
                .map(move |block| (part, block))
        })
    }
}
