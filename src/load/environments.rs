//! Loads a root once for each of its environments. Those that agree on all that its code uses share one evaluation.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::claimed::ClaimedFiles;
use super::dialect::{Dialect, Request, load};
use super::loaded::Loaded;
use super::pipeline::Pipeline;
use super::variables::VariableFile;
use super::view::{Origin, Shortcuts, Store, View};
use crate::eval::syntax::Name;
use crate::eval::{Budget, Entries, Value};
use crate::graph::{
    Aspect, BackendSetting, Deployment, Environment, EnvironmentSource, FileSet, Inputs,
    PartOfModule, Rules, ScopeId, Via,
};
use crate::repo::{RepoPath, Site};

/// How many earlier evaluations an environment is compared with.
const COMPARED_EVALUATIONS: usize = 8;

pub(crate) struct EnvironmentLoader<'a> {
    store: &'a Store,
    dialect: &'a dyn Dialect,
    rules: &'a Rules,
    /// The root as it is with no environment.
    plain: &'a Loaded,
    claimed_files: Arc<ClaimedFiles>,
    /// Those of them that lie in the root, sorted.
    files_in_root: Arc<[RepoPath]>,
    /// The same with the environments' folders.
    places_in_root: Arc<[RepoPath]>,
    evaluations: Vec<(Pipeline, Arc<Loaded>)>,
}

impl<'a> EnvironmentLoader<'a> {
    /// `all` are the environments of the root that `plain` was loaded from.
    pub(crate) fn new(
        store: &'a Store,
        dialect: &'a dyn Dialect,
        rules: &'a Rules,
        plain: &'a Loaded,
        all: &'a [Arc<Environment>],
    ) -> Self {
        let dir = &plain.deployment.path;
        let files = || all.iter().flat_map(|one| one.settings.files());
        let folders = all.iter().flat_map(|one| &one.folder);
        Self {
            store,
            dialect,
            rules,
            plain,
            claimed_files: Arc::new(ClaimedFiles::new(all, &store.module(dir))),
            files_in_root: sorted_within(dir, files()),
            places_in_root: sorted_within(dir, files().chain(folders)),
            evaluations: Vec::new(),
        }
    }

    fn dir(&self) -> &'a RepoPath {
        &self.plain.deployment.path
    }

    pub(crate) fn load(
        &mut self,
        environment: &Arc<Environment>,
        loose_files: &[VariableFile],
    ) -> Loaded {
        let budget = Budget::default();
        let view = View::new(self.store, &budget, self.dir());
        let pipeline = pipeline(&view, environment, loose_files, self.claimed_files.clone());
        let backend_config = backend_config(&view, environment);
        view.check_budget(|| environment.site.clone());
        let own = view.finish(self.dialect.kind());
        let evaluated = self.evaluate(&pipeline);

        let mut deployment = Deployment::clone(&evaluated.deployment);
        let may_name_any_file = !deployment.unknown_paths.is_empty();
        narrow(
            &mut deployment.inputs,
            self.part_for(environment, may_name_any_file),
        );
        deployment
            .inputs
            .absorb(&own.deployment.inputs, ScopeId::ROOT);
        deployment
            .widenings
            .extend_from_slice(&own.deployment.widenings);
        deployment.environment = Some(environment.clone());
        deployment.states.clear();
        for backend in &evaluated.usage.backends {
            let backend = match environment.source {
                EnvironmentSource::Hcp => &backend.in_hcp_terraform(),
                _ => backend,
            };
            deployment
                .states
                .extend(backend.states(backend_config.as_ref(), pipeline.workspace()));
        }

        let mut usage = evaluated.usage.clone();
        usage.documents.extend(own.usage.documents);
        Loaded {
            deployment: Arc::new(deployment),
            usage,
        }
    }

    fn evaluate(&mut self, pipeline: &Pipeline) -> Arc<Loaded> {
        if self.store.shortcuts == Shortcuts::On {
            for (earlier, loaded) in self.evaluations.iter().rev().take(COMPARED_EVALUATIONS) {
                if pipeline.agrees_with(earlier, &loaded.usage) {
                    return loaded.clone();
                }
            }
        }
        let request = Request {
            pipeline,
            ..Request::plain(self.dir(), self.rules)
        };
        let loaded = Arc::new(load(self.store, self.dialect, &request));
        self.evaluations.push((pipeline.clone(), loaded.clone()));
        loaded
    }

    /// The root's files, less those that are only for its other environments.
    fn part_for(&self, environment: &Environment, may_name_any_file: bool) -> PartOfModule {
        let claimed = if may_name_any_file {
            &self.files_in_root
        } else {
            &self.places_in_root
        };
        PartOfModule {
            dir: self.dir().clone(),
            claimed: claimed.clone(),
            own: environment
                .settings
                .files()
                .chain(&environment.folder)
                .cloned()
                .collect(),
        }
    }
}

