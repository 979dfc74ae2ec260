//! `for` expressions, and the rounds of any loop over a collection.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::evaluator::Evaluator;
use super::failure::may_fail;
use super::list::ListSegment;
use super::map::MapParts;
use super::syntax::For;
use super::traversal::list_unless_failed;
use super::{Value, may_be};
use crate::limits;

/// One round of a loop.
pub(crate) struct Round {
    pub(crate) key: Value,
    pub(crate) value: Value,
    /// It happens exactly once. Otherwise it stands for any number of rounds.
    pub(crate) is_certain: bool,
}

impl Round {
    fn certain(key: Value, value: &Value) -> Self {
        Self {
            key,
            value: value.clone(),
            is_certain: true,
        }
    }

    fn typical(key: Value, value: &Value) -> Self {
        Self {
            key,
            value: value.clone(),
            is_certain: false,
        }
    }

    fn to_segment(&self) -> ListSegment {
        if self.is_certain {
            ListSegment::One(self.value.clone())
        } else {
            ListSegment::Any(self.value.clone())
        }
    }
}

impl Value {
    /// The rounds of a loop over one alternative; `None` when it is no collection.
    pub(crate) fn rounds(&self) -> Option<Vec<Round>> {
        let mut rounds = Vec::new();
        match self {
            Self::List(items) => {
                for (position, item) in items.iter().enumerate() {
                    rounds.push(Round::certain(Self::Number(position as f64), item));
                }
            }
            Self::Set(items) => {
                rounds.extend(items.iter().map(|item| Round::certain(item.clone(), item)));
            }
            Self::Many(items) => {
                // A round for each alternative keeps apart the attributes of different objects.
                for item in items.iter().flat_map(Self::alternatives) {
                    let key = match items.layout() {
                        Some(_) => Self::Unknown,
                        // It may be a set, in which each member is its own key.
                        None => Self::one_of([Self::Unknown, item.clone()]),
                    };
                    rounds.push(Round::typical(key, item));
                }
            }
            other => {
                let map = other.to_map()?;
                for (key, value) in &map.entries {
                    rounds.push(Round {
                        key: Self::Text(key.clone()),
                        value: value.clone(),
                        is_certain: !map.optional.contains(key),
                    });
                }
                if let Some((keys, values)) = map.further() {
                    rounds.push(Round::typical(keys.clone(), values));
                }
            }
        }
        Some(rounds)
    }
}

impl Evaluator<'_> {
    pub(super) fn for_expression(&mut self, each: &For) -> Value {
        let collection = self.evaluate(&each.collection);
        collection.each(|collection| self.loop_over(each, collection))
    }

    fn loop_over(&mut self, each: &For, collection: &Value) -> Value {
        let Some(rounds) = collection.rounds() else {
            return Value::Failed;
        };
        let mut results = Vec::new();
        for round in rounds {
            if !self.scope.budget().spend(1) {
                return self.scope.budget().out_of_steps();
            }
            results.extend(self.round(each, round));
        }
        // The further entries of a map may come before, between or after the known ones.
        let is_in_order = !matches!(collection, Value::Map(map) if map.rest.is_some());
        if each.key.is_none() {
            let segments = results.iter().map(|result| {
                if is_in_order {
                    result.to_segment()
                } else {
                    ListSegment::Any(result.value.clone())
                }
            });
            return list_unless_failed(segments.collect());
        }
        if self.catches_failures && !each.groups && repeats_a_key(&results) {
            return Value::Failed;
        }
        object_unless_failed(results, each)
    }

    /// The key and value that one round adds, if it can add any.
    fn round(&mut self, each: &For, round: Round) -> Option<Round> {
        let outer = self.bindings.len();
        if let Some(name) = &each.key_name {
            self.bindings.push((name.clone(), round.key));
        }
        self.bindings.push((each.value_name.clone(), round.value));
        let result = self.body(each).map(|result| Round {
            is_certain: result.is_certain && round.is_certain,
            ..result
        });
        self.bindings.truncate(outer);
        result
    }

    fn body(&mut self, each: &For) -> Option<Round> {
        let condition = match &each.condition {
            Some(condition) => self.evaluate(condition),
            None => Value::Bool(true),
        };
        let is_certain = !may_be(&condition, false);
        if !may_be(&condition, true) {
            return may_fail(&condition).then_some(Round {
                key: Value::Unknown,
                value: Value::Failed,
                is_certain,
            });
        }
        let key = match &each.key {
            Some(key) => self.evaluate(key).spelled_out(),
            None => Value::Null,
        };
        let mut value = self.evaluate(&each.value);
        let is_no_string = |key: &Value| key.to_text().is_none();
        let has_bad_key = || each.key.is_some() && key.alternatives().iter().any(is_no_string);
        if may_fail(&condition) || (self.catches_failures && has_bad_key()) {
            value = Value::one_of([value, Value::Failed]);
        }
        Some(Round {
            key,
            value,
            is_certain,
        })
    }
}

