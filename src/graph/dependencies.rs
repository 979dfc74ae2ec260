//! Matches each reference to the deployments that it may mean.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::deployment::{Deployment, Reference, Referent, RootKind};
use super::id::{DeploymentId, PerDeployment};
use super::relation::{Effect, Relation};
use super::state::{Address, Writers};
use super::via::Via;
use crate::repo::{RepoPath, Site};

/// An edge from a deployment to one that it depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Dependency {
    pub(crate) via: Via,
    pub(crate) effect: Effect,
    pub(crate) site: Site,
    /// No address fits what is read, and only the key suggests this root.
    pub(crate) is_guess: bool,
}

impl Reference {
    pub(crate) fn dependency(&self) -> Dependency {
        let via = match self.to {
            Referent::State(_) => Via::RemoteState,
            _ => self.relation.via(),
        };
        Dependency {
            via,
            effect: self.relation.effect(),
            site: self.site.clone(),
            is_guess: self.relation == Relation::MayNeed,
        }
    }
}

pub(crate) struct Resolver<'a> {
    deployments: &'a PerDeployment<Arc<Deployment>>,
    by_path: FxHashMap<&'a RepoPath, Vec<DeploymentId>>,
    /// Made when the first state is asked for.
    writers: Option<Writers<'a>>,
    /// Many roots read one state, and a key with a hole costs a pass over all writers.
    answered: FxHashMap<Address, Vec<DeploymentId>>,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(deployments: &'a PerDeployment<Arc<Deployment>>) -> Self {
        let mut by_path = FxHashMap::<_, Vec<_>>::default();
        let mut by_unit = FxHashMap::<_, Vec<_>>::default();
        let mut separate_units = Vec::new();
        for (id, deployment) in deployments.iter() {
            by_path.entry(&deployment.path).or_default().push(id);
            if let Some(dir) = deployment.unit_dir() {
                separate_units.push((dir, vec![id]));
            }
            for unit in &deployment.units {
                by_unit.entry(unit).or_default().push(id);
            }
        }
        // A root wins over a unit that is generated in its place, and a unit over those that lie within it.
        for (unit, stacks) in separate_units.into_iter().chain(by_unit) {
            by_path.entry(unit).or_insert(stacks);
        }
        Self {
            deployments,
            by_path,
            writers: None,
            answered: FxHashMap::default(),
        }
    }

    pub(crate) fn resolve(&mut self, referent: &Referent) -> Vec<DeploymentId> {
        match referent {
            Referent::Directory(dir) => match self.by_path.get(dir) {
                Some(found) => found.clone(),
                None => self.generators_of(dir),
            },
            Referent::Directories(glob) => {
                let mut found = Vec::new();
                for (id, deployment) in self.deployments.iter() {
                    let mut dirs = deployment.units.iter().chain([&deployment.path]);
                    if dirs.any(|dir| glob.contains(dir)) {
                        found.push(id);
                    }
                }
                found
            }
            Referent::Labelled { with, without } => {
                let fits = |id: &DeploymentId| {
                    let labels = &self.deployments[*id].labels;
                    !labels.is_empty()
                        && with.iter().all(|label| labels.contains(label))
                        && !without.iter().any(|label| labels.contains(label))
                };
                self.deployments.ids().filter(fits).collect()
            }
            Referent::State(address) => self.writers_of(address),
        }
    }

    fn writers_of(&mut self, address: &Address) -> Vec<DeploymentId> {
        let deployments = self.deployments;
        let writers = self
            .writers
            .get_or_insert_with(|| Writers::among(deployments));
        self.answered
            .entry(address.clone())
            .or_insert_with(|| writers.of(address))
            .clone()
    }

    /// The stack whose generated directory holds `dir`, or those of its units that do.
    fn generators_of(&self, dir: &RepoPath) -> Vec<DeploymentId> {
        let depth = dir
            .components()
            .position(|name| name == Deployment::GENERATED);
        let stack = depth.and_then(|depth| self.by_path.get(&dir.first_names(depth)));
        let mut found = stack.cloned().unwrap_or_default();
        found.retain(|id| {
            let deployment = &self.deployments[*id];
            deployment.kind == RootKind::TerragruntStack
                && deployment.unit_dir().is_none_or(|unit| unit.contains(dir))
        });
        found
    }
}
