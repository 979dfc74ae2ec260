//! Small arguments that describe huge results.

use crate::eval::functions::call;
use crate::eval::{LossCause, Value};

#[track_caller]
fn assert_too_large(name: &str, arguments: &[Value]) {
    let result = call(name, arguments);
    assert_eq!(
        result.loss().map(|loss| &loss.cause),
        Some(&LossCause::Limit("the size of a value"))
    );
}

fn numbers(count: u32) -> Value {
    Value::list((0..count).map(|number| Value::Number(number.into())))
}

#[test]
fn strings_stop_growing() {
    let long = Value::text("a".repeat(100_000));
    assert_too_large(
        "format",
        &[Value::text("%99999999999999999999999s"), Value::text("a")],
    );
    assert_too_large(
        "format",
        &[Value::text("%.9999999999d"), Value::Number(1.0)],
    );
    assert_too_large(
        "format",
        &[Value::text("%[1]s".repeat(100_000)), long.clone()],
    );
    assert_too_large(
        "formatlist",
        &[Value::text("%s%s"), long.clone(), numbers(100_000)],
    );
    assert_too_large("indent", &[Value::Number(1e15), Value::text("\n")]);
    assert_too_large("join", &[long.clone(), numbers(100_000)]);
    assert_too_large("replace", &[long.clone(), Value::text("a"), long.clone()]);
    assert_too_large(
        "replace",
        &[long, Value::text("/.+/"), Value::text("$0".repeat(100_000))],
    );
    assert_too_large(
        "regex",
        &[Value::text("((a{1000}){1000}){1000}"), Value::text("a")],
    );
}

#[test]
fn collections_stop_growing() {
    assert_too_large("setproduct", &vec![numbers(1_000); 10]);
    assert_too_large("concat", &vec![numbers(100_000); 100_000]);
    assert_too_large(
        "split",
        &[Value::text(""), Value::text("a".repeat(1_100_000))],
    );
    assert_eq!(call("range", &[Value::Number(1e18)]), Value::Failed);
}

#[test]
fn documents_stop_growing() {
    let aliases = (1..40).map(|level| format!("l{level}: &l{level} [*l{0}, *l{0}]\n", level - 1));
    assert_too_large(
        "yamldecode",
        &[Value::text(format!(
            "l0: &l0 a\n{}",
            aliases.collect::<String>()
        ))],
    );
    let chain = (1..500).map(|level| format!("l{level}: &l{level} [*l{}]\n", level - 1));
    assert_too_large(
        "yamldecode",
        &[Value::text(format!(
            "l0: &l0 a\n{}",
            chain.collect::<String>()
        ))],
    );
    assert_too_large("yamldecode", &[Value::text("- ".repeat(100_000))]);
    assert_too_large("yamldecode", &[Value::text("[".repeat(100_000))]);
    assert_too_large("jsondecode", &[Value::text("[".repeat(100_000))]);
    assert_too_large(
        "jsondecode",
        &[Value::text(format!("[{}0]", "0,".repeat(1_100_000)))],
    );
}
