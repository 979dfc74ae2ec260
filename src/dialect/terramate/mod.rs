//! Terramate, which runs another dialect in each of its stacks. The code that it generates is taken as committed.

mod files;
mod scope;
mod stack;

use std::sync::Arc;

use self::files::ConfigFile;
use crate::eval::syntax::Schema;
use crate::graph::RootKind;
use crate::load::module::Module;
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
        let has_something_to_run = if self.runs_modules() {
            !own.files.is_empty()
        } else {
            self.runs.claims(view, own)
        };
        has_something_to_run && files::own(view).iter().any(ConfigFile::has_stack)
    }

    fn is_root(&self, own: &Module, loaded: &Loaded, uses: &Uses<'_>) -> bool {
        self.runs_modules() || self.runs.is_root(own, loaded, uses)
    }

    fn load(&self, view: &View<'_>, own: &Arc<Module>, request: &Request<'_>) {
        stack::record(view);
        self.runs.load(view, own, request);
    }
}
