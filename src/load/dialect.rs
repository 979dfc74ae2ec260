//! What a dialect must provide, and what is done for every deployment whatever its dialect.

use std::sync::Arc;

use super::loaded::Loaded;
use super::module::Module;
use super::pipeline::Pipeline;
use super::record::Use;
use super::residual::Describer;
use super::sources::is_local_source;
use super::uses::Uses;
use super::versions;
use super::view::{Origin, Store, View, WhichUnits};
use super::walk::Observer;
use crate::eval::Budget;
use crate::eval::syntax::Schema;
use crate::graph::{RootKind, Rules};
use crate::repo::{RepoPath, Site};

/// One way of running Terraform: on its own, or through a tool that wraps it.
pub(crate) trait Dialect: Sync {
    fn kind(&self) -> RootKind;

    /// How to read the file `name` if it is one of this dialect's, in JSON.
    fn schema_for(&self, name: &str) -> Option<&'static Schema>;

    /// Whether a directory's own files, or its tool's configuration, say that it may be a root of this dialect.
    ///
    /// This is discovery, which runs on both sides of a change, so what it asks of `view` makes no input.
    /// Every directory is asked, so a dialect that the repository does not use must say no at once.
    fn claims(&self, view: &View<'_>, own: &Module) -> bool;

    /// Whether that claim stands, given what the other directories do with this one.
    fn is_root(&self, own: &Module, loaded: &Loaded, uses: &Uses<'_>) -> bool;

    /// Evaluates the root whose files are `own`. All that it asks of `view` becomes the deployment's inputs.
    fn load(&self, view: &View<'_>, own: &Arc<Module>, request: &Request<'_>);

    /// Tells `describer` all that the root hands to Terraform. A dialect that cannot is never skipped by `--precise`.
    fn describe(
        &self,
        _view: &View<'_>,
        _own: &Arc<Module>,
        _request: &Request<'_>,
        describer: &Describer<'_>,
    ) {
        describer.give_up();
    }
}

/// A deployment to load: a directory, and what it is run with.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) dir: &'a RepoPath,
    pub(crate) rules: &'a Rules,
    pub(crate) pipeline: &'a Pipeline,
    pub(crate) observer: Option<&'a dyn Observer>,
    /// A tool passes a variable file that we cannot see, and that beats the root's own.
    pub(crate) has_unseen_file: bool,
    /// Set while a stack is evaluated only to have one of its units described.
    pub(crate) describer: Option<&'a Describer<'a>>,
}

pub(crate) fn load(store: &Store, dialect: &dyn Dialect, request: &Request<'_>) -> Loaded {
    let budget = Budget::default();
    let view = View::new(store, &budget, request.dir).run_by(request.pipeline);
    evaluate(&view, dialect, request);
    view.finish(dialect.kind())
}

/// Loads units of a stack, each as a deployment of its own. `None` when they cannot all be named.
pub(crate) fn load_units(
    store: &Store,
    dialect: &dyn Dialect,
    request: &Request<'_>,
    which: WhichUnits,
) -> Option<Vec<Loaded>> {
    let budget = Budget::default();
    let view = View::new(store, &budget, request.dir)
        .run_by(request.pipeline)
        .separating(which);
    evaluate(&view, dialect, request);
    if budget.exceeded().is_some() {
        return None;
    }
    view.finish_units(dialect.kind())
}

fn evaluate(view: &View<'_>, dialect: &dyn Dialect, request: &Request<'_>) {
    let own = view.own_module();
    view.record_lock_file(&Origin::own(request.dir), request.dir);
    versions::record_version_files(view, first_site(&own));
    dialect.load(view, &own, request);
    view.check_budget(|| first_site(&own));
}

/// Describes the root, or the one of its units that is generated in `unit`.
pub(crate) fn describe(
    store: &Store,
    dialect: &dyn Dialect,
    request: &Request<'_>,
    unit: Option<&RepoPath>,
    describer: &Describer<'_>,
) {
    let budget = Budget::default();
    let mut view = View::new(store, &budget, request.dir).run_by(request.pipeline);
    if let Some(dir) = unit {
        view = view.separating(WhichUnits::Only(dir.clone()));
    }
    dialect.describe(&view, &view.own_module(), request, describer);
    if budget.exceeded().is_some() {
        describer.give_up();
    }
}

/// Finds what a directory that no dialect claims links to and calls, without evaluating it.
pub(crate) fn skim(store: &Store, dir: &RepoPath) -> Loaded {
    let budget = Budget::default();
    let view = View::new(store, &budget, dir);
    let own = view.own_module();
    for call in own.parts_of("module").filter_map(|part| part.block()) {
        let source = call
            .body
            .attribute("source")
            .and_then(|source| source.value.as_literal());
        if let Some(source) = source
            && is_local_source(source)
            && let Some(path) = dir.join(&source.replace('\\', "/"))
            && let Some(callee) = view.resolve(&Origin::own(dir), &path)
        {
            view.record().usage.uses.push((callee, Use::Called));
        }
    }
    view.finish(RootKind::Terraform)
}

/// The start of the module's first file, for a fault that has no better position.
fn first_site(own: &Module) -> Site {
    let others = own.listing.other_configuration.iter();
    let first = own.files.iter().map(|file| &file.name).chain(others).min();
    Site {
        file: first.map_or(own.dir.clone(), |name| own.dir.child(name)),
        line: 1,
    }
}

impl<'a> Request<'a> {
    /// For `dir` as it stands, with nothing passed to it.
    pub(crate) fn plain(dir: &'a RepoPath, rules: &'a Rules) -> Self {
        Self {
            dir,
            rules,
            pipeline: Pipeline::unknown(),
            observer: None,
            has_unseen_file: false,
            describer: None,
        }
    }
}
