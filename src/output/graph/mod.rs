//! The formats of `graph`.

pub(crate) mod dot;
pub(crate) mod json;
pub(crate) mod mermaid;
mod palette;
pub(crate) mod picture;
pub(crate) mod text;
