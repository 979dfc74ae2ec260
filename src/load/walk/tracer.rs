//! Watches the visit of one block, to make an [`Outcome`] of it.

use std::cell::RefCell;

use crate::eval::{Budget, Value};
use crate::intern;
use crate::load::candidates::Candidate;
use crate::load::module::{Lookup, Outcome};

/// Checking more lookups than this would save little over evaluating the block.
const MOST_LOOKUPS: usize = 64;

/// It holds nothing while no block is traced, and once the block has done something that an outcome cannot repeat.
#[derive(Default)]
pub(super) struct Tracer(RefCell<Option<Trace>>);

struct Trace {
    outcome: Outcome,
    /// The steps of work that is done anew whenever the outcome is used.
    steps_aside: usize,
}

impl Tracer {
    /// Fills `outcome` in from what `visit` does. `None` when that cannot be repeated.
    pub(super) fn trace(
        &self,
        outcome: Outcome,
        budget: &Budget,
        visit: impl FnOnce(),
    ) -> Option<Outcome> {
        let before = budget.spent();
        self.0.replace(Some(Trace {
            outcome,
            steps_aside: 0,
        }));
        visit();
        let mut trace = self.0.take()?;
        trace.outcome.steps = budget.spent() - before - trace.steps_aside;
        budget.exceeded().is_none().then_some(trace.outcome)
    }

    /// Says that the block depends on more than the values of its names.
    pub(super) fn give_up(&self) {
        self.0.take();
    }

    /// Does `work` that is no part of the block's own, and whose lookups are therefore not the block's.
    pub(super) fn aside<T>(&self, budget: &Budget, work: impl FnOnce() -> T) -> T {
        let Some(mut trace) = self.0.take() else {
            return work();
        };
        let before = budget.spent();
        let result = work();
        trace.steps_aside += budget.spent() - before;
        self.0.replace(Some(trace));
        result
    }

    pub(super) fn add_lookup(&self, root: &str, names: &[&str], value: &Value) {
        let mut traced = self.0.borrow_mut();
        let Some(trace) = &mut *traced else { return };
        let lookups = &mut trace.outcome.lookups;
        let is_same = |earlier: &Lookup| {
            &*earlier.root == root
                && earlier
                    .names
                    .iter()
                    .map(|name| &**name)
                    .eq(names.iter().copied())
        };
        if lookups.iter().any(is_same) {
            return;
        }
        lookups.push(Lookup {
            root: intern::shared(root),
            names: names.iter().map(|name| intern::shared(name)).collect(),
            value: value.clone(),
        });
        if lookups.len() > MOST_LOOKUPS {
            *traced = None;
        }
    }

    pub(super) fn add_candidate(&self, line: u32, candidate: Candidate) {
        // A loss names its file, and other files may have the same block.
        if matches!(candidate, Candidate::Lost(..)) {
            self.give_up();
        } else if let Some(trace) = &mut *self.0.borrow_mut() {
            trace.outcome.candidates.push((line, candidate));
        }
    }
}
