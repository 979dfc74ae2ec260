//! What a change does to every root, whether or not `list` would report that root.

use rustc_hash::FxHashMap;

use super::Link;
use crate::analysis::{Analysis, Comparison};
use crate::graph::{
    ChangeId, Deployment, DeploymentId, DeploymentName, Graph, PerDeployment, Rules,
};
use crate::repo::{ChangeKind, Globs, RepoPath};
use crate::select::{self, Dependents, Evidence, RemovedRoot, Report, Selection, Skipped, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum RootId {
    /// In the graph of the head.
    Present(DeploymentId),
    /// Among the deployments of the base that are gone, or whose state has moved.
    Vacated(DeploymentId),
    /// A removed root as a whole, by the first of its vacated deployments.
    Removed(DeploymentId),
}

/// What a change means for a root.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Standing {
    Present(Status),
    /// With the root or environment that it has moved to, if it has.
    Removed(Option<DeploymentName>),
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
    /// One of the head's three graphs: of whole roots, of environments, or of environments and units.
    pub(super) graph: &'a Graph,
    /// Of the affected roots, environments and units.
    pub(super) statuses: FxHashMap<DeploymentName, Status>,
    pub(super) skipped: Vec<Skipped>,
    /// For each deployment, its dependencies on roots that are gone and on states that have moved.
    stranded: PerDeployment<Vec<(Link, RootId)>>,
    is_excluded: PerDeployment<bool>,
}

impl<'a> Impact<'a> {
    /// `graph` is one of the head's.
    pub(crate) fn new(
        comparison: &'a Comparison<'a>,
        dependents: Dependents,
        graph: &'a Graph,
    ) -> Self {
        let head = comparison.head;
        let evidence = &comparison.evidence;
        let exclusion = graph.exclusion(&head.rules);
        let report = whole_report(head, evidence, dependents);
        Self {
            head,
            evidence,
            dependents,
            graph,
            statuses: statuses(&report),
            skipped: report.skipped.unwrap_or_default(),
            stranded: stranded(graph, evidence, &head.rules),
            is_excluded: graph
                .deployments
                .map(|_, deployment| exclusion.covers(deployment)),
        }
    }

    /// The root at `path`, or the one that the change removes from there.
    pub(super) fn find(&self, path: &RepoPath) -> Option<RootId> {
        match self.graph.find(path) {
            Some(id) => Some(RootId::Present(id)),
            None => self.removed().find(|id| self.deployment(*id).path == *path),
        }
    }

    /// The unit that is generated in `dir`, or that the change removes from there.
    pub(super) fn find_unit(&self, dir: &RepoPath) -> Option<RootId> {
        match self.graph.find_unit(dir) {
            Some(id) => Some(RootId::Present(id)),
            None => self.evidence.history.removed_unit(dir).map(RootId::Vacated),
        }
    }

    /// An environment that is there, or that the change removes.
    pub(super) fn find_environment(&self, root: &RepoPath, name: &str) -> Option<RootId> {
        let is_it = |deployment: &Deployment| {
            deployment.path == *root && deployment.name().environment_or_default() == name
        };
        if let Some(id) = self.graph.of_root(root).find(|id| is_it(&self.graph[*id])) {
            return Some(RootId::Present(id));
        }
        let mut vacated = self.evidence.history.vacated.iter();
        let (id, _) = vacated.find(|(_, old)| is_it(old))?;
        Some(RootId::Vacated(id))
    }

    /// The roots at the head, then the removed ones.
    pub(super) fn roots(&self) -> impl Iterator<Item = RootId> {
        let present = self.graph.deployments.ids().map(RootId::Present);
        present.chain(self.removed())
    }

    fn removed(&self) -> impl Iterator<Item = RootId> {
        let mut gone = Vec::from_iter(self.evidence.history.vacated.iter());
        gone.retain(|(_, old)| self.graph.find(&old.path).is_none());
        gone.dedup_by_key(|(_, old)| &old.path);
        gone.into_iter().map(|(id, _)| RootId::Removed(id))
    }

