//! Reaching into collections and looping over them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::evaluator::{Evaluator, may_be, may_fail, unless_failed};
use super::syntax::{For, Step};
use super::widen::MOST_WORK;
use super::{HOLE, Rest, Value, may_be_equal};

/// One round of a loop.
pub(crate) struct Round {
    pub(crate) key: Value,
    pub(crate) value: Value,
    /// It happens exactly once. Otherwise it stands for any number of rounds.
    pub(crate) is_certain: bool,
}

impl Value {
    /// The rounds of a loop over one alternative; `None` when it is no collection.
    pub(crate) fn rounds(&self) -> Option<Vec<Round>> {
        let certain = |key, value: &Self| Round {
            key,
            value: value.clone(),
            is_certain: true,
        };
        let typical = |key: &Self, value: &Self| Round {
            key: key.clone(),
            value: value.clone(),
            is_certain: false,
        };
        Some(match self {
            Self::List(items) => items
                .iter()
                .enumerate()
                .map(|(at, item)| certain(Self::Number(at as f64), item))
                .collect(),
            Self::Set(items) => items
                .iter()
                .map(|item| certain(item.clone(), item))
                .collect(),
            Self::Map(map) => {
                let entries = map
                    .entries
                    .iter()
                    .map(|(key, value)| certain(Self::Text(key.clone()), value));
                entries
                    .chain(map.rest.iter().map(|rest| typical(&map.rest_keys, rest)))
                    .collect()
            }
            Self::Many(items) => items
                .iter()
                .map(|item| {
                    typical(
                        &item
                            .loss()
                            .map_or(Self::Unknown, |loss| Self::Unknown.marked_lost(loss)),
                        item,
                    )
                })
                .collect(),
            opaque if opaque.is_opaque() => vec![typical(opaque, opaque)],
            _ => return None,
        })
    }

    /// The attribute `name`, with null where there is none.
    pub(crate) fn get(&self, name: &str) -> Self {
        if let Self::Map(map) = self
            && map.rest.is_none()
        {
            return map.entries.get(name).cloned().unwrap_or(Self::Null);
        }
        let key = Self::text(name);
        self.each(|value| {
            value.index(&key).each(|found| {
                if *found == Self::Failed {
                    Self::Null
                } else {
                    found.clone()
                }
            })
        })
    }

