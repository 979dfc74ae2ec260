//! The ways of running Terraform, one folder for each. None of them knows another.

mod atmos;
mod stacks;
mod terraform;
mod terragrunt;
mod terramate;

use std::sync::Arc;

pub(crate) use atmos::AtmosConfiguration;
pub(crate) use stacks::{Outline, Touched, component_label};
pub(crate) use terramate::idle_stacks;

use crate::load::module::{Code, MODULE_SCHEMA, Module, syntax_of};
use crate::load::{Dialect, Store};
use crate::repo::{RepoPath, Unreadable};

/// The dialect of a directory that is a root only because the user says so.
pub(crate) static PLAIN: &dyn Dialect = &terraform::Terraform;

/// When several claim a directory, the first whose claim stands runs it.
pub(crate) static ALL: [&dyn Dialect; 8] = [
    &terramate::Terramate {
        runs: &terragrunt::Unit,
    },
    &terragrunt::Unit,
    &terramate::Terramate {
        runs: &terragrunt::Stack,
    },
    &terragrunt::Stack,
    &stacks::Stacks,
    &terramate::Terramate { runs: PLAIN },
    &atmos::Atmos { runs: PLAIN },
    PLAIN,
];

/// The dialects that claim the directory of `own`, strongest first.
pub(crate) fn claims(store: &Store, own: &Module) -> Vec<&'static dyn Dialect> {
    let dialects = ALL.iter().copied();
    dialects
        .filter(|dialect| dialect.claims(store, own))
        .collect()
}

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
