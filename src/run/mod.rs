//! Starts the user's programs in roots: in order, side by side, and safe to interrupt. Knows nothing of HCL.

mod child;
mod command;
mod console;
mod generation;
mod lines;
pub(crate) mod plan;
mod recording;
mod schedule;
mod slice;
mod supervisor;
mod task;

pub(crate) use child::Stream;
pub(crate) use command::{Invocation, Outcome, run_in_each};
pub(crate) use console::Progress;
pub(crate) use schedule::{Limits, in_order_of_roots, reversed};
pub(crate) use slice::Slice;
pub(crate) use task::Task;
