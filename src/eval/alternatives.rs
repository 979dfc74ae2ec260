//! Gathers the alternatives of a value, without repeats.

use rustc_hash::FxHashSet;

use super::Value;
use super::list::Items;

/// Up to this many alternatives, looking through them is faster than hashing, which must read all of a long text.
const SEARCHED: usize = 16;

impl Value {
    /// Any of `values`. An unknown or lost one stays beside the known ones, whose paths still count.
    pub(crate) fn one_of(values: impl IntoIterator<Item = Self>) -> Self {
        let mut values = values.into_iter();
        let Some(first) = values.next() else {
            return Self::Unknown;
        };
        // Nearly always there is only one.
        let Some(second) = values.find(|value| *value != first) else {
            return first;
        };
        let mut distinct = Distinct::default();
        distinct
            .hashed
            .reserve(values.size_hint().0.saturating_sub(SEARCHED));
        distinct.add(&first);
        distinct.add(&second);
        for value in values {
            distinct.add(&value);
        }
        Self::OneOf(Items::new(distinct.all))
    }
}

#[derive(Default)]
struct Distinct {
    all: Vec<Value>,
    /// The same, once there are more than [`SEARCHED`].
    hashed: FxHashSet<Value>,
}

impl Distinct {
    fn add(&mut self, value: &Value) {
        for alternative in value.alternatives() {
            if self.all.len() == SEARCHED && self.hashed.is_empty() {
                self.hashed.extend(self.all.iter().cloned());
            }
            let is_new = if self.all.len() < SEARCHED {
                !self.all.contains(alternative)
            } else {
                self.hashed.insert(alternative.clone())
            };
            if is_new {
                self.all.push(alternative.clone());
            }
        }
    }
}
