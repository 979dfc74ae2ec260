//! `for_each`, `count` and `dynamic`: the instances of a block.

use crate::eval::syntax::{Block, Expr, Name};
use crate::eval::{Bindings, Budget, Entries, Value};
use crate::limits;

/// What `each` or `count` is in each instance. An unknown number of instances is one, with unknowns.
pub(crate) fn instances(
    for_each: Option<&Value>,
    count: Option<&Value>,
    budget: &Budget,
) -> Vec<Bindings> {
    let mut all = match (for_each, count) {
        (Some(collection), _) => for_each_instances(collection),
        (None, Some(count)) => count_instances(count),
        (None, None) => vec![Vec::new()],
    };
    // Past the budget the whole deployment is widened, so the rest can go.
    if !budget.spend(4 * all.len()) {
        all.truncate(1);
    }
    all
}

fn for_each_instances(collection: &Value) -> Vec<Bindings> {
    let mut all = Vec::new();
    for collection in collection.alternatives() {
        // Only maps and sets may stand here, so a list is a set whose type we have lost.
        let is_map = matches!(collection, Value::Map(_));
        for round in collection.rounds().into_iter().flatten() {
            let key = if is_map {
                round.key
            } else {
                round.value.clone()
            };
            all.push(vec![("each".into(), pair(key, round.value))]);
        }
    }
    all
}

fn count_instances(count: &Value) -> Vec<Bindings> {
    let with_index = |index| {
        vec![(
            "count".into(),
            Value::map(Entries::from([("index".into(), index)])),
        )]
    };
    let counts: Option<Vec<f64>> = count.alternatives().iter().map(Value::to_number).collect();
    match counts.map(|counts| counts.into_iter().fold(0.0, f64::max) as usize) {
        Some(most) if most <= limits::INSTANCES => (0..most)
            .map(|index| with_index(Value::Number(index as f64)))
            .collect(),
        // An index holds no separator, so a hole covers all that it could be.
        _ => vec![with_index(Value::Unknown)],
    }
}

/// The name of a `dynamic` block's iterator.
pub(crate) fn iterator_name(block: &Block) -> Name {
    match block
        .body
        .attribute("iterator")
        .map(|attribute| &attribute.value)
    {
        Some(Expr::Variable(name)) => name.clone(),
        // In JSON it is a string.
        other => other
            .and_then(Expr::as_literal)
            .unwrap_or(block.label())
            .into(),
    }
}

/// The bindings for each block that a `dynamic` block makes from `collection`, and whether that block is certain.
pub(crate) fn dynamic_instances(
    block: &Block,
    collection: &Value,
    outer: &[(Name, Value)],
) -> Vec<(Bindings, bool)> {
    let iterator = iterator_name(block);
    let is_one_collection = collection.alternatives().len() == 1;
    let mut all = Vec::new();
    for round in collection
        .alternatives()
        .iter()
        .filter_map(Value::rounds)
        .flatten()
    {
        let mut bindings = outer.to_vec();
        bindings.push((iterator.clone(), pair(round.key, round.value)));
        all.push((bindings, is_one_collection && round.is_certain));
    }
    all
}

fn pair(key: Value, value: Value) -> Value {
    Value::map(Entries::from([
        ("key".into(), key),
        ("value".into(), value),
    ]))
}

/// What a reference to a whole block gives: one object, or a map or list of one for each instance.
pub(super) fn whole_block(
    for_each: Option<&Value>,
    count: Option<&Value>,
    budget: &Budget,
    object: impl Fn(&[(Name, Value)]) -> Value,
) -> Value {
    let all = instances(for_each, count, budget);
    let objects = all.iter().map(|bindings| object(bindings));
    match (for_each, count) {
        (Some(collection), _) => {
            let keys: Option<Vec<Name>> = all
                .iter()
                .map(|bindings| Some(bindings.first()?.1.get("key").as_exact()?.into()))
                .collect();
            match keys {
                Some(keys) if matches!(collection, Value::Map(_) | Value::Set(_)) => {
                    Value::map(keys.into_iter().zip(objects).collect())
                }
                _ => uncertain_map(&all, objects.collect()),
            }
        }
        (None, Some(count)) if count.to_number() == Some(all.len() as f64) => Value::list(objects),
        (None, Some(_)) => Value::many(Value::one_of(objects)),
        (None, None) => Value::one_of(objects),
    }
}

/// A map that may have any of these instances. It keeps their keys, which may be paths.
fn uncertain_map(all: &[Bindings], objects: Vec<Value>) -> Value {
    let keys = all
        .iter()
        .filter_map(|bindings| Some(bindings.first()?.1.get("key")));
    Value::map_like(keys.zip(objects))
}
