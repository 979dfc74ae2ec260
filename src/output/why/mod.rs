//! The formats of `why`.

pub(crate) mod json;
pub(crate) mod text;
