//! One unit: its configuration, and the module that Terraform then runs in.

use std::sync::Arc;

use super::config::{Config, ConfigFile, Original, Part, Placement};
use super::generate::GeneratedFiles;
use super::source::SourceArgument;
use super::{atlantis, dependencies, describe, extras, sections};
use crate::eval::syntax::Item;
use crate::eval::{HOLE, Value};
use crate::graph::{ScopeId, Via};
use crate::load::backends::Backend;
use crate::load::module::Module;
use crate::load::paths::PathArguments;
use crate::load::sources::{Callees, Expected};
use crate::load::variables::{Passing, RootVariables};
use crate::load::view::{Mount, OpenedModule, Origin, View};
use crate::load::walk::{Run, StartedIn, walk};
use crate::load::{Request, Role};
use crate::names::{self, UNIT_FILES};
use crate::repo::RepoPath;

pub(super) fn load(view: &View<'_>, placement: &Placement<'_>, request: &Request<'_>) {
    if let Some(describer) = request.describer {
        return describe::unit(view, placement, request, describer);
    }
    for_each_spelling(view, placement, request, &|unit| {
        let config = unit.config;
        sections::evaluate_all(config);
        atlantis::record_extra_dependencies(config);
        for dependency in dependencies::written(config) {
            dependencies::record(view, placement.scope, &dependency);
        }
        let backends = unit.run_everywhere();
        view.record().usage.backends.extend(backends);
    });
}

pub(super) fn for_each_spelling(
    view: &View<'_>,
    placement: &Placement<'_>,
    request: &Request<'_>,
    work: &dyn Fn(&Unit<'_>),
) {
    // When both spellings of the file are there, releases differ on which one they read.
    let present = UNIT_FILES
        .iter()
        .filter(|name| placement.own.has_file(name));
    let mut files: Vec<_> = present.map(|name| placement.own_file(view, name)).collect();
    if files.is_empty() {
        files.push(None);
    }
    for file in files {
        let original = Original::new(placement.dir);
        let config = Config::placed(
            view,
            placement,
            &original,
            file.as_ref(),
            "terragrunt.autoinclude.hcl",
        );
        if config.files.is_empty() {
            continue;
        }
        work(&Unit {
            config: &config,
            placement,
            request,
            generated: GeneratedFiles::of(&config),
        });
    }
}

/// Whether we have all the code that Terraform would run.
#[derive(Clone, Copy, PartialEq)]
enum Visibility {
    Seen,
    Hidden,
}

pub(super) struct Unit<'a> {
    pub(super) config: &'a Config<'a>,
    placement: &'a Placement<'a>,
    request: &'a Request<'a>,
    pub(super) generated: GeneratedFiles,
}

