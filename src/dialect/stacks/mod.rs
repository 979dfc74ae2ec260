//! Terraform Stacks: components are modules, and deployments give the stack's variables their values.

mod approval;
mod components;
mod describe;
mod files;
mod outline;
mod scope;

use std::sync::Arc;

pub(crate) use self::describe::Touched;
use self::files::StackFiles;
pub(crate) use self::outline::{Outline, component_label};
use self::scope::{Given, StackScope};
use crate::eval::syntax::Schema;
use crate::graph::{RootKind, ScopeId};
use crate::load::module::Module;
use crate::load::view::View;
use crate::load::{Dialect, Loaded, Request, Uses};
use crate::names;

pub(super) struct Stacks;

impl Dialect for Stacks {
    fn kind(&self) -> RootKind {
        RootKind::Stack
    }

    fn schema_for(&self, name: &str) -> Option<&'static Schema> {
        names::is_stack_file(name).then_some(&files::SCHEMA)
    }

    fn claims(&self, _view: &View<'_>, own: &Module) -> bool {
        own.listing
            .other_configuration
            .iter()
            .any(|name| names::is_stack_file(name))
    }

    fn is_root(&self, _own: &Module, _loaded: &Loaded, _uses: &Uses<'_>) -> bool {
        true
    }

    fn load(&self, view: &View<'_>, own: &Arc<Module>, request: &Request<'_>) {
        let files = StackFiles::read(view, own, ScopeId::ROOT);
        let stack = StackScope::new(view, &files, ScopeId::ROOT, Given::AnyDeployment);
        components::load_blocks(&stack, request.observer);
    }
}
