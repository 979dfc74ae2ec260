//! Starts the user's programs in roots: in order, side by side, and safe to interrupt. Knows nothing of HCL.

mod child;
mod command;
mod console;
pub(crate) mod drift;
mod lines;
mod schedule;
mod supervisor;

use std::path::PathBuf;

pub(crate) use command::{Outcome, run_in_each};
pub(crate) use schedule::{Limits, reversed};

use crate::repo::RepoPath;

/// A root to work in.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    pub(crate) root: RepoPath,
    /// The root's directory on this machine.
    pub(crate) dir: PathBuf,
    /// The positions of the tasks that must succeed first.
    pub(crate) follows: Vec<usize>,
}
