//! Values that may be errors.

use super::Value;

pub(super) fn may_fail(value: &Value) -> bool {
    value.alternatives().contains(&Value::Failed)
}

impl Value {
    /// The alternatives that are no failure.
    pub(super) fn successes(&self) -> impl Iterator<Item = Self> {
        self.alternatives()
            .iter()
            .filter(|value| **value != Self::Failed)
            .cloned()
    }

    /// Puts `fallback` in the place of a failure.
    pub(super) fn or_on_failure(&self, fallback: &Self) -> Self {
        if !may_fail(self) {
            return self.clone();
        }
        Self::one_of(self.successes().chain([fallback.clone()]))
    }
}

/// Builds a collection, which fails when any of its elements does.
pub(super) fn unless_failed(
    elements: Vec<Value>,
    build: impl FnOnce(Vec<Value>) -> Value,
) -> Value {
    if elements.contains(&Value::Failed) {
        return Value::Failed;
    }
    if !elements.iter().any(may_fail) {
        return build(elements);
    }
    let successes = elements
        .iter()
        .map(|element| Value::one_of(element.successes()));
    Value::one_of([build(successes.collect()), Value::Failed])
}
