//! Work on a file that is done once for all deployments.

use std::any::TypeId;
use std::sync::Arc;

use crate::graph::ScopeId;

use super::door::{Log, View};
use super::files::File;

/// Whether a result would be the same for any deployment.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sharing {
    AnyDeployment,
    ThisOneOnly,
}

/// A result with all that working it out recorded and cost.
struct SharedWork<T> {
    result: Arc<T>,
    log: Log,
    steps: usize,
}

impl View<'_> {
    /// Does `work` on `file` once for all the deployments that ask, and records its inputs in `scope` for each.
    ///
    /// `work` gets a view of its own, whose root scope stands for `scope`.
    pub(crate) fn share<T: Send + Sync + 'static>(
        &self,
        file: &File,
        scope: ScopeId,
        work: impl FnOnce(&View<'_>) -> (T, Sharing),
    ) -> Arc<T> {
        // What a path means under a mount differs between deployments.
        let may_share = self.takes_shortcuts() && self.mounts.borrow().0.is_empty();
        let slot = self.store.shared.cell((
            TypeId::of::<T>(),
            file.path.clone(),
            self.pipeline.variables.clone(),
        ));
        let earlier = slot
            .get()
            .and_then(|work| work.clone().downcast::<SharedWork<T>>().ok());
        if may_share && let Some(earlier) = earlier {
            if self
                .absorbed
                .borrow_mut()
                .insert((scope, TypeId::of::<T>(), file.path.clone()))
            {
                self.absorb(&earlier.log, scope);
            }
            // It is charged again, so that the budget does not depend on which deployment came first.
            self.budget.spend(earlier.steps);
            return earlier.result.clone();
        }

        let apart = Self {
            mounts: self.mounts.clone(),
            entered: self.entered.clone(),
            ..Self::new(self.store, self.budget, self.root).run_by(self.pipeline)
        };
        let before = self.budget.spent();
        let (result, sharing) = work(&apart);
        let done = SharedWork {
            result: Arc::new(result),
            log: apart.log.into_inner(),
            steps: self.budget.spent() - before,
        };
        self.absorb(&done.log, scope);
        let result = done.result.clone();
        // Only a root at the top records something for an unknown path.
        let depends_on_root = !done.log.record.unknown_paths.is_empty();
        if may_share
            && sharing == Sharing::AnyDeployment
            && !depends_on_root
            && self.budget.exceeded().is_none()
        {
            self.absorbed
                .borrow_mut()
                .insert((scope, TypeId::of::<T>(), file.path.clone()));
            slot.get_or_init(|| Arc::new(done));
        }
        result
    }

    fn absorb(&self, other: &Log, scope: ScopeId) {
        let mut log = self.log.borrow_mut();
        log.inputs.absorb(&other.inputs, scope);
        log.record.absorb(&other.record);
        for widening in &other.widenings {
            if !log.widenings.contains(widening) {
                log.widenings.push(widening.clone());
            }
        }
    }
}
