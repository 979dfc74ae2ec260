//! The ways of running Terraform, one folder for each. None of them knows another.

mod atmos;
mod stacks;
mod terraform;
mod terragrunt;
mod terramate;

use std::collections::BTreeSet;
use std::sync::Arc;

pub(crate) use atmos::AtmosConfiguration;
pub(crate) use stacks::{Outline, Touched, component_label};

use crate::eval::Budget;
use crate::graph::RootKind;
use crate::load::module::{Code, MODULE_SCHEMA, Module, syntax_of};
use crate::load::view::View;
use crate::load::{Dialect, Loaded, Store};
use crate::names;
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
    in_view_of(store, &own.dir, |view| {
        let dialects = ALL.iter().copied();
        dialects
            .filter(|dialect| dialect.claims(&view, own))
            .collect()
    })
}

/// The Terramate stacks that are no roots, with their inputs and references. `tool_files` hold all of Terramate's.
pub(crate) fn idle_stacks(
    store: &Store,
    tool_files: &[RepoPath],
    is_root: impl Fn(&RepoPath) -> bool,
) -> Vec<Loaded> {
    let files = tool_files.iter();
    let files = files.filter(|file| names::is_terramate_file(file.name()));
    let mut stacks = Vec::from_iter(BTreeSet::from_iter(files.map(RepoPath::dir)));
    stacks.retain(|dir| in_view_of(store, dir, |view| terramate::is_stack(&view)));

    let load = |view: View<'_>| {
        terramate::record_idle_stack(&view, &stacks);
        view.finish(RootKind::Terraform)
    };
    let idle = stacks.iter().filter(|dir| !is_root(dir));
    idle.map(|dir| in_view_of(store, dir, load)).collect()
}

/// One for each of `tool_files` that is Atmos's.
pub(crate) fn atmos_configurations(
    store: &Store,
    tool_files: &[RepoPath],
) -> Vec<AtmosConfiguration> {
    let read = |file: &RepoPath| {
        in_view_of(store, &file.dir(), |view| {
            AtmosConfiguration::at(view, file)
        })
    };
    let files = tool_files.iter();
    let files = files.filter(|file| names::is_atmos_file(file.name()));
    files.filter_map(read).collect()
}

fn in_view_of<T>(store: &Store, dir: &RepoPath, work: impl FnOnce(View<'_>) -> T) -> T {
    let budget = Budget::default();
    work(View::new(store, &budget, dir))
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
