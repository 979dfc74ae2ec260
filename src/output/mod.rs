//! One file for each format. None knows how the answer was found.

pub(crate) mod annotation;
pub(crate) mod drift;
pub(crate) mod findings;
pub(crate) mod graph;
pub(crate) mod hash;
pub(crate) mod json;
pub(crate) mod markdown;
pub(crate) mod matrix;
pub(crate) mod results;
pub(crate) mod terragrunt;
pub(crate) mod text;
pub(crate) mod triggers;
pub(crate) mod why;
