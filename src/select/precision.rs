//! What `--precise` has proved, and how that takes deployments away from the default answer.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::direct::Selected;
use super::report::{ListedRoot, Reason, Report, Status};
use super::spread::Selections;
use crate::graph::{Deployment, DeploymentId, DeploymentName, Graph, PerDeployment};
use crate::repo::{RepoPath, Site};

/// Its ids are those of the graph that has each deployment on its own.
pub(crate) struct Precision {
    /// `None` for a deployment whose own inputs see no change.
    pub(crate) verdicts: PerDeployment<Option<Verdict>>,
    /// The edges, from dependent to dependency, along which the change can travel, each with where it goes from there.
    pub(crate) carrying: FxHashMap<(DeploymentId, DeploymentId), Route>,
    /// For each `.tf` file whose edit is more than comments, layout and descriptions, all that load it, in order.
    pub(crate) loaders_of_edits: Vec<Vec<DeploymentId>>,
    /// The roots that a change reaches and none of whose environments it does.
    pub(crate) whole_roots: FxHashSet<RepoPath>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Verdict {
    Same(Proof),
    Differs(Route),
    /// Nothing could be proved, so it stays.
    Doubtful(Doubt),
}

/// From a changed value to the block that uses it.
pub(crate) type Route = Vec<Waypoint>;

/// A file, a key, a local, a variable or a block. It never holds a value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Waypoint {
    pub(crate) name: String,
    pub(crate) site: Option<Site>,
}

/// Why the plan of a deployment in the default answer cannot differ.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Proof {
    Cosmetic,
    /// With the last names that the change does reach.
    Unused(Vec<Waypoint>),
    /// It is in the default answer only for what it depends on, or for what needs it.
    Unreached,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Doubt {
    /// It is new, or its base cannot be read.
    NoBase,
    /// The use of this changed file cannot be followed, as with a script, an archive or a lock file.
    File(RepoPath),
    /// Some of its code could not be compared.
    Code,
}

/// A root or an environment that the default answer has and the precise one lacks.
#[derive(Clone, Debug)]
pub(crate) struct Skipped {
    pub(crate) deployment: Arc<Deployment>,
    pub(crate) proof: Proof,
    /// Why the default answer has it.
    pub(crate) reasons: Vec<Reason>,
}

impl Proof {
    /// Programs match on these, so a name never changes.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Cosmetic => "cosmetic",
            Self::Unused(_) => "unused",
            Self::Unreached => "unreached",
        }
    }
}

impl Precision {
    /// Takes out of `selected` those whose plan is the same, and gives them.
    pub(super) fn set_aside(&self, selected: &mut Selections) -> Selections {
        let is_same = |id| matches!(self.verdicts[id], Some(Verdict::Same(_)));
        self.verdicts
            .map(|id, _| selected[id].take_if(|_| is_same(id)))
    }

    /// Lists one loader of each edited `.tf` file that no listed deployment loads, so that a real plan checks its text.
    pub(super) fn add_text_checks(
        &self,
        is_reported: &PerDeployment<bool>,
        mut same: Selections,
        selected: &mut Selections,
    ) {
        for loaders in &self.loaders_of_edits {
            let reported = || loaders.iter().copied().filter(|id| is_reported[*id]);
            if reported().all(|id| selected[id].is_none())
                && let Some(first) = reported().next()
            {
                selected[first] = same[first].take().map(|direct| Selected {
                    status: Status::Assumed,
                    ..direct
                });
            }
        }
    }

    /// Those that `default` selects and `precise` does not.
    pub(super) fn skipped(
        &self,
        graph: &Graph,
        mut default: Selections,
        precise: &Selections,
    ) -> Vec<Skipped> {
        let is_affected = |selected: &Selected| selected.status != Status::Unchanged;
        let mut skipped = Vec::new();
        for (id, kept) in precise.iter() {
            if let Some(selected) = default[id].take().filter(is_affected)
                && !kept.as_ref().is_some_and(is_affected)
            {
                skipped.push(Skipped {
                    deployment: graph[id].clone(),
                    proof: match &self.verdicts[id] {
                        Some(Verdict::Same(proof)) => proof.clone(),
                        _ => Proof::Unreached,
                    },
                    reasons: selected.reasons,
                });
            }
        }
        skipped
    }

    /// Takes out of `direct` each of `roots` whose inputs as a whole add nothing to its `listed` deployments.
    pub(super) fn drop_whole_roots(
        &self,
        roots: &Graph,
        listed: &[ListedRoot],
        direct: &mut Selections,
    ) {
        let changed = listed
            .iter()
            .filter(|listed| listed.status <= Status::Changed);
        let kept: FxHashSet<&RepoPath> = changed
            .map(ListedRoot::path)
            .chain(&self.whole_roots)
            .collect();
        for (id, root) in roots.deployments.iter() {
            if !kept.contains(&root.path) {
                direct[id] = None;
            }
        }
    }
}

impl Report {
    /// The skipped deployments of each root of which none is affected, sorted by path.
    pub(crate) fn skipped_roots(&self) -> Vec<&[Skipped]> {
        let affected = self.affected_roots();
        let all = self.skipped.iter().flat_map(|skipped| {
            skipped.chunk_by(|one, next| one.deployment.path == next.deployment.path)
        });
        all.filter(|of_root| !affected.contains(&of_root[0].deployment.path))
            .collect()
    }

    /// The skipped environments of the roots that are affected in others.
    pub(crate) fn skipped_environments(&self) -> Vec<&Skipped> {
        let affected = self.affected_roots();
        let all = self
            .skipped
            .iter()
            .flatten()
            .filter(|skipped| skipped.deployment.environment.is_some());
        all.filter(|skipped| affected.contains(&skipped.deployment.path))
            .collect()
    }

    fn affected_roots(&self) -> FxHashSet<&RepoPath> {
        let affected = self
            .roots
            .iter()
            .filter(|root| root.status != Status::Unchanged);
        affected.map(ListedRoot::path).collect()
    }

    /// For a report that is made of several: what one has skipped, another may list.
    pub(super) fn tidy_skipped(&mut self) {
        let Some(skipped) = &mut self.skipped else {
            return;
        };
        let parts = self.roots.iter().flat_map(ListedRoot::parts);
        let affected = self
            .roots
            .iter()
            .chain(parts)
            .filter(|listed| listed.status != Status::Unchanged);
        let affected: FxHashSet<DeploymentName> =
            affected.map(|listed| listed.root.name()).collect();

        skipped.retain(|one| !affected.contains(&one.deployment.name()));
        skipped.sort_by_cached_key(|one| one.deployment.name());
        skipped.dedup_by_key(|one| one.deployment.name());
    }
}
