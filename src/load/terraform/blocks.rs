//! What resources, data sources, providers and outputs look at.

use std::sync::Arc;

use super::definition::{Definition, Part};
use super::instance::repetitions;
use super::walk::Visit;
use crate::eval::syntax::{Attribute, Block, Expr, Name};
use crate::eval::{Entries, Value};
use crate::graph::{Need, Sense, Via, Wanted};
use crate::load::arguments::PathArguments;
use crate::load::backends::{Party, addresses};
use crate::load::locate::{Located, locate_each};
use crate::load::trail::mentions;
use crate::repo::PathPattern;

/// Blocks whose meaning we know.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    Archive,
    RemoteState,
    TfeOutputs,
}

impl Known {
    fn of(part: Part<'_>) -> Option<Self> {
        Self::named(part.item.kind(), || part.item.label())
    }

    fn named<'a>(kind: &str, label: impl FnOnce() -> &'a str) -> Option<Self> {
        match matches!(kind, "data" | "resource" | "ephemeral").then(label)? {
            "archive_file" => Some(Self::Archive),
            "terraform_remote_state" => Some(Self::RemoteState),
            "tfe_outputs" => Some(Self::TfeOutputs),
            _ => None,
        }
    }
}

/// The arguments of one instance of a block, by name, with where each is written.
type Lookup<'a> = &'a dyn Fn(&str) -> Value;

