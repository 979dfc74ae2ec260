//! The functions that compute a value from their arguments alone. Those that look at files belong to `load`
//! and to the dialects.
//!
//! A result covers every value that the real function could give and keeps as much known text as it can: an unknown
//! path matches nothing, while a path with holes becomes a glob. [`Value::Failed`] is only for certain errors.

mod allowance;
mod arguments;
mod cache;
mod charsets;
mod combinations;
mod conversions;
mod deep_merge;
mod documents;
mod encoding;
mod format;
mod hashes;
mod holes;
mod json;
mod lists;
mod maps;
mod networks;
mod numbers;
mod paths;
mod re2;
mod regexes;
mod search;
mod sets;
mod strings;
mod table;
#[cfg(test)]
mod tests;
mod times;
mod trimming;
mod write_hcl;
mod write_yaml;
mod yaml;

use super::budget::VALUE_SIZE;
use super::loss::carrying_loss;
use super::{LossCause, Value};
use crate::limits::VALUE_WEIGHT;
use crate::repo::Site;
use table::Function;
pub(crate) use table::{TextOrigin, text_origin};

/// Why a function ends early.
#[derive(Clone, Debug, PartialEq)]
enum Stop {
    /// The real function is certain to report an error.
    Failed,
    /// The result depends on something from outside the repository.
    Unknown,
    /// The arguments determine the result, and we cannot work it out.
    Lost(LossCause),
    /// We do not model this way of calling the function.
    Unsupported,
    /// The result would pass [`VALUE_WEIGHT`] or [`crate::limits::VALUE_DEPTH`].
    TooLarge,
}

type Outcome<T = Value> = Result<T, Stop>;

pub(crate) fn exists(name: &str) -> bool {
    table::find(name).is_some()
}

/// How many arguments the function takes, if that is fixed.
pub(super) fn arity(name: &str) -> Option<usize> {
    match table::find(name)? {
        Function::Unary(_) => Some(1),
        Function::Binary(_) => Some(2),
        Function::Ternary(_) => Some(3),
        Function::Variadic(_) => None,
    }
}

/// How many evaluation steps a call counts as.
pub(super) fn steps(name: &str, arguments: &[Value], result: &Value) -> usize {
    let is_direct_access = matches!(name, "lookup" | "element" | "length")
        && arguments.get(1).is_none_or(Value::is_known);
    if is_direct_access {
        return 0;
    }
    allowance::weight(arguments).saturating_add(result.size().weight) / 16
}

/// Calls the function `name`. One that is not modelled gives a lost value.
///
/// No argument is itself a `OneOf` or `Failed`, though its elements may be `OneOf`s.
pub(crate) fn call(name: &str, arguments: &[Value]) -> Value {
    call_at(name, arguments, None)
}

/// As [`call`], where `site` is the place to blame for what the function loses.
pub(super) fn call_at(name: &str, arguments: &[Value], site: Option<&Site>) -> Value {
    run(name, table::find(name), arguments, site)
}

/// Merges maps at every depth, and appends the lists in them.
pub(crate) fn deep_merge(maps: &[Value]) -> Value {
    run(
        "merge",
        Some(Function::Variadic(deep_merge::deep_merge)),
        maps,
        None,
    )
}

fn run(name: &str, function: Option<Function>, arguments: &[Value], site: Option<&Site>) -> Value {
    let lost = |cause| Value::lost(cause, site.cloned());
    let Some(function) = function else {
        // Providers' functions are pure, so what they make of a value from outside comes from outside too.
        if name.starts_with("provider::") && arguments.contains(&Value::Unknown) {
            return carrying_loss(arguments, |_| Value::Unknown);
        }
        return lost(LossCause::Function(name.into()));
    };
    // Arguments share their parts, so many of them can hold more than could be walked.
    if allowance::weight(arguments) > 3 * VALUE_WEIGHT {
        return lost(LossCause::Limit(VALUE_SIZE));
    }
    let apply = |arguments: &[Value]| {
        let outcome = match (function, arguments) {
            (Function::Unary(function), [a]) => function(a),
            (Function::Binary(function), [a, b]) => function(a, b),
            (Function::Ternary(function), [a, b, c]) => function(a, b, c),
            (Function::Variadic(function), _) => function(arguments),
            _ => Err(Stop::Unsupported),
        };
        match settle(outcome).and_then(allowance::bounded) {
            Ok(value) if value.loss().is_some_and(|loss| loss.site.is_none()) => {
                value.located(site)
            }
            Ok(value) => value,
            Err(Stop::TooLarge) => lost(LossCause::Limit(VALUE_SIZE)),
            Err(_) => lost(LossCause::Function(name.into())),
        }
    };
    let is_lost = |argument: &Value| matches!(argument, Value::Lost(_));
    if table::only_moves_elements(name) && !arguments.iter().any(is_lost) {
        return apply(arguments);
    }
    carrying_loss(arguments, apply)
}

/// Turns an early end into the value that it stands for. Those that end the whole call stay errors.
fn settle(outcome: Outcome) -> Outcome {
    match outcome {
        Err(Stop::Failed) => Ok(Value::Failed),
        Err(Stop::Unknown) => Ok(Value::Unknown),
        Err(Stop::Lost(cause)) => Ok(Value::lost(cause, None)),
        other => other,
    }
}
