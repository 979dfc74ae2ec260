//! Bounds on the work done for one root.

use std::cell::Cell;

use super::Value;
use crate::limits;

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
        self.steps.get() <= limits::EVALUATION_STEPS || self.exceed("evaluation steps")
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

    /// Does one step of `work`, one level deeper.
    pub(crate) fn nested(&self, work: impl FnOnce() -> Value) -> Value {
        let depth = self.depth.get();
        if !(depth < limits::EVALUATION_DEPTH || self.exceed("nesting of expressions"))
            || !self.spend(1)
        {
            return Value::Unknown;
        }
        self.depth.set(depth + 1);
        let value = work();
        self.depth.set(depth);
        let size = value.size();
        let fits = size.weight <= limits::VALUE_WEIGHT && size.depth <= limits::VALUE_DEPTH;
        if fits || self.exceed("the size of a value") {
            value
        } else {
            Value::Unknown
        }
    }
}
