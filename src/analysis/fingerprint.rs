//! One digest of all that can select a deployment: its own inputs, and those of all that it depends on.

use super::digest::Digest;
use super::{Analysis, Digests};
use crate::graph::{DeploymentId, PerDeployment};

impl Analysis {
    /// One for each of [`Self::environments`]. There is none in or behind a cycle, or for an input that has no id.
    pub(crate) fn fingerprints(&self) -> PerDeployment<Option<String>> {
        let graph = &self.environments;
        let digests = Digests::new(self);
        let own = graph
            .deployments
            .par_map(|_, deployment| digests.of_deployment(deployment).ok());

        let mut awaited = graph.deployments.map(|_, _| 0_usize);
        for id in graph.deployments.ids() {
            for (dependent, _) in graph.dependents_of(id) {
                awaited[dependent] += 1;
            }
        }
        let mut ready: Vec<DeploymentId> = awaited.ids().filter(|id| awaited[*id] == 0).collect();
        let mut inherited = graph.deployments.map(|_, _| Vec::new());
        let mut fingerprints = graph.deployments.map(|_, _| None);
        while let Some(id) = ready.pop() {
            let Some(own) = own[id] else { continue };
            let mut parts = std::mem::take(&mut inherited[id]);
            parts.sort_unstable();
            parts.push(own);
            let digest = Digest::of(parts);
            fingerprints[id] = Some(digest.to_string());

            for (dependent, _) in graph.dependents_of(id) {
                inherited[dependent].push(digest);
                awaited[dependent] -= 1;
                if awaited[dependent] == 0 {
                    ready.push(dependent);
                }
            }
        }
        fingerprints
    }
}
