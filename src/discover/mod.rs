//! Which directories are roots, and what each is run with.
//!
//! A [`Survey`] holds the facts about one directory. [`discover`] is a pure function of the surveys, so it can run on the
//! base and on the head, and the difference is what was added and removed.

mod config_file;
mod layout;
mod loose;
mod roots;
mod setup;
mod survey;

pub(crate) use config_file::read_rules;
pub(crate) use layout::Layout;
pub(crate) use loose::{Declarations, VariableFileFacts};
pub(crate) use setup::{Setup, discover};
pub(crate) use survey::Survey;
