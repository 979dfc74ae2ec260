//! Values that may be only partly known.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxHashSet, FxHasher};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::{HOLE, Loss, Lost, order};
use crate::repo::Site;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    /// It comes from outside the repository, and may be anything at all.
    Unknown,
    /// The repository determines it, but we gave up on working it out.
    Lost(Arc<Lost>),
    /// The real tool reports an error here, which `try` and `can` observe.
    Failed,
    Null,
    Bool(bool),
    /// Always finite.
    Number(f64),
    /// A string, which may hold [`HOLE`]s.
    Text(Arc<str>),
    /// A list or a tuple. We do not tell the two apart.
    List(Arc<Items>),
    /// Known values, sorted and without repeats.
    Set(Arc<Items>),
    /// A list or set of unknown length, each element of which is like the one item.
    Many(Arc<Items>),
    /// A map or an object.
    Map(Arc<Map>),
    /// One of two or more values, none of which is itself a `OneOf`.
    OneOf(Arc<Items>),
}

/// No number is NaN, so every value equals itself.
impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Lost(lost) => lost.hash(state),
            Self::Bool(flag) => flag.hash(state),
            // Adding zero turns a negative zero into the zero that it equals.
            Self::Number(number) => (number + 0.0).to_bits().hash(state),
            Self::Text(text) => text.hash(state),
            other => other.summary().map(|summary| summary.hash).hash(state),
        }
    }
}

/// How much a value holds. Collections share their parts, so a few lines can describe more than could be walked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Size {
    /// One for each value within, and one for each 16 bytes of text.
    pub(crate) weight: usize,
    pub(crate) depth: usize,
}

/// What holds for all that is within a collection. It is worked out once, so that asking needs no walk.
#[derive(Debug, PartialEq, Eq)]
struct Summary {
    hash: u64,
    size: Size,
    is_known: bool,
    holds_path: bool,
    first_lost: Option<Arc<Lost>>,
}

impl Summary {
    fn of<'a>(
        keys: impl IntoIterator<Item = &'a Arc<str>>,
        values: impl IntoIterator<Item = &'a Value>,
    ) -> Self {
        let mut hasher = FxHasher::default();
        let mut size = Size {
            weight: 1,
            depth: 1,
        };
        let mut is_known = true;
        let mut holds_path = false;
        let mut first_lost = None;
        for key in keys {
            key.hash(&mut hasher);
            size.weight = size.weight.saturating_add(key.len() / 16);
            holds_path = holds_path || is_like_path(key);
        }
        for value in values {
            value.hash(&mut hasher);
            size.weight = size.weight.saturating_add(value.size().weight);
            size.depth = size.depth.max(value.size().depth + 1);
            is_known = is_known && value.is_known();
            holds_path = holds_path || value.holds_path();
            first_lost = first_lost.or(value.first_lost());
        }
        Self {
            hash: hasher.finish(),
            size,
            is_known,
            holds_path,
            first_lost: first_lost.cloned(),
        }
    }
}

#[derive(PartialEq, Eq)]
pub(crate) struct Items {
    summary: Summary,
    values: Vec<Value>,
}

impl Items {
    fn new(values: Vec<Value>) -> Arc<Self> {
        Arc::new(Self {
            summary: Summary::of([], &values),
            values,
        })
    }
}

impl std::fmt::Debug for Items {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.values.fmt(f)
    }
}

impl std::ops::Deref for Items {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.values
    }
}

pub(crate) type Entries = BTreeMap<Arc<str>, Value>;

#[derive(Debug)]
pub(crate) struct Map {
    /// Keys hold no holes.
    pub(crate) entries: Entries,
    /// When further keys may exist, what their values are like.
    pub(crate) rest: Option<Value>,
    /// What those further keys are like: unknown, lost, or strings with holes.
    pub(crate) rest_keys: Value,
    /// Where the object was written, so that a finding can point at it.
    pub(crate) origin: Option<Site>,
    summary: Summary,
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.summary.hash == other.summary.hash
            && self.entries == other.entries
            && self.rest == other.rest
            && self.rest_keys == other.rest_keys
    }
}

impl Eq for Map {}

/// Any number of entries of a map whose keys are not known exactly.
#[derive(Clone)]
pub(crate) struct Rest {
    pub(crate) keys: Value,
    pub(crate) values: Value,
}

impl Rest {
    /// What covers all these pairs of a key and a value, if there are any.
    pub(crate) fn of(pairs: impl IntoIterator<Item = (Value, Value)>) -> Option<Self> {
        let (keys, values): (Vec<Value>, Vec<Value>) = pairs.into_iter().unzip();
        if keys.is_empty() {
            return None;
        }
        Some(Self {
            keys: Value::one_of(keys),
            values: Value::one_of(values),
        })
    }
}

