//! What a change does to every root, whether or not `list` would report that root.

use rustc_hash::FxHashMap;

use super::Link;
use crate::analysis::{Analysis, Comparison};
use crate::graph::{ChangeId, Deployment, DeploymentId, PerDeployment, Rules};
use crate::repo::{ChangeKind, Globs, RepoPath};
use crate::select::{self, Dependents, Evidence, RemovedRoot, Selection, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum RootId {
    /// In the graph of the head.
    Present(DeploymentId),
    /// Among the deployments of the base that are gone, or whose state has moved.
    Vacated(DeploymentId),
}

/// What a change means for a root.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Standing {
    Present(Status),
    /// With the root that it has moved to, if it has.
    Removed(Option<RepoPath>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Changed {
    pub(crate) file: RepoPath,
    pub(crate) kind: ChangeKind,
}

pub(crate) struct Impact<'a> {
    pub(super) head: &'a Analysis,
    pub(super) evidence: &'a Evidence,
    pub(super) dependents: Dependents,
    statuses: PerDeployment<Status>,
    /// For each deployment, its dependencies on roots that are gone and on states that have moved.
    stranded: PerDeployment<Vec<(Link, RootId)>>,
    is_excluded: PerDeployment<bool>,
}

impl<'a> Impact<'a> {
    pub(crate) fn new(comparison: &'a Comparison<'a>, dependents: Dependents) -> Self {
        let head = comparison.head;
        let evidence = &comparison.evidence;
        let excluded = head.graph.matcher(&head.rules.exclude);
        let deployments = &head.graph.deployments;
        Self {
            head,
            evidence,
            dependents,
            statuses: statuses(head, evidence, dependents),
            stranded: stranded(head, evidence),
            is_excluded: deployments.map(|_, deployment| excluded.matches(&deployment.path)),
        }
    }

    /// The root at `path`, or the one that the change removes from there.
    pub(super) fn find(&self, path: &RepoPath) -> Option<RootId> {
        match self.head.graph.find(path) {
            Some(id) => Some(RootId::Present(id)),
            None => self.removed().find(|id| self.deployment(*id).path == *path),
        }
    }

    /// The roots at the head, then the removed ones.
    pub(super) fn roots(&self) -> impl Iterator<Item = RootId> {
        let present = self.head.graph.deployments.ids().map(RootId::Present);
        present.chain(self.removed())
    }

    fn removed(&self) -> impl Iterator<Item = RootId> {
        let vacated = self.evidence.history.vacated.iter();
        vacated
            .filter(|(_, old)| self.head.graph.find(&old.path).is_none())
            .map(|(id, _)| RootId::Vacated(id))
    }

    pub(super) fn deployment(&self, id: RootId) -> &'a Deployment {
        match id {
            RootId::Present(id) => &self.head.graph[id],
            RootId::Vacated(id) => &self.evidence.history.vacated[id],
        }
    }

    pub(super) fn standing(&self, id: RootId) -> Standing {
        match self.head.graph.find(&self.deployment(id).path) {
            Some(present) => Standing::Present(self.statuses[present]),
            None => Standing::Removed(self.removal(id).and_then(|old| old.moved_to.clone())),
        }
    }

    /// Whether `id` stands for the old state of a root that is still there.
    pub(super) fn has_state_moved(&self, id: RootId) -> bool {
        let path = &self.deployment(id).path;
        matches!(id, RootId::Vacated(_)) && self.head.graph.find(path).is_some()
    }

    /// Where the root at `path` was before the change moved it.
    pub(super) fn moved_from(&self, path: &RepoPath) -> Option<RepoPath> {
        let mut removed = self.evidence.history.removed.iter();
        let old = removed.find(|old| old.moved_to.as_ref() == Some(path))?;
        Some(old.path.clone())
    }

    /// What `list` reports of a root that is gone. It reports nothing of an excluded one.
    fn removal(&self, id: RootId) -> Option<&'a RemovedRoot> {
        let path = &self.deployment(id).path;
        let mut removed = self.evidence.history.removed.iter();
        removed.find(|old| old.path == *path)
    }

    pub(super) fn is_excluded(&self, id: RootId) -> bool {
        match id {
            RootId::Present(id) => self.is_excluded[id],
            RootId::Vacated(_) => self.removal(id).is_none(),
        }
    }

    /// Whether a change reaches it other than through a dependency.
    pub(super) fn is_directly_affected(&self, id: RootId) -> bool {
        match id {
            RootId::Present(id) => self.statuses[id] <= Status::Assumed,
            RootId::Vacated(_) => true,
        }
    }

    /// Whether depending on it is enough to be selected.
    pub(super) fn affects_dependents(&self, id: RootId) -> bool {
        match self.dependents {
            Dependents::All => self.is_directly_affected(id) || !self.standing(id).is_unchanged(),
            Dependents::Direct => self.is_directly_affected(id),
            Dependents::None => false,
        }
    }

    /// The roots that it depends on, sorted by where it says so. Those that are gone are among them.
    pub(super) fn dependencies(&self, id: RootId) -> Vec<(Link, RootId)> {
        let RootId::Present(id) = id else {
            return Vec::new();
        };
        let graph = &self.head.graph;
        let mut dependencies = self.stranded[id].clone();
        for (other, dependency) in graph.dependencies_of(id) {
            let link = Link::of_dependency(&graph[id], dependency, &graph[other]);
            dependencies.push((link, RootId::Present(other)));
        }
        dependencies.sort_unstable();
        dependencies.dedup_by(|(later, _), (kept, _)| later == kept);
        dependencies
    }

    pub(super) fn changed(&self, change: ChangeId) -> Changed {
        let file = &self.evidence.changes[change];
        Changed {
            file: file.path().clone(),
            kind: file.kind,
        }
    }

    pub(super) fn all_changed(&self, changes: &[ChangeId]) -> Vec<Changed> {
        changes.iter().map(|change| self.changed(*change)).collect()
    }
}

