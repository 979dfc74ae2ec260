//! One block of a module, as written and once override files are applied.

use super::contents::Position;
use super::file::ModuleFile;
use super::outcomes::Outcomes;
use crate::eval::syntax::{Attribute, Block, Item};
use crate::load::facts::Facts;
use crate::repo::Site;

/// A top-level block in one of a module's files.
#[derive(Clone, Copy)]
pub(crate) struct Part<'m> {
    pub(crate) file: &'m ModuleFile,
    pub(crate) item: Item<'m>,
    pub(super) position: Position,
}

/// An attribute, with the top-level block in which it is written.
#[derive(Clone, Copy)]
pub(crate) struct Written<'m> {
    pub(crate) part: Part<'m>,
    pub(crate) attribute: &'m Attribute,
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

    /// They may leave out the names that loops bind.
    pub(crate) fn facts(self) -> &'m Facts {
        &self.file.code.facts()[self.position.item]
    }

    pub(crate) fn outcomes(self) -> &'m Outcomes {
        &self.file.code.outcomes()[self.position.item]
    }

    pub(crate) fn is_broken(self) -> bool {
        self.item.parsed().fault.is_some()
    }

    /// The position of `line`, which counts from the start of the block.
    pub(crate) fn site(self, line: u32) -> Site {
        let line = match &self.file.generated {
            Some(generated) => generated.line,
            None => self.item.line() + line,
        };
        Site {
            file: self.file.path.clone(),
            line,
        }
    }

    pub(crate) fn with(self, attribute: &'m Attribute) -> Written<'m> {
        Written {
            part: self,
            attribute,
        }
    }

    fn nested_blocks(self) -> &'m [Block] {
        self.block().map_or(&[], |block| &block.body.blocks)
    }
}

impl Written<'_> {
    pub(crate) fn site(self) -> Site {
        self.part.site(self.attribute.line)
    }
}

impl<'m> Definition<'m> {
    pub(super) fn plain(base: Part<'m>) -> Self {
        Self {
            base,
            overrides: Vec::new(),
        }
    }

    pub(crate) fn parts(&self) -> impl DoubleEndedIterator<Item = Part<'m>> {
        std::iter::once(self.base).chain(self.overrides.iter().copied())
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<Written<'m>> {
        self.parts()
            .rev()
            .find_map(|part| Some(part.with(part.block()?.body.attribute(name)?)))
    }

    /// The attribute `name` in the block of `written`, if an override replaces it. A variable's default is converted
    /// to the type beside it before it is to the overriding one.
    pub(crate) fn overridden_beside(
        &self,
        written: Written<'m>,
        name: &str,
    ) -> Option<Written<'m>> {
        let beside = written.part.block()?.body.attribute(name)?;
        let is_in_force = std::ptr::eq(beside, self.attribute(name)?.attribute);
        (!is_in_force).then(|| written.part.with(beside))
    }

    /// OpenTofu's `lifecycle { enabled = … }`, which makes the block null when it is false.
    pub(crate) fn enabled(&self) -> Option<Written<'m>> {
        self.parts().rev().find_map(|part| {
            let mut lifecycles = part.block()?.body.blocks("lifecycle");
            Some(part.with(lifecycles.find_map(|block| block.body.attribute("enabled"))?))
        })
    }

    /// The attributes that no override replaces.
    pub(crate) fn attributes(&self) -> Vec<Written<'m>> {
        let mut attributes: Vec<Written<'m>> = Vec::new();
        for part in self.parts() {
            let Some(block) = part.block() else { continue };
            attributes.retain(|earlier| block.body.attribute(&earlier.attribute.name).is_none());
            attributes.extend(
                block
                    .body
                    .attributes
                    .iter()
                    .map(|attribute| part.with(attribute)),
            );
        }
        attributes
    }

    /// Nested blocks. An override replaces all those of the same type.
    pub(crate) fn blocks(&self) -> Vec<(Part<'m>, &'m Block)> {
        let mut blocks: Vec<(Part<'m>, &'m Block)> = Vec::new();
        for part in self.parts() {
            let later = part.nested_blocks();
            blocks.retain(|(_, earlier)| {
                !later
                    .iter()
                    .any(|block| block.kind == earlier.kind && block.labels == earlier.labels)
            });
            blocks.extend(later.iter().map(|block| (part, block)));
        }
        blocks
    }
}
