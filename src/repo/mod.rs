//! The repository: its paths, its snapshots and what differs between two of them. Knows nothing of HCL.

mod ancestry;
mod backend;
mod changes;
mod checkout;
mod config;
mod directory;
mod disk;
mod endings;
mod fetch;
mod filters;
mod git;
mod gitignore;
mod glob;
mod history;
mod id;
mod lineage;
mod listed;
#[cfg(test)]
mod memory;
mod objects;
mod overlay;
mod path;
mod pattern;
mod questions;
mod remotes;
mod revision;
mod shared_file;
mod snapshot;
mod temporary_checkout;
#[cfg(test)]
mod tests;
mod tree;
mod wildcards;
mod work_tree;

pub(crate) use backend::OpenError;
pub(crate) use changes::{Change, ChangeKind, Differs, diff};
pub(crate) use checkout::Checkout;
pub(crate) use endings::Endings;
pub(crate) use fetch::{Depth, Fetch};
pub(crate) use git::Git;
pub(crate) use glob::Globs;
pub(crate) use history::Unpushed;
pub(crate) use id::ObjectId;
pub(crate) use lineage::{BranchCommit, Lineage, LineageEnd};
pub(crate) use listed::listed_changes;
#[cfg(test)]
pub(crate) use memory::MemoryFile;
pub(crate) use path::{RepoPath, Site};
pub(crate) use pattern::PathPattern;
#[cfg(test)]
pub(crate) use questions::Question;
pub(crate) use remotes::Remotes;
pub(crate) use shared_file::SharedFile;
pub(crate) use snapshot::{Snapshot, Unreadable};
pub(crate) use temporary_checkout::TemporaryCheckout;
pub(crate) use tree::{Content, Dir, Node};
