//! Atmos, which runs another dialect in each of its components, with values from manifests that are not evaluated.

mod includes;
mod project;

use std::sync::Arc;

use self::project::Project;
use crate::eval::syntax::Schema;
use crate::graph::{Inputs, RootKind};
use crate::load::module::Module;
use crate::load::residual::Describer;
use crate::load::view::View;
use crate::load::{Dialect, Loaded, Request, Use, Uses};
use crate::repo::RepoPath;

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
        self.runs.load(view, own, &with_manifests(request));
    }

    /// A manifest may pass another component's outputs. A changed manifest keeps the component in the answer.
    fn describe(
        &self,
        view: &View<'_>,
        own: &Arc<Module>,
        request: &Request<'_>,
        describer: &Describer<'_>,
    ) {
        describer.note_unseen_values();
        self.runs
            .describe(view, own, &with_manifests(request), describer);
    }
}

/// Atmos writes the values in the manifests to a variable file, and passes that.
fn with_manifests<'a>(request: &Request<'a>) -> Request<'a> {
    Request {
        has_unseen_file: true,
        ..*request
    }
}

/// An `atmos.yaml`, with the files that are merged into it.
pub(crate) struct AtmosConfiguration {
    /// The directory that Atmos is started in.
    pub(crate) dir: RepoPath,
    /// They see any change to those files.
    pub(crate) inputs: Inputs,
    /// The first of them that cannot be had or decoded. Where the components are is then not known.
    pub(crate) undecodable: Option<RepoPath>,
}

impl AtmosConfiguration {
    /// `view` must have recorded nothing yet.
    pub(super) fn at(view: View<'_>, file: &RepoPath) -> Option<Self> {
        let project = Project::at(&view, file)?;
        Some(Self {
            dir: project.dir.clone(),
            inputs: view.finish(RootKind::Terraform).deployment.inputs.clone(),
            undecodable: project.undecodable.clone(),
        })
    }
}
