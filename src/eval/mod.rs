//! HCL syntax and its partial evaluation. Knows nothing of git or of what a root is.

mod budget;
mod collections;
mod evaluator;
mod functions;
mod holes;
mod loss;
mod markers;
mod operators;
mod order;
pub(crate) mod syntax;
mod types;
mod value;
mod widen;

pub(crate) use budget::Budget;
pub(crate) use evaluator::{Bindings, Constants, Scope, evaluate, evaluate_strictly, may_be};
pub(crate) use functions::{TextOrigin, call as call_function, deep_merge, text_origin};
pub(crate) use holes::may_be_equal;
pub(crate) use loss::{Loss, LossCause, Lost};
pub(crate) use markers::{CHECKOUT, HOLE};
pub(crate) use types::convert;
pub(crate) use value::{Entries, Rest, Value};

/// Evaluates `source` with every name unknown. A syntax error gives [`Value::Failed`].
#[cfg(test)]
pub(crate) fn evaluate_constant(source: &str) -> Value {
    let scope = Constants {
        budget: &Budget::default(),
        start: None,
    };
    syntax::parse_expression(source).map_or(Value::Failed, |expr| evaluate(&expr, &scope, &[]))
}
