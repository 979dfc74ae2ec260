//! Reads of a state that very many deployments may write, as when all share one key and the pipeline sets the bucket.
//!
//! A few such reads get an edge to each writer, like any other. Past a limit the edges would grow with the square of
//! the repository, and would only make one cycle. The readers are then widened instead.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::state::Writers;
use super::{
    Address, Aspect, Deployment, FileSet, Input, PerDeployment, Reference, Referent, ScopeId, Via,
    Widening,
};
use crate::eval::LossCause;
use crate::limits;

/// The addresses that are read by widening. There are none unless the limit is passed.
#[derive(Default)]
pub(crate) struct AmbiguousReads(FxHashSet<Address>);

impl AmbiguousReads {
    pub(crate) fn among(deployments: &PerDeployment<Arc<Deployment>>) -> Self {
        let mut reads = FxHashMap::<&Address, usize>::default();
        for deployment in deployments.values() {
            for address in deployment.references.iter().filter_map(address_of) {
                *reads.entry(address).or_default() += 1;
            }
        }
        let are_too_many =
            |reads: &FxHashMap<_, usize>| reads.values().sum::<usize>() > limits::AMBIGUOUS_STATES;
        if !are_too_many(&reads) {
            return Self::default();
        }
        let writers = Writers::among(deployments);
        reads.retain(|address, _| writers.of(address).len() > limits::AMBIGUOUS_STATES);
        if !are_too_many(&reads) {
            return Self::default();
        }
        Self(reads.into_keys().cloned().collect())
    }

    /// `deployment`, with every file as an input in the place of any such read.
    pub(crate) fn widen(&self, deployment: Arc<Deployment>) -> Arc<Deployment> {
        let is_ambiguous = |reference: &Reference| {
            address_of(reference).is_some_and(|address| self.0.contains(address))
        };
        let Some(first) = deployment.references.iter().find(|one| is_ambiguous(one)) else {
            return deployment;
        };
        let mut widened = Deployment::clone(&deployment);
        widened
            .references
            .retain(|reference| !is_ambiguous(reference));
        widened.widenings.push(Widening {
            site: first.site.clone(),
            cause: LossCause::Limit("roots that may write the state that is read"),
        });
        widened.inputs.push(Input {
            scope: ScopeId::ROOT,
            opens: None,
            via: Via::Limit,
            site: Some(first.site.clone()),
            files: FileSet::everything(),
            aspect: Aspect::ContentAndMode,
            is_guess: true,
            is_incidental: false,
        });
        Arc::new(widened)
    }
}

fn address_of(reference: &Reference) -> Option<&Address> {
    match &reference.to {
        Referent::State(address) => Some(address),
        _ => None,
    }
}
