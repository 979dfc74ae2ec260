//! Evaluates a root module and every module that it calls, and so finds what they read and depend on.

mod archive;
mod backend;
mod blocks;
mod calls;
mod data_sources;
mod instance;
mod remote_state;
mod repetition;
mod tracer;
mod validation;
mod visit;

pub(crate) use archive::archive_sources;
pub(crate) use calls::{META_ARGUMENTS, entry_site};
pub(crate) use instance::{Instance, Observer, Run, StartedIn};
pub(crate) use remote_state::StateReader;
pub(crate) use repetition::{dynamic_instances, instances, iterator_name};
pub(crate) use visit::walk;