fn sorted_within<'p>(dir: &RepoPath, paths: impl Iterator<Item = &'p RepoPath>) -> Arc<[RepoPath]> {
    let within: BTreeSet<&RepoPath> = paths.filter(|path| dir.contains(path)).collect();
    within.into_iter().cloned().collect()
}

fn pipeline(
    view: &View<'_>,
    environment: &Environment,
    loose_files: &[VariableFile],
    claimed_files: Arc<ClaimedFiles>,
) -> Pipeline {
    Pipeline {
        variables: Arc::new(environment.settings.process_variables()),
        var_files: var_files(view, environment, loose_files),
        loose_files: loose_files.to_vec(),
        claimed_files,
        may_outrank_files: environment.outranks_files(),
    }
}

/// What `environment`, of the root in `dir`, certainly or possibly passes.
pub(crate) fn pipeline_to_describe(
    store: &Store,
    dir: &RepoPath,
    environment: &Environment,
    claimed_files: Arc<ClaimedFiles>,
    loose_files: &[VariableFile],
) -> Pipeline {
    let budget = Budget::default();
    let view = View::new(store, &budget, dir);
    let mut pipeline = pipeline(&view, environment, loose_files, claimed_files);
    // A guess must not switch anything off. Its files are still among the loose ones.
    if environment.source == EnvironmentSource::Guess {
        pipeline.var_files.clear();
    }
    pipeline
}

fn origin(view: &View<'_>, environment: &Environment, via: Via) -> Origin {
    let written = Origin::new(ScopeId::ROOT, via, environment.site.clone());
    match environment.source {
        EnvironmentSource::Layout => Origin::own(view.root),
        // Discovery gives the inputs that say why each loose file is taken to be the root's.
        EnvironmentSource::Guess => written.guessed().incidental(),
        _ => written,
    }
}

fn var_files(
    view: &View<'_>,
    environment: &Environment,
    loose_files: &[VariableFile],
) -> Vec<VariableFile> {
    let origin = origin(view, environment, Via::VarFile);
    let mut files = Vec::new();
    for path in &environment.settings.var_files {
        if environment.source != EnvironmentSource::Guess {
            let file = view.open(&origin, path, Aspect::Syntax);
            files.extend(file.and_then(|file| VariableFile::load(view, &file)));
        } else if let Some(loose) = loose_files.iter().find(|loose| loose.path == *path) {
            // Its other variables are for other roots.
            view.open(
                &origin,
                path,
                Aspect::Keys(loose.variables().map(Name::from).collect()),
            );
            files.push(loose.clone());
        }
    }
    files
}

/// All that the environment passes as `-backend-config`, as a map. `None` when it passes nothing.
fn backend_config(view: &View<'_>, environment: &Environment) -> Option<Value> {
    if environment.settings.backend_config.is_empty() {
        return None;
    }
    let origin = origin(view, environment, Via::Backend);
    let mut entries = Entries::new();
    for setting in &environment.settings.backend_config {
        match setting {
            BackendSetting::Pair { key, value } => {
                entries.insert(key.as_str().into(), Value::text(value.as_str()));
            }
            BackendSetting::File(path) => {
                if let Some(file) = view.open(&origin, path, Aspect::Syntax)
                    && let Some(file) = VariableFile::read(view, &file)
                    && let Value::Map(settings) = file.values(view.budget).without_loss()
                {
                    entries.extend(settings.entries.clone());
                }
            }
        }
    }
    Some(Value::map(entries))
}

/// Puts `part` in the place of the files that the root owns. Whatever reads one of the others still has it as an input.
fn narrow(inputs: &mut Inputs, part: PartOfModule) {
    if part.left_out().next().is_none() {
        return;
    }
    let part = Arc::new(part);
    inputs.retain_mut(|input| {
        if input.scope != ScopeId::ROOT {
            return true;
        }
        if input.via == Via::Own && input.files.module() == Some(&part.dir) {
            input.files = FileSet::PartOfModule(part.clone());
        }
        let is_foreign = |link: &Site| part.leaves_out(&link.file);
        input.via != Via::Symlink || !input.site.as_ref().is_some_and(is_foreign)
    });
}
