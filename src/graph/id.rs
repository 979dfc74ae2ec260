//! Deployments are named by typed ids, so that they cannot be mixed up with other numbers.

use std::ops::{Index, IndexMut};

/// A deployment's place in its graph. Ids sort as the deployments' paths do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct DeploymentId(pub(super) usize);

/// One value for each deployment of a graph.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PerDeployment<T>(Vec<T>);

impl<T> PerDeployment<T> {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = DeploymentId> + use<T> {
        (0..self.len()).map(DeploymentId)
    }

    pub(crate) fn values(&self) -> &[T] {
        &self.0
    }

    pub(crate) fn into_values(self) -> Vec<T> {
        self.0
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (DeploymentId, &T)> {
        self.ids().zip(&self.0)
    }

    pub(crate) fn map<U>(&self, mut make: impl FnMut(DeploymentId, &T) -> U) -> PerDeployment<U> {
        PerDeployment(self.iter().map(|(id, value)| make(id, value)).collect())
    }
}

impl<T: Sync> PerDeployment<T> {
    /// [`Self::map`] on all cores.
    pub(crate) fn par_map<'a, U: Send>(
        &'a self,
        make: impl Fn(DeploymentId, &'a T) -> U + Sync,
    ) -> PerDeployment<U> {
        use rayon::prelude::*;
        let values = self.0.par_iter().enumerate();
        PerDeployment(
            values
                .map(|(index, value)| make(DeploymentId(index), value))
                .collect(),
        )
    }
}

impl<T> Default for PerDeployment<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// The values must be in the order of the graph's deployments.
impl<T> From<Vec<T>> for PerDeployment<T> {
    fn from(values: Vec<T>) -> Self {
        Self(values)
    }
}

impl<T> Index<DeploymentId> for PerDeployment<T> {
    type Output = T;

    fn index(&self, id: DeploymentId) -> &T {
        &self.0[id.0]
    }
}

impl<T> IndexMut<DeploymentId> for PerDeployment<T> {
    fn index_mut(&mut self, id: DeploymentId) -> &mut T {
        &mut self.0[id.0]
    }
}
