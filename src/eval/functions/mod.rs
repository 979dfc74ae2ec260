//! The functions that compute a value from their arguments alone. Those that look at files belong to the dialects.
//!
//! A result covers every value that the real function could give and keeps as much known text as it can: an unknown
//! path matches nothing, while a path with holes becomes a glob. [`Value::Failed`] is only for certain errors.

mod arguments;
mod budget;
mod cache;
mod combinations;
mod conversions;
mod documents;
mod encoding;
mod format;
mod holes;
mod json;
mod lists;
mod maps;
mod numbers;
mod paths;
mod re2;
mod regexes;
mod search;
mod sets;
mod strings;
#[cfg(test)]
mod tests;
mod trimming;
mod yaml;

use super::Value;
use crate::limits::VALUE_WEIGHT;

/// The result would pass [`crate::limits::VALUE_WEIGHT`] or [`crate::limits::VALUE_DEPTH`].
#[derive(Debug, PartialEq)]
pub(crate) struct TooLarge;

/// Why a function ends early.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Stop {
    Failed,
    Unknown,
    TooLarge,
}

type Outcome<T = Value> = Result<T, Stop>;

enum Function {
    Unary(fn(&Value) -> Outcome),
    Binary(fn(&Value, &Value) -> Outcome),
    Ternary(fn(&Value, &Value, &Value) -> Outcome),
    Variadic(fn(&[Value]) -> Outcome),
}

/// Calls the function `name`; one that is not modelled gives [`Value::Unknown`].
///
/// No argument is itself a `OneOf` or `Failed`, though its elements may be `OneOf`s.
pub(crate) fn call(name: &str, arguments: &[Value]) -> Result<Value, TooLarge> {
    let Some(function) = find(name) else {
        return Ok(Value::Unknown);
    };
    let outcome = match (function, arguments) {
        (Function::Unary(function), [a]) => function(a),
        (Function::Binary(function), [a, b]) => function(a, b),
        (Function::Ternary(function), [a, b, c]) => function(a, b, c),
        // Arguments share their parts, so many of them can hold more than could be walked.
        (Function::Variadic(_), _) if budget::weight(arguments) > 3 * VALUE_WEIGHT => {
            Err(Stop::TooLarge)
        }
        (Function::Variadic(function), _) => function(arguments),
        _ => Err(Stop::Failed),
    };
    settle(outcome)
        .and_then(budget::bounded)
        .map_err(|_| TooLarge)
}

/// Turns an early end into the value that it stands for, which leaves [`Stop::TooLarge`] as the only error.
fn settle(outcome: Outcome) -> Outcome {
    match outcome {
        Err(Stop::Failed) => Ok(Value::Failed),
        Err(Stop::Unknown) => Ok(Value::Unknown),
        other => other,
    }
}

fn find(name: &str) -> Option<Function> {
    use Function::{Binary, Ternary, Unary, Variadic};
    Some(match name {
        "abs" => Unary(|number| numbers::apply(number, f64::abs)),
        "alltrue" => Unary(search::alltrue),
        "anytrue" => Unary(search::anytrue),
        "base64decode" => Unary(encoding::base64decode),
        "base64encode" => Unary(encoding::base64encode),
        "basename" => Unary(paths::basename),
        "ceil" => Unary(|number| numbers::apply(number, f64::ceil)),
        "chomp" => Unary(trimming::chomp),
        "chunklist" => Binary(lists::chunklist),
        "coalesce" => Variadic(search::coalesce),
        "coalescelist" => Variadic(search::coalescelist),
        "compact" => Unary(lists::compact),
        "concat" => Variadic(lists::concat),
        "contains" => Binary(search::contains),
        "csvdecode" => Unary(encoding::csvdecode),
        "deep_merge" => Variadic(maps::deep_merge),
        "dirname" => Unary(paths::dirname),
        "distinct" => Unary(lists::distinct),
        "element" => Binary(lists::element),
        "endswith" => Binary(search::endswith),
        "ephemeralasnull" | "nonsensitive" | "sensitive" => Unary(|value| Ok(value.clone())),
        "flatten" => Unary(lists::flatten),
        "floor" => Unary(|number| numbers::apply(number, f64::floor)),
        "format" => Variadic(format::format),
        "formatlist" => Variadic(format::formatlist),
        "indent" => Binary(strings::indent),
        "index" => Binary(search::index),
        "join" => Variadic(strings::join),
        "jsondecode" => Unary(json::decode),
        "jsonencode" => Unary(json::encode),
        "keys" => Unary(maps::keys),
        "length" => Unary(lists::length),
        "lookup" => Variadic(maps::lookup),
        "lower" => Unary(strings::lower),
        "matchkeys" => Ternary(search::matchkeys),
        "max" => Variadic(|numbers| numbers::reduce(numbers, f64::max)),
        "merge" => Variadic(maps::merge),
        "min" => Variadic(|numbers| numbers::reduce(numbers, f64::min)),
        "one" => Unary(lists::one),
        "parseint" => Binary(numbers::parseint),
        "pathexpand" => Unary(paths::pathexpand),
        "pow" => Binary(numbers::pow),
        "range" => Variadic(numbers::range),
        "regex" => Binary(regexes::regex),
        "regexall" => Binary(regexes::regexall),
        "replace" => Ternary(strings::replace),
        "reverse" => Unary(lists::reverse),
        "setintersection" => Variadic(sets::setintersection),
        "setproduct" => Variadic(sets::setproduct),
        "setsubtract" => Binary(sets::setsubtract),
        "setunion" => Variadic(sets::setunion),
        "signum" => Unary(numbers::signum),
        "slice" => Ternary(lists::slice),
        "sort" => Unary(lists::sort),
        "split" => Binary(strings::split),
        "startswith" => Binary(search::startswith),
        "strcontains" => Binary(search::strcontains),
        "strrev" => Unary(strings::strrev),
        "substr" => Ternary(strings::substr),
        "sum" => Unary(numbers::sum),
        "title" => Unary(strings::title),
        "tobool" => Unary(conversions::tobool),
        "tolist" => Unary(conversions::tolist),
        "tomap" => Unary(conversions::tomap),
        "tonumber" => Unary(conversions::tonumber),
        "toset" => Unary(conversions::toset),
        "tostring" => Unary(conversions::tostring),
        "transpose" => Unary(maps::transpose),
        "trim" => Binary(trimming::trim),
        "trimprefix" => Binary(trimming::trimprefix),
        "trimspace" => Unary(trimming::trimspace),
        "trimsuffix" => Binary(trimming::trimsuffix),
        "upper" => Unary(strings::upper),
        "urlencode" => Unary(encoding::urlencode),
        "values" => Unary(maps::values),
        "yamldecode" => Unary(yaml::decode),
        "zipmap" => Binary(maps::zipmap),
        _ => return None,
    })
}
