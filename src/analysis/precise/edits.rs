//! What kind of edit each changed HCL file has had.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::changed_files::document_at;
use crate::eval::syntax::{Body, Document, Expr};
use crate::graph::{Aspect, ChangeId, ChangeSet, ChangedFile, Hit};
use crate::load::Store;
use crate::names;

pub(super) struct Edits(FxHashMap<ChangeId, Edit>);

#[derive(Clone, Copy, PartialEq)]
enum Edit {
    /// Only comments or layout differ.
    Cosmetic,
    /// In a module's file, only the descriptions of variables and outputs differ besides.
    Descriptions,
    Code,
    /// A variable file that Terraform accepts, before and after.
    Values,
    Other,
}

impl Edits {
    pub(super) fn new(base: &Store, head: &Store, changes: &ChangeSet) -> Self {
        let ids = Vec::from_iter(changes.ids());
        let edits = ids
            .into_par_iter()
            .map(|id| (id, edit_of(base, head, &changes[id])));
        Self(edits.collect())
    }

    fn of(&self, change: ChangeId) -> Edit {
        self.0.get(&change).copied().unwrap_or(Edit::Other)
    }

    /// A file that is read as text or bytes has no comments.
    pub(super) fn is_cosmetic_for(&self, hit: &Hit<'_>) -> bool {
        self.of(hit.change) == Edit::Cosmetic && is_parsed(hit)
    }

    pub(super) fn has_plain_values(&self, change: ChangeId) -> bool {
        self.of(change) == Edit::Values
    }

    /// The module files among `hits` whose text a real plan should check.
    pub(super) fn of_code_among(&self, hits: &[Hit<'_>]) -> Vec<ChangeId> {
        let edited = hits
            .iter()
            .filter(|hit| self.of(hit.change) == Edit::Code && is_parsed(hit));
        let distinct: FxHashSet<ChangeId> = edited.map(|hit| hit.change).collect();
        distinct.into_iter().collect()
    }
}

/// Whether it is a link or a submodule, or has become executable or ceased to be.
pub(super) fn changes_nature(file: &ChangedFile) -> bool {
    file.leaf.redirects || (file.differs.mode && !file.differs.existence)
}

fn is_parsed(hit: &Hit<'_>) -> bool {
    matches!(hit.input.aspect, Aspect::Syntax | Aspect::Keys(_))
}

fn edit_of(base: &Store, head: &Store, file: &ChangedFile) -> Edit {
    let (path, name) = (file.path(), file.path().name());
    if !names::is_hcl(name) || changes_nature(file) {
        return Edit::Other;
    }
    let documents = [base, head].map(|store| document_at(store, path));
    let [old, new] = documents
        .each_ref()
        .map(|document| document.as_ref()?.meaning());
    if old.is_some() && old == new {
        return Edit::Cosmetic;
    }
    if names::is_module_file(name) {
        let [old, new] = [old, new].map(|items| items.map(without_descriptions));
        return if old.is_some() && old == new {
            Edit::Descriptions
        } else {
            Edit::Code
        };
    }
    let are_all_read =
        documents.iter().flatten().count() == if file.differs.existence { 1 } else { 2 };
    if names::is_variable_file(name)
        && are_all_read
        && documents
            .iter()
            .flatten()
            .all(|document| is_plain(document))
    {
        return Edit::Values;
    }
    Edit::Other
}

fn without_descriptions(mut items: Vec<Body>) -> Vec<Body> {
    for block in items.iter_mut().flat_map(|item| &mut item.blocks) {
        if matches!(&*block.kind, "variable" | "output") {
            let attributes = &mut block.body.attributes;
            attributes.retain(|attribute| {
                &*attribute.name != "description" || attribute.value.as_literal().is_none()
            });
        }
    }
    items
}

/// Terraform refuses a variable file with a block, a repeated name, a reference or a call, even for a variable that
/// the root does not declare.
fn is_plain(document: &Document) -> bool {
    let mut names = FxHashSet::default();
    let mut is_plain = document.fault().is_none();
    for item in document.items() {
        is_plain &= names.insert(item.kind()) && item.parsed().block().is_none();
        for attribute in &item.parsed().body.attributes {
            is_plain &= attribute.value.references().is_empty();
            attribute
                .value
                .walk(&mut |part| is_plain &= !matches!(part, Expr::Call(_)));
        }
    }
    is_plain
}
