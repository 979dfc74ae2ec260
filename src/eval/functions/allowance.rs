//! Stops a result from growing past the limits while it is being built.

use super::{Outcome, Stop};
use crate::eval::Value;
use crate::eval::budget::is_too_large;
use crate::limits::VALUE_WEIGHT;

/// The length of the heaviest string.
const TEXT_BYTES: usize = VALUE_WEIGHT * 16;

/// The weight that one result may still gain.
#[derive(Default)]
pub(super) struct Allowance {
    spent: usize,
}

impl Allowance {
    pub(super) fn spend(&mut self, weight: usize) -> Outcome<()> {
        self.spent = self.spent.saturating_add(weight);
        if self.spent > VALUE_WEIGHT {
            Err(Stop::TooLarge)
        } else {
            Ok(())
        }
    }

    pub(super) fn admit(&mut self, value: Value) -> Outcome {
        self.spend(value.size().weight).map(|()| value)
    }
}

pub(super) fn weight(values: &[Value]) -> usize {
    values
        .iter()
        .map(|value| value.size().weight)
        .fold(0, usize::saturating_add)
}

pub(super) fn bounded(value: Value) -> Outcome {
    if is_too_large(&value) {
        Err(Stop::TooLarge)
    } else {
        Ok(value)
    }
}

pub(super) fn collect(values: impl Iterator<Item = Outcome>) -> Outcome<Vec<Value>> {
    let mut allowance = Allowance::default();
    values.map(|value| allowance.admit(value?)).collect()
}

pub(super) fn append(text: &mut String, more: &str) -> Outcome<()> {
    if text.len() + more.len() > TEXT_BYTES {
        return Err(Stop::TooLarge);
    }
    text.push_str(more);
    Ok(())
}

pub(super) fn padding(filler: char, count: usize) -> Outcome<String> {
    if count > TEXT_BYTES {
        Err(Stop::TooLarge)
    } else {
        Ok(filler.to_string().repeat(count))
    }
}
