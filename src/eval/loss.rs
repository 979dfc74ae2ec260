//! Values that the repository determines, and that we failed to work out.
//!
//! [`Value::Unknown`] comes from outside the repository, so the documented guesses apply to it.
//! Nothing may be guessed about a [`Value::Lost`]: whoever uses one must widen the answer.

use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;

use super::syntax::Name;
use super::{HOLE, Value};
use crate::repo::{Site, Unreadable};

/// Why and where evaluation gave up.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Loss {
    pub(crate) cause: LossCause,
    pub(crate) site: Option<Site>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum LossCause {
    /// A function, or a way of calling it, that we do not model.
    Function(Name),
    /// A name of another tool's language that we do not model.
    Name(Name),
    /// HCL or a template that did not parse.
    Syntax,
    /// A file that is there and could not be read or decoded.
    Document,
    /// A file of which only ciphertext or a Git LFS pointer can be had.
    Filtered(Unreadable),
    /// A type conversion or a number that we do not model.
    Conversion,
    /// A bound was passed. The text completes "the limit on …".
    Limit(&'static str),
}

/// A value of which some or all was lost.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Lost {
    pub(crate) loss: Loss,
    /// What is left of a string, with a [`HOLE`] for each part that is not known.
    /// A lone hole stands for a value of any type.
    pub(crate) text: Arc<str>,
}

impl Value {
    /// A value of which nothing is left.
    pub(crate) fn lost(cause: LossCause, site: Option<Site>) -> Self {
        Self::Lost(Arc::new(Lost {
            loss: Loss { cause, site },
            text: HOLE.to_string().into(),
        }))
    }

    /// This value with every unknown and every string with holes in it lost. What is known stays.
    pub(crate) fn marked_lost(&self, loss: &Loss) -> Self {
        let lost = |text| {
            let loss = loss.clone();
            Self::Lost(Arc::new(Lost { loss, text }))
        };
        match self {
            known if known.is_known() => known.clone(),
            Self::Unknown => lost(HOLE.to_string().into()),
            Self::Text(text) => lost(text.clone()),
            other => other.with_parts(|part| part.marked_lost(loss)),
        }
    }

    /// This value with every lost part taken as unknown.
    pub(crate) fn without_loss(&self) -> Self {
        match self {
            whole if whole.loss().is_none() => whole.clone(),
            Self::Lost(lost) => Self::normalized_text(lost.text.clone()),
            other => other.with_parts(Self::without_loss),
        }
    }

    /// Gives `site` to each loss within that has none.
    pub(crate) fn located(&self, site: Option<&Site>) -> Self {
        match self {
            whole if whole.loss().is_none() || site.is_none() => whole.clone(),
            Self::Lost(lost) if lost.loss.site.is_none() => {
                self.without_loss().marked_lost(&Loss {
                    cause: lost.loss.cause.clone(),
                    site: site.cloned(),
                })
            }
            other => other.with_parts(|part| part.located(site)),
        }
    }
}

impl From<LossCause> for Loss {
    fn from(cause: LossCause) -> Self {
        Self { cause, site: None }
    }
}

/// Runs an operation that knows nothing of loss. It sees what was lost as unknown, and then all that is unknown in its
/// result counts as lost.
pub(super) fn carrying_loss(
    operands: &[Value],
    operation: impl FnOnce(&[Value]) -> Value,
) -> Value {
    let Ok(value) = try_carrying_loss::<Infallible>(operands, |operands| Ok(operation(operands)));
    value
}

/// As [`carrying_loss`], for an operation that can end early.
pub(super) fn try_carrying_loss<E>(
    operands: &[Value],
    operation: impl FnOnce(&[Value]) -> Result<Value, E>,
) -> Result<Value, E> {
    let Some(loss) = operands.iter().find_map(Value::loss) else {
        return operation(operands);
    };
    let operands: Vec<Value> = operands.iter().map(Value::without_loss).collect();
    Ok(operation(&operands)?.marked_lost(loss))
}

/// Completes a sentence that starts with a position.
impl fmt::Display for LossCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Function(name) => write!(f, "tfaffected cannot evaluate this call of `{name}`"),
            Self::Name(name) => write!(f, "tfaffected cannot evaluate this use of `{name}`"),
            Self::Syntax => f.write_str("tfaffected cannot parse this"),
            Self::Document => f.write_str("tfaffected cannot read or decode this document"),
            Self::Filtered(cause) => write!(f, "this file {cause}"),
            Self::Conversion => f.write_str("tfaffected cannot convert this value exactly"),
            Self::Limit(what) => write!(f, "this passes the limit on {what}"),
        }
    }
}
