//! One unit: its configuration, and the module that Terraform then runs in.

use std::sync::Arc;

use super::Place;
use super::config::{Config, ConfigFile, Original, Part};
use super::source::{self, Sources};
use crate::eval::Value;
use crate::graph::{Holder, Sense, State, Via};
use crate::load::arguments::PathArguments;
use crate::load::backends::{Party, addresses};
use crate::load::locate::Located;
use crate::load::names::{self, UNIT_FILES};
use crate::load::record::Use;
use crate::load::terraform::{
    Module, ModuleFile, RootVariables, VariableFile, Walk, default_state, own_origin,
};
use crate::load::trail::Trail;
use crate::load::view::{Mount, Opened, Origin, View};
use crate::repo::RepoPath;

/// The first of `names` in `dir`. The look at the directory that owns the file covers it.
pub(super) fn own_file(view: &View<'_>, dir: &RepoPath, names: &[&str]) -> Option<Opened> {
    let unrecorded = Origin {
        holder: None,
        ..own_origin(dir)
    };
    names.iter().find_map(|name| {
        view.look(
            &unrecorded,
            &Located::Exact(dir.child(name)),
            Sense::Parsed,
            None,
        )
        .pop()
    })
}

/// `own` is the directory that holds the unit's files: its template, when a stack generates it.
pub(super) fn load(view: &View<'_>, place: &Place<'_>, own: &Arc<Module>, loose: &[VariableFile]) {
    let original = Original {
        dir: place.dir.clone(),
        has_mattered: false.into(),
    };
    let config = Config::at(
        view,
        place,
        &original,
        &UNIT_FILES,
        "terragrunt.autoinclude.hcl",
    );
    if config.files.is_empty() {
        return;
    }
    config.note_reads();
    config.note_dependencies();
    let trail = config.follow_names();
    let inputs_hold_path = config.touched_inputs(&trail).next().is_some();
    let unit = Unit {
        config: &config,
        own,
        loose,
        generated: config.generated_files(),
        inputs_hold_path,
    };

    let (mut states, mut is_opaque, mut has_source) = (Vec::new(), false, false);
    let written = |file| {
        ConfigFile::parts_of(file, "terraform")
            .find_map(|part| Some((part, part.attribute("source")?)))
    };
    for (part, attribute) in config.in_force(written) {
        let (origin, value) = (
            config.reader(part).origin(Via::Source, attribute.line),
            config.evaluate(part, attribute),
        );
        let Sources {
            dirs,
            is_opaque: is_remote,
        } = source::resolve(
            view,
            &origin,
            place.dir,
            &value,
            &attribute.value,
            (Use::Source, Use::PinnedSource),
        );
        (is_opaque, has_source) = (is_opaque || is_remote, has_source || !dirs.is_empty());
        for dir in &dirs {
            let (module, holder) = (view.store.module(dir), view.new_holder(&origin));
            module.note(view, &origin, holder);
            let copy = Mount {
                at: dir.clone(),
                from: place.dir.clone(),
                is_overlay: true,
            };
            states.extend(view.with_mount(copy, || {
                unit.run(Some(&module), dir, holder.unwrap_or(place.holder))
            }));
        }
    }
    if is_opaque || !has_source {
        states.extend(unit.run(None, place.dir, place.holder));
    }
    let is_remote_template = !has_source && config.files.iter().all(|file| file.is_injected);
    config.note_loose_paths(&trail, is_opaque || is_remote_template);

    let written_by_terragrunt = config.remote_states();
    if !written_by_terragrunt.is_empty() {
        states = written_by_terragrunt;
    } else if states.is_empty() && !has_source && !is_opaque {
        states = default_state(place.dir);
    }
    view.record().states.extend(states);
}

struct Unit<'a> {
    config: &'a Config<'a>,
    own: &'a Arc<Module>,
    loose: &'a [VariableFile],
    generated: Vec<ModuleFile>,
    inputs_hold_path: bool,
}