    pub(super) fn deployment(&self, id: RootId) -> &'a Deployment {
        match id {
            RootId::Present(id) => &self.graph[id],
            RootId::Vacated(id) | RootId::Removed(id) => &self.evidence.history.vacated[id],
        }
    }

    /// The deployments whose inputs together are those of `id`. Of a removed root, only its environments are kept.
    pub(super) fn parts(&self, id: RootId) -> Vec<&'a Deployment> {
        let first = self.deployment(id);
        if !matches!(id, RootId::Removed(_)) {
            return vec![first];
        }
        let vacated = self.evidence.history.vacated.values().iter();
        vacated
            .map(|old| &**old)
            .filter(|old| old.path == first.path)
            .collect()
    }

    pub(super) fn name(&self, id: RootId) -> DeploymentName {
        let deployment = self.deployment(id);
        match id {
            RootId::Removed(_) => DeploymentName::of_root(&deployment.path),
            RootId::Present(_) | RootId::Vacated(_) => deployment.name(),
        }
    }

    pub(super) fn standing(&self, id: RootId) -> Standing {
        self.standing_of(&self.name(id))
    }

    pub(super) fn standing_of(&self, name: &DeploymentName) -> Standing {
        let has_left_stack =
            name.unit.is_some() && self.head.deployments.find_named(name).is_none();
        if has_left_stack || self.graph.find(&name.root).is_none() {
            let new_root = self
                .removal(name.dir())
                .and_then(|old| old.moved_to.as_ref());
            return Standing::Removed(new_root.map(DeploymentName::of_root));
        }
        let mut removed = self.evidence.history.removed_environments.iter();
        match removed.find(|old| old.name() == *name) {
            Some(old) => Standing::Removed(old.successor()),
            None => Standing::Present(*self.statuses.get(name).unwrap_or(&Status::Unchanged)),
        }
    }

    /// Whether `id` stands for the old state of a deployment that is still there.
    pub(super) fn has_state_moved(&self, id: RootId) -> bool {
        matches!(id, RootId::Vacated(_)) && matches!(self.standing(id), Standing::Present(_))
    }

    /// Where the root at `path` was before the change moved it.
    pub(super) fn moved_from(&self, path: &RepoPath) -> Option<RepoPath> {
        let mut removed = self.evidence.history.removed.iter();
        let old = removed.find(|old| old.moved_to.as_ref() == Some(path))?;
        Some(old.path.clone())
    }

    /// What `list` reports of a root that is gone. It reports nothing of an excluded one.
    pub(super) fn removal(&self, path: &RepoPath) -> Option<&'a RemovedRoot> {
        let mut removed = self.evidence.history.removed.iter();
        removed.find(|old| old.path == *path)
    }

    pub(super) fn is_excluded(&self, id: RootId) -> bool {
        let deployment = self.deployment(id);
        match (id, self.graph.find(deployment.dir())) {
            (RootId::Present(present), _) | (_, Some(present)) => self.is_excluded[present],
            (_, None) => self.removal(deployment.dir()).is_none(),
        }
    }

    /// Whether a change reaches it other than through a dependency.
    pub(super) fn is_directly_affected(&self, id: RootId) -> bool {
        match (id, self.standing(id)) {
            (RootId::Present(_), Standing::Present(status)) => status <= Status::Assumed,
            _ => true,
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
        let graph = self.graph;
        let mut dependencies = self.stranded[id].clone();
        for (other, dependency) in graph.edges_from(id) {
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

/// What `list` would report for the whole repository if nothing were excluded.
fn whole_report(head: &Analysis, evidence: &Evidence, dependents: Dependents) -> Report {
    let everywhere = Selection {
        paths: vec![RepoPath::top()],
        dependents,
        ..Selection::default()
    };
    let excluding_nothing = Rules {
        exclude: Globs::default(),
        ..head.rules.clone()
    };
    select::select(&head.graphs(), evidence, &excluding_nothing, &everywhere)
}

fn statuses(report: &Report) -> FxHashMap<DeploymentName, Status> {
    let environments = report.roots.iter().flat_map(|root| &root.environments);
    let units = report
        .roots
        .iter()
        .flat_map(|root| root.units.iter().flatten());
    let listed = report.roots.iter().chain(environments).chain(units);
    listed
        .map(|listed| (listed.root.name(), listed.status))
        .collect()
}

fn stranded(
    graph: &Graph,
    evidence: &Evidence,
    rules: &Rules,
) -> PerDeployment<Vec<(Link, RootId)>> {
    let mut links = graph.deployments.map(|_, _| Vec::new());
    for stranded in select::stranded_dependencies(graph, evidence, rules) {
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

    pub(crate) fn moved_to(&self) -> Option<&DeploymentName> {
        match self {
            Self::Present(_) => None,
            Self::Removed(moved_to) => moved_to.as_ref(),
        }
    }
}
