//! Converts a value to a declared type, filling in `optional()` defaults.

use super::evaluator::spelled_out;
use super::list::ListSegment;
use super::syntax::Expr;
use super::unify::unify_elements;
use super::{Entries, Scope, Value, evaluate};

/// A value that does not fit is left as it is: Terraform would refuse it, and that is not ours to report.
pub(crate) fn convert(value: &Value, declared: &Expr, scope: &dyn Scope) -> Value {
    Converter {
        scope,
        met_misfit: false,
    }
    .convert(value, declared)
}

/// As [`convert`], with a failure among the alternatives when some part may not fit.
pub(super) fn convert_strictly(value: &Value, declared: &Expr, scope: &dyn Scope) -> Value {
    let mut converter = Converter {
        scope,
        met_misfit: false,
    };
    let converted = converter.convert(value, declared);
    if converter.met_misfit {
        Value::one_of([converted, Value::Failed])
    } else {
        converted
    }
}

struct Converter<'a> {
    scope: &'a dyn Scope,
    met_misfit: bool,
}

impl Converter<'_> {
    fn convert(&mut self, value: &Value, declared: &Expr) -> Value {
        if !self.scope.budget().spend(1) {
            return self.scope.budget().out_of_steps();
        }
        value.each(|value| {
            self.convert_alternative(value, declared)
                .unwrap_or_else(|| {
                    self.met_misfit = true;
                    value.clone()
                })
        })
    }

    fn convert_alternative(&mut self, value: &Value, declared: &Expr) -> Option<Value> {
        match (declared, value) {
            (_, Value::Null) => Some(Value::Null),
            (_, opaque) if opaque.is_opaque() && !has_default(declared) => Some(opaque.clone()),
            (Expr::Variable(name), _) => match &**name {
                "string" => value.to_text().map(|_| spelled_out(value)),
                "number" => Some(value.as_number()).filter(|number| *number != Value::Failed),
                "bool" => value.to_bool().map(Value::Bool),
                "any" => Some(value.clone()),
                // On their own, `list` and `map` are short for `list(any)` and `map(any)`.
                kind => self.collection(value, kind, &Expr::Variable("any".into())),
            },
            (Expr::Call(call), _) => {
                let converted = self.collection(value, &call.name, call.arguments.first()?)?;
                // An opaque value was given the declared shape, to hold the defaults. It may still be null.
                Some(if value.is_opaque() {
                    Value::one_of([converted, Value::Null])
                } else {
                    converted
                })
            }
            _ => None,
        }
    }

    fn collection(&mut self, value: &Value, kind: &str, inner: &Expr) -> Option<Value> {
        match (kind, inner) {
            ("list", _) => self.list(value, inner),
            ("set", _) => Some(match self.list(value, inner)? {
                Value::List(items) => Value::set(items.iter().cloned()),
                Value::Many(items) => Value::many(Value::one_of(items.iter().cloned())),
                other => other,
            }),
            ("map", _) => {
                let map = value
                    .to_map()?
                    .with_values(|value| self.convert(value, inner));
                Some(unified_if_open(map, inner))
            }
            ("tuple", Expr::Tuple(types)) => self.tuple(value, types),
            ("object", Expr::Object { items, .. }) => self.object(value, items),
            _ => None,
        }
    }

    fn list(&mut self, value: &Value, element: &Expr) -> Option<Value> {
        let segments = value.segments()?;
        let converted = segments
            .iter()
            .map(|segment| segment.with_element(|item| self.convert(item, element)));
        Some(unified_if_open(Value::from_segments(converted), element))
    }

    fn tuple(&mut self, value: &Value, types: &[Expr]) -> Option<Value> {
        let segments = value.segments()?;
        let elements = segments.iter().map(|segment| segment.element().clone());
        let items: Vec<Value> = if segments.iter().all(ListSegment::is_one) {
            elements.collect()
        } else {
            vec![Value::one_of(elements); types.len()]
        };
        if items.len() != types.len() {
            return None;
        }
        let pairs = items.iter().zip(types);
        Some(Value::list(
            pairs.map(|(item, declared)| self.convert(item, declared)),
        ))
    }

    fn object(&mut self, value: &Value, fields: &[(Expr, Expr)]) -> Option<Value> {
        let map = value.to_map()?;
        let mut entries = Entries::new();
        for (name, declared) in fields {
            let name = name.as_literal()?;
            self.met_misfit |= !map.entries.contains_key(name) && optional(declared).is_none();
            entries.insert(name.into(), self.field(&value.get(name), declared));
        }
        Some(Value::open_map(entries, None, map.origin.clone()))
    }

    fn field(&mut self, value: &Value, declared: &Expr) -> Value {
        match optional(declared) {
            Some([declared]) => self.convert(value, declared),
            Some([declared, default]) => {
                let filled = value.each(|value| match value {
                    Value::Null => evaluate(default, self.scope, &[]),
                    opaque if opaque.is_opaque() => {
                        Value::one_of([opaque.clone(), evaluate(default, self.scope, &[])])
                    }
                    given => given.clone(),
                });
                self.convert(&filled, declared)
            }
            _ => self.convert(value, declared),
        }
    }
}

/// The arguments of `optional(…)`.
fn optional(declared: &Expr) -> Option<&[Expr]> {
    match declared {
        Expr::Call(call) if &*call.name == "optional" => Some(&call.arguments),
        _ => None,
    }
}

/// Where the declared type of the elements leaves something open, they must still agree on it.
fn unified_if_open(collection: Value, element: &Expr) -> Value {
    let is_any = |part: &Expr| matches!(part, Expr::Variable(name) if &**name == "any");
    if any_part(element, &is_any) {
        unify_elements(&collection)
    } else {
        collection
    }
}

fn has_default(declared: &Expr) -> bool {
    any_part(declared, &|part| matches!(optional(part), Some([_, _])))
}

fn any_part(declared: &Expr, test: &dyn Fn(&Expr) -> bool) -> bool {
    test(declared)
        || match declared {
            Expr::Call(call) => call
                .arguments
                .first()
                .is_some_and(|inner| any_part(inner, test)),
            Expr::Tuple(types) => types.iter().any(|inner| any_part(inner, test)),
            Expr::Object { items, .. } => items.iter().any(|(_, field)| any_part(field, test)),
            _ => false,
        }
}
