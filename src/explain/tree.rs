//! Every chain from a root to a changed file, as one tree. For an unchanged root, all that it depends on.

use rustc_hash::{FxHashMap, FxHashSet};

use super::branches::{BranchId, Branches, Keep};
use super::impact::RootId;
use super::{Changed, Impact, Link, Standing, linked_inputs};
use crate::graph::Via;
use crate::select::Dependents;

pub(crate) struct Tree {
    /// Among the root's own files.
    pub(crate) changes: Vec<Changed>,
    /// Each node follows its parent. The list is flat, since a chain of dependencies can be thousands long.
    pub(crate) nodes: Vec<TreeNode>,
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

/// What a link leads to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Target {
    Branch(BranchId),
    Root(RootId),
}

/// What is shown beneath a link.
struct Contents {
    changes: Vec<Changed>,
    links: Vec<(Link, Target)>,
}

/// A link that has no node yet.
struct Pending {
    parent: Option<usize>,
    link: Link,
    target: Target,
}

/// What the tree is about.
enum Subject {
    /// An affected root, with the dependencies through which a change comes to it.
    Affected(FxHashSet<RootId>),
    /// An unchanged root, whose dependencies are all named and none is followed.
    Unchanged,
}

struct Builder<'a> {
    impact: &'a Impact<'a>,
    top: RootId,
    subject: Subject,
    branches: Branches,
}

impl Tree {
    pub(super) fn of(impact: &Impact<'_>, top: RootId) -> Self {
        let (subject, keep) = if impact.standing(top).is_unchanged() {
            (Subject::Unchanged, Keep::Listed)
        } else {
            let dependencies = affecting_dependencies(impact, top);
            (Subject::Affected(dependencies), Keep::LeadingToChanges)
        };
        let builder = Builder {
            impact,
            top,
            subject,
            branches: Branches::new(keep),
        };
        builder.build()
    }
}

/// The roots through which a change comes to `top`. One that is affected only through `top` itself is not among them.
fn affecting_dependencies(impact: &Impact<'_>, top: RootId) -> FxHashSet<RootId> {
    // First go down from `top` to every affected root that it depends on.
    let mut dependents_of = FxHashMap::<RootId, Vec<RootId>>::default();
    let mut waiting = vec![top];
    while let Some(root) = waiting.pop() {
        for (link, other) in impact.dependencies(root) {
            if other == top || link.via == Via::After || !impact.affects_dependents(other) {
                continue;
            }
            if impact.dependents == Dependents::All && !dependents_of.contains_key(&other) {
                waiting.push(other);
            }
            dependents_of.entry(other).or_default().push(root);
        }
    }

    // Then come back up from those that a change reaches directly.
    let found = dependents_of.keys().copied();
    waiting.extend(found.filter(|root| impact.is_directly_affected(*root)));
    let mut affecting = FxHashSet::default();
    while let Some(root) = waiting.pop() {
        if root != top && affecting.insert(root) {
            waiting.extend(dependents_of.get(&root).into_iter().flatten());
        }
    }
    affecting
}

impl Builder<'_> {
    fn build(mut self) -> Tree {
        let own = self.contents_of_root(self.top);
        let mut waiting = Vec::new();
        push_in_order(&mut waiting, None, own.links);

        let mut nodes = Vec::new();
        let mut shown = FxHashMap::<(String, Target), usize>::default();
        while let Some(pending) = waiting.pop() {
            let target = pending.target;
            let key = (pending.link.target.clone(), target);
            let mut node = self.bare_node(pending);
            if let Some(earlier) = shown.get(&key) {
                node.same_as = Some(*earlier);
            } else if let Some(contents) = self.contents(target) {
                let index = nodes.len();
                if !contents.fits_on_line_of(&node.link) {
                    shown.insert(key, index);
                }
                node.changes = contents.changes;
                push_in_order(&mut waiting, Some(index), contents.links);
            }
            nodes.push(node);
        }
        Tree {
            changes: own.changes,
            nodes,
        }
    }

    fn bare_node(&self, pending: Pending) -> TreeNode {
        let root = match pending.target {
            Target::Root(root) => Some(root),
            Target::Branch(_) => None,
        };
        TreeNode {
            parent: pending.parent,
            link: pending.link,
            standing: root.map(|root| self.impact.standing(root)),
            has_state_moved: root.is_some_and(|root| self.impact.has_state_moved(root)),
            changes: Vec::new(),
            same_as: None,
        }
    }

    /// `None` for a dependency that is only named.
    fn contents(&mut self, target: Target) -> Option<Contents> {
        match (target, &self.subject) {
            (Target::Branch(branch), _) => Some(self.contents_of_branch(branch)),
            (Target::Root(root), Subject::Affected(_)) => Some(self.contents_of_root(root)),
            (Target::Root(_), Subject::Unchanged) => None,
        }
    }

    fn contents_of_root(&mut self, root: RootId) -> Contents {
        let parts = self.impact.parts(root).into_iter();
        let inputs = parts.map(|part| linked_inputs::of(part, self.impact.evidence));
        let branch = self.branches.add_root(inputs.collect());
        let mut contents = self.contents_of_branch(branch);
        if root != self.top && self.impact.dependents != Dependents::All {
            return contents;
        }
        for (link, other) in self.impact.dependencies(root) {
            let is_shown = match &self.subject {
                Subject::Affected(affecting) => affecting.contains(&other),
                Subject::Unchanged => true,
            };
            if is_shown && link.via != Via::After {
                contents.links.push((link, Target::Root(other)));
            }
        }
        contents
    }

    fn contents_of_branch(&self, id: BranchId) -> Contents {
        let branch = self.branches.get(id);
        let mut links = Vec::new();
        for (link, behind) in &branch.links {
            let siblings = branch.links.iter().map(|(sibling, _)| sibling);
            let is_needless =
                matches!(self.subject, Subject::Unchanged) && link.is_search_for_any(siblings);
            if !is_needless {
                links.push((link.clone(), Target::Branch(*behind)));
            }
        }
        Contents {
            changes: self.impact.all_changed(&branch.changes),
            links,
        }
    }
}

impl Contents {
    /// Such contents are repeated, since a pointer to the earlier line would be no shorter.
    fn fits_on_line_of(&self, link: &Link) -> bool {
        let is_target = |change: &Changed| change.file.as_str() == link.target;
        self.links.is_empty() && self.changes.iter().all(is_target)
    }
}

/// Puts `links` on the stack so that the first comes off first.
fn push_in_order(stack: &mut Vec<Pending>, parent: Option<usize>, links: Vec<(Link, Target)>) {
    for (link, target) in links.into_iter().rev() {
        stack.push(Pending {
            parent,
            link,
            target,
        });
    }
}
