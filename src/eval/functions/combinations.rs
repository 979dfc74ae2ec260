//! Tries each way to choose among the alternatives of a collection's elements.

use super::{Outcome, budget, settle};
use crate::eval::Value;
use crate::limits::{COMBINATIONS, VALUE_WEIGHT};

/// How many ways there are to take one value from each of `choices`.
pub(super) fn count(choices: &[&[Value]]) -> usize {
    choices
        .iter()
        .map(|choice| choice.len())
        .fold(1, usize::saturating_mul)
}

/// Those ways, with the last choice changing fastest.
pub(super) fn product(choices: &[&[Value]]) -> impl Iterator<Item = Vec<Value>> {
    (0..count(choices)).map(move |mut number| {
        let mut chosen = Vec::with_capacity(choices.len());
        for choice in choices.iter().rev() {
            chosen.extend(choice.get(number % choice.len()).cloned());
            number /= choice.len();
        }
        chosen.reverse();
        chosen
    })
}

/// One of what `function` gives for each combination. When there are too many, it gets `values` as they are.
pub(super) fn each(values: &[Value], function: impl Fn(&[Value]) -> Outcome) -> Outcome {
    up_to(COMBINATIONS, values, function)
}

pub(super) fn up_to(
    limit: usize,
    values: &[Value],
    function: impl Fn(&[Value]) -> Outcome,
) -> Outcome {
    let choices: Vec<&[Value]> = values.iter().map(Value::alternatives).collect();
    let count = count(&choices);
    let heaviest = |choice: &&[Value]| choice.iter().map(|value| value.size().weight).max();
    if count == 1
        || count > limit
        || count.saturating_mul(choices.iter().filter_map(heaviest).sum()) > VALUE_WEIGHT
    {
        return function(values);
    }
    budget::collect(product(&choices).map(|chosen| settle(function(&chosen)))).map(Value::one_of)
}
