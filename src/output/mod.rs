//! One file for each format. None knows how the answer was found.

pub(crate) mod json;
pub(crate) mod plain;
pub(crate) mod terragrunt;
pub(crate) mod text;
