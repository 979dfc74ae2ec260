//! The repository: its paths, its snapshots and what differs between two of them. Knows nothing of HCL.

mod changes;
mod checkout;
mod directory;
mod fetch;
mod git;
mod glob;
mod history;
mod listed;
mod objects;
mod path;
mod revision;
mod snapshot;
mod tree;
mod work_tree;

pub(crate) use changes::{Change, ChangeKind, Differs, diff};
pub(crate) use checkout::Checkout;
pub(crate) use fetch::{Depth, Fetch};
pub(crate) use git::{Git, OpenError};
pub(crate) use glob::{Globs, PathPattern};
pub(crate) use history::Unpushed;
pub(crate) use listed::listed_changes;
pub(crate) use path::{RepoPath, Site};
pub(crate) use snapshot::{Snapshot, Unreadable};
pub(crate) use tree::{Content, Dir, Node};
