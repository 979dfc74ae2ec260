//! Finds the type that several values must share, and converts them to it.
//!
//! Terraform does this to the arms of a conditional and to the elements of a list, set or map. Numbers and booleans
//! become strings beside a string, and a tuple becomes a set beside a set.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Value;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Type {
    /// That of null, which goes with any other.
    Null,
    /// It is not known, so it may be that of a string.
    Unknown,
    String,
    Number,
    Bool,
    Tuple(Vec<Type>),
    List(Box<Type>),
    Set(Box<Type>),
    Object(BTreeMap<Arc<str>, Type>),
    Map(Box<Type>),
}

impl Type {
    pub(super) fn of(value: &Value) -> Self {
        match value {
            Value::Null | Value::Failed => Self::Null,
            Value::Unknown => Self::Unknown,
            Value::Lost(_) if value.is_opaque() => Self::Unknown,
            Value::Text(_) | Value::Lost(_) => Self::String,
            Value::Number(_) => Self::Number,
            Value::Bool(_) => Self::Bool,
            Value::List(items) => Self::Tuple(items.iter().map(Self::of).collect()),
            Value::Set(items) => Self::Set(Box::new(Self::of_any(items.iter()))),
            Value::Many(items) => Self::List(Box::new(Self::of_any(items.iter()))),
            Value::Map(map) if map.has_known_keys() => {
                let fields = map
                    .entries
                    .iter()
                    .map(|(key, value)| (key.clone(), Self::of(value)));
                Self::Object(fields.collect())
            }
            Value::Map(map) => Self::Map(Box::new(Self::of_any(
                map.entries.values().chain(&map.rest),
            ))),
            Value::OneOf(alternatives) => Self::of_any(alternatives.iter()),
        }
    }

    /// The type of a value that may be any of `values`. It is unknown when they differ in type.
    fn of_any<'a>(values: impl Iterator<Item = &'a Value>) -> Self {
        let types: Vec<Self> = values.map(Self::of).collect();
        let is_converted = types.contains(&Self::String)
            && types
                .iter()
                .any(|other| !matches!(other, Self::String | Self::Null));
        if is_converted {
            return Self::Unknown;
        }
        Self::shared(types).unwrap_or(Self::Unknown)
    }

    /// The type to which all of `types` convert, if there is one.
    pub(super) fn shared(types: impl IntoIterator<Item = Self>) -> Option<Self> {
        types.into_iter().try_fold(Self::Null, Self::shared_with)
    }

    fn shared_with(self, other: Self) -> Option<Self> {
        use Type::*;
        Some(match (self, other) {
            (Null, other) | (other, Null) => other,
            (String, String | Number | Bool | Unknown) | (Number | Bool | Unknown, String) => {
                String
            }
            (Number, Number) => Number,
            (Bool, Bool) => Bool,
            // A number and a boolean go together once a string joins them.
            (Unknown, _) | (_, Unknown) | (Number, Bool) | (Bool, Number) => Unknown,
            (Tuple(one), Tuple(other)) if one.len() == other.len() => {
                let items = one
                    .into_iter()
                    .zip(other)
                    .map(|(one, other)| one.shared_with(other));
                Tuple(items.collect::<Option<_>>()?)
            }
            (Object(one), Object(other)) if one.keys().eq(other.keys()) => {
                let fields = one.into_iter().zip(other.into_values());
                let fields = fields.map(|((key, one), other)| Some((key, one.shared_with(other)?)));
                Object(fields.collect::<Option<_>>()?)
            }
            (one @ (Object(_) | Map(_)), other @ (Object(_) | Map(_))) => {
                Map(Self::shared_element(one, other)?)
            }
            (set @ Set(_), other @ (Set(_) | Tuple(_))) | (other @ Tuple(_), set @ Set(_)) => {
                Set(Self::shared_element(set, other)?)
            }
            (one @ (Tuple(_) | List(_) | Set(_)), other @ (Tuple(_) | List(_) | Set(_))) => {
                List(Self::shared_element(one, other)?)
            }
            _ => return None,
        })
    }

    fn shared_element(one: Self, other: Self) -> Option<Box<Self>> {
        let elements = [one, other].into_iter().flat_map(Self::into_elements);
        Self::shared(elements).map(Box::new)
    }

    fn into_elements(self) -> Vec<Self> {
        match self {
            Self::Tuple(items) => items,
            Self::Object(fields) => fields.into_values().collect(),
            Self::List(element) | Self::Set(element) | Self::Map(element) => vec![*element],
            _ => Vec::new(),
        }
    }

    /// Converts `value` to this type. Where the type is unknown, a number or boolean may stay or become a string.
    pub(super) fn apply(&self, value: &Value) -> Value {
        let as_string = || value.to_text().map_or(Value::Failed, Value::text);
        match (self, value) {
            (_, Value::OneOf(_)) => value.each(|value| self.apply(value)),
            (Self::String, Value::Number(_) | Value::Bool(_)) => as_string(),
            (Self::Unknown, Value::Number(_) | Value::Bool(_)) => {
                Value::one_of([value.clone(), as_string()])
            }
            (Self::Unknown, _) if value.is_convertible() => {
                value.with_parts(|part| self.apply(part))
            }
            (Self::Tuple(types), Value::List(items)) if types.len() == items.len() => Value::list(
                types
                    .iter()
                    .zip(items.iter())
                    .map(|(wanted, item)| wanted.apply(item)),
            ),
            (Self::Set(element), Value::List(items) | Value::Set(items)) => {
                Value::set(items.iter().map(|item| element.apply(item)))
            }
            (Self::List(element), Value::List(_) | Value::Set(_) | Value::Many(_)) => {
                value.with_parts(|item| element.apply(item))
            }
            (Self::Map(element), Value::Map(map)) => map.with_values(|value| element.apply(value)),
            (Self::Object(fields), Value::Map(map)) => {
                let mut parts = map.to_parts();
                for (key, value) in &mut parts.entries {
                    if let Some(wanted) = fields.get(key) {
                        *value = wanted.apply(value);
                    }
                }
                parts.finish()
            }
            _ => value.clone(),
        }
    }
}

/// Converts `values` to the type that they share. When they have none, they stay as they are.
pub(super) fn unify(values: &[Value]) -> Vec<Value> {
    if values.iter().any(Value::is_convertible)
        && let Some(shared) = Type::shared(values.iter().map(Type::of))
    {
        return values.iter().map(|value| shared.apply(value)).collect();
    }
    values.to_vec()
}

/// Converts the elements of a list, set or map to the type that they share.
pub(super) fn unify_elements(collection: &Value) -> Value {
    if !collection.is_convertible() {
        return collection.clone();
    }
    match (
        Type::shared(Type::of(collection).into_elements()),
        collection,
    ) {
        (Some(shared), Value::Map(map)) => map.with_values(|value| shared.apply(value)),
        (Some(shared), _) => collection.with_parts(|item| shared.apply(item)),
        (None, _) => collection.clone(),
    }
}
