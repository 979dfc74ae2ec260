//! Changed files that a block hands to its provider by their path, as with a script, a chart or an archive's source.
//!
//! What the provider makes of them cannot be described, so that block differs. The root's other blocks need not.

use super::describer::Describer;
use super::description::Role;
use super::term::Term;
use crate::eval::syntax::Item;
use crate::load::module::{Address, Definition, Module, ModuleFile};
use crate::repo::{RepoPath, Site};

impl Describer<'_> {
    /// Says that the argument at `site` names `file`, which has changed.
    pub(crate) fn note_handed_file(&mut self, site: Site, file: RepoPath) {
        // One file is enough to make the block differ.
        self.handed_files.entry(site).or_insert(file);
    }

    /// A term that equals no other for each changed file that `definition` names.
    pub(super) fn files_handed_by(&self, definition: &Definition<'_>) -> Vec<Term> {
        let mut handed = Vec::new();
        for part in definition.parts() {
            for (site, file) in self.handed_in(part.file, part.item) {
                self.description
                    .borrow_mut()
                    .handing_sites
                    .insert(site.clone());
                let start = Site {
                    file: file.clone(),
                    line: 1,
                };
                handed.push(self.define(file.as_str(), Role::Value, Some(start), || {
                    self.terms.unique()
                }));
            }
        }
        handed
    }

    /// The blocks of `module` that name a changed file.
    pub(super) fn handing_blocks(&self, module: &Module) -> Vec<Address> {
        if self.handed_files.is_empty() {
            return Vec::new();
        }
        let parts = module.parts();
        let handing = parts.filter(|part| self.handed_in(part.file, part.item).next().is_some());
        handing
            .filter_map(|part| part.block())
            .flat_map(Address::defined_by)
            .collect()
    }

    /// In generated code and in JSON, a line does not tell the blocks apart, so nothing is found there.
    fn handed_in<'s>(
        &'s self,
        file: &'s ModuleFile,
        item: Item<'s>,
    ) -> impl Iterator<Item = (&'s Site, &'s RepoPath)> {
        self.handed_files.iter().filter(move |(site, _)| {
            site.file == file.path
                && file.generated.is_none()
                && item.is_plain_text()
                && (item.line()..item.line() + item.text().trim_end().lines().count() as u32)
                    .contains(&site.line)
        })
    }
}