impl Visit<'_> {
    /// Visits all but calls and locals. Gives whether an output holds a path.
    pub(super) fn other_blocks(&self) -> bool {
        let mut gives_path = false;
        let is_always = |part: Part<'_>| Known::of(part).is_some() || part.item.kind() == "check";
        for definition in self.touched(|_| true, is_always) {
            for part in definition.parts() {
                self.instance.walk.view.check_item(part.item, &part.start());
                for attribute in &part.item.parsed().fragments {
                    self.note_paths(
                        part,
                        attribute,
                        &self.instance.evaluate((part, attribute), &[]),
                    );
                }
            }
            match definition.base.item.kind() {
                "module" | "locals" => {}
                // Only what they read counts: a path in them is not handed to anything.
                "variable" | "terraform" => definition
                    .blocks()
                    .for_each(|(part, block)| self.nested_block(part, block, &[], false)),
                "output" if !self.is_top => {
                    definition
                        .blocks()
                        .for_each(|(part, block)| self.nested_block(part, block, &[], false));
                    gives_path |=
                        self.trail
                            .holds_path(&self.instance.argument(&definition, "value", &[]));
                }
                _ => self.repeated_block(&definition),
            }
        }
        for part in self
            .instance
            .module
            .parts()
            .take_while(|_| self.instance.walk.view.store.finds_workspaces)
        {
            self.note_workspace_resources(part);
            self.note_workspace_calls(part);
        }
        gives_path
    }

    fn repeated_block(&self, definition: &Definition<'_>) {
        let known = Known::of(definition.base);
        let mut rounds = self.instance.repetitions(definition);
        if !definition.parts().any(|part| {
            ["each", "index"]
                .iter()
                .any(|name| mentions(part.item.text(), name))
        }) {
            rounds.truncate(1);
        }
        for bindings in &rounds {
            for (part, attribute) in definition
                .attributes()
                .filter(|(_, attribute)| !matches!(&*attribute.name, "for_each" | "count"))
            {
                self.attribute(part, attribute, bindings, known.is_none());
            }
            definition.blocks().for_each(|(part, block)| {
                self.nested_block(part, block, bindings, known.is_none())
            });
            let argument = |name: &str| self.instance.argument(definition, name, bindings);
            if let Some((part, attribute)) = definition.attribute("working_dir") {
                self.command_in_directory(part, attribute.line, &argument);
            }
            match known {
                Some(Known::Archive) => {
                    let first_look = self.instance.walk.view.record().inputs.looks.len();
                    self.archive(definition, &argument);
                    self.note_archive(definition, bindings, first_look);
                }
                Some(state) => self.read_state(state, definition.base, 0, &argument),
                None => {}
            }
        }
    }

    fn nested_block(
        &self,
        part: Part<'_>,
        block: &Block,
        bindings: &[(Name, Value)],
        takes_paths: bool,
    ) {
        let argument = |name: &str| {
            block.body.attribute(name).map_or(Value::Null, |attribute| {
                self.instance.evaluate((part, attribute), bindings)
            })
        };
        if &*block.kind == "dynamic" {
            let iterator = match block
                .body
                .attribute("iterator")
                .map(|attribute| &attribute.value)
            {
                Some(Expr::Variable(name)) => name.clone(),
                other => other
                    .and_then(|name| name.as_literal())
                    .unwrap_or(block.label())
                    .into(),
            };
            // Unlike a resource's, this `for_each` takes lists, and then the keys are indexes.
            let collection = argument("for_each").each(|collection| match collection {
                Value::List(items) => Value::map(
                    items
                        .iter()
                        .enumerate()
                        .map(|(at, item)| (at.to_string().into(), item.clone()))
                        .collect(),
                ),
                other => other.clone(),
            });
            for (_, round) in repetitions(Some(collection), None, self.instance.walk.view.budget)
                .into_iter()
                .flatten()
            {
                let bindings = [bindings, &[(iterator.clone(), round)]].concat();
                block
                    .body
                    .blocks("content")
                    .for_each(|content| self.nested_block(part, content, &bindings, takes_paths));
            }
            return;
        }
        // A `check` block may hold a data source.
        let known =
            Known::named(&block.kind, || block.label()).filter(|known| *known != Known::Archive);
        known
            .into_iter()
            .for_each(|state| self.read_state(state, part, block.line, &argument));
        let is_elsewhere = known.is_some()
            || matches!(
                &*block.kind,
                "backend" | "cloud" | "required_providers" | "lifecycle"
            );
        if &*block.kind == "provisioner" && block.body.attribute("working_dir").is_some() {
            self.command_in_directory(part, block.line, &argument);
        }
        block.body.attributes.iter().for_each(|attribute| {
            self.attribute(part, attribute, bindings, takes_paths && !is_elsewhere)
        });
        block.body.blocks.iter().for_each(|inner| {
            self.nested_block(part, inner, bindings, takes_paths && !is_elsewhere)
        });
    }

    /// Evaluating records what the attribute reads.
    fn attribute(
        &self,
        part: Part<'_>,
        attribute: &Attribute,
        bindings: &[(Name, Value)],
        takes_paths: bool,
    ) {
        if attribute.hints.reads || (takes_paths && self.touches(attribute, bindings)) {
            let value = self.instance.evaluate((part, attribute), bindings);
            // A path on the machine that `remote-exec` logs in to is none of ours.
            if takes_paths && &*attribute.name != "inline" {
                self.note_paths(part, attribute, &value);
            }
        }
    }

    pub(super) fn touches(&self, attribute: &Attribute, bindings: &[(Name, Value)]) -> bool {
        let carries = |(name, value): &(Name, Value)| {
            mentions(&attribute.source, name) && self.trail.holds_path(value)
        };
        self.trail.touches_attribute(attribute) || bindings.iter().any(carries)
    }

    fn path_arguments<'a>(&'a self, part: Part<'_>, line: u32) -> PathArguments<'a> {
        let (instance, walk) = (self.instance, self.instance.walk);
        let origin = instance.at(part).reader.origin(Via::Argument, line);
        PathArguments {
            view: walk.view,
            origin,
            trail: Some(&self.trail),
            dir: walk.dir,
            own_dir: &instance.module.dir,
        }
    }

    pub(super) fn note_paths(&self, part: Part<'_>, attribute: &Attribute, value: &Value) {
        self.path_arguments(part, attribute.line)
            .note(&attribute.name, value);
    }

    /// The words of a command start from its `working_dir`.
    fn command_in_directory(&self, part: Part<'_>, line: u32, argument: Lookup<'_>) {
        for located in locate_each(self.instance.walk.dir, &argument("working_dir")) {
            if let Located::Exact(dir) = located {
                let arguments = PathArguments {
                    dir: &dir,
                    trail: None,
                    ..self.path_arguments(part, line)
                };
                ["command", "program"]
                    .into_iter()
                    .for_each(|name| arguments.note(name, &argument(name)));
            }
        }
    }

    fn archive(&self, definition: &Definition<'_>, argument: Lookup<'_>) {
        let (view, dir) = (self.instance.walk.view, self.instance.walk.dir);
        let has_fixed_mode = argument("output_file_mode")
            .alternatives()
            .iter()
            .all(|mode| !matches!(mode, Value::Null | Value::Unknown));
        let sense = if has_fixed_mode {
            Sense::Bytes
        } else {
            Sense::BytesAndMode
        };
        // Only what is certainly excluded is left out.
        let excludes: Arc<[PathPattern]> = match argument("excludes") {
            Value::List(items) | Value::Set(items) => items
                .iter()
                .filter_map(Value::as_exact)
                .map(PathPattern::glob)
                .collect(),
            _ => Arc::from([]),
        };
        for name in ["source_dir", "source_file"] {
            let Some((part, attribute)) = definition.attribute(name) else {
                continue;
            };
            let origin = self
                .instance
                .at(part)
                .reader
                .origin(Via::Archive, attribute.line);
            for located in locate_each(dir, &argument(name)) {
                match &located {
                    Located::Exact(base) if name == "source_dir" => {
                        drop(view.look_beneath(&origin, base, None, &excludes, sense, None))
                    }
                    Located::Pattern(base, pattern) if name == "source_dir" => {
                        let beneath = Arc::new(PathPattern::glob(format!("{}/**", pattern.text())));
                        view.look_beneath(
                            &origin,
                            base,
                            Some(&beneath),
                            &Arc::from([]),
                            sense,
                            None,
                        );
                    }
                    _ => drop(view.look(&origin, &located, sense, None)),
                }
            }
        }
    }

    fn read_state(&self, known: Known, part: Part<'_>, line: u32, argument: Lookup<'_>) {
        let (walk, workspace) = (self.instance.walk, argument("workspace"));
        let (backend, config) = if known == Known::TfeOutputs {
            let workspaces = Value::map(Entries::from([("name".into(), workspace.clone())]));
            let config = Entries::from([
                ("organization".into(), argument("organization")),
                ("workspaces".into(), workspaces),
            ]);
            (Value::text("remote"), Value::map(config))
        } else {
            (argument("backend"), argument("config"))
        };
        let site = self.instance.at(part).reader.site(line);
        for backend in backend.alternatives().iter().filter_map(Value::as_exact) {
            let found = config
                .alternatives()
                .iter()
                .flat_map(|config| addresses(backend, config, Party::Reader(&workspace), walk.dir));
            let needs: Vec<Need> = found
                .map(|address| Need {
                    wanted: Wanted::State(address),
                    site: site.clone(),
                })
                .collect();
            walk.view.budget.spend(needs.len());
            walk.view.record().needs.extend(needs);
        }
    }
}
