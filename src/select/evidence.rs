//! All that is known of a change.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::precision::Precision;
use super::report::{RemovedEnvironment, RemovedRoot};
use crate::graph::{
    ChangeId, ChangeSet, Deployment, DeploymentId, DeploymentName, Hit, Input, PerDeployment, Via,
};
use crate::repo::RepoPath;

#[derive(Default)]
pub(crate) struct Evidence {
    pub(crate) changes: ChangeSet,
    pub(crate) history: History,
    /// Only under `--precise`.
    pub(crate) precision: Option<Precision>,
}

/// What only the base can tell.
#[derive(Default)]
pub(crate) struct History {
    /// Roots, environments and units.
    pub(crate) added: FxHashSet<DeploymentName>,
    /// Dependents first.
    pub(crate) removed: Vec<RemovedRoot>,
    /// Those of roots that are still there.
    pub(crate) removed_environments: Vec<RemovedEnvironment>,
    /// As they were at the base: the deployments that are gone, and those whose state has moved.
    pub(crate) vacated: PerDeployment<Arc<Deployment>>,
    /// Inputs that only this change has: a value that has left a loose file, or what redefines an environment.
    pub(crate) former_inputs: BTreeMap<DeploymentName, Vec<Input>>,
    /// Each deleted file of a root, with the environments that it was not for.
    pub(crate) foreign_deletions: FxHashSet<(DeploymentName, ChangeId)>,
    /// Each edited file of a Terragrunt stack, with the units for which it says what it said before.
    pub(crate) foreign_edits: FxHashSet<(DeploymentName, ChangeId)>,
    /// The changes that need no root at the head, since they reached one at the base.
    pub(crate) reached: Vec<ChangeId>,
}

impl History {
    /// The unit that a stack no longer generates in `dir`, among [`Self::vacated`].
    pub(crate) fn removed_unit(&self, dir: &RepoPath) -> Option<DeploymentId> {
        let mut ids = self.vacated.ids();
        ids.find(|id| self.vacated[*id].unit_dir() == Some(dir))
    }
}

impl Evidence {
    /// Each input of `deployment` that sees a change.
    pub(crate) fn hits<'a>(&'a self, deployment: &'a Deployment) -> Vec<Hit<'a>> {
        let name = deployment.name();
        // The name of a root as a whole comes just before those of its environments.
        let former = self.history.former_inputs.range(&name..);
        let former = former.take_while(|(other, _)| {
            **other == name
                || (name.environment.is_none() && name.unit.is_none() && other.root == name.root)
        });
        let mut hits = self.changes.hits(
            deployment
                .inputs
                .iter()
                .chain(former.flat_map(|(_, inputs)| inputs)),
        );
        if name.environment.is_some() {
            let is_foreign = |hit: &Hit<'_>| {
                self.history
                    .foreign_deletions
                    .contains(&(name.clone(), hit.change))
            };
            hits.retain(|hit| hit.input.via != Via::Own || !is_foreign(hit));
        }
        if name.unit.is_some() {
            // A unit that reads the stack's file as a value may use any of it.
            let is_generating =
                |hit: &Hit<'_>| matches!(hit.input.via, Via::Own | Via::Unit | Via::Include);
            let is_foreign = |hit: &Hit<'_>| {
                self.history
                    .foreign_edits
                    .contains(&(name.clone(), hit.change))
            };
            hits.retain(|hit| !(is_generating(hit) && is_foreign(hit)));
        }
        hits
    }
}
