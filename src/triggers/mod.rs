//! The path filters that let another system start a root's plan whenever one of its inputs changes.

mod coverage;
mod filter;
mod glob;
mod pattern;
mod spelling;

pub(crate) use coverage::Coverage;
pub(crate) use filter::{Triggers, of_selection};
pub(crate) use glob::{Glob, fewest};
