//! Converts a variable's value to its declared type, filling in `optional()` defaults.

use super::syntax::Expr;
use super::{Entries, Scope, Value, evaluate};

/// A value that does not fit is left as it is: Terraform would refuse it, and that is not ours to report.
pub(crate) fn convert(value: &Value, declared: &Expr, scope: &dyn Scope) -> Value {
    if !scope.budget().spend(1) {
        return scope.budget().out_of_steps();
    }
    value.each(|value| match declared {
        Expr::Variable(name) => primitive(value, name).unwrap_or_else(|| value.clone()),
        Expr::Call(call) => match call.arguments.first() {
            Some(inner) => {
                collection(value, &call.name, inner, scope).unwrap_or_else(|| value.clone())
            }
            None => value.clone(),
        },
        _ => value.clone(),
    })
}

fn primitive(value: &Value, name: &str) -> Option<Value> {
    match name {
        "string" if value.loss().is_none() => value.to_text().map(Value::text),
        "number" => value.to_number().map(Value::Number),
        "bool" => value.to_bool().map(Value::Bool),
        _ => None,
    }
}

fn collection(value: &Value, kind: &str, inner: &Expr, scope: &dyn Scope) -> Option<Value> {
    let element = |value| convert(value, inner, scope);
    Some(match (kind, value, inner) {
        ("list", Value::List(items) | Value::Set(items), _) => {
            Value::list(items.iter().map(element))
        }
        ("set", Value::List(items) | Value::Set(items), _) => Value::set(items.iter().map(element)),
        ("list" | "set", Value::Many(items), _) => {
            Value::many(Value::one_of(items.iter().map(element)))
        }
        ("map", Value::Map(map), _) => map.with_values(|value| convert(value, inner, scope)),
        ("tuple", Value::List(items), Expr::Tuple(types)) => Value::list(
            items
                .iter()
                .zip(types)
                .map(|(item, declared)| convert(item, declared, scope)),
        ),
        ("object", Value::Map(map), Expr::Object { items, .. }) => {
            let fields = items
                .iter()
                .filter_map(|(name, declared)| Some((name.as_literal()?, declared)));
            let entries: Entries = fields
                .map(|(name, declared)| (name.into(), field(&value.get(name), declared, scope)))
                .collect();
            Value::open_map(entries, None, map.origin.clone())
        }
        // Whatever is passed may leave an optional attribute out, and its default may be a path.
        (_, Value::Unknown, _) if has_default(inner) => {
            let open = Value::open_map(Entries::new(), Some(Value::Unknown), None);
            return collection(
                &if matches!(kind, "object" | "map") {
                    open
                } else {
                    Value::many(Value::Unknown)
                },
                kind,
                inner,
                scope,
            )
            .map(|shaped| Value::one_of([shaped, Value::Null]));
        }
        _ => return None,
    })
}

fn has_default(declared: &Expr) -> bool {
    match declared {
        Expr::Call(call) => call.arguments.len() > 1 || call.arguments.iter().any(has_default),
        Expr::Object { items, .. } => items.iter().any(|(_, field)| has_default(field)),
        _ => false,
    }
}

fn field(value: &Value, declared: &Expr, scope: &dyn Scope) -> Value {
    let Expr::Call(call) = declared else {
        return convert(value, declared, scope);
    };
    match (&*call.name, call.arguments.as_slice()) {
        ("optional", [declared]) => convert(value, declared, scope),
        ("optional", [declared, default]) => {
            let filled = value.each(|value| match value {
                Value::Null => evaluate(default, scope, &[]),
                Value::Unknown => Value::one_of([Value::Unknown, evaluate(default, scope, &[])]),
                given => given.clone(),
            });
            convert(&filled, declared, scope)
        }
        _ => convert(value, declared, scope),
    }
}
