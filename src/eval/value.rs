//! Values that may be only partly known.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::list::Items;
use super::map::Map;
use super::summary::{Size, ValueSummary};
use super::{HOLE, Loss, Lost, order};
use crate::intern;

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

/// Most lines of a long text are ASCII, which is much faster to tell.
fn is_normalized(text: &str) -> bool {
    text.lines().all(|line| line.is_ascii() || is_nfc(line))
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

impl Value {
    /// A string in which markers have their meaning. Terraform keeps every string in Unicode's form NFC, and so do we.
    pub(crate) fn text(text: impl Into<Arc<str>>) -> Self {
        let text = text.into();
        if text.is_ascii() || is_normalized(&text) {
            return Self::normalized_text(text);
        }
        Self::Text(text.nfc().collect::<String>().into())
    }

    /// As [`Self::text`], for a string that is known to be in that form.
    pub(super) fn normalized_text(text: Arc<str>) -> Self {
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
        order::sort(&mut values);
        values.dedup();
        Self::Set(Items::new(values))
    }

    pub(crate) fn many(element: Self) -> Self {
        Self::Many(Items::new(vec![element]))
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
            Self::Many(items) => match items.layout() {
                Some(layout) => Self::from_segments(
                    layout
                        .iter()
                        .map(|segment| segment.with_element(&mut change)),
                ),
                None => Self::many(Self::one_of(items.iter().map(change))),
            },
            Self::OneOf(items) => Self::one_of(items.iter().map(change)),
            Self::Map(map) => {
                let mut parts = map.to_parts();
                let further = parts
                    .further
                    .iter_mut()
                    .flat_map(|(keys, values)| [keys, values]);
                for part in parts.entries.values_mut().chain(further) {
                    *part = change(part);
                }
                parts.finish()
            }
            scalar => scalar.clone(),
        }
    }

    fn summary(&self) -> Option<&ValueSummary> {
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

    pub(super) fn first_lost(&self) -> Option<&Arc<Lost>> {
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

    /// Whether it is or holds a number, a boolean or a set. A conversion of types leaves all else as it is.
    pub(super) fn is_convertible(&self) -> bool {
        match self {
            Self::Number(_) | Self::Bool(_) | Self::Set(_) => true,
            other => other
                .summary()
                .is_some_and(|summary| summary.is_convertible),
        }
    }

    pub(super) fn may_be_set(&self) -> bool {
        match self {
            Self::Set(_) => true,
            Self::Many(items) => items.layout().is_none(),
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
            Self::Unknown | Self::OneOf(_) => Some(intern::shared(HOLE.encode_utf8(&mut [0; 4]))),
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
