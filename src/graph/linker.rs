//! Which of the deployments that a reference may mean it makes an edge to.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::dependencies::{Dependency, Resolver};
use super::deployment::{Deployment, Reference, Referent};
use super::id::{DeploymentId, PerDeployment};
use super::relation::Relation;
use super::state::Address;
use crate::eval::{HOLE, may_be_equal};
use crate::repo::RepoPath;

pub(super) struct Linker<'a> {
    deployments: &'a PerDeployment<Arc<Deployment>>,
    resolver: Resolver<'a>,
    /// The deployments whose backend is left open, by the name of their folder.
    open_backends: OnceCell<FxHashMap<&'a str, Vec<DeploymentId>>>,
}

impl<'a> Linker<'a> {
    pub(super) fn new(deployments: &'a PerDeployment<Arc<Deployment>>) -> Self {
        Self {
            deployments,
            resolver: Resolver::new(deployments),
            open_backends: OnceCell::new(),
        }
    }

    /// `reference` is one of the deployment `from`.
    pub(super) fn targets(
        &mut self,
        from: DeploymentId,
        reference: &Reference,
    ) -> Vec<(DeploymentId, Dependency)> {
        let mut dependency = reference.dependency();
        let mut found = self.resolver.resolve(&reference.to);
        match &reference.to {
            Referent::Directory(_) => found = self.in_same_environment(from, &found),
            // An order may take in the root that states it, whose deployments must not all wait for each other.
            Referent::Directories(_) | Referent::Labelled { .. } => {
                found = self.in_same_environment(from, &found);
                if reference.relation != Relation::Needs {
                    found.retain(|id| self.deployments[*id].path != self.deployments[from].path);
                }
            }
            Referent::State(address) if found.is_empty() => {
                found = self.in_same_environment(from, &self.named_by_key(from, address));
                dependency.is_guess = true;
            }
            // Otherwise the environments of a root that reads its own state would all wait for each other.
            Referent::State(address) => {
                let reader = &self.deployments[from];
                let is_sibling = |id: &DeploymentId| {
                    let writer = &self.deployments[*id];
                    *id != from && writer.path == reader.path && writer.unit.is_none()
                };
                if found.contains(&from) || !address.is_exact() {
                    found.retain(|id| !is_sibling(id));
                }
            }
        }
        found
            .into_iter()
            .map(|id| (id, dependency.clone()))
            .collect()
    }

    /// Of a root that has an environment named like that of `from`, only this one is kept.
    pub(super) fn in_same_environment(
        &self,
        from: DeploymentId,
        found: &[DeploymentId],
    ) -> Vec<DeploymentId> {
        let Some(name) = self.deployments[from].environment_name() else {
            return found.to_vec();
        };
        let is_namesake =
            |id: &&DeploymentId| self.deployments[**id].environment_name() == Some(name);
        let root_of = |id: &DeploymentId| &self.deployments[*id].path;
        let with_namesake: FxHashSet<&RepoPath> =
            found.iter().filter(is_namesake).map(root_of).collect();
        let kept = found
            .iter()
            .filter(|id| is_namesake(id) || !with_namesake.contains(root_of(id)));
        kept.copied().collect()
    }

    /// The deployments with an open backend whose folder the key of `address` names.
    ///
    /// Of several, those win of whose path the key names most, and then those nearest to the reader.
    fn named_by_key(&self, reader: DeploymentId, address: &Address) -> Vec<DeploymentId> {
        // The key of a local state is a path in the repository, which no wrapper chooses.
        if &*address.family == "local" {
            return Vec::new();
        }
        let reader = &self.deployments[reader].path;
        let names: Vec<&str> = address
            .key
            .split(['/', HOLE])
            .map(|name| {
                name.trim_end_matches(".tfstate")
                    .trim_matches(['-', '_', '.'])
            })
            .filter(|name| !matches!(*name, "" | "terraform"))
            .collect();
        let mut found = Vec::new();
        for id in names
            .iter()
            .filter_map(|name| self.open_backends().get(name))
            .flatten()
        {
            let writer = &self.deployments[*id];
            let mut states = writer.states.iter().filter(|state| state.site.is_some());
            if writer.path != *reader
                && states.all(|state| may_be_equal(&state.address.family, &address.family))
            {
                found.push(*id);
            }
        }
        let fit = |id: &DeploymentId| {
            let path = &self.deployments[*id].path;
            let named = path.components().filter(|folder| names.contains(folder));
            let shared = path
                .components()
                .zip(reader.components())
                .take_while(|(a, b)| a == b);
            (named.count(), shared.count())
        };
        let best = found.iter().map(fit).max();
        found.retain(|id| Some(fit(id)) == best);
        found.sort_unstable();
        found.dedup();
        found
    }

    fn open_backends(&self) -> &FxHashMap<&'a str, Vec<DeploymentId>> {
        self.open_backends.get_or_init(|| {
            let mut by_folder = FxHashMap::<_, Vec<_>>::default();
            for (id, deployment) in self.deployments.iter() {
                if deployment.has_open_backend() {
                    by_folder
                        .entry(deployment.path.name())
                        .or_default()
                        .push(id);
                }
            }
            by_folder
        })
    }
}
