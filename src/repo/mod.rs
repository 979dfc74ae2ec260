//! The repository: its paths, its snapshots and what differs between two of them. Knows nothing of HCL.

mod path;

pub(crate) use path::{RepoPath, Site};
