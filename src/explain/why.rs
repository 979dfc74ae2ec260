//! Every chain from a root to a changed file, as one tree.

use std::collections::hash_map::Entry;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::branches::{BranchId, Branches};
use super::findings::RootId;
use super::{Changed, Findings, Link, PassedOver, Standing, not_a_root, passed_over};
use crate::graph::{RootKind, Via};
use crate::repo::RepoPath;
use crate::select::Dependents;
use crate::warning::{Code, Warning};

pub(crate) struct Why {
    pub(crate) path: RepoPath,
    pub(crate) kind: RootKind,
    pub(crate) standing: Standing,
    pub(crate) moved_from: Option<RepoPath>,
    pub(crate) is_excluded: bool,
    /// Among its own files.
    pub(crate) changes: Vec<Changed>,
    /// The links that lead to a change or, for an unchanged root, all of them. Each follows its parent.
    ///
    /// A flat list, since a chain of dependencies can be thousands long.
    pub(crate) nodes: Vec<TreeNode>,
    pub(crate) passed_over: Vec<PassedOver>,
    /// Its `unknown-path` notes.
    pub(crate) notes: Vec<Warning>,
    /// What else loading it found.
    pub(crate) warnings: Vec<Warning>,
}

pub(crate) struct TreeNode {
    /// `None` for a link of the root itself.
    pub(crate) parent: Option<usize>,
    pub(crate) link: Link,
    /// For a link to another root.
    pub(crate) standing: Option<Standing>,
    /// The link asks for a state that its target no longer keeps there.
    pub(crate) has_state_moved: bool,
    pub(crate) changes: Vec<Changed>,
    /// The earlier node that shows all that lies behind this one.
    pub(crate) same_as: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Behind {
    Branch(BranchId),
    Root(RootId),
}

impl Why {
    /// Fails when `path` is no root and was none, saying what it is. `here` is where the user is.
    pub(crate) fn new(findings: &Findings<'_>, path: &RepoPath, here: &RepoPath) -> Result<Self> {
        let id = findings
            .find(path)
            .ok_or_else(|| not_a_root::error(findings, path, here))?;
        let (root, standing) = (findings.root(id), findings.standing(id));
        let is_unchanged = standing == Standing::UNCHANGED;
        let mut tree = Tree {
            findings,
            top: id,
            branches: Branches::new(findings, is_unchanged),
            carriers: (!is_unchanged).then(|| carriers(findings, id)),
        };
        let (changes, nodes) = tree.grow();
        let mut removed = findings.evidence.history.removed.iter();
        let (notes, warnings) = root
            .warnings
            .iter()
            .cloned()
            .partition(|warning| warning.code == Code::UnknownPath);
        Ok(Self {
            path: path.clone(),
            kind: root.kind,
            standing,
            moved_from: removed
                .find(|old| old.moved_to.as_ref() == Some(path))
                .map(|old| old.path.clone()),
            is_excluded: findings.is_excluded(id),
            changes,
            nodes,
            passed_over: if is_unchanged {
                passed_over::near(findings, root)
            } else {
                Vec::new()
            },
            notes,
            warnings,
        })
    }
}

/// The roots through which a change comes to `top`. One that is affected only through `top` itself is none.
fn carriers(findings: &Findings<'_>, top: RootId) -> FxHashSet<RootId> {
    let (mut dependents, mut waiting) = (FxHashMap::<RootId, Vec<RootId>>::default(), vec![top]);
    while let Some(root) = waiting.pop() {
        for (_, other) in findings.dependencies(root) {
            if other != top && findings.passes_on(other) {
                let known = dependents.entry(other).or_default();
                waiting.extend(
                    (known.is_empty() && findings.dependents == Dependents::All).then_some(other),
                );
                known.push(root);
            }
        }
    }
    waiting.extend(dependents.keys().filter(|root| findings.is_reached(**root)));
    let mut carriers = FxHashSet::default();
    while let Some(root) = waiting.pop() {
        if root != top && carriers.insert(root) {
            waiting.extend(dependents.get(&root).into_iter().flatten());
        }
    }
    carriers
}

struct Tree<'a> {
    findings: &'a Findings<'a>,
    top: RootId,
    branches: Branches<'a>,
    /// `None` for an unchanged root, whose dependencies are all named and none is followed.
    carriers: Option<FxHashSet<RootId>>,
}

impl Tree<'_> {
    fn grow(&mut self) -> (Vec<Changed>, Vec<TreeNode>) {
        let (own_changes, links) = self.open(Behind::Root(self.top));
        let mut waiting: Vec<_> = links
            .into_iter()
            .rev()
            .map(|(link, behind)| (None, link, behind))
            .collect();
        let (mut nodes, mut shown) = (Vec::new(), FxHashMap::default());
        while let Some((parent, link, behind)) = waiting.pop() {
            let (standing, has_state_moved) = match behind {
                Behind::Root(id) => {
                    let standing = self.findings.standing(id);
                    let has_state_moved =
                        matches!((id, &standing), (RootId::Vacated(_), Standing::Present(_)));
                    (Some(standing), has_state_moved)
                }
                Behind::Branch(_) => (None, false),
            };
            let mut node = TreeNode {
                parent,
                link,
                standing,
                has_state_moved,
                changes: Vec::new(),
                same_as: None,
            };
            match shown.entry((node.link.target.clone(), behind)) {
                Entry::Occupied(earlier) => node.same_as = Some(*earlier.get()),
                Entry::Vacant(_) if self.carriers.is_none() && node.standing.is_some() => {}
                Entry::Vacant(first) => {
                    let (index, links);
                    (index, (node.changes, links)) = (nodes.len(), self.open(behind));
                    // A reference to a single line would be no shorter than the line.
                    if !links.is_empty()
                        || node
                            .changes
                            .iter()
                            .any(|change| change.file.as_str() != node.link.target)
                    {
                        first.insert(index);
                    }
                    waiting.extend(
                        links
                            .into_iter()
                            .rev()
                            .map(|(link, behind)| (Some(index), link, behind)),
                    );
                }
            }
            nodes.push(node);
        }
        (own_changes, nodes)
    }

    fn open(&mut self, behind: Behind) -> (Vec<Changed>, Vec<(Link, Behind)>) {
        let (branch, dependencies) = match behind {
            Behind::Branch(id) => (id, Vec::new()),
            Behind::Root(id) => {
                let goes_on = id == self.top || self.findings.dependents == Dependents::All;
                (
                    self.branches.of_root(id),
                    if goes_on {
                        self.findings.dependencies(id)
                    } else {
                        Vec::new()
                    },
                )
            }
        };
        let branch = self.branches.get(branch);
        // A search that finds its file is told by the look that then reads the file.
        let is_read_too = |search: &Link| {
            search.via == Via::Search
                && branch
                    .links
                    .iter()
                    .any(|(link, _)| link.via != Via::Search && link.target == search.target)
        };
        let inputs = branch
            .links
            .iter()
            .filter(|(link, _)| self.carriers.is_some() || !is_read_too(link));
        let carrying = dependencies.into_iter().filter(|(_, other)| {
            self.carriers
                .as_ref()
                .is_none_or(|carriers| carriers.contains(other))
        });
        let links = inputs
            .map(|(link, id)| (link.clone(), Behind::Branch(*id)))
            .chain(carrying.map(|(link, other)| (link, Behind::Root(other))));
        (
            branch
                .changes
                .iter()
                .map(|change| self.findings.changed(*change))
                .collect(),
            links.collect(),
        )
    }
}
