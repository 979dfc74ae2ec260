//! The inputs of roots as branches of a tree. Equal branches are kept once, however many roots and calls lead to them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Link;
use super::linked_inputs::LinkedInput;
use crate::graph::{ChangeId, ScopeId, Via};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct BranchId(usize);

/// What lies behind a link.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Branch {
    pub(super) changes: Vec<ChangeId>,
    pub(super) links: Vec<(Link, BranchId)>,
}

/// Which links the branches have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keep {
    Listed,
    LeadingToChanges,
}

pub(super) struct Branches {
    keep: Keep,
    all: Vec<Rc<Branch>>,
    ids: FxHashMap<Rc<Branch>, BranchId>,
}

/// The scopes of one root, while they are turned into branches.
#[derive(Default)]
struct Scopes<'a> {
    waiting: FxHashMap<ScopeId, Vec<LinkedInput<'a>>>,
    done: FxHashMap<ScopeId, Branch>,
}

impl Branches {
    pub(super) fn new(keep: Keep) -> Self {
        Self {
            keep,
            all: Vec::new(),
            ids: FxHashMap::default(),
        }
    }

    pub(super) fn get(&self, id: BranchId) -> &Branch {
        &self.all[id.0]
    }

    /// The branch of a root, from the inputs of each deployment that it is made of.
    pub(super) fn add_root(&mut self, parts: Vec<Vec<LinkedInput<'_>>>) -> BranchId {
        let mut whole = Branch::default();
        for inputs in parts {
            let mut scopes = Scopes::default();
            for linked in inputs {
                scopes
                    .waiting
                    .entry(linked.input.scope)
                    .or_default()
                    .push(linked);
            }
            let part = self.of_scope(ScopeId::ROOT, &mut scopes);
            whole.changes.extend(part.changes);
            whole.links.extend(part.links);
        }
        self.intern(whole)
    }

    /// A scope that is met again while it is being built counts as empty, which ends any cycle.
    fn of_scope(&mut self, scope: ScopeId, scopes: &mut Scopes<'_>) -> Branch {
        let Some(inputs) = scopes.waiting.remove(&scope) else {
            return scopes.done.get(&scope).cloned().unwrap_or_default();
        };
        let mut branch = Branch::default();
        for linked in inputs {
            let mut behind = match linked.input.opens {
                Some(opened) => self.of_scope(opened, scopes),
                None => Branch::default(),
            };
            behind.changes.extend(&linked.changes);
            if linked.input.via == Via::Own {
                // Neither a directory's own files nor the repeat of a module instance are a step.
                branch.changes.append(&mut behind.changes);
                branch.links.append(&mut behind.links);
            } else if self.keeps(&linked, &behind) {
                branch.links.push((linked.link, self.intern(behind)));
            }
        }
        branch.tidy();
        scopes.done.insert(scope, branch.clone());
        branch
    }

    fn keeps(&self, linked: &LinkedInput<'_>, behind: &Branch) -> bool {
        let leads_somewhere = !behind.changes.is_empty() || !behind.links.is_empty();
        leads_somewhere || (self.keep == Keep::Listed && linked.is_listed())
    }

    fn intern(&mut self, mut branch: Branch) -> BranchId {
        branch.tidy();
        if let Some(id) = self.ids.get(&branch) {
            return *id;
        }
        let id = BranchId(self.all.len());
        let branch = Rc::new(branch);
        self.all.push(branch.clone());
        self.ids.insert(branch, id);
        id
    }
}

impl Branch {
    fn tidy(&mut self) {
        self.changes.sort_unstable();
        self.changes.dedup();
        self.links.sort_unstable();
        self.links.dedup();
        self.links
            .sort_by_key(|(link, _)| comes_from_outside_the_code(link));
    }
}

/// Rules and guesses are shown after what the root's code asks for.
fn comes_from_outside_the_code(link: &Link) -> bool {
    matches!(
        link.via,
        Via::Watch | Via::Variable | Via::Limit | Via::Unevaluated | Via::Version
    )
}
