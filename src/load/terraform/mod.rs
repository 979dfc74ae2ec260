//! Terraform and OpenTofu modules.

mod backend;
mod blocks;
mod calls;
mod declared;
mod definition;
mod instance;
mod module;
mod variables;
mod walk;

pub(super) use backend::default_state;
pub(super) use calls::{is_local_source, resolve_modules};
pub(super) use definition::Part;
pub(super) use instance::{body_value, repetitions};
pub(super) use module::{Module, ModuleFile};
pub(super) use variables::RootVariables;
pub(crate) use variables::VariableFile;
pub(super) use walk::Walk;

use super::view::{Origin, View};
use crate::graph::{Holder, Via};
use crate::repo::{RepoPath, Site};

/// Evaluates `dir` as a plain root. The `loose` variable files add their values as alternatives.
pub(super) fn load(view: &View<'_>, dir: &RepoPath, loose: &[VariableFile]) {
    let module = view.store.module(dir);
    module.note(view, &own_origin(dir), None);
    let variables = RootVariables::new(view, &[&module], loose);
    let states = Walk::new(view, dir).run(&module, Holder::ROOT, &variables);
    view.record().states = if states.is_empty() {
        backend::default_state(dir)
    } else {
        states
    };
}

/// The look that a root takes at its own directory.
pub(super) fn own_origin(dir: &RepoPath) -> Origin {
    Origin {
        holder: Some(Holder::ROOT),
        via: Via::Own,
        site: Site {
            file: dir.clone(),
            line: 1,
        },
    }
}