fn repeats_a_key(rounds: &[Round]) -> bool {
    let mut seen = BTreeSet::new();
    rounds
        .iter()
        .filter(|round| round.is_certain)
        .filter_map(|round| round.key.as_exact())
        .any(|key| !seen.insert(key))
}

fn object_unless_failed(mut rounds: Vec<Round>, each: &For) -> Value {
    if rounds
        .iter()
        .any(|round| round.is_certain && round.value == Value::Failed)
    {
        return Value::Failed;
    }
    if !rounds.iter().any(|round| may_fail(&round.value)) {
        return object(&rounds, each);
    }
    rounds.retain(|round| round.value != Value::Failed);
    for round in &mut rounds {
        round.value = Value::one_of(round.value.successes());
    }
    Value::one_of([object(&rounds, each), Value::Failed])
}

/// An entry that may be absent is kept by its key, so that paths built from it stay exact.
fn object(rounds: &[Round], each: &For) -> Value {
    let mut named: BTreeMap<Arc<str>, Vec<ListSegment>> = BTreeMap::new();
    let mut unnamed: Vec<(Value, Value)> = Vec::new();
    for round in rounds {
        let keys = round.key.alternatives();
        // A wide choice of keys would copy a wide choice of values under each.
        if (keys.len() - 1).saturating_mul(round.value.size().weight) > limits::COMBINED_WEIGHT {
            unnamed.push((round.key.clone(), round.value.clone()));
            continue;
        }
        for key in keys {
            match key {
                Value::Text(name) if key.is_known() => {
                    let segment = match keys {
                        [_] => round.to_segment(),
                        _ => ListSegment::Any(round.value.clone()),
                    };
                    named.entry(name.clone()).or_default().push(segment);
                }
                Value::Text(_) | Value::Lost(_) => unnamed.push((key.clone(), round.value.clone())),
                _ => unnamed.push((Value::Unknown, round.value.clone())),
            }
        }
    }

    let unnamed_values = Value::one_of(unnamed.iter().map(|(_, value)| value.clone()));
    let mut map = MapParts::default();
    for (key, segments) in named {
        if !segments.iter().any(ListSegment::is_one) {
            map.optional.insert(key.clone());
        }
        let elements = segments.iter().map(|segment| segment.element().clone());
        let value = if !each.groups {
            Value::one_of(elements)
        } else if unnamed.is_empty() {
            Value::from_segments(segments)
        } else {
            // An unknown key may add to any group, at any place.
            Value::from_segments(
                elements
                    .chain([unnamed_values.clone()])
                    .map(ListSegment::Any),
            )
        };
        map.entries.insert(key, value);
    }
    map.further = unnamed;
    if each.groups {
        for (_, value) in &mut map.further {
            *value = Value::from_segments([ListSegment::Any(value.clone())]);
        }
    }
    map.finish_with_and_without_optional()
}