impl Map {
    pub(crate) fn further_entries(&self) -> Option<Rest> {
        self.rest.clone().map(|values| Rest {
            keys: self.rest_keys.clone(),
            values,
        })
    }

    /// The same keys, with `change` applied to each value.
    pub(crate) fn with_values(&self, mut change: impl FnMut(&Value) -> Value) -> Value {
        let entries = self
            .entries
            .iter()
            .map(|(key, value)| (key.clone(), change(value)))
            .collect();
        let rest = self.further_entries().map(|rest| Rest {
            values: change(&rest.values),
            keys: rest.keys,
        });
        Value::map_with_rest(entries, rest, self.origin.clone())
    }
}

/// It has `.` or `..` as a component, or the place of the checkout.
fn is_like_path(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr2_iter(b'.', 1, bytes).any(|at| match bytes.get(at + 1) {
        _ if bytes[at] == 1 => true,
        Some(next) => matches!(next, b'/' | b'\\'),
        None => at == 0 || bytes[at - 1] == b'.',
    })
}

impl Value {
    /// A string in which markers have their meaning. Terraform keeps every string in Unicode's form NFC, and so do we.
    pub(crate) fn text(text: impl Into<Arc<str>>) -> Self {
        let text = text.into();
        if !text.is_empty() && text.chars().all(|c| c == HOLE) {
            Self::Unknown
        } else if text.is_ascii() || is_nfc(&text) {
            Self::Text(text)
        } else {
            Self::Text(text.nfc().collect::<String>().into())
        }
    }

    pub(crate) fn list(values: impl IntoIterator<Item = Self>) -> Self {
        Self::List(Items::new(values.into_iter().collect()))
    }

    /// A set in Terraform's order. Members that are not known may coincide, so its length is then unknown too.
    pub(crate) fn set(values: impl IntoIterator<Item = Self>) -> Self {
        let mut values: Vec<Self> = values.into_iter().collect();
        if !values.iter().all(Self::is_known) {
            return Self::many(Self::one_of(values));
        }
        order::sort(&mut values);
        values.dedup();
        Self::Set(Items::new(values))
    }

    pub(crate) fn many(element: Self) -> Self {
        Self::Many(Items::new(vec![element]))
    }

    pub(crate) fn map(entries: Entries) -> Self {
        Self::map_with_rest(entries, None, None)
    }

    /// With `rest`, a map that may have further keys, which come from outside the repository.
    pub(crate) fn open_map(entries: Entries, rest: Option<Self>, origin: Option<Site>) -> Self {
        let rest = rest.map(|values| Rest {
            keys: Self::Unknown,
            values,
        });
        Self::map_with_rest(entries, rest, origin)
    }

    pub(crate) fn map_with_rest(
        entries: Entries,
        rest: Option<Rest>,
        origin: Option<Site>,
    ) -> Self {
        let further = rest.iter().flat_map(|rest| [&rest.keys, &rest.values]);
        let mut summary = Summary::of(entries.keys(), entries.values().chain(further));
        summary.is_known &= rest.is_none();
        let (rest_keys, rest) = match rest {
            Some(rest) => (rest.keys, Some(rest.values)),
            None => (Self::Unknown, None),
        };
        Self::Map(Arc::new(Map {
            entries,
            rest,
            rest_keys,
            origin,
            summary,
        }))
    }

    /// Any of `values`. An unknown or lost one stays beside the known ones, whose paths still count.
    pub(crate) fn one_of(values: impl IntoIterator<Item = Self>) -> Self {
        let mut seen = FxHashSet::default();
        let mut distinct: Vec<Self> = Vec::new();
        for value in values {
            for alternative in value.alternatives() {
                if seen.insert(alternative.clone()) {
                    distinct.push(alternative.clone());
                }
            }
        }
        match distinct.len() {
            0 => Self::Unknown,
            1 => distinct.swap_remove(0),
            _ => Self::OneOf(Items::new(distinct)),
        }
    }

    /// The values that this one may be: itself, unless it is a `OneOf`.
    pub(crate) fn alternatives(&self) -> &[Self] {
        match self {
            Self::OneOf(values) => values,
            single => std::slice::from_ref(single),
        }
    }

