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
mod table;
#[cfg(test)]
mod tests;
mod trimming;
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

pub(super) fn exists(name: &str) -> bool {
    table::find(name).is_some()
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
        Some(Function::Variadic(maps::deep_merge)),
        maps,
        None,
    )
}

fn run(name: &str, function: Option<Function>, arguments: &[Value], site: Option<&Site>) -> Value {
    let lost = |cause| Value::lost(cause, site.cloned());
    let Some(function) = function else {
        return lost(LossCause::Function(name.into()));
    };
    // Arguments share their parts, so many of them can hold more than could be walked.
    if budget::weight(arguments) > 3 * VALUE_WEIGHT {
        return lost(LossCause::Limit(VALUE_SIZE));
    }
    carrying_loss(arguments, |arguments| {
        let outcome = match (function, arguments) {
            (Function::Unary(function), [a]) => function(a),
            (Function::Binary(function), [a, b]) => function(a, b),
            (Function::Ternary(function), [a, b, c]) => function(a, b, c),
            (Function::Variadic(function), _) => function(arguments),
            _ => Err(Stop::Unsupported),
        };
        match settle(outcome).and_then(budget::bounded) {
            Ok(value) => value.located(site),
            Err(Stop::TooLarge) => lost(LossCause::Limit(VALUE_SIZE)),
            Err(_) => lost(LossCause::Function(name.into())),
        }
    })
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
