//! Terragrunt's units and stacks.

mod atlantis;
mod config;
mod dependencies;
mod describe;
mod excerpts;
mod extras;
mod functions;
mod generate;
mod read_config;
mod schema;
mod scope;
mod sections;
mod source;
mod stack;
mod unit;

use std::sync::Arc;

use self::config::Placement;
use crate::eval::syntax::Schema;
use crate::graph::RootKind;
use crate::load::module::Module;
use crate::load::residual::Describer;
use crate::load::view::View;
use crate::load::{Dialect, Loaded, Request, Use, Uses};
use crate::names::{self, UNIT_FILES, UNIT_STACK_FILE};
use crate::repo::RepoPath;

/// A directory with a `terragrunt.hcl`.
pub(super) struct Unit;

/// A directory with a `terragrunt.stack.hcl`.
pub(super) struct Stack;

impl Dialect for Unit {
    fn kind(&self) -> RootKind {
        RootKind::Terragrunt
    }

    fn schema_for(&self, name: &str) -> Option<&'static Schema> {
        let is_ours = name.ends_with(".hcl.json") && !names::is_stack_file(name);
        is_ours.then_some(&schema::SCHEMA)
    }

    fn claims(&self, _view: &View<'_>, own: &Module) -> bool {
        UNIT_FILES.iter().any(|name| own.has_file(name))
    }

    /// A `terragrunt.hcl` that others include or read may only serve them.
    fn is_root(&self, own: &Module, loaded: &Loaded, uses: &Uses<'_>) -> bool {
        let dir = &own.dir;
        if uses.is_depended_on(dir) {
            return true;
        }
        if is_scaffold(dir, loaded) || uses.has(dir, &[Use::PinnedTemplate]) {
            return false;
        }
        let is_linked = UNIT_FILES
            .iter()
            .any(|name| uses.is_linked(&dir.child(name)));
        if is_linked || uses.has(dir, &[Use::Included]) {
            return uses.has_work_of_its_own(own);
        }
        !uses.has(dir, &[Use::Read]) || has_code(own, loaded)
    }

    fn load(&self, view: &View<'_>, own: &Arc<Module>, request: &Request<'_>) {
        unit::load(view, &Placement::committed(own), request);
    }

    fn describe(
        &self,
        view: &View<'_>,
        own: &Arc<Module>,
        request: &Request<'_>,
        describer: &Describer<'_>,
    ) {
        describe::unit(view, &Placement::committed(own), request, describer);
    }
}

/// Whether the unit is there to be copied and filled in. `terragrunt scaffold` keeps its templates in `.boilerplate`.
fn is_scaffold(dir: &RepoPath, loaded: &Loaded) -> bool {
    let mut sources = loaded.usage.sources.iter();
    dir.components().any(|name| name == ".boilerplate")
        || (names::is_in_library(dir) && sources.any(|block| names::has_placeholder(&block.source)))
}

/// Whether a unit gives Terraform anything to run: a source, files of its own, or more than a generated provider.
fn has_code(own: &Module, loaded: &Loaded) -> bool {
    let mut parts = loaded
        .usage
        .root_modules
        .iter()
        .flat_map(|module| module.parts());
    !loaded.usage.sources.is_empty()
        || !own.files.is_empty()
        || parts.any(|part| unit::is_work(part.item))
}

impl Dialect for Stack {
    fn kind(&self) -> RootKind {
        RootKind::TerragruntStack
    }

    fn schema_for(&self, _name: &str) -> Option<&'static Schema> {
        None
    }

    fn claims(&self, _view: &View<'_>, own: &Module) -> bool {
        own.has_file(UNIT_STACK_FILE)
    }

    fn is_root(&self, own: &Module, _loaded: &Loaded, uses: &Uses<'_>) -> bool {
        !uses.is_linked(&own.dir.child(UNIT_STACK_FILE))
            && !uses.has(&own.dir, &[Use::PinnedTemplate])
    }

    fn load(&self, view: &View<'_>, own: &Arc<Module>, request: &Request<'_>) {
        stack::load(view, &Placement::committed(own), request);
    }

    fn describe(
        &self,
        view: &View<'_>,
        own: &Arc<Module>,
        request: &Request<'_>,
        describer: &Describer<'_>,
    ) {
        let request = Request {
            describer: Some(describer),
            ..*request
        };
        if view.separates_units() {
            stack::load(view, &Placement::committed(own), &request);
        }
        // Evaluation may also find that the units cannot be told apart.
        if !view.separates_units() {
            describer.give_up();
        }
    }
}