    /// `self[key]` for single alternatives.
    fn index(&self, key: &Self) -> Self {
        let or_failure = |found: &mut dyn Iterator<Item = &Self>| {
            Self::one_of(found.cloned().chain([Self::Failed]))
        };
        match (self, key.to_text()) {
            (opaque, _) if opaque.is_opaque() => opaque.clone(),
            (Self::Map(map), Some(key)) if key.contains(HOLE) => {
                let fitting = map
                    .entries
                    .iter()
                    .filter(|(name, _)| may_be_equal(&key, name))
                    .map(|(_, value)| value);
                or_failure(&mut fitting.chain(&map.rest))
            }
            (Self::Map(map), Some(key)) => map
                .entries
                .get(&key)
                .cloned()
                .unwrap_or_else(|| or_failure(&mut map.rest.iter())),
            (Self::List(items), Some(_)) if key.is_known() => {
                let at = key.to_number().filter(|at| *at >= 0.0 && at.fract() == 0.0);
                at.and_then(|at| items.get(at as usize))
                    .cloned()
                    .unwrap_or(Self::Failed)
            }
            (Self::List(items) | Self::Many(items), Some(_)) => or_failure(&mut items.iter()),
            _ => Self::Failed,
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn traverse(&mut self, start: Value, steps: &[Step]) -> Value {
        steps.iter().fold(start, |value, step| match step {
            Step::Attribute(name) => match &value {
                Value::Map(map) if let Some(found) = map.entries.get(name) => found.clone(),
                _ => self.index(value, Value::Text(name.clone())),
            },
            Step::Index(key) => {
                let key = self.evaluate(key);
                self.index(value, key)
            }
            Step::Splat(steps) => value.each(|value| self.splat(value, steps)),
        })
    }

    fn index(&self, collection: Value, key: Value) -> Value {
        let found = collection.each(|collection| {
            let has_room = self.scope.budget().spend(key.alternatives().len());
            if has_room {
                key.each(|key| collection.index(key))
            } else {
                self.scope.budget().out_of_steps()
            }
        });
        self.scope.budget().spend(found.alternatives().len());
        found
    }

    fn splat(&mut self, value: &Value, steps: &[Step]) -> Value {
        let elements = match value {
            Value::Failed => return Value::Failed,
            opaque if opaque.is_opaque() => return opaque.clone(),
            Value::Null => &[],
            Value::List(items) | Value::Set(items) | Value::Many(items) => &***items,
            single => std::slice::from_ref(single),
        };
        if !self.scope.budget().spend(elements.len()) {
            return self.scope.budget().out_of_steps();
        }
        let results = elements
            .iter()
            .map(|element| self.traverse(element.clone(), steps))
            .collect();
        match value {
            Value::Many(_) => Value::many(Value::one_of(results)),
            _ => unless_failed(results, Value::list),
        }
    }

    pub(super) fn for_expression(&mut self, each: &For) -> Value {
        let collection = self.evaluate(&each.collection);
        collection.each(|collection| {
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
            if self.catches_failures
                && each.key.is_some()
                && !each.groups
                && repeats_a_key(&results)
            {
                return Value::Failed;
            }
            if each.key.is_some() {
                gather_object(results, each.groups)
            } else {
                gather_list(results)
            }
        })
    }

    /// The key and value that one round adds, if it can add any.
    fn round(&mut self, each: &For, round: Round) -> Option<Round> {
        let outer = self.bindings.len();
        self.bindings
            .extend(each.key_name.clone().map(|name| (name, round.key)));
        self.bindings.push((each.value_name.clone(), round.value));
        let condition = each
            .condition
            .as_ref()
            .map_or(Value::Bool(true), |condition| self.evaluate(condition));
        let result = if condition == Value::Failed {
            Some(Round {
                key: Value::Unknown,
                value: Value::Failed,
                is_certain: round.is_certain,
            })
        } else {
            may_be(&condition, true).then(|| Round {
                key: each
                    .key
                    .as_ref()
                    .map_or(Value::Null, |key| self.evaluate(key)),
                value: self.evaluate(&each.value),
                is_certain: round.is_certain && !may_be(&condition, false) && !may_fail(&condition),
            })
        };
        self.bindings.truncate(outer);
        // A round that may not happen cannot fail the whole loop.
        result.filter(|result| result.is_certain || result.value != Value::Failed)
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

fn gather_list(rounds: Vec<Round>) -> Value {
    let is_certain = rounds.iter().all(|round| round.is_certain);
    let values = rounds.into_iter().map(|round| round.value).collect();
    unless_failed(values, |values| {
        if is_certain {
            Value::list(values)
        } else {
            Value::many(Value::one_of(values))
        }
    })
}

/// An entry that may be absent is kept by its key, so that paths built from it stay exact.
fn gather_object(rounds: Vec<Round>, groups: bool) -> Value {
    let is_certain = rounds
        .iter()
        .all(|round| round.is_certain && round.key.is_known());
    let (keys, values): (Vec<Value>, Vec<Value>) = rounds
        .into_iter()
        .map(|round| (round.key, round.value))
        .unzip();
    unless_failed(values, |values| {
        let (mut named, mut unnamed) = (BTreeMap::<Arc<str>, Vec<Value>>::new(), Vec::new());
        let mut unnamed_keys = Vec::new();
        for (key, value) in keys.iter().zip(values) {
            // A wide choice of keys would copy a wide choice of values under each.
            let copies = key.alternatives().len() - 1;
            let key = if copies.saturating_mul(value.size().weight) > MOST_WORK {
                &Value::Unknown
            } else {
                key
            };
            for key in key.alternatives() {
                match key.to_text().filter(|key| !key.contains(HOLE)) {
                    Some(key) => named.entry(key).or_default().push(value.clone()),
                    None => {
                        unnamed.push(value.clone());
                        unnamed_keys.push(key.clone());
                    }
                }
            }
        }
        let merge = |values: Vec<Value>| match (groups, is_certain) {
            (true, true) => Value::list(values),
            (true, false) => Value::many(Value::one_of(values)),
            (false, _) => Value::one_of(values),
        };
        let has_unnamed = !unnamed.is_empty();
        // An unknown key may add to any group. Without groups, a repeated key is an error.
        if groups && has_unnamed {
            let joining = Value::one_of(unnamed.iter().cloned());
            named
                .values_mut()
                .for_each(|group| group.push(joining.clone()));
        }
        let entries = named
            .into_iter()
            .map(|(key, values)| (key, merge(values)))
            .collect();
        let map = Value::map_with_rest(
            entries,
            has_unnamed.then(|| Rest {
                keys: Value::one_of(unnamed_keys),
                values: merge(unnamed),
            }),
            None,
        );
        // The empty map stands for the entries being absent: a lookup's default and a length of 0 stay possible.
        if is_certain {
            map
        } else {
            Value::one_of([map, Value::map(BTreeMap::new())])
        }
    })
}
