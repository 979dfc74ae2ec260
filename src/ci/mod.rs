//! The commits that a CI event or a git hook means, and how to get them into a clone. Knows nothing of HCL.

mod baseline;
mod default_branch;
mod event;
mod head;
mod pre_push;
mod search;
mod systems;

pub(crate) use baseline::{Baseline, Situation};
pub(crate) use event::{Event, is_ci, variable};
pub(crate) use head::{ensure_request_is_in, find_head};
pub(crate) use pre_push::{Pushed, Update};
pub(crate) use search::Fetching;
