//! Trades many alternatives for fewer that cover them, so that they cannot multiply without end.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{HOLE, Value};
use crate::limits;

/// Up to this many collections stay apart as alternatives.
const MOST_COLLECTIONS: usize = 16;

/// The weight that all the combinations of one operation may have together. Paths are short, and fit many times over.
pub(super) const MOST_WORK: usize = 20_000;

pub(super) fn combinations(values: &[Value]) -> usize {
    values.iter().fold(1, |count, value| {
        count.saturating_mul(value.alternatives().len())
    })
}

/// First collections are joined, which loses little; then the widest choices are blurred.
pub(super) fn to_few_combinations(values: &[Value]) -> Vec<Value> {
    let width = |value: &Value| value.alternatives().len();
    let is_too_much = |values: &[Value]| {
        let widest = values.iter().map(width).max().unwrap_or(1);
        let weight: usize = values
            .iter()
            .map(|value| value.size().weight / width(value))
            .sum();
        // A few alternatives of one value are always affordable.
        let is_product = combinations(values) > widest.min(MOST_COLLECTIONS);
        combinations(values) > limits::COMBINATIONS
            || (is_product && combinations(values).saturating_mul(weight) > MOST_WORK)
    };
    if !is_too_much(values) {
        return values.to_vec();
    }
    let mut values: Vec<Value> = values.iter().map(Value::joined).collect();
    while is_too_much(&values) {
        // Blurring a collection loses every path in it, so that comes last, and only for their number.
        let is_scalar = |value: &Value| value.size().depth == 1;
        let must = combinations(&values) > limits::COMBINATIONS;
        let choices = values
            .iter_mut()
            .filter(|value| width(value) > 1 && (must || is_scalar(value)));
        let Some(widest) = choices.max_by_key(|value| (is_scalar(value), width(value))) else {
            break;
        };
        *widest = widest.blurred();
    }
    values
}

impl Value {
    pub(crate) fn with_few_collections(self) -> Self {
        let Self::OneOf(alternatives) = &self else {
            return self;
        };
        let collections = alternatives
            .iter()
            .filter(|value| value.size().depth > 0)
            .count();
        if collections > MOST_COLLECTIONS {
            self.joined()
        } else {
            self
        }
    }

    /// Joins the maps among the alternatives into one, and likewise the lists. Every string in them is kept.
    fn joined(&self) -> Self {
        let (mut maps, mut lists, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for value in self.alternatives() {
            match value {
                Self::Map(map) => maps.push((value, map)),
                Self::List(items) | Self::Set(items) | Self::Many(items) => {
                    lists.push((value, items))
                }
                other => others.push(other.clone()),
            }
        }
        let join = |values: Vec<Self>| Self::one_of(values).with_few_collections();
        if let [(only, _)] = lists[..] {
            others.push(only.clone());
        } else if !lists.is_empty() {
            others.push(Self::many(join(
                lists
                    .iter()
                    .flat_map(|(_, items)| items.iter().cloned())
                    .collect(),
            )));
        }
        if let [(only, _)] = maps[..] {
            others.push(only.clone());
        } else if !maps.is_empty() {
            let mut fields = BTreeMap::<Arc<str>, Vec<Self>>::new();
            for (key, value) in maps.iter().flat_map(|(_, map)| &map.entries) {
                fields.entry(key.clone()).or_default().push(value.clone());
            }
            let rests: Vec<Self> = maps
                .iter()
                .filter_map(|(_, map)| map.rest.clone())
                .collect();
            let rest = (!rests.is_empty()).then(|| join(rests));
            let fields: Vec<_> = fields
                .into_iter()
                .map(|(key, values)| (values.len() == maps.len(), key, join(values)))
                .collect();
            let with = |keep: &dyn Fn(bool) -> bool| {
                let entries = fields
                    .iter()
                    .filter(|(is_in_all, ..)| keep(*is_in_all))
                    .map(|(_, key, value)| (key.clone(), value.clone()));
                Self::open_map(entries.collect(), rest.clone(), None)
            };
            // One with every key, and one with only those that all of them have.
            others.extend([with(&|_| true), with(&|is_in_all| is_in_all)]);
        }
        Self::one_of(others)
    }

    /// One value that covers all the alternatives: for strings, their common ends around a hole.
    fn blurred(&self) -> Self {
        let texts = self.alternatives().iter().map(|value| {
            if let Self::Text(text) = value {
                Some(&**text)
            } else {
                None
            }
        });
        let texts = texts.collect::<Option<Vec<&str>>>().unwrap_or_default();
        let Some(first) = texts.first() else {
            return Self::Unknown;
        };
        let shared = |length: &dyn Fn(&str) -> usize| {
            texts.iter().map(|other| length(other)).min().unwrap_or(0)
        };
        let same = |(one, other): &(u8, u8)| one == other;
        let start = first.floor_char_boundary(shared(&|other| {
            first.bytes().zip(other.bytes()).take_while(same).count()
        }));
        let end = shared(&|other| {
            first[start..]
                .bytes()
                .rev()
                .zip(other.bytes().skip(start).rev())
                .take_while(same)
                .count()
        });
        Self::text(format!(
            "{}{HOLE}{}",
            &first[..start],
            &first[first.ceil_char_boundary(first.len() - end)..]
        ))
    }
}

#[cfg(test)]
mod tests {
    use crate::eval::{Value, evaluate_constant};

    #[test]
    fn blurring_keeps_the_common_ends() {
        let value =
            Value::one_of(["../env/dev.json", "../env/dév.json", "../env/d.json"].map(Value::text));
        assert_eq!(value.blurred(), Value::text("../env/d\0.json"));
    }

    #[test]
    fn joining_keeps_every_string_and_that_a_key_may_be_absent() {
        let joined = evaluate_constant(r#"x ? { a = "1", b = "2" } : { a = "3" }"#).joined();
        assert_eq!(joined.get("a"), Value::one_of(["1", "3"].map(Value::text)));
        assert_eq!(
            joined.get("b"),
            Value::one_of([Value::text("2"), Value::Null])
        );
    }
}
