//! All that is known of a change.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::report::RemovedRoot;
use crate::graph::{ChangeId, ChangeSet, Deployment, Hit, Input, PerDeployment};
use crate::repo::RepoPath;

#[derive(Default)]
pub(crate) struct Evidence {
    pub(crate) changes: ChangeSet,
    pub(crate) history: History,
}

/// What only the base can tell.
#[derive(Default)]
pub(crate) struct History {
    pub(crate) added: FxHashSet<RepoPath>,
    /// Dependents first.
    pub(crate) removed: Vec<RemovedRoot>,
    /// As they were at the base: the deployments that are gone, and those whose state has moved.
    pub(crate) vacated: PerDeployment<Arc<Deployment>>,
    /// For each root, the loose variable files that it had at the base. The head cannot show a deleted value.
    pub(crate) former_inputs: FxHashMap<RepoPath, Vec<Input>>,
    /// The changes that need no root at the head, since they reached one at the base.
    pub(crate) reached: Vec<ChangeId>,
}

impl Evidence {
    /// Each input of `deployment` that sees a change.
    pub(crate) fn hits<'a>(&'a self, deployment: &'a Deployment) -> Vec<Hit<'a>> {
        let former = self.history.former_inputs.get(&deployment.path);
        self.changes
            .hits(deployment.inputs.iter().chain(former.into_iter().flatten()))
    }
}
