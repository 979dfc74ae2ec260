//! Which directories must be evaluated at the base: those that may not have been roots, or had their state elsewhere.

use rayon::prelude::*;

use super::Analysis;
use crate::eval::syntax::Document;
use crate::graph::{Holder, Look, Sense, Via};
use crate::load::{Candidate, Effort, Store, names};
use crate::repo::{Change, ChangeKind, RepoPath};
use crate::select::ChangeSet;

/// Whether a change to this file, in a module that a root merely uses, could move the root's state.
pub(super) fn may_hold_state(document: &Document) -> bool {
    let has_backend = |text: &str| text.contains("backend") || text.contains("cloud");
    document.items().any(|item| {
        item.kind() == "remote_state"
            || (matches!(item.kind(), "terraform" | "generate") && has_backend(item.text()))
    })
}

/// Whom a change may have made a different root, least first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Bearing {
    /// Only a root whose backend is computed. Most edits are like this: to resources, or to comments.
    Nobody,
    /// Those that take values from the file, but not the unit whose own file it is.
    Readers,
    /// Any root, unless the file is only in a module that it uses.
    Owners,
    Everybody,
}

pub(super) struct Staleness<'a> {
    head: &'a Analysis,
    changes: &'a ChangeSet,
    bearings: Vec<Bearing>,
}

impl<'a> Staleness<'a> {
    pub(super) fn new(head: &'a Analysis, base: &Store, changes: &'a ChangeSet) -> Self {
        let bearings = changes
            .files
            .par_iter()
            .map(|touched| bearing(&touched.change, base, &head.store))
            .collect();
        Self {
            head,
            changes,
            bearings,
        }
    }

    /// The directories whose own configuration has changed in such a way.
    pub(super) fn changed_dirs(&self) -> impl Iterator<Item = RepoPath> {
        let weighty = self
            .changes
            .files
            .iter()
            .zip(&self.bearings)
            .filter(|(_, bearing)| **bearing >= Bearing::Owners);
        let paths = weighty.map(|(touched, _)| &touched.change.path);
        paths
            .filter(|path| {
                names::is_configuration(path.name()) || names::is_variable_file(path.name())
            })
            .map(RepoPath::dir)
    }

    /// The candidates that such a change reaches or, with `takes_all`, that any change does.
    pub(super) fn users(&self, takes_all: bool) -> Vec<RepoPath> {
        let stale = self
            .head
            .candidates
            .par_iter()
            .filter(|candidate| self.is_stale(candidate, takes_all));
        stale.map(|candidate| candidate.root.path.clone()).collect()
    }

    fn is_stale(&self, candidate: &Candidate, takes_all: bool) -> bool {
        let inputs = &candidate.root.inputs;
        let hits = self.changes.hits(inputs);
        if hits.is_empty() || takes_all || candidate.has_computed_backend() {
            return !hits.is_empty();
        }
        let ways = std::cell::LazyCell::new(|| inputs.shortest_ways());
        let is_in_module = |last: &Look| {
            let opener = |look: &&Look| {
                (look.within != Holder::ROOT).then(|| ways[look.within.index()].1)?
            };
            std::iter::successors(Some(last), opener)
                .any(|look| matches!(look.via, Via::Module | Via::Source | Via::Component))
        };
        hits.iter()
            .any(|(look, change)| match self.bearings[*change] {
                Bearing::Everybody => true,
                Bearing::Nobody if look.sense == Sense::Parsed => false,
                Bearing::Readers if look.via == Via::Own => false,
                _ => !is_in_module(look),
            })
    }
}

fn bearing(change: &Change, base: &Store, head: &Store) -> Bearing {
    let name = change.path.name();
    if change.kind == ChangeKind::Deleted || head.effort == Effort::Exhaustive {
        return Bearing::Everybody;
    }
    if !names::is_hcl(name) {
        return Bearing::Owners;
    }
    let [old, new] = [base, head].map(|store| store.document(&change.path)?.ok());
    let is_module_file = names::is_module_file(name);
    if let (Some(old), Some(new), false) = (&old, &new, change.redirects) {
        let are_alike = |counts: &dyn Fn(&str) -> bool| {
            let [old, new] = [old, new].map(|document| {
                document
                    .items()
                    .filter(|item| counts(item.kind()))
                    .map(|item| item.text().trim_end())
            });
            old.eq(new)
        };
        if are_alike(&|kind| !is_module_file || matches!(kind, "terraform" | "provider")) {
            return Bearing::Nobody;
        }
        if names::UNIT_FILES.contains(&name)
            && are_alike(&|kind| !matches!(kind, "inputs" | "dependency" | "dependencies"))
        {
            return Bearing::Readers;
        }
    }
    let holds_state = names::is_configuration(name)
        && old
            .iter()
            .chain(&new)
            .any(|document| may_hold_state(document));
    if holds_state {
        Bearing::Everybody
    } else {
        Bearing::Owners
    }
}
