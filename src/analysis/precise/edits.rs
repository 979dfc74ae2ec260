//! What kind of edit each changed HCL file has had.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::changed_files::document_at;
use crate::eval::syntax::{Body, Document, Item};
use crate::graph::{Aspect, ChangeId, ChangeSet, ChangedFile, Hit};
use crate::load::Store;
use crate::load::variables::holds_only_values;
use crate::names;
use crate::repo::Node;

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
    /// It is a submodule, or has become executable or a link, or ceased to be.
    Nature,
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

    pub(super) fn changes_nature(&self, change: ChangeId) -> bool {
        self.of(change) == Edit::Nature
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

fn is_parsed(hit: &Hit<'_>) -> bool {
    matches!(hit.input.aspect, Aspect::Syntax | Aspect::Keys(_))
}

fn edit_of(base: &Store, head: &Store, file: &ChangedFile) -> Edit {
    let (path, name) = (file.path(), file.path().name());
    let is_submodule =
        |store: &Store| matches!(store.snapshot.node(path), Some(Node::Submodule(_)));
    if is_submodule(base) || is_submodule(head) || (file.differs.mode && !file.differs.existence) {
        return Edit::Nature;
    }
    if !names::is_hcl(name) {
        return Edit::Other;
    }
    let documents = [base, head].map(|store| document_at(store, path));
    let [old, new] = match &documents {
        [Some(old), Some(new)] => meanings_of_edited_parts(old, new),
        _ => [None, None],
    };
    if old.is_some() && old == new && !file.leaf.redirects {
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
            .all(|document| holds_only_values(document))
    {
        return Edit::Values;
    }
    Edit::Other
}

/// The meaning of each side, less the items at its start and end whose text is the same, which need no parsing.
fn meanings_of_edited_parts(old: &Document, new: &Document) -> [Option<Vec<Body>>; 2] {
    let is_split =
        |side: &Document| side.whole_fault().is_none() && side.items().all(Item::is_plain_text);
    if !is_split(old) || !is_split(new) {
        return [old.meaning(), new.meaning()];
    }
    let is_same = |(old, new): &(Item<'_>, Item<'_>)| old.text() == new.text();
    let at_start = old.items().zip(new.items()).take_while(is_same).count();
    let [old_rest, new_rest] = [old, new].map(|side| side.items().skip(at_start).rev());
    let at_end = old_rest.zip(new_rest).take_while(is_same).count();
    [old, new].map(|side| {
        let edited = side
            .items()
            .take(side.items().len() - at_end)
            .skip(at_start);
        edited.map(Item::meaning).collect()
    })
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