impl Unit<'_> {
    /// Runs each source that the unit may have, and gives its backends.
    fn run_everywhere(&self) -> Vec<Backend> {
        let (config, placement) = (self.config, self.placement);
        let mut backends = Vec::new();
        let mut has_source = false;
        // Of a remote template, we have only what the stack adds.
        let mut is_opaque = config.files.iter().all(|file| file.is_injected);
        for part in config.in_force(block_with_source) {
            let callees = self.follow_source(part, self.expected_of_source());
            is_opaque |= callees.is_opaque;
            has_source |= !callees.modules.is_empty();
            for callee in &callees.modules {
                backends.extend(self.run(Some(&callee.opened), Visibility::Seen));
            }
        }
        if is_opaque {
            backends.extend(self.run(None, Visibility::Hidden));
        } else if !has_source {
            backends.extend(self.run(None, Visibility::Seen));
        }
        self.note_program();
        let written_by_terragrunt = self.remote_state_blocks();
        if !written_by_terragrunt.is_empty() {
            return written_by_terragrunt;
        }
        if backends.is_empty() && !has_source && !is_opaque {
            return vec![Backend::implied(placement.dir)];
        }
        backends
    }

    pub(super) fn follow_source(&self, part: Part<'_>, expected: Expected) -> Callees {
        let source = SourceArgument {
            config: self.config,
            part,
            own_dir: &self.placement.own.dir,
            via: Via::Source,
            expected,
        };
        source.follow(self.placement.dir)
    }

    /// The unit's files are laid over its source, which then needs none of its own. A generated provider is not enough.
    fn expected_of_source(&self) -> Expected {
        let generated = self.generated.modules.iter();
        let mut items = generated.flat_map(|file| file.document().items());
        if self.placement.own.files.is_empty() && !items.any(is_work) {
            Expected::Configuration
        } else {
            Expected::AnyDirectory
        }
    }

    fn run(&self, source: Option<&OpenedModule>, visibility: Visibility) -> Vec<Backend> {
        self.in_working_copy(
            source,
            sections::inputs(self.config),
            |run, module, scope, variables| {
                if visibility == Visibility::Hidden {
                    self.note_passed_values(variables);
                }
                if module.files.is_empty() {
                    return Vec::new();
                }
                walk(run, module, scope, variables)
            },
        )
    }

    /// Does `work` on what Terraform would see: `source`, if there is one, under the unit's own and generated files.
    pub(super) fn in_working_copy<T>(
        &self,
        source: Option<&OpenedModule>,
        inputs: Value,
        work: impl FnOnce(Run<'_>, &Arc<Module>, ScopeId, &RootVariables<'_>) -> T,
    ) -> T {
        let (view, placement) = (self.config.view, self.placement);
        let (run_dir, scope) = match source {
            Some(source) => (&source.module.dir, source.scope),
            None => (placement.dir, placement.scope),
        };
        let mut variables = RootVariables::new(view.budget, view.pipeline);
        let mut mounts = vec![Mount::Cached {
            dir: run_dir.clone(),
            copy: self.cache_dir(),
        }];
        if let Some(source) = source {
            // The unit's own lock file takes the place of its source's.
            if placement.own_file(view, names::LOCK_FILE).is_none() {
                view.record_lock_file(&Origin::own_in(scope, run_dir), run_dir);
            }
            variables.add_files_of(view, &source.module, scope, self.request.rules);
            mounts.push(Mount::Overlay {
                at: run_dir.clone(),
                from: placement.dir.clone(),
            });
        }
        variables.add_files_of(view, placement.own, placement.scope, self.request.rules);
        variables.set_inputs(inputs, Passing::Text);
        for file in &self.generated.variables {
            variables.add_optional_file(file.clone());
        }
        mounts.extend(self.generated.mounts(run_dir));
        view.with_mounts(mounts, || {
            extras::apply(self.config, run_dir, &mut variables);
            let module = self.working_copy(source);
            let run = Run {
                view,
                dir: &module.dir,
                started_in: StartedIn::RunDir,
                observer: self.request.observer,
            };
            work(run, &module, scope, &variables)
        })
    }

    /// Where Terraform runs: two folders deep in the cache, and then in what follows `//` in the source.
    fn cache_dir(&self) -> RepoPath {
        let cache = self.placement.dir.child(".terragrunt-cache/_/_");
        let part = self.config.in_force(block_with_source).into_iter().next();
        let source = part.and_then(|part| self.config.argument(part, "source").to_text());
        let source = source.unwrap_or_default();
        let address = source.split('?').next().unwrap_or_default();
        let without_scheme = address.rsplit("://").next().unwrap_or_default();
        let subdir = without_scheme
            .split_once("//")
            .map_or("", |(_, subdir)| subdir);
        cache.join(&subdir.replace(HOLE, "_")).unwrap_or(cache)
    }

    fn working_copy(&self, source: Option<&OpenedModule>) -> Arc<Module> {
        let own = self.placement.own;
        let (base, dir, mut laid_over) = match source {
            Some(source) => (&source.module, &source.module.dir, own.files.clone()),
            None => (own, self.placement.dir, Vec::new()),
        };
        laid_over.extend_from_slice(&self.generated.modules);
        if laid_over.is_empty() && base.dir == *dir {
            return base.clone();
        }
        Arc::new(base.overlaid(dir, laid_over))
    }

    /// What a module that we cannot see does with a path is unknown, so each one that is passed to it counts as read.
    fn note_passed_values(&self, variables: &RootVariables<'_>) {
        let config = self.config;
        let first_of = |kind| {
            config
                .merged_files()
                .find_map(|file| file.parts_of(kind).next())
        };
        if let Some(part) = first_of("inputs") {
            self.paths(&part.origin(Via::Argument, 0))
                .note_each(&sections::inputs(config));
        }
        if let Some(part) = first_of("terraform") {
            let origin = part.origin(Via::Argument, 0);
            for (name, value) in variables.possible_paths() {
                self.paths(&origin).note(&name, &value);
            }
        }
    }

    /// A script of the repository may stand in for Terraform.
    fn note_program(&self) {
        let config = self.config;
        for part in config.in_force(|file| file.parts_of("terraform_binary").next()) {
            let program = sections::section(config, part.file, "terraform_binary");
            self.paths(&part.origin(Via::Hook, 0))
                .note_as(Role::Other, &program);
        }
    }

    fn paths<'p>(&'p self, origin: &'p Origin) -> PathArguments<'p> {
        PathArguments {
            view: self.config.view,
            origin,
            dir: &self.config.dir,
            own_dir: &self.config.dir,
        }
    }

    fn remote_state_blocks(&self) -> Vec<Backend> {
        let config = self.config;
        let mut backends = Vec::new();
        for part in config.in_force(|file| file.parts_of("remote_state").next()) {
            let state = sections::section(config, part.file, "remote_state");
            let setting = |name| match state.get(name) {
                Value::Null => part.lost_if_broken().unwrap_or(Value::Null),
                value => value,
            };
            backends.push(Backend {
                kind: setting("backend"),
                config: setting("config"),
                possible_settings: Vec::new(),
                dir: config.dir.clone(),
                site: Some(part.site(0)),
            });
        }
        backends
    }
}

/// Whether a top-level block gives Terraform something to plan.
pub(super) fn is_work(item: Item<'_>) -> bool {
    matches!(item.kind(), "resource" | "module" | "output" | "import")
}

pub(super) fn block_with_source(file: &ConfigFile) -> Option<Part<'_>> {
    file.parts_of("terraform")
        .find(|part| part.attribute("source").is_some() || part.lost_if_broken().is_some())
}
