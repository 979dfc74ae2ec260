//! Reaching into a collection by attribute, index or splat.

use super::Value;
use super::evaluator::Evaluator;
use super::failure::unless_failed;
use super::list::ListSegment;
use super::syntax::Step;

impl Value {
    /// The attribute `name`, with null where there is none.
    pub(crate) fn get(&self, name: &str) -> Self {
        self.each(|value| match value {
            Self::Map(map) => map.find(name).or_on_failure(&Self::Null),
            Self::Null => Self::Null,
            other => other.index(&Self::text(name)).or_on_failure(&Self::Null),
        })
    }

    /// `self[key]` for single alternatives.
    fn index(&self, key: &Self) -> Self {
        let Some(name) = key.to_text() else {
            return Self::Failed;
        };
        let items = match self {
            opaque if opaque.is_opaque() => return opaque.clone(),
            Self::Map(map) => return map.find(&name),
            Self::List(items) | Self::Many(items) => items,
            _ => return Self::Failed,
        };
        let any_element = || Self::one_of(items.iter().cloned().chain([Self::Failed]));
        let position = match key.as_number() {
            Self::Number(number) if number >= 0.0 && number.fract() == 0.0 => number as usize,
            Self::Number(_) | Self::Failed => return Self::Failed,
            _ => return any_element(),
        };
        if matches!(self, Self::List(_)) {
            return items.get(position).cloned().unwrap_or(Self::Failed);
        }
        let mut start = items
            .layout()
            .unwrap_or_default()
            .iter()
            .take_while(|segment| segment.is_one());
        start
            .nth(position)
            .map_or_else(any_element, |segment| segment.element().clone())
    }
}

impl Evaluator<'_> {
    pub(super) fn traverse(&mut self, start: Value, steps: &[Step]) -> Value {
        let mut value = start;
        for step in steps {
            value = match (step, &value) {
                (Step::Attribute(name), Value::Map(map)) => map.find(name),
                (Step::Attribute(name), _) => self.index(&value, &Value::Text(name.clone())),
                (Step::Index(key), _) => {
                    let key = self.evaluate(key);
                    self.index(&value, &key)
                }
                (Step::Splat(steps), _) => value.each(|value| self.splat(value, steps)),
            };
        }
        value
    }

    fn index(&self, collection: &Value, key: &Value) -> Value {
        let budget = self.scope.budget();
        let found = collection.each(|collection| {
            if !budget.spend(key.alternatives().len()) {
                return budget.out_of_steps();
            }
            key.each(|key| collection.index(key))
        });
        budget.spend(found.alternatives().len());
        found
    }

    /// The result is a list, even when `value` is a set or no collection at all.
    fn splat(&mut self, value: &Value, steps: &[Step]) -> Value {
        let segments = match value {
            Value::Failed => return Value::Failed,
            Value::Null => Vec::new(),
            opaque if opaque.is_opaque() => return opaque.clone(),
            other => other
                .segments()
                .unwrap_or_else(|| vec![ListSegment::One(other.clone())]),
        };
        if !self.scope.budget().spend(segments.len()) {
            return self.scope.budget().out_of_steps();
        }
        let results = segments
            .iter()
            .map(|segment| segment.with_element(|element| self.traverse(element.clone(), steps)));
        list_unless_failed(results.collect())
    }
}

/// The list of `segments`. One that must fail makes the list fail, unless it may be absent.
pub(super) fn list_unless_failed(mut segments: Vec<ListSegment>) -> Value {
    let count = segments.len();
    segments.retain(|segment| *segment != ListSegment::Any(Value::Failed));
    let elements = segments
        .iter()
        .map(|segment| segment.element().clone())
        .collect();
    let list = unless_failed(elements, |elements| {
        let pairs = segments.iter().zip(elements);
        Value::from_segments(pairs.map(|(segment, element)| segment.with_element(|_| element)))
    });
    if segments.len() < count {
        Value::one_of([list, Value::Failed])
    } else {
        list
    }
}
