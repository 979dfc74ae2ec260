//! Bounds on the work done for one root.

use std::cell::Cell;

use super::{LossCause, Value};
use crate::limits;

const STEPS: &str = "evaluation steps";
const NESTING: &str = "nesting of expressions";
pub(super) const VALUE_SIZE: &str = "the size of a value";

/// Once anything is exceeded the result is incomplete, and the caller must widen the answer.
#[derive(Default)]
pub(crate) struct Budget {
    steps: Cell<usize>,
    depth: Cell<usize>,
    exceeded: Cell<Option<&'static str>>,
}

impl Budget {
    /// Whether there was room for `steps` more.
    pub(crate) fn spend(&self, steps: usize) -> bool {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() > limits::EVALUATION_STEPS {
            self.exceed(STEPS);
            return false;
        }
        true
    }

    pub(crate) fn has_room_for(&self, steps: usize) -> bool {
        self.steps.get().saturating_add(steps) <= limits::EVALUATION_STEPS
    }

    pub(crate) fn spent(&self) -> usize {
        self.steps.get()
    }

    /// Notes the limit on `what`, and gives `false`.
    pub(crate) fn exceed(&self, what: &'static str) -> bool {
        self.exceeded.set(self.exceeded.get().or(Some(what)));
        false
    }

    /// The first limit that was passed.
    pub(crate) fn exceeded(&self) -> Option<&'static str> {
        self.exceeded.get()
    }

    /// Notes the limit on `what`, and gives the value that stands for the work that was not done.
    pub(crate) fn give_up(&self, what: &'static str) -> Value {
        self.exceed(what);
        Value::lost(LossCause::Limit(what), None)
    }

    /// The result of work for which [`Self::spend`] had no room.
    pub(crate) fn out_of_steps(&self) -> Value {
        self.give_up(STEPS)
    }

    /// Does one step of `work`, one level deeper.
    pub(crate) fn nested(&self, work: impl FnOnce() -> Value) -> Value {
        let depth = self.depth.get();
        if depth >= limits::EVALUATION_DEPTH {
            return self.give_up(NESTING);
        }
        if !self.spend(1) {
            return self.out_of_steps();
        }
        self.depth.set(depth + 1);
        let value = work();
        self.depth.set(depth);
        if is_too_large(&value) {
            return self.give_up(VALUE_SIZE);
        }
        value
    }
}

pub(super) fn is_too_large(value: &Value) -> bool {
    let size = value.size();
    size.weight > limits::VALUE_WEIGHT || size.depth > limits::VALUE_DEPTH
}
