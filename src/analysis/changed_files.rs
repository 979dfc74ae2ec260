//! What the two snapshots tell about each changed file.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use crate::dialect;
use crate::eval::syntax::{Document, Name};
use crate::graph::{ChangeSet, ChangedFile, Rules};
use crate::load::{Store, versions};
use crate::names::{self, Owner};
use crate::repo::{Change, ChangeKind, Node, RepoPath};

/// Whether an edit to nothing but comments and layout is a change.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cosmetic {
    Counts,
    Ignored,
}

pub(super) struct Sides<'a> {
    /// `None` when the user has listed the changes and named no base.
    pub(super) base: Option<&'a Store>,
    pub(super) head: &'a Store,
    pub(super) rules: &'a Rules,
}

impl Sides<'_> {
    pub(super) fn describe(&self, changes: Vec<Change>, cosmetic: Cosmetic) -> ChangeSet {
        let files = changes
            .into_par_iter()
            .map(|change| self.describe_one(change, cosmetic));
        ChangeSet::new(files.collect())
    }

    fn describe_one(&self, change: Change, cosmetic: Cosmetic) -> ChangedFile {
        let owner = self.owner(&change);
        let mut file = ChangedFile::new(change, owner);
        if file.differs.existence {
            file.leaf.outermost_dir = self.outermost_dir(file.path());
        } else if cosmetic == Cosmetic::Ignored {
            file.is_cosmetic = self.means_the_same(file.path());
        }
        if let Some(base) = self.base
            && file.leaf.hides_target
        {
            let old_target = base.snapshot.resolve(file.path()).node;
            file.leaf.hides_target = !matches!(old_target, Some(Node::File { .. }));
        }
        file.changed_keys = self.changed_keys(file.path());
        file
    }

    /// A deleted file belongs to whoever had it.
    fn owner(&self, change: &Change) -> Owner {
        let path = &change.path;
        if change.kind == ChangeKind::Deleted {
            if let Some(base) = self.base
                && base.snapshot.node(path).is_some()
            {
                return self.rules.owner_of(&base.snapshot, path);
            }
            if names::is_configuration(path.name()) {
                return Owner::Module(path.dir());
            }
        }
        self.rules.owner_of(&self.head.snapshot, path)
    }

    /// The highest directory above `path` that one side lacks, or may lack.
    fn outermost_dir(&self, path: &RepoPath) -> Option<RepoPath> {
        let is_on_both_sides = |dir: &RepoPath| {
            let has_it = |store: &Store| store.snapshot.node(dir).is_some();
            self.base.is_some_and(has_it) && has_it(self.head)
        };
        let dirs = path.dir().ancestors();
        dirs.take_while(|dir| !is_on_both_sides(dir)).last()
    }

    fn means_the_same(&self, path: &RepoPath) -> bool {
        if !names::is_hcl(path.name()) {
            return false;
        }
        let old = self.base.and_then(|base| document_at(base, path));
        match (old, document_at(self.head, path)) {
            (Some(old), Some(new)) => old.means_the_same_as(&new),
            _ => false,
        }
    }

    fn changed_keys(&self, path: &RepoPath) -> Option<Vec<Name>> {
        let old = values_by_key(self.base?, path)?;
        let new = values_by_key(self.head, path)?;
        let keys: BTreeSet<&Name> = old.keys().chain(new.keys()).collect();
        let changed = keys
            .into_iter()
            .filter(|key| old.get(*key) != new.get(*key));
        Some(changed.cloned().collect())
    }
}

/// The HCL file at `path`, if it is there and can be read.
pub(super) fn document_at(store: &Store, path: &RepoPath) -> Option<Arc<Document>> {
    Some(dialect::code_at(store, path)?.ok()?.document.clone())
}

/// What a variable file or a list of tools says for each key, in a form that ignores comments and layout.
///
/// A file that is not there has no keys. `None` for any other kind of file, and for one that does not parse.
pub(super) fn values_by_key(store: &Store, path: &RepoPath) -> Option<BTreeMap<Name, String>> {
    if versions::is_tool_list(path) {
        return match store.text_at(path) {
            Some(text) => versions::pinned_tools(path, text.ok()?.as_exact()?),
            None => Some(BTreeMap::new()),
        };
    }
    if !names::is_variable_file(path.name()) {
        return None;
    }
    let Some(code) = dialect::code_at(store, path) else {
        return Some(BTreeMap::new());
    };
    let document = &code.ok()?.document;
    let mut values = BTreeMap::<Name, String>::new();
    for (item, meaning) in document.items().zip(document.meaning()?) {
        let value = values.entry(item.kind().into()).or_default();
        value.push_str(&format!("{meaning:?}"));
    }
    Some(values)
}
