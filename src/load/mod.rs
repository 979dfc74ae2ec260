//! What every dialect shares: the one door to the repository, and Terraform's module language.
//!
//! It knows no dialect, and nothing of changes or of output.

pub(crate) mod backends;
mod candidates;
mod claimed;
mod dialect;
mod environments;
pub(crate) mod facts;
mod loaded;
pub(crate) mod location;
pub(crate) mod module;
pub(crate) mod paths;
mod pipeline;
mod record;
pub(crate) mod residual;
mod role;
pub(crate) mod sources;
mod uses;
pub(crate) mod variables;
pub(crate) mod versions;
pub(crate) mod view;
pub(crate) mod walk;

pub(crate) use claimed::ClaimedFiles;
pub(crate) use dialect::{Dialect, Request, describe, load, load_units, skim};
pub(crate) use environments::{EnvironmentLoader, pipeline_to_describe};
pub(crate) use loaded::Loaded;
pub(crate) use pipeline::Pipeline;
pub(crate) use record::{SourceBlock, Use, as_written};
pub(crate) use role::Role;
pub(crate) use uses::Uses;
pub(crate) use view::{Shortcuts, Store, WhichUnits};
