//! Holds each function to what the table says of the text in its result.

use std::collections::BTreeSet;
use std::sync::Arc;

use proptest::prelude::*;

use crate::eval::functions::call;
use crate::eval::functions::table::FUNCTIONS;
use crate::eval::{TextOrigin, Value, text_origin};

/// Strings with no separator, among them some that the decoders turn into one or into a key.
const STRINGS: [&str; 16] = [
    "",
    "a",
    "..",
    "~",
    "a.b",
    "%s",
    "%v",
    "%q",
    "%2F",
    "Lw==",
    "???",
    "{\"k\":1}",
    "k: 1",
    "k\n1",
    "(?P<k>a)",
    "a\0",
];

/// These write escapes, which begin with a backslash.
const ESCAPING: [&str; 6] = [
    "format",
    "formatlist",
    "jsonencode",
    "yamlencode",
    "provider::terraform::encode_expr",
    "provider::terraform::encode_tfvars",
];

fn values() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        6 => prop::sample::select(&STRINGS[..]).prop_map(Value::text),
        2 => (-1..4_i32).prop_map(|number| Value::Number(number.into())),
        1 => prop::sample::select(vec![Value::Null, Value::Bool(true), Value::Unknown]),
    ];
    scalar.prop_recursive(2, 6, 3, |inner| {
        let key = prop::sample::select(&["p", "q"][..]).prop_map(Arc::from);
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::list),
            prop::collection::btree_map(key, inner, 0..3).prop_map(Value::map),
        ]
    })
}

fn keys_within(value: &Value) -> BTreeSet<Arc<str>> {
    match value {
        Value::List(items) | Value::Set(items) | Value::Many(items) | Value::OneOf(items) => {
            items.iter().flat_map(keys_within).collect()
        }
        Value::Map(map) => {
            let inner = map.entries.values().chain(&map.rest).flat_map(keys_within);
            map.entries.keys().cloned().chain(inner).collect()
        }
        _ => BTreeSet::new(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3_000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn separators_and_keys_come_from_the_arguments(arguments in prop::collection::vec(values(), 0..4)) {
        let given_keys = keys_within(&Value::list(arguments.clone()));
        for (name, ..) in FUNCTIONS.iter().filter(|row| row.2 == TextOrigin::Arguments) {
            let result = call(name, &arguments);
            let separators: &[char] = if ESCAPING.contains(name) { &['/'] } else { &['/', '\\'] };
            prop_assert!(!result.any_text(&|text| text.contains(separators)), "{name} gives {result:?}");
            prop_assert!(keys_within(&result).is_subset(&given_keys), "{name} gives {result:?}");
        }
    }
}

#[test]
fn the_table_is_sorted() {
    assert!(FUNCTIONS.is_sorted_by(|earlier, later| earlier.0 < later.0));
}

#[test]
fn a_function_that_we_lack_may_give_any_text() {
    assert_eq!(text_origin("novel"), TextOrigin::Anywhere);
    assert_eq!(text_origin("try"), TextOrigin::Arguments);
}
