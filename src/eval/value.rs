//! Values that may be only partly known.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::repo::Site;

/// Stands inside a string for any run of characters that is not known.
pub(crate) const HOLE: char = '\0';

/// The absolute path of the repository's top. Its real place differs between machines and must not reach an answer.
pub(crate) const CHECKOUT: &str = "/\u{1}";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    /// Anything at all.
    Unknown,
    /// The repository determines it, but we gave up on working it out.
    Lost(Arc<super::Lost>),
    /// The real tool reports an error here, which `try` and `can` observe.
    Failed,
    Null,
    Bool(bool),
    Number(f64),
    /// A string, which may hold [`HOLE`]s.
    Text(Arc<str>),
    List(Arc<Items>),
    /// Sorted and without repeats.
    Set(Arc<Items>),
    /// A list or set of unknown length, each element of which is like the one item.
    Many(Arc<Items>),
    Map(Arc<Map>),
    /// One of two or more values, none of which is itself a `OneOf`.
    OneOf(Arc<Items>),
}

/// How much a value holds. Collections share their parts, so a few lines can describe more than could be walked.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Size {
    /// One for each value within, and one for each 16 bytes of text.
    pub(crate) weight: usize,
    pub(crate) depth: usize,
}

impl Size {
    fn around<'a>(values: impl Iterator<Item = &'a Value>) -> Self {
        values.map(Value::size).fold(
            Self {
                weight: 1,
                depth: 1,
            },
            |sum, size| Self {
                weight: sum.weight.saturating_add(size.weight),
                depth: sum.depth.max(size.depth + 1),
            },
        )
    }
}

#[derive(Debug, PartialEq)]
pub(crate) struct Items {
    size: Size,
    holds_path: bool,
    values: Vec<Value>,
}

impl Items {
    fn new(values: Vec<Value>) -> Arc<Self> {
        Arc::new(Self {
            size: Size::around(values.iter()),
            holds_path: values.iter().any(Value::holds_path),
            values,
        })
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
    /// Where the object was written, so that a finding can point at it.
    pub(crate) origin: Option<Site>,
    size: Size,
    holds_path: bool,
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.entries == other.entries && self.rest == other.rest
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
    pub(crate) fn text(text: impl Into<Arc<str>>) -> Self {
        let text = text.into();
        if !text.is_empty() && text.chars().all(|c| c == HOLE) {
            Self::Unknown
        } else {
            Self::Text(text)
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
        if values.iter().all(|value| matches!(value, Self::Number(_))) {
            values.sort_by(|a, b| {
                a.to_number()
                    .unwrap_or(0.0)
                    .total_cmp(&b.to_number().unwrap_or(0.0))
            });
        } else {
            values.sort_by_cached_key(Self::identity);
        }
        values.dedup();
        Self::Set(Items::new(values))
    }

    pub(crate) fn many(element: Self) -> Self {
        Self::Many(Items::new(vec![element]))
    }

    pub(crate) fn map(entries: Entries) -> Self {
        Self::open_map(entries, None, None)
    }

    pub(crate) fn open_map(entries: Entries, rest: Option<Self>, origin: Option<Site>) -> Self {
        let mut size = Size::around(entries.values().chain(&rest));
        size.weight = size
            .weight
            .saturating_add(entries.keys().map(|key| key.len() / 16).sum());
        let holds_path = entries.keys().any(|key| is_like_path(key))
            || entries.values().chain(&rest).any(Self::holds_path);
        Self::Map(Arc::new(Map {
            entries,
            rest,
            origin,
            size,
            holds_path,
        }))
    }

    /// Any of `values`. [`Value::Unknown`] stays beside the known ones, whose paths would otherwise be lost.
    pub(crate) fn one_of(values: impl IntoIterator<Item = Self>) -> Self {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut distinct: Vec<Self> = Vec::new();
        for value in values {
            for alternative in value.alternatives() {
                let is_new = match alternative {
                    Self::Text(text) => seen.insert(text.clone()),
                    // Repeats do no harm, so a long run of collections is not compared pair by pair.
                    other => !distinct.iter().take(32).any(|earlier| earlier == other),
                };
                if is_new {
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

    pub(crate) fn size(&self) -> Size {
        match self {
            Self::Text(text) => Size {
                weight: 1 + text.len() / 16,
                depth: 0,
            },
            Self::List(items) | Self::Set(items) | Self::Many(items) | Self::OneOf(items) => {
                items.size
            }
            Self::Map(map) => map.size,
            _ => Size {
                weight: 1,
                depth: 0,
            },
        }
    }

    /// Whether this is one exact value, all the way down.
    pub(crate) fn is_known(&self) -> bool {
        match self {
            Self::Unknown | Self::Lost(_) | Self::Failed | Self::Many(_) | Self::OneOf(_) => false,
            Self::Null | Self::Bool(_) | Self::Number(_) => true,
            Self::Text(text) => !text.contains(HOLE),
            Self::List(items) | Self::Set(items) => items.iter().all(Self::is_known),
            Self::Map(map) => map.rest.is_none() && map.entries.values().all(Self::is_known),
        }
    }

    /// The string, when this is exactly one string with no hole.
    pub(crate) fn as_exact(&self) -> Option<&str> {
        match self {
            Self::Text(text) if !text.contains(HOLE) => Some(text),
            _ => None,
        }
    }

    /// Converts to a string as Terraform does, with a hole for what is unknown. `None` for null and collections.
    pub(crate) fn to_text(&self) -> Option<Arc<str>> {
        match self {
            Self::Text(text) => Some(text.clone()),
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
            Self::Text(text) => text.parse().ok(),
            _ => None,
        }
    }

    /// Whether a string within this value, keys included, may be or hold a path that shows itself as one.
    pub(crate) fn holds_path(&self) -> bool {
        match self {
            Self::Text(text) => is_like_path(text),
            Self::List(items) | Self::Set(items) | Self::Many(items) | Self::OneOf(items) => {
                items.holds_path
            }
            Self::Map(map) => map.holds_path,
            _ => false,
        }
    }

    /// Whether any string within this value, keys included, passes `test`.
    pub(crate) fn any_text(&self, test: &dyn Fn(&str) -> bool) -> bool {
        match self {
            Self::Text(text) => test(text),
            Self::List(items) | Self::Set(items) | Self::Many(items) | Self::OneOf(items) => {
                items.iter().any(|item| item.any_text(test))
            }
            Self::Map(map) => {
                map.entries.keys().any(|key| test(key))
                    || map
                        .entries
                        .values()
                        .chain(&map.rest)
                        .any(|value| value.any_text(test))
            }
            _ => false,
        }
    }

    /// Text that equal values share and that sorts strings in their own order.
    pub(crate) fn identity(&self) -> String {
        match self {
            Self::Text(text) => text.to_string(),
            Self::List(items) | Self::Set(items) | Self::Many(items) | Self::OneOf(items) => {
                format!(
                    "\u{2}[{}]",
                    items
                        .iter()
                        .map(Self::identity)
                        .collect::<Vec<_>>()
                        .join("\u{3}")
                )
            }
            Self::Map(map) => {
                let entries = map
                    .entries
                    .iter()
                    .map(|(key, value)| format!("{key}\u{4}{}", value.identity()));
                format!("\u{2}{{{}}}", entries.collect::<Vec<_>>().join("\u{3}"))
            }
            scalar => format!("\u{2}{scalar:?}"),
        }
    }
}
