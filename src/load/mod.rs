//! Turns files into roots and their inputs, one folder for each dialect. Knows nothing of changes or of output.

mod arguments;
mod backends;
mod candidate;
mod config_file;
mod layout;
mod locate;
pub(crate) mod names;
mod reader;
mod record;
mod roots;
mod schema;
mod search;
mod stacks;
mod store;
mod terraform;
mod terragrunt;
mod trail;
mod view;
mod written_calls;

pub(crate) use candidate::Candidate;
pub(crate) use config_file::{CONFIG_FILE, read_rules};
pub(crate) use layout::Layout;
pub(crate) use roots::roots_among;
pub(crate) use stacks::{DeploymentOutline, Outline, Piece, Pieces, Role};
pub(crate) use store::{Effort, Store};
pub(crate) use terraform::VariableFile;
pub(crate) use written_calls::WrittenCall;
