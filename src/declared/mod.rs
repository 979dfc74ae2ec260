//! What a deployment declares beyond its inputs: archives and HCP Terraform workspaces.
//!
//! Few roots have any, so loading does not keep these. A root that may is evaluated again to find them.

mod archive;
mod blocks;
mod repositories;
mod workspace;
mod workspace_blocks;

pub(crate) use archive::{Archive, FileMode, archives};
pub(crate) use repositories::ThisRepository;
pub(crate) use workspace::{Filter, Repository, Workspace};
pub(crate) use workspace_blocks::workspaces;
