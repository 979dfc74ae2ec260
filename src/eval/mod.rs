//! HCL syntax and its partial evaluation. Knows nothing of git or of what a root is.

mod alternatives;
mod budget;
mod calls;
mod combinations;
mod conditionals;
mod equality;
mod evaluator;
mod failure;
mod functions;
mod holes;
mod list;
mod loops;
mod loss;
mod map;
mod markers;
mod numbers;
mod operators;
mod order;
mod scope;
mod summary;
pub(crate) mod syntax;
mod traversal;
mod types;
mod unify;
mod value;
mod widen;

pub(crate) use budget::Budget;
pub(crate) use conditionals::may_be;
pub(crate) use evaluator::{Bindings, evaluate, evaluate_strictly};
pub(crate) use functions::{
    TextOrigin, call as call_function, deep_merge, exists as is_function, text_origin,
};
pub(crate) use holes::may_be_equal;
pub(crate) use loss::{Loss, LossCause, Lost};
pub(crate) use map::Entries;
pub(crate) use markers::{CHECKOUT, HOLE};
pub(crate) use scope::{Constants, Scope};
pub(crate) use summary::Size;
pub(crate) use types::convert;
pub(crate) use value::Value;

/// Evaluates `source` with every name unknown. A syntax error gives [`Value::Failed`].
#[cfg(test)]
pub(crate) fn evaluate_constant(source: &str) -> Value {
    let scope = Constants {
        budget: &Budget::default(),
        start: None,
    };
    syntax::parse_expression(source).map_or(Value::Failed, |expr| evaluate(&expr, &scope, &[]))
}
