//! What each root is run with, and loading it so.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::environments::{StatedEnvironments, doubt_for_loose_files, loose_files_of_others};
use super::loose::{FilesOfRoot, Given, distribute};
use super::roots::Root;
use super::settings_file::SettingsFile;
use super::whole::whole_root;
use crate::graph::{Deployment, Environment, RootKind, Rules};
use crate::load::residual::Describer;
use crate::load::walk::Observer;
use crate::load::{
    self, ClaimedFiles, EnvironmentLoader, Loaded, Pipeline, Request, Shortcuts, Store, WhichUnits,
};
use crate::repo::RepoPath;

/// One root as discovery finds it.
pub(crate) struct Setup {
    root: Root,
    given: Given,
    /// Sorted by name.
    environments: Vec<Arc<Environment>>,
    /// For each environment, the part of `given` that is not for another.
    given_to_each: Vec<Given>,
    /// That is no more than a possibility, so only `--precise` heeds it.
    may_outrank_files: bool,
    /// Worked out when the first environment is described, and the same for all.
    claimed_files: OnceLock<Arc<ClaimedFiles>>,
}

pub(crate) struct Discovery {
    /// Sorted by path.
    pub(crate) setups: Vec<Setup>,
    /// The variable files and backend files that no root owns or reads, and that nothing names.
    pub(crate) loose_files: Vec<RepoPath>,
}

#[derive(Clone)]
pub(crate) struct LoadedRoot {
    /// The root taken as a whole: its inputs are those of all its environments.
    pub(crate) whole: Arc<Loaded>,
    /// Sorted by name.
    pub(crate) environments: Vec<Arc<Loaded>>,
    /// Sorted by directory. `None` for all but a Terragrunt stack whose units can be told apart.
    pub(crate) units: Option<Vec<Arc<Loaded>>>,
}

/// This reads nothing: it is a function of its arguments.
pub(crate) fn discover(
    roots: &[Root],
    files: &[SettingsFile],
    stated: &StatedEnvironments,
    rules: &Rules,
) -> Discovery {
    let loaded: Vec<&Loaded> = roots.iter().map(|root| &*root.survey.loaded).collect();
    let distribution = distribute(files, &loaded, &stated.files(), rules);
    let setups = roots.par_iter().zip(distribution.of_roots);
    Discovery {
        setups: setups
            .map(|(root, files)| Setup::new(root, files, stated))
            .collect(),
        loose_files: distribution.loose_files,
    }
}

impl LoadedRoot {
    /// Its units, or else its environments, or else the root itself.
    pub(crate) fn deployments(&self) -> &[Arc<Loaded>] {
        match &self.units {
            Some(units) if !units.is_empty() => units,
            _ => self.environments_or_whole(),
        }
    }

    pub(crate) fn environments_or_whole(&self) -> &[Arc<Loaded>] {
        if self.environments.is_empty() {
            std::slice::from_ref(&self.whole)
        } else {
            &self.environments
        }
    }
}

impl Setup {
    fn new(root: &Root, files: FilesOfRoot<'_>, stated: &StatedEnvironments) -> Self {
        let mut environments = stated.or_found_in(&root.survey.loaded, &files);
        let foreign = loose_files_of_others(root.survey.dir(), &environments, &files);
        let given_to_each: Vec<Given> = foreign
            .iter()
            .map(|foreign| files.given.without(foreign))
            .collect();
        for (environment, given) in environments.iter_mut().zip(&given_to_each) {
            doubt_for_loose_files(environment, &files.own, &given.variable_files);
        }
        Self {
            root: root.clone(),
            given_to_each,
            may_outrank_files: stated.may_outrank_files_of(root.survey.dir()),
            claimed_files: OnceLock::new(),
            given: files.given,
            environments: environments.into_iter().map(Arc::new).collect(),
        }
    }

    pub(crate) fn dir(&self) -> &RepoPath {
        self.root.survey.dir()
    }

    /// The root as it is with nothing passed to it.
    pub(crate) fn surveyed(&self) -> &Arc<Loaded> {
        &self.root.survey.loaded
    }

