//! Terraform and OpenTofu, run directly in a root module.

mod roots;

use std::sync::Arc;

use crate::eval::syntax::Schema;
use crate::graph::{RootKind, ScopeId};
use crate::load::backends::Backend;
use crate::load::module::{MODULE_SCHEMA, Module};
use crate::load::residual::{Describer, RootModule};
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
        let variables = variables(view, own, request);
        let mut backends = walk(run(view, own, request), own, ScopeId::ROOT, &variables);
        if backends.is_empty() {
            backends.push(Backend::implied(&own.dir));
        }
        view.record().usage.backends = backends;
    }

    fn describe(
        &self,
        view: &View<'_>,
        own: &Arc<Module>,
        request: &Request<'_>,
        describer: &Describer<'_>,
    ) {
        let root = RootModule {
            run: run(view, own, request),
            module: own,
            variables: &variables(view, own, request),
            inputs: None,
        };
        root.describe(describer);
    }
}

fn variables<'a>(view: &View<'a>, own: &Module, request: &Request<'_>) -> RootVariables<'a> {
    let mut variables = RootVariables::new(view.budget, view.pipeline);
    variables.add_files_of(view, own, ScopeId::ROOT, request.rules);
    if request.has_unseen_file {
        variables.add_unseen_file();
    }
    variables
}

fn run<'a>(view: &'a View<'a>, own: &'a Module, request: &Request<'a>) -> Run<'a> {
    Run {
        view,
        dir: &own.dir,
        started_in: StartedIn::RunDirOrTop,
        observer: request.observer,
    }
}
