//! The ways to take one alternative from each of several values.

use super::Value;
use super::widen::{self, MOST_COLLECTIONS};
use crate::limits;

/// A combination that is no heavier than this, as a path is, counts only toward [`limits::COMBINATIONS`].
const LIGHT_WEIGHT: usize = 16;

/// How many combinations `values` have.
pub(super) fn count(values: &[Value]) -> usize {
    values.iter().map(width).fold(1, usize::saturating_mul)
}

fn width(value: &Value) -> usize {
    value.alternatives().len()
}

/// Few enough combinations to try, which between them cover all the real ones.
pub(super) struct Combinations {
    values: Vec<Value>,
}

impl Combinations {
    /// When there are too many, collections are joined first, which loses nothing. Then the widest choices are blurred.
    pub(super) fn of(values: &[Value]) -> Self {
        if !are_too_many(values) {
            return Self {
                values: values.to_vec(),
            };
        }
        let mut values: Vec<Value> = values.iter().map(widen::joined).collect();
        let mut order: Vec<usize> = (0..values.len())
            .filter(|at| width(&values[*at]) > 1)
            .collect();
        order.sort_by_cached_key(|at| (Worth::of(&values[*at]), usize::MAX - width(&values[*at])));
        // So many choices of two or more make too many combinations, without counting them again after each.
        let surplus = order
            .len()
            .saturating_sub(limits::COMBINATIONS.ilog2() as usize);
        for (blurred, at) in order.into_iter().enumerate() {
            let is_needed = match Worth::of(&values[at]) {
                _ if blurred < surplus => true,
                Worth::Collections => count(&values) > limits::COMBINATIONS,
                _ => are_too_many(&values),
            };
            if !is_needed {
                break;
            }
            values[at] = widen::blurred(&values[at]);
        }
        Self { values }
    }

    pub(super) fn count(&self) -> usize {
        count(&self.values)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Vec<Value>> {
        product(self.values.iter().map(Value::alternatives).collect())
    }
}

/// How much is given up by blurring a value, from least to most.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    /// The unknown alternative covers the others.
    Nothing,
    SingleLines,
    /// They may be code.
    Lines,
    Collections,
}

impl Worth {
    fn of(value: &Value) -> Self {
        if value.size().depth > 1 {
            Self::Collections
        } else if value.any_text(&|text| text.contains('\n')) {
            Self::Lines
        } else if widen::blurs_without_loss(value) {
            Self::Nothing
        } else {
            Self::SingleLines
        }
    }
}

fn are_too_many(values: &[Value]) -> bool {
    let count = count(values);
    if count > limits::COMBINATIONS {
        return true;
    }
    // Going through the alternatives of a single value takes no more work than it took to make them.
    let widest = values.iter().map(width).max().unwrap_or(1);
    let beside_widest = values.iter().filter(|value| width(value) < widest);
    let is_alone = count == widest
        && (widest <= MOST_COLLECTIONS || mean_weight(beside_widest) <= LIGHT_WEIGHT);
    let weight = mean_weight(values.iter());
    !is_alone && weight > LIGHT_WEIGHT && count.saturating_mul(weight) > limits::COMBINED_WEIGHT
}

/// The weight of an average combination.
fn mean_weight<'a>(values: impl Iterator<Item = &'a Value>) -> usize {
    values.map(|value| value.size().weight / width(value)).sum()
}

/// Each way to take one value from each of `choices`, with the last choice changing fastest.
pub(super) fn product(choices: Vec<&[Value]>) -> impl Iterator<Item = Vec<Value>> {
    let count = choices
        .iter()
        .map(|choice| choice.len())
        .fold(1, usize::saturating_mul);
    (0..count).map(move |mut number| {
        let mut chosen = Vec::with_capacity(choices.len());
        for choice in choices.iter().rev() {
            chosen.push(choice[number % choice.len()].clone());
            number /= choice.len();
        }
        chosen.reverse();
        chosen
    })
}
