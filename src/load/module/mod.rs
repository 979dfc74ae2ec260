//! A directory's files as Terraform loads them, the same for every caller. Nothing here reaches the repository.

mod address;
mod code;
mod contents;
mod definition;
mod file;
mod mentions;
mod outcomes;
mod overrides;
mod references;
mod schema;

pub(crate) use address::Address;
pub(crate) use code::Code;
pub(crate) use contents::{Listing, Module};
pub(crate) use definition::{Definition, Part, Written};
pub(crate) use file::{Generated, ModuleFile};
pub(crate) use outcomes::{Lookup, Outcome};
pub(crate) use schema::{MODULE_SCHEMA, module_labels, module_strings, syntax_of};