impl Unit<'_> {
    /// Visits what Terraform would see in `run_dir`: the source module, if any, under the unit's own files.
    fn run(&self, source: Option<&Arc<Module>>, run_dir: &RepoPath, holder: Holder) -> Vec<State> {
        let (view, extras) = (self.config.view, self.config.extras(run_dir));
        let generated = |is_wanted: fn(&str) -> bool| {
            self.generated
                .iter()
                .filter(move |file| is_wanted(&file.name))
                .cloned()
        };
        let own_files = self.own.files.iter().filter(|_| source.is_some()).cloned();
        let laid_over: Vec<ModuleFile> =
            own_files.chain(generated(names::is_module_file)).collect();
        let base = source.unwrap_or(self.own);
        if base.files.is_empty() && laid_over.is_empty() {
            return Vec::new();
        }
        let module = match laid_over.is_empty() && base.dir == *run_dir {
            true => base.clone(),
            false => Arc::new(base.overlaid(run_dir, laid_over)),
        };

        let inputs = || self.config.inputs();
        let dirs: Vec<&Module> = source
            .into_iter()
            .chain([self.own])
            .map(|module| &**module)
            .collect();
        let mut variables = RootVariables::new(view, &dirs, self.loose);
        variables.set_inputs(&inputs, self.inputs_hold_path);
        variables.set_flags(extras.variables);
        for file in generated(names::is_variable_file) {
            variables.add_file(
                VariableFile {
                    path: file.path,
                    document: file.document,
                },
                false,
            );
        }
        extras
            .files
            .iter()
            .for_each(|(file, is_certain)| variables.add_file(file.clone(), *is_certain));
        Walk::new(view, run_dir).run(&module, holder, &variables)
    }
}

impl Config<'_> {
    /// The locals, of any of the files, that hold a path.
    fn follow_names(&self) -> Trail {
        let mut trail = Trail::new(self.view.store, &self.dir);
        for file in self.files.iter().filter(|file| !file.is_injected) {
            let user = file
                .parts()
                .find(|part| part.item.text().contains("values"));
            if user.is_some_and(|part| trail.holds_path(&self.values_of(part))) {
                trail.add("values");
            }
            if file
                .parts_of("feature")
                .any(|part| trail.touches_item(part.item))
            {
                trail.add("feature");
            }
        }
        loop {
            let before = trail.len();
            for part in self.files.iter().flat_map(|file| file.parts_of("locals")) {
                for local in trail
                    .touches_item(part.item)
                    .then(|| part.block())
                    .flatten()
                    .iter()
                    .flat_map(|block| &block.body.attributes)
                {
                    if trail.touches_attribute(local)
                        && trail.holds_path(&self.local(part.file, &local.name))
                    {
                        // `inputs = include.root.locals` takes them without naming them.
                        trail.add("include");
                        trail.add(&local.name);
                    }
                }
            }
            if trail.len() == before {
                return trail;
            }
        }
    }

    fn touched_inputs<'c>(&'c self, trail: &'c Trail) -> impl Iterator<Item = Part<'c>> {
        // The names in an autoinclude are its stack's, which the trail does not follow.
        let is_touched = |part: &Part<'_>| part.file.is_injected || trail.touches_item(part.item);
        self.files
            .iter()
            .flat_map(|file| file.parts_of("inputs"))
            .filter(is_touched)
    }

    /// Records the paths that we cannot follow: those in broken blocks, and inputs to a module that we cannot see.
    fn note_loose_paths(&self, trail: &Trail, is_opaque: bool) {
        let arguments = |part: Part<'_>, line| PathArguments {
            view: self.view,
            origin: self.reader(part).origin(Via::Argument, line),
            trail: Some(trail),
            dir: &self.dir,
            own_dir: &self.dir,
        };
        for part in self
            .files
            .iter()
            .flat_map(ConfigFile::parts)
            .filter(|part| part.item.hints().makes_path)
        {
            self.view.check_item(part.item, &part.start());
            for path in &part.item.parsed().fragments {
                arguments(part, path.line).note(&path.name, &self.evaluate(part, path));
            }
        }
        if let Some(part) = self.touched_inputs(trail).next().filter(|_| is_opaque) {
            arguments(part, 0).note("inputs", &self.inputs());
        }
    }

    fn remote_states(&self) -> Vec<State> {
        let mut states = Vec::new();
        for part in self.in_force(|file| file.parts_of("remote_state").next()) {
            // As a block, its other arguments need no evaluating.
            let setting = |name| match part.block() {
                Some(_) => self.argument(part, name),
                None => self.section(part.file, "remote_state").get(name),
            };
            let (configs, site) = (setting("config"), Some(self.reader(part).start));
            for backend in setting("backend")
                .alternatives()
                .iter()
                .filter_map(Value::as_exact)
            {
                self.view.record().backend = Some(backend.into());
                let found = configs
                    .alternatives()
                    .iter()
                    .flat_map(|config| addresses(backend, config, Party::Writer, &self.dir));
                states.extend(found.map(|address| State {
                    address,
                    site: site.clone(),
                }));
            }
        }
        states
    }
}