/// The status that `list` would give to each deployment if none were excluded.
fn statuses(head: &Analysis, evidence: &Evidence, dependents: Dependents) -> PerDeployment<Status> {
    let everywhere = Selection {
        paths: vec![RepoPath::top()],
        dependents,
        ..Selection::default()
    };
    let excluding_nothing = Rules {
        exclude: Globs::default(),
        ..head.rules.clone()
    };
    let report = select::select(
        &head.graph,
        &head.deployments,
        evidence,
        &excluding_nothing,
        &everywhere,
    );
    let listed = report.roots.iter().map(|root| (root.path(), root.status));
    let status_of: FxHashMap<&RepoPath, Status> = listed.collect();
    head.graph.deployments.map(|_, deployment| {
        let status = status_of.get(&deployment.path);
        status.copied().unwrap_or(Status::Unchanged)
    })
}

fn stranded(head: &Analysis, evidence: &Evidence) -> PerDeployment<Vec<(Link, RootId)>> {
    let graph = &head.graph;
    let mut links = graph.deployments.map(|_, _| Vec::new());
    for stranded in select::stranded_dependencies(graph, evidence, &head.rules.depends) {
        let old = &evidence.history.vacated[stranded.vacated];
        let link = Link::of_dependency(&graph[stranded.dependent], &stranded.dependency, old);
        links[stranded.dependent].push((link, RootId::Vacated(stranded.vacated)));
    }
    links
}

impl Standing {
    pub(super) fn is_unchanged(&self) -> bool {
        *self == Self::Present(Status::Unchanged)
    }

    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Present(status) => status.name(),
            Self::Removed(_) => "removed",
        }
    }

    pub(crate) fn moved_to(&self) -> Option<&RepoPath> {
        match self {
            Self::Present(_) => None,
            Self::Removed(moved_to) => moved_to.as_ref(),
        }
    }
}
