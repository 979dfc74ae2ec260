//! The looks of roots as branches, of which equal ones are kept once however many roots and calls lead to them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::findings::{RootId, Seen};
use super::{Findings, Link};
use crate::graph::{Holder, Look, Root, Via};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct BranchId(usize);

/// What lies behind a link.
#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Branch {
    pub(super) changes: Vec<usize>,
    pub(super) links: Vec<(Link, BranchId)>,
}

pub(super) struct Branches<'a> {
    findings: &'a Findings<'a>,
    /// Keeps the links that lead to no change too.
    keeps_all: bool,
    all: Vec<Rc<Branch>>,
    ids: FxHashMap<Rc<Branch>, BranchId>,
}

/// One root while its branches grow.
struct Growth<'a> {
    root: &'a Root,
    seen: Seen<'a>,
    looks: FxHashMap<Holder, Vec<&'a Look>>,
    grown: FxHashMap<Holder, Vec<(Link, BranchId)>>,
}

impl<'a> Branches<'a> {
    pub(super) fn new(findings: &'a Findings<'a>, keeps_all: bool) -> Self {
        Self {
            findings,
            keeps_all,
            all: Vec::new(),
            ids: FxHashMap::default(),
        }
    }

    pub(super) fn get(&self, id: BranchId) -> Rc<Branch> {
        self.all[id.0].clone()
    }

    /// The root's own changed files and its links, apart from dependencies.
    pub(super) fn of_root(&mut self, id: RootId) -> BranchId {
        let (root, mut looks) = (self.findings.root(id), FxHashMap::<_, Vec<_>>::default());
        root.inputs
            .looks
            .iter()
            .for_each(|look| looks.entry(look.within).or_default().push(look));
        let mut growth = Growth {
            root,
            seen: self.findings.seen(id),
            looks,
            grown: FxHashMap::default(),
        };
        let mut links = self.links_of(Holder::ROOT, &mut growth);
        let watches = self
            .findings
            .watches(id)
            .into_iter()
            .filter(|_| self.keeps_all)
            .map(|link| (link, Vec::new()));
        let straight: Vec<_> = growth.seen.straight.into_iter().chain(watches).collect();
        for (link, changes) in straight {
            links.push((
                link,
                self.keep(Branch {
                    changes,
                    links: Vec::new(),
                }),
            ));
        }
        let own = growth
            .seen
            .by_look
            .into_iter()
            .filter(|(look, _)| look.via == Via::Own);
        self.keep(Branch {
            changes: own.flat_map(|(_, changes)| changes).collect(),
            links,
        })
    }

    /// Loading bounds how deep holders nest, and so this recursion.
    fn links_of(&mut self, holder: Holder, growth: &mut Growth<'a>) -> Vec<(Link, BranchId)> {
        let Some(looks) = growth.looks.remove(&holder) else {
            return growth.grown.get(&holder).cloned().unwrap_or_default();
        };
        let mut links = Vec::new();
        for look in looks.into_iter().filter(|look| look.via != Via::Own) {
            let changes = growth.seen.by_look.get(look).cloned().unwrap_or_default();
            let inner = look
                .opens
                .map(|inner| self.links_of(inner, growth))
                .unwrap_or_default();
            if self.keeps_all || !changes.is_empty() || !inner.is_empty() {
                let link = self.findings.link(look, growth.root, &changes);
                links.push((
                    link,
                    self.keep(Branch {
                        changes,
                        links: inner,
                    }),
                ));
            }
        }
        links.sort_unstable();
        links.dedup();
        growth.grown.insert(holder, links.clone());
        links
    }

    fn keep(&mut self, mut branch: Branch) -> BranchId {
        branch.changes.sort_unstable();
        branch.changes.dedup();
        *self
            .ids
            .entry(Rc::new(branch))
            .or_insert_with_key(|branch| {
                self.all.push(branch.clone());
                BranchId(self.all.len() - 1)
            })
    }
}
