//! The view itself, and the log that it keeps.

use std::any::TypeId;
use std::cell::{RefCell, RefMut};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::mounts::{Mount, Mounts};
use super::origin::Origin;
use super::store::{Shortcuts, Store};
use super::units::SeparateUnits;
use crate::eval::Budget;
use crate::eval::Value;
use crate::graph::{Aspect, Deployment, FileSet, Inputs, RootKind, ScopeId, Unit, Widening};
use crate::limits;
use crate::load::backends::Backend;
use crate::load::loaded::Loaded;
use crate::load::pipeline::Pipeline;
use crate::load::record::Record;
use crate::repo::RepoPath;
use crate::warning::Warning;

pub(crate) struct View<'a> {
    pub(super) store: &'a Store,
    pub(crate) budget: &'a Budget,
    /// The directory of the deployment that is being loaded.
    pub(crate) root: &'a RepoPath,
    pub(crate) pipeline: &'a Pipeline,
    pub(super) log: RefCell<Log>,
    /// One place in the code opens one scope for a file, however often it is evaluated.
    pub(super) scopes: RefCell<FxHashMap<(Origin, RepoPath), ScopeId>>,
    /// The scopes whose inputs have been copied from shared work, each with the kind of that work and its file.
    pub(super) absorbed: RefCell<FxHashSet<(ScopeId, TypeId, RepoPath)>>,
    pub(super) mounts: RefCell<Mounts>,
    /// The modules, includes and templates that are being evaluated, outermost first.
    pub(super) entered: RefCell<Vec<RepoPath>>,
    /// `None` when a stack is loaded as a whole.
    pub(super) units: RefCell<Option<SeparateUnits>>,
}

#[derive(Clone, Default)]
pub(super) struct Log {
    pub(super) inputs: Inputs,
    pub(super) widenings: Vec<Widening>,
    /// Every file is an input already.
    pub(super) has_everything: bool,
    pub(super) record: Record,
}

impl<'a> View<'a> {
    pub(crate) fn new(store: &'a Store, budget: &'a Budget, root: &'a RepoPath) -> Self {
        Self {
            store,
            budget,
            root,
            pipeline: Pipeline::unknown(),
            log: RefCell::default(),
            scopes: RefCell::default(),
            absorbed: RefCell::default(),
            mounts: RefCell::default(),
            entered: RefCell::default(),
            units: RefCell::default(),
        }
    }

    pub(crate) fn run_by(self, pipeline: &'a Pipeline) -> Self {
        Self { pipeline, ..self }
    }

    /// A view of the same snapshot and deployment that has recorded nothing yet.
    pub(crate) fn afresh<'b>(&'b self, budget: &'b Budget) -> View<'b> {
        View::new(self.store, budget, self.root).run_by(self.pipeline)
    }

    /// The value that the pipeline is known to give the environment variable `name`.
    pub(crate) fn environment_variable(&self, name: &str) -> Option<Value> {
        let asked = &mut self.record().usage.environment_variables;
        if !asked.iter().any(|earlier| &**earlier == name) {
            asked.push(name.into());
        }
        self.pipeline
            .variables
            .get(name)
            .map(|text| Value::verbatim(text))
    }

    pub(crate) fn finish(self, kind: RootKind) -> Loaded {
        self.log.into_inner().finish(self.root, None, kind)
    }

    pub(crate) fn takes_shortcuts(&self) -> bool {
        self.store.shortcuts == Shortcuts::On
    }

