//! Every way in which a value can name a file.

mod arguments;
mod charts;
mod commands;
mod fileset;
mod options;
mod reader;

pub(crate) use arguments::PathArguments;
pub(crate) use options::options;
pub(crate) use reader::{Reader, ReadingScope};
