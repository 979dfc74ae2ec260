//! `terragrunt.stack.hcl`: each unit is a copy of a template, evaluated in the place that it is copied to.

use rustc_hash::FxHashSet;

use super::config::{Config, Original, Part};
use super::given::Autoinclude;
use super::{Place, source, unit};
use crate::eval::{Value, may_be};
use crate::graph::{Holder, Root, Via};
use crate::limits;
use crate::load::arguments::PathArguments;
use crate::load::locate::{Located, absolute, locate};
use crate::load::names::UNIT_STACK_FILE;
use crate::load::record::Use;
use crate::load::view::{Mount, Origin, View};
use crate::repo::RepoPath;

/// `written_in` is the directory that holds the stack's file: its template, when another stack generates it.
pub(super) fn load(view: &View<'_>, place: &Place<'_>, written_in: &RepoPath) {
    let original = Original {
        dir: place.dir.clone(),
        has_mattered: false.into(),
    };
    let config = Config::at(
        view,
        place,
        &original,
        &[UNIT_STACK_FILE],
        "terragrunt.autoinclude.stack.hcl",
    );
    config.note_reads();
    // An autoinclude's block replaces one of the same name.
    let mut seen = FxHashSet::default();
    for part in config.components() {
        let is_new = seen.insert((part.item.kind(), part.item.label()));
        if is_new || part.file.include.is_some() {
            generate(&config, part, written_in);
        }
    }
}

impl Config<'_> {
    fn components(&self) -> impl Iterator<Item = Part<'_>> {
        self.merged_files()
            .flat_map(|file| file.parts())
            .filter(|part| matches!(part.item.kind(), "unit" | "stack"))
    }

    /// `unit.NAME.path` or `stack.NAME.path`.
    pub(super) fn component_path(&self, kind: &str, name: &str) -> Value {
        let named = self
            .components()
            .find(|part| part.item.kind() == kind && part.item.label() == name);
        named.map_or(Value::Unknown, |part| {
            part.file.remembered(&format!(".{kind}.{name}"), || {
                absolute(&self.generated_dir(part))
            })
        })
    }

    fn generated_dir(&self, part: Part<'_>) -> RepoPath {
        let flag = self.argument(part, "no_dot_terragrunt_stack");
        let is_beside = may_be(
            &flag.each(|flag| flag.to_bool().map_or(Value::Bool(false), Value::Bool)),
            true,
        );
        let parent = if is_beside {
            self.dir.clone()
        } else {
            self.dir.child(Root::GENERATED)
        };
        let path = self.argument(part, "path");
        path.as_exact()
            .and_then(|path| parent.join(path))
            .unwrap_or_else(|| parent.child(part.item.label()))
    }
}

fn generate(config: &Config<'_>, part: Part<'_>, written_in: &RepoPath) {
    let (view, Some(attribute)) = (config.view, part.attribute("source")) else {
        return;
    };
    let (origin, value) = (
        config.reader(part).origin(Via::Unit, attribute.line),
        config.evaluate(part, attribute),
    );
    // Releases differ on where a nested stack's relative source starts. Its template's place is the one that can work.
    let leads_somewhere = |start| {
        value.as_exact().is_some_and(|source| matches!(locate(start, source, ""), Located::Exact(dir) if view.store.snapshot.resolve(&dir).node.is_some()))
    };
    let start = if leads_somewhere(&config.dir) && !leads_somewhere(written_in) {
        &config.dir
    } else {
        written_in
    };
    let templates = source::resolve(
        view,
        &origin,
        start,
        &value,
        &attribute.value,
        (Use::Template, Use::Template),
    );

    let (dir, values) = (config.generated_dir(part), config.argument(part, "values"));
    let written = part
        .block()
        .and_then(|block| block.body.blocks("autoinclude").next());
    let autoinclude = written.map(|block| Autoinclude {
        config,
        part,
        body: &block.body,
    });
    view.record().units.push(dir.clone());
    if view.record().units.len() > limits::INSTANCES {
        view.budget.exceed("generated units");
        return view.check_budget(|| origin.site.clone());
    }
    for template in &templates.dirs {
        let (module, holder) = (view.store.module(template), view.new_holder(&origin));
        module.note(view, &origin, holder);
        let place = Place {
            dir: &dir,
            holder: holder.unwrap_or(Holder::ROOT),
            values: &values,
            autoinclude,
        };
        let copy = Mount {
            at: dir.clone(),
            from: template.clone(),
            is_overlay: false,
        };
        view.with_mount(copy, || match part.item.kind() {
            "unit" => unit::load(view, &place, &module, &[]),
            _ => drop(view.enter(&template.child(UNIT_STACK_FILE), 1, || {
                load(view, &place, template)
            })),
        });
    }
    if templates.is_opaque && autoinclude.is_some() {
        let place = Place {
            dir: &dir,
            holder: part.file.holder,
            values: &values,
            autoinclude,
        };
        match part.item.kind() {
            "unit" => unit::load(view, &place, &view.store.module(&dir), &[]),
            _ => drop(view.enter(&dir, 1, || load(view, &place, &dir))),
        }
    }
    if templates.is_opaque {
        let origin = Origin {
            via: Via::Argument,
            ..origin
        };
        PathArguments {
            view,
            origin,
            trail: None,
            dir: &dir,
            own_dir: &config.dir,
        }
        .note("values", &values);
    }
}
