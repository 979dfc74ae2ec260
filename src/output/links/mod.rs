//! How `why` and `graph` both show a link, and what a change does to the file or root behind it.

pub(super) mod json;
pub(super) mod text;
