//! The order of a set's members, which shows when the set becomes a list.

use std::cmp::Ordering;

use super::Value;

/// Sorts known values as Terraform does: strings, numbers and booleans in their natural order, and null last.
pub(super) fn sort(members: &mut [Value]) {
    if members.iter().any(|member| member.size().depth > 0) {
        members.sort_by_cached_key(spelling);
    } else {
        members.sort_by(compare_scalars);
    }
}

fn compare_scalars(one: &Value, other: &Value) -> Ordering {
    let rank = |value: &Value| match value {
        Value::Text(_) => 0,
        Value::Number(_) => 1,
        Value::Bool(_) => 2,
        _ => 3,
    };
    match (one, other) {
        (Value::Text(one), Value::Text(other)) => one.cmp(other),
        (Value::Number(one), Value::Number(other)) => one.total_cmp(other),
        (Value::Bool(one), Value::Bool(other)) => one.cmp(other),
        _ => rank(one).cmp(&rank(other)),
    }
}

/// Terraform orders collections by a spelling like this one, in which 10 comes before 9.
fn spelling(value: &Value) -> String {
    match value {
        Value::Text(text) => format!("{text:?}"),
        Value::Number(number) => number.to_string(),
        Value::Bool(flag) => flag.to_string(),
        Value::List(items) | Value::Set(items) => {
            let items: String = items.iter().map(|item| spelling(item) + ";").collect();
            format!("[{items}]")
        }
        Value::Map(map) => {
            let entries: String = map
                .entries
                .iter()
                .map(|(key, value)| format!("{key:?}:{};", spelling(value)))
                .collect();
            format!("{{{entries}}}")
        }
        _ => "~".to_owned(),
    }
}
