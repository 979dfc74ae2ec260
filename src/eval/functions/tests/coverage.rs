//! Hiding parts of a string never hides the true result.

use proptest::prelude::*;

use crate::eval::functions::call;
use crate::eval::{HOLE, Value, may_be_equal};

fn covers(partial: &Value, exact: &Value) -> bool {
    match (partial, exact) {
        (Value::Unknown, _) => true,
        (Value::OneOf(alternatives), _) => alternatives
            .iter()
            .any(|alternative| covers(alternative, exact)),
        (Value::Text(partial), Value::Text(exact)) => may_be_equal(partial, exact),
        (Value::Many(element), Value::List(items)) => {
            items.iter().all(|item| covers(&element[0], item))
        }
        _ => partial == exact,
    }
}

fn calls(string: &str, other: &str) -> Vec<(&'static str, Vec<Value>)> {
    let (string, other) = (Value::text(string), Value::text(other));
    let unary = [
        "upper",
        "title",
        "strrev",
        "trimspace",
        "basename",
        "urlencode",
        "jsonencode",
    ];
    let binary = [
        "trim",
        "trimprefix",
        "trimsuffix",
        "startswith",
        "endswith",
        "strcontains",
    ];
    let mut calls = Vec::from(unary.map(|name| (name, vec![string.clone()])));
    calls.extend(binary.map(|name| (name, vec![string.clone(), other.clone()])));
    calls.push((
        "replace",
        vec![string.clone(), other.clone(), Value::text("-")],
    ));
    calls.push(("split", vec![other.clone(), string.clone()]));
    calls.push(("format", vec![Value::text("%4s|%.2[1]s"), string.clone()]));
    calls.push(("contains", vec![Value::list([other]), string]));
    calls
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2_000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_result_with_holes_covers_the_true_one(
        pieces in prop::collection::vec(("[ab/ ]{0,3}", any::<bool>()), 1..6),
        other in "[ab/]{0,4}",
    ) {
        let exact: String = pieces.iter().map(|(piece, _)| piece.as_str()).collect();
        let hide = |(piece, is_hidden): &(String, bool)| if *is_hidden { HOLE.to_string() } else { piece.clone() };
        let partial: String = pieces.iter().map(hide).collect();
        for ((name, exact), (_, partial)) in calls(&exact, &other).into_iter().zip(calls(&partial, &other)) {
            let (wide, narrow) = (call(name, &partial), call(name, &exact));
            prop_assert!(covers(&wide, &narrow), "{name}{partial:?} gives {wide:?}, but {exact:?} gives {narrow:?}");
        }
    }
}
