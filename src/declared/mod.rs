//! What a deployment declares beyond its inputs: archives and HCP Terraform workspaces.
//!
//! Only `check` and `hash` ask, so loading does not keep these. A deployment is evaluated again to find them.

mod archive;
mod blocks;
mod workspace;
mod workspace_blocks;

pub(crate) use archive::{Archive, FileMode, archives};
pub(crate) use workspace::{Filter, Repository, Workspace};
pub(crate) use workspace_blocks::workspaces;
