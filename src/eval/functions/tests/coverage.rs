//! Hiding parts of the input never hides the true result.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::eval::functions::call;
use crate::eval::syntax::parse_expression;
use crate::eval::{Budget, Constants, HOLE, Value, evaluate_strictly, may_be_equal};

fn covers(partial: &Value, exact: &Value) -> bool {
    match (partial, exact) {
        _ if partial.is_opaque() => true,
        (Value::OneOf(alternatives), _) => alternatives
            .iter()
            .any(|alternative| covers(alternative, exact)),
        (Value::Text(partial), Value::Text(exact)) => may_be_equal(partial, exact),
        (Value::Lost(partial), Value::Text(exact)) => may_be_equal(&partial.text, exact),
        (Value::Many(element), Value::List(items) | Value::Set(items)) => {
            let covers_elements = items.iter().all(|item| covers(&element[0], item));
            let layout = element.layout().unwrap_or_default();
            let starts = layout
                .iter()
                .take_while(|segment| segment.is_one())
                .zip(items.iter());
            let ends = layout
                .iter()
                .rev()
                .take_while(|segment| segment.is_one())
                .zip(items.iter().rev());
            covers_elements
                && items.len() + 1 >= layout.len()
                && starts
                    .chain(ends)
                    .all(|(segment, item)| covers(segment.element(), item))
        }
        (Value::List(partial), Value::List(exact)) => {
            partial.len() == exact.len()
                && partial
                    .iter()
                    .zip(exact.iter())
                    .all(|(partial, exact)| covers(partial, exact))
        }
        (Value::Map(partial), Value::Map(exact)) => {
            let is_there = |key| partial.optional.contains(key) || exact.entries.contains_key(key);
            partial.entries.keys().all(is_there)
                && exact
                    .entries
                    .iter()
                    .all(|(key, value)| covers(&partial.find(key), value))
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
    for (offset, length) in [(0, 2), (1, -1), (3, 2), (-2, 1), (-3, 0)] {
        let [offset, length] = [offset, length].map(|number: i32| Value::Number(number.into()));
        calls.push(("substr", vec![string.clone(), offset, length]));
    }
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

/// Ways to write a string, a list and a map. `S`, `L` and `M` stand for those, and `B` for a condition.
const STRINGS: &[&str] = &[
    r#""a""#,
    r#""b""#,
    r#""""#,
    "s",
    "t",
    r#""${S}/${S}""#,
    "(B ? S : S)",
    r#"join("/", L)"#,
    "L[0]",
    "L[1]",
    "M[S]",
    "M.a",
    "lookup(M, S, S)",
    "try(S, S)",
    "element(L, 3)",
    "coalesce(S, S)",
    "coalesce(one(L), S)",
    "tostring(length(L))",
    "tostring(length(M))",
    r#"format("%s-%v", S, L)"#,
    "jsonencode(M)",
    r#""${index(L, S)}""#,
];
const LISTS: &[&str] = &[
    "[]",
    r#"["b", "a"]"#,
    "l",
    "[S]",
    "[S, S]",
    "concat(L, L)",
    "(B ? L : L)",
    "keys(M)",
    "values(M)",
    "compact(L)",
    "reverse(L)",
    "sort(L)",
    "distinct(L)",
    r#"split("/", S)"#,
    "flatten([L, S, [L]])",
    "[for v in L : v if v != S]",
    "[for k, v in M : k if B]",
    "[for k, v in toset(L) : k]",
    "tolist(setunion(L, L))",
    "tolist(setsubtract(L, L))",
    "tolist(setintersection(L, L))",
    "slice(L, 0, length(L))",
    "coalescelist(L, L)",
    "(L[*])",
    "jsondecode(jsonencode(L))",
    r#"formatlist("%s.", L)"#,
];
const MAPS: &[&str] = &[
    "{}",
    r#"{ a = "1", b = "2" }"#,
    "m",
    "{ a = S, (S) = S }",
    "merge(M, M)",
    "(B ? M : M)",
    "{ for k, v in M : k => v if k != S }",
    "{ for v in L : v => S }",
    "zipmap(L, L)",
    "merge([for v in L : { (v) = v }]...)",
    "convert(M, map(string))",
    r#"{ for k, group in { for v in L : S => v... } : k => join("", group) }"#,
];
const CONDITIONS: &[&str] = &[
    "true",
    "false",
    "b",
    "(S == S)",
    "contains(L, S)",
    "can(S)",
    "can(M)",
    "(B && B)",
    "!B",
    "(length(M) == 1)",
    "(L != L)",
];

/// Fills in `pattern`, letting `choices` pick each part. The first forms of each kind have no parts.
fn expand(pattern: &str, depth: usize, choices: &mut impl Iterator<Item = usize>) -> String {
    let mut source = String::new();
    for character in pattern.chars() {
        let (forms, simple) = match character {
            'S' => (STRINGS, 5),
            'L' => (LISTS, 3),
            'M' => (MAPS, 3),
            'B' => (CONDITIONS, 3),
            other => {
                source.push(other);
                continue;
            }
        };
        let count = if depth == 0 { simple } else { forms.len() };
        let form = forms[choices.next().unwrap_or(0) % count];
        source.push_str(&expand(form, depth.saturating_sub(1), choices));
    }
    source
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_result_for_unknown_names_covers_the_true_one(
        kind in prop::sample::select(&["S", "L", "M", "B"][..]),
        choices in prop::collection::vec(0..1_000_usize, 60),
        strings in prop::array::uniform2("[ab/]{0,2}"),
        list in prop::collection::vec("[ab]?", 0..3),
        map in prop::collection::btree_map("[abc]", "[ab]", 0..3),
        flag: bool,
    ) {
        let source = expand(kind, 4, &mut choices.into_iter());
        let expr = parse_expression(&source).unwrap();
        let evaluate = |bindings| evaluate_strictly(&expr, &Constants { budget: &Budget::default(), start: None }, bindings);
        let [s, t] = strings.map(Value::text);
        let bindings = [
            ("s".into(), s),
            ("t".into(), t),
            ("l".into(), Value::list(list.into_iter().map(Value::text))),
            ("m".into(), Value::map(map.into_iter().map(|(key, value)| (key.into(), Value::text(value))).collect())),
            ("b".into(), Value::Bool(flag)),
        ];
        let (wide, narrow) = (evaluate(&[]), evaluate(&bindings));
        if narrow.is_known() {
            prop_assert!(covers(&wide, &narrow), "{source} gives {wide:?}, but with {bindings:?} it gives {narrow:?}");
        }
    }
}
