//! Terragrunt's units and stacks.

mod config;
mod extras;
mod functions;
mod generate;
mod given;
mod parents;
mod read_config;
mod sections;
mod source;
mod stack;
mod unit;

pub(super) use read_config::ReadConfig;

use super::terraform::{VariableFile, own_origin};
use super::view::View;
use crate::eval::Value;
use crate::graph::Holder;
use crate::repo::RepoPath;

pub(super) fn load_unit(view: &View<'_>, dir: &RepoPath, loose: &[VariableFile]) {
    let own = view.store.module(dir);
    own.note(view, &own_origin(dir), None);
    unit::load(view, &Place::committed(dir), &own, loose);
}

pub(super) fn load_stack(view: &View<'_>, dir: &RepoPath) {
    view.store.module(dir).note(view, &own_origin(dir), None);
    stack::load(view, &Place::committed(dir), dir);
}

/// Where a unit or stack runs. For one that a stack generates, the directory exists only as a mount.
struct Place<'a> {
    dir: &'a RepoPath,
    holder: Holder,
    /// What the stack passes as `values`; null when it passes none.
    values: &'a Value,
    autoinclude: Option<given::Autoinclude<'a>>,
}

impl<'a> Place<'a> {
    fn committed(dir: &'a RepoPath) -> Self {
        Self {
            dir,
            holder: Holder::ROOT,
            values: &Value::Null,
            autoinclude: None,
        }
    }
}
