//! HCL syntax and its partial evaluation. Knows nothing of git or of what a root is.

mod functions;
mod value;

pub(crate) use value::{CHECKOUT, Entries, HOLE, Size, Value};
