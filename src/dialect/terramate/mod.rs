//! Terramate, which runs another dialect in each of its stacks. The code that it generates is taken as committed.

mod files;
mod idle;
mod scope;
mod stack;

use std::sync::Arc;

pub(super) use self::files::is_stack;
pub(super) use self::idle::record_idle_stack;
use crate::eval::syntax::Schema;
use crate::graph::RootKind;
use crate::load::module::Module;
use crate::load::residual::Describer;
use crate::load::view::View;
use crate::load::{Dialect, Loaded, Request, Uses};

/// A directory with a `stack` block.
pub(super) struct Terramate {
    pub(super) runs: &'static dyn Dialect,
}

impl Terramate {
    /// Nothing in a module says that it is a root, so there the `stack` block decides.
    fn runs_modules(&self) -> bool {
        self.kind() == RootKind::Terraform
    }
}

impl Dialect for Terramate {
    fn kind(&self) -> RootKind {
        self.runs.kind()
    }

    fn schema_for(&self, _name: &str) -> Option<&'static Schema> {
        None
    }

    fn claims(&self, view: &View<'_>, own: &Module) -> bool {
        if !own.listing.has_terramate_files {
            return false;
        }
        let has_something_to_run = if self.runs_modules() {
            !own.files.is_empty()
        } else {
            self.runs.claims(view, own)
        };
        has_something_to_run && is_stack(view)
    }

    fn is_root(&self, own: &Module, loaded: &Loaded, uses: &Uses<'_>) -> bool {
        self.runs_modules() || self.runs.is_root(own, loaded, uses)
    }

    fn load(&self, view: &View<'_>, own: &Arc<Module>, request: &Request<'_>) {
        stack::record(view);
        self.runs.load(view, own, request);
    }

    /// Its `input` blocks and scripts pass values. A changed Terramate file keeps the stack in the answer.
    fn describe(
        &self,
        view: &View<'_>,
        own: &Arc<Module>,
        request: &Request<'_>,
        describer: &Describer<'_>,
    ) {
        describer.note_unseen_values();
        self.runs.describe(view, own, request, describer);
    }
}
