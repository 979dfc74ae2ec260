//! The answer. Every format renders this one value.

use std::sync::Arc;

use crate::graph::{Deployment, FileSet, Graph, Order, RootKind, StackEffect, Via};
use crate::repo::{ChangeKind, RepoPath, Site};
use crate::warning::Warning;

pub(super) const MOST_REASONS: usize = 10;

#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
    /// The commit that the changes are measured from.
    pub(crate) base: Option<String>,
    /// `None` for the work tree.
    pub(crate) head: Option<String>,
    /// Sorted by wave, then path.
    pub(crate) roots: Vec<ListedRoot>,
    /// Dependents first.
    pub(crate) removed: Vec<RemovedRoot>,
    pub(crate) unmatched: Vec<RepoPath>,
    /// Sorted, without repeats.
    pub(crate) warnings: Vec<Warning>,
    /// All roots at the head, listed or not.
    pub(crate) graph: Arc<Graph>,
}

/// Strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Added,
    Changed,
    /// A guess, which the reason explains.
    Assumed,
    Dependent,
    Dependency,
    Unchanged,
}

impl Status {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Changed => "changed",
            Self::Assumed => "assumed",
            Self::Dependent => "dependent",
            Self::Dependency => "dependency",
            Self::Unchanged => "unchanged",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ListedRoot {
    pub(crate) root: Arc<Deployment>,
    pub(crate) status: Status,
    /// See [`super::Groups::name_for`].
    pub(crate) group: String,
    /// From 1.
    pub(crate) wave: u32,
    /// Its direct dependencies, listed or not.
    pub(crate) depends_on: Vec<RepoPath>,
    /// The shortest chain from each changed file, shortest first, up to [`MOST_REASONS`].
    pub(crate) reasons: Vec<Reason>,
    pub(crate) more_reasons: usize,
    /// For a Terraform stack.
    pub(crate) stack: Option<StackEffect>,
}

impl ListedRoot {
    pub(crate) fn path(&self) -> &RepoPath {
        &self.root.path
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reason {
    pub(crate) file: RepoPath,
    pub(crate) change: ChangeKind,
    /// From the root towards the file. Empty for a file of the root's own.
    pub(crate) via: Vec<Step>,
    /// How many steps of a long chain of dependencies are left out, after the first.
    pub(crate) omitted_steps: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step {
    pub(crate) via: Via,
    /// `None` for `--watch`.
    pub(crate) site: Option<Site>,
    pub(crate) target: FileSet,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RemovedRoot {
    pub(crate) path: RepoPath,
    pub(crate) kind: RootKind,
    pub(crate) moved_to: Option<RepoPath>,
}

impl Report {
    /// Whether any root is affected or removed.
    pub(crate) fn has_effect(&self) -> bool {
        !self.removed.is_empty()
            || self
                .roots
                .iter()
                .any(|root| root.status != Status::Unchanged)
    }

    pub(crate) fn add_warnings(&mut self, warnings: impl IntoIterator<Item = Warning>) {
        self.warnings.extend(warnings);
        self.warnings.sort_unstable();
        self.warnings.dedup();
    }

    /// For each of `roots`, the indexes of the nearest ones that it must follow, also through roots that are not listed.
    ///
    /// Those come earlier in `roots`, except that the members of a cycle follow each other in a ring.
    pub(crate) fn predecessors(&self) -> Vec<Vec<usize>> {
        let mut positions = self.graph.deployments.map(|_, _| None);
        for (position, root) in self.roots.iter().enumerate() {
            if let Some(id) = self.graph.find(root.path()) {
                positions[id] = Some(position);
            }
        }
        let before = Order::new(&self.graph).predecessors(|id| positions[id].is_some());
        let mut predecessors = vec![Vec::new(); self.roots.len()];
        for (id, position) in positions.iter() {
            if let Some(position) = position {
                predecessors[*position] = before[id]
                    .iter()
                    .filter_map(|other| positions[*other])
                    .collect();
            }
        }
        predecessors
    }
}
