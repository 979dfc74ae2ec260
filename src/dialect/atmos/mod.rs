//! Atmos, which runs another dialect in each of its components, with values from manifests that are not evaluated.

mod project;

use std::sync::Arc;

use self::project::Project;
use crate::eval::syntax::Schema;
use crate::graph::RootKind;
use crate::load::module::Module;
use crate::load::view::View;
use crate::load::{Dialect, Loaded, Request, Use, Uses};

/// A module in the folder where `atmos.yaml` keeps Terraform components.
pub(super) struct Atmos {
    pub(super) runs: &'static dyn Dialect,
}

impl Dialect for Atmos {
    fn kind(&self) -> RootKind {
        self.runs.kind()
    }

    fn schema_for(&self, _name: &str) -> Option<&'static Schema> {
        None
    }

    fn claims(&self, view: &View<'_>, own: &Module) -> bool {
        !own.files.is_empty()
            && Project::above(view).is_some_and(|project| project.has_component(&own.dir))
    }

    fn is_root(&self, own: &Module, loaded: &Loaded, uses: &Uses<'_>) -> bool {
        !uses.has(&own.dir, &[Use::Called, Use::Source]) || self.runs.is_root(own, loaded, uses)
    }

    fn load(&self, view: &View<'_>, own: &Arc<Module>, request: &Request<'_>) {
        if let Some(project) = Project::above(view) {
            project.record_manifests(view);
        }
        self.runs.load(view, own, request);
    }
}