    /// Whether the two start from the same survey and pass the same values.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        let mut given_to_each = self.given_to_each.iter().zip(&other.given_to_each);
        Arc::ptr_eq(&self.root.survey, &other.root.survey)
            && self.root.dialect.kind() == other.root.dialect.kind()
            && self.given.is_same_as(&other.given)
            && self.environments == other.environments
            && given_to_each.all(|(one, other)| one.is_same_as(other))
    }

    /// `store` must hold the snapshot that it was discovered in.
    pub(crate) fn load(&self, store: &Store, rules: &Rules) -> LoadedRoot {
        let pipeline = self.pipeline();
        let surveyed = &self.root.survey.loaded;
        let runs_as_surveyed = store.shortcuts == Shortcuts::On
            && surveyed.deployment.kind == self.root.dialect.kind()
            && pipeline.agrees_with(Pipeline::unknown(), &surveyed.usage);
        let plain = if runs_as_surveyed {
            surveyed.clone()
        } else {
            Arc::new(self.evaluate(store, rules, &pipeline, None))
        };

        let environments = self.load_environments(store, rules, &plain);
        let units = if self.may_separate_units(&plain.deployment) {
            self.load_units(store, rules, WhichUnits::All, None)
        } else {
            None
        };
        let whole = if environments.is_empty() {
            plain
        } else {
            Arc::new(whole_root(&plain, &environments))
        };
        LoadedRoot {
            whole: with_given_inputs(whole, &self.given),
            environments,
            units,
        }
    }

    fn load_environments(&self, store: &Store, rules: &Rules, plain: &Loaded) -> Vec<Arc<Loaded>> {
        if self.environments.is_empty() {
            return Vec::new();
        }
        let mut loader =
            EnvironmentLoader::new(store, self.root.dialect, rules, plain, &self.environments);
        let mut environments = Vec::new();
        for (environment, given) in self.environments.iter().zip(&self.given_to_each) {
            let loaded = loader.load(environment, &given.variable_files);
            environments.push(with_given_inputs(Arc::new(loaded), given));
        }
        environments
    }

    /// After a mistake or a lost value, a unit may be missing from what we see, and must not look removed.
    fn may_separate_units(&self, root: &Deployment) -> bool {
        root.kind == RootKind::TerragruntStack
            && self.environments.is_empty()
            && root.warnings.is_empty()
            && root.widenings.is_empty()
    }

    /// Evaluates units of a stack, and shows `observer` the blocks that it wants of these and of no others.
    pub(crate) fn load_units(
        &self,
        store: &Store,
        rules: &Rules,
        which: WhichUnits,
        observer: Option<&dyn Observer>,
    ) -> Option<Vec<Arc<Loaded>>> {
        let request = Request {
            dir: self.dir(),
            rules,
            pipeline: &self.pipeline(),
            observer,
            has_unseen_file: false,
            describer: None,
        };
        let units = load::load_units(store, self.root.dialect, &request, which)?;
        let with_given = |unit| with_given_inputs(Arc::new(unit), &self.given);
        Some(units.into_iter().map(with_given).collect())
    }

    /// Evaluates the root again with no environment, and shows `observer` the blocks that it wants.
    pub(crate) fn observe(&self, store: &Store, rules: &Rules, observer: &dyn Observer) {
        self.evaluate(store, rules, &self.pipeline(), Some(observer));
    }

    /// Describes the root's `deployment` for `--precise`. It may be that of another commit.
    pub(crate) fn describe(
        &self,
        store: &Store,
        rules: &Rules,
        deployment: &Deployment,
        describer: &Describer<'_>,
    ) {
        let environment = deployment.environment_name();
        let found = self
            .environments
            .binary_search_by_key(&environment, |one| Some(&*one.name));
        let mut pipeline = match found {
            Ok(at) => {
                let claimed = || {
                    Arc::new(ClaimedFiles::new(
                        &self.environments,
                        &store.module(self.dir()),
                    ))
                };
                load::pipeline_to_describe(
                    store,
                    self.dir(),
                    &self.environments[at],
                    self.claimed_files.get_or_init(claimed).clone(),
                    &self.given_to_each[at].variable_files,
                )
            }
            Err(_) => self.pipeline(),
        };
        pipeline.may_outrank_files |= self.may_outrank_files;
        let request = Request {
            pipeline: &pipeline,
            ..Request::plain(self.dir(), rules)
        };
        let unit = deployment.unit.as_ref().map(|unit| &unit.dir);
        load::describe(store, self.root.dialect, &request, unit, describer);
    }

    fn pipeline(&self) -> Pipeline {
        Pipeline {
            loose_files: self.given.variable_files.clone(),
            ..Pipeline::unknown().clone()
        }
    }

    fn evaluate(
        &self,
        store: &Store,
        rules: &Rules,
        pipeline: &Pipeline,
        observer: Option<&dyn Observer>,
    ) -> Loaded {
        let request = Request {
            dir: self.dir(),
            rules,
            pipeline,
            observer,
            has_unseen_file: false,
            describer: None,
        };
        load::load(store, self.root.dialect, &request)
    }
}

fn with_given_inputs(loaded: Arc<Loaded>, given: &Given) -> Arc<Loaded> {
    if given.inputs.is_empty() {
        return loaded;
    }
    let mut deployment = Deployment::clone(&loaded.deployment);
    for input in &given.inputs {
        deployment.inputs.push(input.clone());
    }
    Arc::new(Loaded {
        deployment: Arc::new(deployment),
        usage: loaded.usage.clone(),
    })
}
