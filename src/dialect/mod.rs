//! The ways of running Terraform, one folder for each. None of them knows another.

mod stacks;
mod terraform;
mod terragrunt;

use std::sync::Arc;

pub(crate) use stacks::{DeploymentOutline, Outline, Piece, Pieces, Role};

use crate::load::module::{Code, MODULE_SCHEMA, syntax_of};
use crate::load::{Dialect, Store};
use crate::repo::{RepoPath, Unreadable};

/// The dialect of a directory that is a root only because the user says so.
pub(crate) static PLAIN: &dyn Dialect = &terraform::Terraform;

/// When several claim a directory, the first whose claim stands runs it.
pub(crate) static ALL: [&dyn Dialect; 4] = [
    &terragrunt::Unit,
    &terragrunt::Stack,
    &stacks::Stacks,
    PLAIN,
];

/// The HCL file at `path`, read as its dialect reads it; `None` when there is no such file.
pub(crate) fn code_at(store: &Store, path: &RepoPath) -> Option<Result<Arc<Code>, Unreadable>> {
    let schema = ALL
        .iter()
        .find_map(|dialect| dialect.schema_for(path.name()));
    store.code_at(
        path,
        syntax_of(path.name(), schema.unwrap_or(&MODULE_SCHEMA)),
    )
}
