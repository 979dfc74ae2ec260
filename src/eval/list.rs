//! Lists, including those of unknown length.

use std::fmt;
use std::sync::Arc;

use super::Value;
use super::summary::ValueSummary;

/// The elements of a list or set, or the alternatives of a value.
#[derive(PartialEq, Eq)]
pub(crate) struct Items {
    pub(super) summary: ValueSummary,
    values: Vec<Value>,
    /// For a [`Value::Many`] that is certain to be a list and not a set, what is known of its order.
    layout: Option<Vec<ListSegment>>,
}

impl Items {
    pub(super) fn new(values: Vec<Value>) -> Arc<Self> {
        Arc::new(Self {
            summary: ValueSummary::of([], &values),
            values,
            layout: None,
        })
    }

    pub(super) fn layout(&self) -> Option<&[ListSegment]> {
        self.layout.as_deref()
    }
}

impl fmt::Debug for Items {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.values.fmt(f)
    }
}

impl std::ops::Deref for Items {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.values
    }
}

/// A stretch of a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum ListSegment {
    One(Value),
    /// Any number of elements like this one, which may be none.
    Any(Value),
}

impl ListSegment {
    pub(super) fn element(&self) -> &Value {
        match self {
            Self::One(element) | Self::Any(element) => element,
        }
    }

    pub(super) fn is_one(&self) -> bool {
        matches!(self, Self::One(_))
    }

    pub(super) fn with_element(&self, change: impl FnOnce(&Value) -> Value) -> Self {
        match self {
            Self::One(element) => Self::One(change(element)),
            Self::Any(element) => Self::Any(change(element)),
        }
    }
}

impl Value {
    /// The list that is made of `segments`. When its length is unknown, the known elements at its ends keep their places.
    pub(super) fn from_segments(segments: impl IntoIterator<Item = ListSegment>) -> Self {
        let mut layout: Vec<ListSegment> = segments.into_iter().collect();
        let elements = layout.iter().map(|segment| segment.element().clone());
        let first_open = layout.iter().position(|segment| !segment.is_one());
        let last_open = layout.iter().rposition(|segment| !segment.is_one());
        let (Some(first_open), Some(last_open)) = (first_open, last_open) else {
            return Self::list(elements);
        };
        let values = vec![Self::one_of(elements)];
        let middle = layout.drain(first_open..=last_open);
        let middle = Self::one_of(middle.map(|segment| segment.element().clone()));
        layout.insert(first_open, ListSegment::Any(middle));

        let mut summary = ValueSummary::of([], &values);
        // Equal elements are one alternative, but each has its place in the layout.
        let laid_out = ValueSummary::of([], layout.iter().map(ListSegment::element));
        summary.size.weight = summary.size.weight.max(laid_out.size.weight);
        summary.hash = laid_out.hash;
        Self::Many(Arc::new(Items {
            summary,
            values,
            layout: Some(layout),
        }))
    }

    /// The stretches of a list or set, in order; `None` when this is neither.
    pub(super) fn segments(&self) -> Option<Vec<ListSegment>> {
        match self {
            Self::List(items) | Self::Set(items) => {
                Some(items.iter().cloned().map(ListSegment::One).collect())
            }
            Self::Many(items) => Some(match items.layout() {
                Some(layout) => layout.to_vec(),
                None => items.iter().cloned().map(ListSegment::Any).collect(),
            }),
            opaque if opaque.is_opaque() => Some(vec![ListSegment::Any(opaque.clone())]),
            _ => None,
        }
    }
}