    /// What the loader has found, for it to add to.
    pub(crate) fn record(&self) -> RefMut<'_, Record> {
        RefMut::map(self.log.borrow_mut(), |log| &mut log.record)
    }

    pub(crate) fn warn(&self, warning: Warning) {
        if self.budget.spend(4) {
            self.record().warnings.push(warning);
        }
    }

    /// Past the budget nothing more is recorded, and [`Self::check_budget`] then takes in every file.
    pub(super) fn add_input(
        &self,
        origin: &Origin,
        files: FileSet,
        aspect: Aspect,
        opens: Option<ScopeId>,
    ) {
        if self.budget.spend(4) {
            self.log
                .borrow_mut()
                .inputs
                .push(origin.input(files, aspect, opens));
        }
    }

    /// The scope for what `origin` opens at `path`.
    pub(crate) fn scope_for(&self, origin: &Origin, path: &RepoPath) -> ScopeId {
        let mut scopes = self.scopes.borrow_mut();
        *scopes
            .entry((origin.clone(), path.clone()))
            .or_insert_with(|| self.log.borrow_mut().inputs.new_scope())
    }

    /// Does `work` inside `path`, unless that is being evaluated `most` times already.
    pub(crate) fn enter<T>(
        &self,
        path: &RepoPath,
        most: usize,
        work: impl FnOnce() -> T,
    ) -> Option<T> {
        let times = self
            .entered
            .borrow()
            .iter()
            .filter(|entered| *entered == path)
            .count();
        if times >= most {
            return None;
        }
        if self.entered.borrow().len() >= limits::NESTING {
            self.budget.exceed("nested modules and files");
            return None;
        }
        self.entered.borrow_mut().push(path.clone());
        let result = work();
        self.entered.borrow_mut().pop();
        Some(result)
    }

    pub(crate) fn with_mounts<T>(&self, mounts: Vec<Mount>, work: impl FnOnce() -> T) -> T {
        let before = self.mounts.borrow().0.len();
        self.mounts.borrow_mut().0.extend(mounts);
        let result = work();
        self.mounts.borrow_mut().0.truncate(before);
        result
    }

    pub(crate) fn mount_count(&self) -> usize {
        self.mounts.borrow().0.len()
    }

    /// Does `work` as if only the first `count` mounts had been made.
    pub(crate) fn beneath_mounts<T>(&self, count: usize, work: impl FnOnce() -> T) -> T {
        let count = count.min(self.mount_count());
        let later = self.mounts.borrow_mut().0.split_off(count);
        let result = work();
        self.mounts.borrow_mut().0.extend(later);
        result
    }

    /// Whether a wrapper runs the module in `dir` in a copy of it.
    pub(crate) fn runs_in_copy(&self, dir: &RepoPath) -> bool {
        self.mounts.borrow().cached_copy_of(dir).is_some()
    }

    /// Whether `path` exists only as a part of a copy.
    pub(crate) fn is_mounted(&self, path: &RepoPath) -> bool {
        !self.mounts.borrow().sources_of(path).contains(path)
    }
}

impl Log {
    pub(super) fn finish(self, root: &RepoPath, unit: Option<Arc<Unit>>, kind: RootKind) -> Loaded {
        let Log {
            mut inputs,
            widenings,
            mut record,
            ..
        } = self;
        // An expression is evaluated again for each instance, and asks again each time.
        inputs.tidy();
        record.references.dedup();
        record.warnings.sort_unstable();
        record.warnings.dedup();
        record.unknown_paths.sort_unstable();
        record.unknown_paths.dedup();
        record.shrink_to_fit();
        let usage = record.usage;
        let mut modules = usage.root_modules.iter().chain(&usage.called_modules);
        let mut states: Vec<_> = usage
            .backends
            .iter()
            .flat_map(|backend| backend.states(None, None))
            .collect();
        states.shrink_to_fit();
        let deployment = Deployment {
            path: root.clone(),
            environment: None,
            unit,
            kind,
            inputs,
            references: record.references,
            labels: record.labels,
            states,
            backend: usage.backends.iter().rev().find_map(Backend::written_type),
            has_tofu_files: modules.any(|module| module.files.iter().any(|file| file.is_tofu())),
            units: record.units,
            warnings: record.warnings,
            unknown_paths: record.unknown_paths,
            widenings,
        };
        Loaded {
            deployment: Arc::new(deployment),
            usage,
        }
    }
}
