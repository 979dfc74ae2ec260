//! Terraform and OpenTofu, run directly in a root module.

mod roots;

use std::sync::Arc;

use crate::eval::syntax::Schema;
use crate::graph::{RootKind, ScopeId};
use crate::load::backends::Backend;
use crate::load::module::{MODULE_SCHEMA, Module};
use crate::load::variables::RootVariables;
use crate::load::view::View;
use crate::load::walk::{Run, StartedIn, walk};
use crate::load::{Dialect, Loaded, Request, Uses};
use crate::names;

pub(super) struct Terraform;

impl Dialect for Terraform {
    fn kind(&self) -> RootKind {
        RootKind::Terraform
    }

    fn schema_for(&self, name: &str) -> Option<&'static Schema> {
        names::is_module_file(name).then_some(&MODULE_SCHEMA)
    }

    fn claims(&self, _view: &View<'_>, own: &Module) -> bool {
        roots::claim(own).is_some()
    }

    fn is_root(&self, own: &Module, _loaded: &Loaded, uses: &Uses<'_>) -> bool {
        roots::claim(own).is_some_and(|claim| roots::stands(claim, own, uses))
    }

    fn load(&self, view: &View<'_>, own: &Arc<Module>, request: &Request<'_>) {
        let mut variables = RootVariables::new(view.budget, view.pipeline);
        variables.add_files_of(view, own, ScopeId::ROOT, request.rules);
        let run = Run {
            view,
            dir: &own.dir,
            started_in: StartedIn::RunDirOrTop,
            observer: request.observer,
        };
        let mut backends = walk(run, own, ScopeId::ROOT, &variables);
        if backends.is_empty() {
            backends.push(Backend::implied(&own.dir));
        }
        view.record().usage.backends = backends;
    }
}
