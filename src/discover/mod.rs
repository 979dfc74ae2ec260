//! Which directories are roots, and what each is run with.
//!
//! A [`Survey`] holds the facts about one directory. [`roots`] and [`discover`] are pure functions of such facts, so they
//! can run on the base and on the head, and the difference is what was added and removed.

mod audience;
mod config_file;
mod environments;
mod idle_stacks;
mod layout;
mod loose;
mod roots;
mod settings_file;
mod setup;
mod survey;
mod whole;

pub(crate) use audience::Declarations;
pub(crate) use config_file::read_rules;
pub(crate) use environments::{StatedEnvironments, Statement};
pub(crate) use idle_stacks::pass_through_idle_stacks;
pub(crate) use layout::Layout;
pub(crate) use roots::roots;
pub(crate) use settings_file::SettingsFile;
pub(crate) use setup::{LoadedRoot, Setup, discover};
pub(crate) use survey::Survey;
