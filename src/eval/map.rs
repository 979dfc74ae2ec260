//! Maps, including those whose keys are only partly known.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::summary::ValueSummary;
use super::{HOLE, Value, may_be_equal};
use crate::repo::Site;

pub(crate) type Entries = BTreeMap<Arc<str>, Value>;

#[derive(Debug)]
pub(crate) struct Map {
    /// Keys hold no holes.
    pub(crate) entries: Entries,
    /// The keys of those entries that may be absent.
    pub(crate) optional: BTreeSet<Arc<str>>,
    /// When further keys may exist, what their values are like.
    pub(crate) rest: Option<Value>,
    /// What those further keys are like.
    pub(crate) rest_keys: Value,
    /// Where the object was written, so that a finding can point at it.
    pub(crate) origin: Option<Site>,
    pub(super) summary: ValueSummary,
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.summary.hash == other.summary.hash
            && self.entries == other.entries
            && self.optional == other.optional
            && self.rest == other.rest
            && self.rest_keys == other.rest_keys
    }
}

impl Eq for Map {}

impl Map {
    /// Whether its keys are exactly those of `entries`.
    pub(super) fn has_known_keys(&self) -> bool {
        self.rest.is_none() && self.optional.is_empty()
    }

    /// What the further keys and their values are like, if there may be any.
    pub(super) fn further(&self) -> Option<(&Value, &Value)> {
        self.rest.as_ref().map(|values| (&self.rest_keys, values))
    }

    /// What may be under `key`, which may have holes. [`Value::Failed`] stands for there being nothing.
    pub(super) fn find(&self, key: &str) -> Value {
        let mut found = Vec::new();
        if let Some(value) = self.entries.get(key) {
            if !self.optional.contains(key) {
                return value.clone();
            }
            found.push(value.clone());
        } else if key.contains(HOLE) {
            let fitting = self
                .entries
                .iter()
                .filter(|(name, _)| may_be_equal(key, name));
            found.extend(fitting.map(|(_, value)| value.clone()));
        }
        if let Some((keys, values)) = self.further()
            && may_spell(keys, key)
        {
            found.push(values.clone());
        }
        found.push(Value::Failed);
        Value::one_of(found)
    }

    /// The same keys, with `change` applied to each value.
    pub(crate) fn with_values(&self, mut change: impl FnMut(&Value) -> Value) -> Value {
        let mut parts = self.to_parts();
        for value in parts.entries.values_mut() {
            *value = change(value);
        }
        for (_, values) in &mut parts.further {
            *values = change(values);
        }
        parts.finish()
    }

    pub(super) fn to_parts(&self) -> MapParts {
        let further = self
            .further()
            .map(|(keys, values)| (keys.clone(), values.clone()));
        MapParts {
            entries: self.entries.clone(),
            optional: self.optional.clone(),
            further: further.into_iter().collect(),
            origin: self.origin.clone(),
        }
    }
}

fn may_spell(keys: &Value, key: &str) -> bool {
    let mut texts = keys.alternatives().iter().filter_map(Value::to_text);
    texts.any(|text| may_be_equal(&text, key))
}

/// A map that is being put together. Of two entries with the same key, the later one wins.
#[derive(Clone, Default)]
pub(super) struct MapParts {
    pub(super) entries: Entries,
    pub(super) optional: BTreeSet<Arc<str>>,
    /// Pairs of keys and values, each of which stands for any number of entries.
    pub(super) further: Vec<(Value, Value)>,
    pub(super) origin: Option<Site>,
}

impl MapParts {
    pub(super) fn insert(&mut self, key: Arc<str>, value: Value) {
        if !self.optional.is_empty() {
            self.optional.remove(&key);
        }
        self.entries.insert(key, value);
    }

    /// Adds an entry that may be absent, in which case an earlier one stays.
    pub(super) fn insert_optional(&mut self, key: Arc<str>, value: Value) {
        match self.entries.get_mut(&key) {
            Some(earlier) => *earlier = Value::one_of([earlier.clone(), value]),
            None => {
                self.optional.insert(key.clone());
                self.entries.insert(key, value);
            }
        }
    }

    /// Adds entries whose keys are not known, which may replace any that they fit. Returns how much work that was.
    pub(super) fn insert_further(&mut self, keys: Value, values: Value) -> usize {
        let mut work = self.entries.len().saturating_mul(keys.alternatives().len());
        for (key, earlier) in &mut self.entries {
            if may_spell(&keys, key) {
                *earlier = Value::one_of([earlier.clone(), values.clone()]);
                work = work.saturating_add(earlier.alternatives().len());
            }
        }
        self.further.push((keys, values));
        work
    }

    /// The map, and beside it the one that lacks all the optional entries, for those who read only [`Map::entries`].
    pub(super) fn finish_with_and_without_optional(self) -> Value {
        if self.optional.is_empty() {
            return self.finish();
        }
        let mut without = self.clone();
        without
            .entries
            .retain(|key, _| !self.optional.contains(key));
        without.optional.clear();
        Value::one_of([self.finish(), without.finish()])
    }

    pub(super) fn finish(self) -> Value {
        let (keys, values): (Vec<Value>, Vec<Value>) = self.further.into_iter().unzip();
        let rest_keys = Value::one_of(keys);
        let rest = (!values.is_empty()).then(|| Value::one_of(values));
        let further = rest.iter().flat_map(|rest| [&rest_keys, rest]);
        let mut summary =
            ValueSummary::of(self.entries.keys(), self.entries.values().chain(further));
        summary.is_known &= rest.is_none() && self.optional.is_empty();
        Value::Map(Arc::new(Map {
            entries: self.entries,
            optional: self.optional,
            rest,
            rest_keys,
            origin: self.origin,
            summary,
        }))
    }
}

impl Value {
    pub(crate) fn map(entries: Entries) -> Self {
        Self::open_map(entries, None, None)
    }

    /// With `rest`, a map that may have further keys, which come from outside the repository.
    pub(crate) fn open_map(entries: Entries, rest: Option<Self>, origin: Option<Site>) -> Self {
        let parts = MapParts {
            entries,
            optional: BTreeSet::new(),
            further: rest
                .into_iter()
                .map(|values| (Self::Unknown, values))
                .collect(),
            origin,
        };
        parts.finish()
    }

    /// A map that may have any number of entries like each of these pairs of a key and a value.
    pub(crate) fn map_like(pairs: impl IntoIterator<Item = (Self, Self)>) -> Self {
        let parts = MapParts {
            further: pairs.into_iter().collect(),
            ..MapParts::default()
        };
        parts.finish()
    }

    pub(crate) fn is_empty_map(&self) -> bool {
        matches!(self, Self::Map(map) if map.entries.is_empty() && map.rest.is_none())
    }

    /// This value as a map, where an opaque one has any keys and values; `None` when it cannot be one.
    pub(super) fn to_map(&self) -> Option<Arc<Map>> {
        match self {
            Self::Map(map) => Some(map.clone()),
            opaque if opaque.is_opaque() => {
                Self::map_like([(opaque.clone(), opaque.clone())]).to_map()
            }
            _ => None,
        }
    }
}
