//! Values that the repository determines, and that we failed to work out.
//!
//! [`Value::Unknown`] comes from outside the repository, so the documented guesses apply to it.
//! Nothing may be guessed about a [`Value::Lost`]: whoever uses one must widen the answer.

use std::fmt;
use std::sync::Arc;

use super::syntax::Name;
use super::{HOLE, Value};
use crate::repo::Site;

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
    /// HCL or a template that did not parse.
    Syntax,
    /// A file that is there and could not be read or decoded.
    Document,
    /// A type conversion or a number that we do not model.
    Conversion,
    /// A bound was passed. The text completes "the limit on …".
    Limit(&'static str),
}

/// A value of which some or all was lost.
#[derive(Debug, PartialEq)]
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
}

/// Completes a sentence that starts with a position.
impl fmt::Display for LossCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Function(name) => write!(f, "tfaffected cannot evaluate this call of `{name}`"),
            Self::Syntax => f.write_str("tfaffected cannot parse this"),
            Self::Document => f.write_str("tfaffected cannot read or decode this document"),
            Self::Conversion => f.write_str("tfaffected cannot convert this value exactly"),
            Self::Limit(what) => write!(f, "this passes the limit on {what}"),
        }
    }
}
