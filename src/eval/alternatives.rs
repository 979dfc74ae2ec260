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
    /// Those after the first [`SEARCHED`].
    later: FxHashSet<Value>,
}

impl Distinct {
    fn add(&mut self, value: &Value) {
        for alternative in value.alternatives() {
            let is_new = self.all.iter().take(SEARCHED).all(|one| one != alternative)
                && (self.all.len() < SEARCHED || self.later.insert(alternative.clone()));
            if is_new {
                self.all.push(alternative.clone());
            }
        }
    }
}