    /// Applies `change` to each alternative.
    pub(crate) fn each(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::OneOf(values) => Self::one_of(values.iter().map(change)),
            single => change(single),
        }
    }

    /// Applies `change` to each value directly within this one: elements, alternatives, and a map's further keys.
    pub(super) fn with_parts(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::List(items) => Self::list(items.iter().map(change)),
            Self::Set(items) => Self::set(items.iter().map(change)),
            Self::Many(items) => Self::many(Self::one_of(items.iter().map(change))),
            Self::OneOf(items) => Self::one_of(items.iter().map(change)),
            Self::Map(map) => {
                let entries = map
                    .entries
                    .iter()
                    .map(|(key, value)| (key.clone(), change(value)))
                    .collect();
                let rest = map.further_entries().map(|rest| Rest {
                    keys: change(&rest.keys),
                    values: change(&rest.values),
                });
                Self::map_with_rest(entries, rest, map.origin.clone())
            }
            scalar => scalar.clone(),
        }
    }

    fn summary(&self) -> Option<&Summary> {
        match self {
            Self::List(items) | Self::Set(items) | Self::Many(items) | Self::OneOf(items) => {
                Some(&items.summary)
            }
            Self::Map(map) => Some(&map.summary),
            _ => None,
        }
    }

    pub(crate) fn size(&self) -> Size {
        if let Some(summary) = self.summary() {
            return summary.size;
        }
        let bytes = match self {
            Self::Text(text) => text.len(),
            Self::Lost(lost) => lost.text.len(),
            _ => 0,
        };
        Size {
            weight: 1 + bytes / 16,
            depth: 0,
        }
    }

    /// The first loss within this value, at any depth. It takes constant time.
    pub(crate) fn loss(&self) -> Option<&Loss> {
        self.first_lost().map(|lost| &lost.loss)
    }

    fn first_lost(&self) -> Option<&Arc<Lost>> {
        match self {
            Self::Lost(lost) => Some(lost),
            other => other.summary()?.first_lost.as_ref(),
        }
    }

    /// Whether this is one exact value, all the way down.
    pub(crate) fn is_known(&self) -> bool {
        match self {
            Self::Unknown | Self::Lost(_) | Self::Failed | Self::Many(_) | Self::OneOf(_) => false,
            Self::Null | Self::Bool(_) | Self::Number(_) => true,
            Self::Text(text) => !text.contains(HOLE),
            Self::List(items) | Self::Set(items) => items.summary.is_known,
            Self::Map(map) => map.summary.is_known,
        }
    }

    /// Whether nothing is known of this value, not even its type: it is unknown, or wholly lost.
    pub(crate) fn is_opaque(&self) -> bool {
        match self {
            Self::Unknown => true,
            Self::Lost(lost) => lost.text.chars().all(|c| c == HOLE),
            _ => false,
        }
    }

    /// The string, when this is exactly one string with no hole.
    pub(crate) fn as_exact(&self) -> Option<&str> {
        match self {
            Self::Text(text) if !text.contains(HOLE) => Some(text),
            _ => None,
        }
    }

    /// Converts to a string as Terraform does, with a hole for what is unknown or lost. `None` for null and collections.
    pub(crate) fn to_text(&self) -> Option<Arc<str>> {
        match self {
            Self::Text(text) => Some(text.clone()),
            Self::Lost(lost) => Some(lost.text.clone()),
            Self::Bool(flag) => Some(flag.to_string().into()),
            Self::Number(number) => Some(number.to_string().into()),
            Self::Unknown | Self::OneOf(_) => Some(HOLE.to_string().into()),
            _ => None,
        }
    }

    /// Converts a known number, or a string that spells one.
    pub(crate) fn to_number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.parse().ok().filter(|number: &f64| number.is_finite()),
            _ => None,
        }
    }

    /// Converts a known boolean, or a string that spells one.
    pub(crate) fn to_bool(&self) -> Option<bool> {
        match self {
            Self::Bool(flag) => Some(*flag),
            Self::Text(text) => match &**text {
                "true" | "1" => Some(true),
                "false" | "0" => Some(false),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether a string within this value, keys included, may be or hold a path that shows itself as one.
    pub(crate) fn holds_path(&self) -> bool {
        match self {
            Self::Text(text) => is_like_path(text),
            Self::Lost(lost) => is_like_path(&lost.text),
            other => other.summary().is_some_and(|summary| summary.holds_path),
        }
    }

    /// Whether any string within this value, keys included, passes `test`.
    pub(crate) fn any_text(&self, test: &dyn Fn(&str) -> bool) -> bool {
        match self {
            Self::Text(text) => test(text),
            Self::Lost(lost) => test(&lost.text),
            Self::List(items) | Self::Set(items) | Self::Many(items) | Self::OneOf(items) => {
                items.iter().any(|item| item.any_text(test))
            }
            Self::Map(map) => {
                let mut values = map.entries.values().chain(&map.rest);
                map.entries.keys().any(|key| test(key))
                    || map.rest_keys.any_text(test)
                    || values.any(|value| value.any_text(test))
            }
            _ => false,
        }
    }
}
