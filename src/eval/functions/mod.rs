//! The functions that compute a value from their arguments alone. Those that look at files belong to the dialects.

use super::Value;

/// The result would pass [`crate::limits::VALUE_WEIGHT`] or [`crate::limits::VALUE_DEPTH`].
#[derive(Debug, PartialEq)]
pub(crate) struct TooLarge;

/// Calls the function `name`; one that is not modelled gives [`Value::Unknown`].
///
/// No argument is itself a `OneOf` or `Failed`, though its elements may be `OneOf`s.
pub(crate) fn call(_name: &str, _arguments: &[Value]) -> Result<Value, TooLarge> {
    Ok(Value::Unknown)
}
