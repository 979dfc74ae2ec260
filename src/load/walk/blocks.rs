//! What resources, data sources, providers and outputs read, and which paths they are given.

use std::borrow::Cow;

use super::archive::archive_sources;
use super::instance::Instance;
use super::remote_state::{StateReader, read_state};
use super::repetition::{dynamic_instances, iterator_name};
use super::validation::{validate, validate_block};
use crate::eval::Value;
use crate::eval::syntax::{Block, Name};
use crate::graph::Via;
use crate::load::facts::{Facts, Symbol, Symbols};

use crate::load::candidates::{Candidate, CandidateFinder};
use crate::load::module::{Definition, Lookup, Outcome, Part, Written};
use crate::load::paths::PathArguments;
use crate::load::role::is_never_read;
use crate::load::view::Origin;
use crate::repo::Site;

/// What becomes of a module's outputs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outputs {
    /// The root's go to whatever runs after it, so a path in them counts as read.
    LeaveTerraform,
    GoToCaller,
}

/// What the arguments of a block are for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// Something that we know nothing about gets them, and may open any path in them.
    HandedOver,
    /// We know what becomes of them, so only the files that evaluating them reads count.
    Understood,
}

/// The blocks of one module instance.
#[derive(Clone)]
pub(super) struct Blocks<'a> {
    instance: &'a Instance<'a>,
    /// The names that may hold a path. An expression that has none of them and no path of its own is skipped.
    path_holders: Cow<'a, Symbols>,
}

impl<'a> Blocks<'a> {
    pub(super) fn new(instance: &'a Instance<'a>, path_holders: &'a Symbols) -> Self {
        Self {
            instance,
            path_holders: Cow::Borrowed(path_holders),
        }
    }

    fn takes_shortcuts(&self) -> bool {
        self.instance.run.view.takes_shortcuts()
    }

    /// Visits every block but the module calls. Gives whether an output may hold a path.
    pub(super) fn visit_all(&self, outputs: Outputs) -> bool {
        let module = self.instance.module;
        self.visit_locals();
        let mut outputs_hold_path = false;
        for part in module.parts() {
            self.show_to_observer(part);
            // An override may bring a path into a block that has none.
            let may_matter = module.has_overrides() || self.must_visit(part);
            if !may_matter || part.item.is_of_kind("module") {
                continue;
            }
            for definition in module.definitions_from(part) {
                if definition.parts().any(|part| self.must_visit(part)) {
                    self.visit_or_repeat(&definition, outputs);
                    outputs_hold_path |=
                        outputs == Outputs::GoToCaller && part.item.is_of_kind("output");
                }
            }
        }
        outputs_hold_path
    }

    /// Uses the outcome of an earlier visit to the same block, from whichever root, if one fits.
    fn visit_or_repeat(&self, definition: &Definition<'_>, outputs: Outputs) {
        if !self.is_repeatable(definition) {
            return self.visit_definition(definition, outputs);
        }
        let (part, budget) = (definition.base, self.instance.run.view.budget);
        let is_in_root = outputs == Outputs::LeaveTerraform;
        let references = part.facts().references.iter().copied();
        let path_holders = references.filter(|name| self.path_holders.contains(name));
        let fits = |earlier: &&Outcome| {
            earlier.is_in_root == is_in_root
                && earlier
                    .path_holders
                    .iter()
                    .copied()
                    .eq(path_holders.clone())
                && earlier
                    .lookups
                    .iter()
                    .all(|lookup| self.gives_the_same(lookup))
                && budget.has_room_for(earlier.steps)
        };
        if let Some(earlier) = part.outcomes().iter().find(fits) {
            budget.spend(earlier.steps);
            for (line, candidate) in &earlier.candidates {
                self.note_candidate(part.site(*line), candidate);
            }
        } else if part.outcomes().wants_another() {
            let outcome = Outcome {
                is_in_root,
                path_holders: path_holders.collect(),
                ..Outcome::default()
            };
            let visit = || self.visit_definition(definition, outputs);
            if let Some(outcome) = self.instance.tracer.trace(outcome, budget, visit) {
                part.outcomes().add(outcome);
            }
        } else {
            self.visit_definition(definition, outputs);
        }
    }

    /// Whether the block, as it is written in one file, yields nothing but text that may be a path.
    fn is_repeatable(&self, definition: &Definition<'_>) -> bool {
        let part = definition.base;
        let generated = part.file.generated.as_ref();
        !self.path_holders.contains(&Symbol::EVERY_NAME)
            && definition.parts().count() == 1
            && !part.facts().may_read
            && !is_modelled(part)
            && !is_local_file(part)
            && generated.is_none_or(|generated| generated.loss.is_none())
    }

    fn gives_the_same(&self, lookup: &Lookup) -> bool {
        let names: Vec<&str> = lookup.names.iter().map(|name| &**name).collect();
        let found = self.instance.lookup(&lookup.root, &names);
        found.is_some_and(|(value, _)| value == lookup.value)
    }

    fn must_visit(&self, part: Part<'_>) -> bool {
        part.facts().matters(&self.path_holders) || is_modelled(part)
    }

    fn visit_locals(&self) {
        let module = self.instance.module;
        if self.takes_shortcuts() {
            for name in module.references().reading_locals() {
                self.instance.local(name);
            }
            return;
        }
        for block in module.parts_of("locals").filter_map(Part::block) {
            for local in &block.body.attributes {
                self.instance.local(&local.name);
            }
        }
    }

    fn show_to_observer(&self, part: Part<'_>) {
        let Some(observer) = self.instance.run.observer else {
            return;
        };
        if observer.wants(part.item.kind(), part.item.label()) {
            for definition in self.instance.module.definitions_from(part) {
                observer.observe(self.instance, &definition);
            }
        }
    }

    fn visit_definition(&self, definition: &Definition<'_>, outputs: Outputs) {
        self.note_broken_parts(definition);
        match definition.base.item.kind() {
            "locals" => {}
            "variable" | "terraform" => {
                self.visit_nested_blocks(definition, &[], Purpose::Understood)
            }
            "output" if outputs == Outputs::GoToCaller => {
                self.visit_instance(definition, &[], Purpose::Understood);
            }
            "output" => {
                self.visit_instance(definition, &[], Purpose::HandedOver);
                self.note_typed_output(definition);
            }
            _ => self.visit_instances(definition),
        }
    }

    /// The `lifecycle` block of a module call may read files.
    pub(super) fn visit_blocks_of_call(&self, call: &Definition<'_>) {
        self.visit_nested_blocks(call, &[], Purpose::Understood);
    }

    pub(super) fn note_broken_parts(&self, definition: &Definition<'_>) {
        for part in definition.parts().filter(|part| part.is_broken()) {
            self.instance.tracer.give_up();
            let own_dir = &self.instance.module.dir;
            let evaluate = |expr: &_| self.instance.evaluate_in(part, expr, &[]);
            self.instance
                .reader(part)
                .note_broken_item(part.item, own_dir, evaluate);
        }
    }

    /// The type may add defaults to the value.
    fn note_typed_output(&self, output: &Definition<'_>) {
        if let (Some(_), Some(written)) = (output.attribute("type"), output.attribute("value")) {
            self.note_paths(written, &self.instance.output(output.base.item.label()));
        }
    }

    fn visit_instances(&self, definition: &Definition<'_>) {
        let mut instances = self.instance.instances(definition);
        if instances.is_empty() {
            for part in definition.parts() {
                validate(self.instance, part);
            }
        }
        if instances.len() > 1 && self.takes_shortcuts() && !depends_on_instance(definition) {
            instances.truncate(1);
        }
        let blocks = self.within_loop("each", definition.attribute("for_each"));
        let part = definition.base;
        let state_reader = StateReader::of(part.item.kind(), part.item.label());
        let purpose = if is_archive(part) || state_reader.is_some() {
            Purpose::Understood
        } else {
            Purpose::HandedOver
        };
        for bindings in &instances {
            blocks.visit_instance(definition, bindings, purpose);
            let argument = |name: &str| self.instance.argument(definition, name, bindings);
            if let Some(working_dir) = definition.attribute("working_dir") {
                self.note_command_elsewhere(working_dir.site(), &argument);
            }
            // Such a file is most often one that the run itself writes, so its unknown path is not reported.
            if is_local_file(part)
                && argument("filename")
                    .alternatives()
                    .contains(&Value::Unknown)
            {
                let origin = self.instance.origin(Via::Read, part.site(0));
                self.instance.run.view.take_in_own_files(&origin);
            }
            if is_archive(part) {
                archive_sources(self.instance, definition, bindings);
            }
            if let Some(reader) = state_reader {
                read_state(self.instance, reader, part.site(0), &argument);
            }
        }
    }

    /// These blocks inside a loop over `collection`, whose iterator holds a path if the collection may.
    fn within_loop(&self, iterator: &str, collection: Option<Written<'_>>) -> Self {
        let mut inner = self.clone();
        if collection.is_some_and(|written| self.matters(written)) {
            inner.path_holders.to_mut().insert(Symbol::bound(iterator));
        }
        inner
    }

    fn matters(&self, written: Written<'_>) -> bool {
        Facts::of_attribute(written.attribute).matters(&self.path_holders)
    }

    fn visit_instance(
        &self,
        definition: &Definition<'_>,
        bindings: &[(Name, Value)],
        purpose: Purpose,
    ) {
        for written in definition.attributes() {
            let is_type =
                definition.base.item.kind() == "output" && &*written.attribute.name == "type";
            if !is_type && !matches!(&*written.attribute.name, "for_each" | "count") {
                self.visit_attribute(written, bindings, purpose);
            }
        }
        self.visit_nested_blocks(definition, bindings, purpose);
    }

    fn visit_nested_blocks(
        &self,
        definition: &Definition<'_>,
        bindings: &[(Name, Value)],
        purpose: Purpose,
    ) {
        for (part, block) in definition.blocks() {
            self.visit_nested_block(part, block, bindings, purpose);
        }
    }

    fn visit_nested_block(
        &self,
        part: Part<'_>,
        block: &Block,
        bindings: &[(Name, Value)],
        outer: Purpose,
    ) {
        if &*block.kind == "dynamic" {
            return self.visit_dynamic_block(part, block, bindings, outer);
        }
        let argument = |name: &str| match block.body.attribute(name) {
            Some(attribute) => self.instance.evaluate(part.with(attribute), bindings),
            None => Value::Null,
        };
        // A `check` block may hold a data source.
        let state_reader = StateReader::of(&block.kind, block.label());
        if let Some(reader) = state_reader {
            self.instance.tracer.give_up();
            read_state(self.instance, reader, part.site(block.line), &argument);
        }
        if &*block.kind == "provisioner" && block.body.attribute("working_dir").is_some() {
            self.note_command_elsewhere(part.site(block.line), &argument);
        }
        let purpose = match &*block.kind {
            _ if state_reader.is_some() => Purpose::Understood,
            "lifecycle" => Purpose::Understood,
            // OpenTofu may run a program to get the key.
            "encryption" => Purpose::HandedOver,
            _ => outer,
        };
        for attribute in &block.body.attributes {
            self.visit_attribute(part.with(attribute), bindings, purpose);
        }
        for inner in &block.body.blocks {
            self.visit_nested_block(part, inner, bindings, purpose);
        }
    }

    fn visit_dynamic_block(
        &self,
        part: Part<'_>,
        block: &Block,
        bindings: &[(Name, Value)],
        purpose: Purpose,
    ) {
        let for_each = block
            .body
            .attribute("for_each")
            .map(|attribute| part.with(attribute));
        let inner = self.within_loop(&iterator_name(block), for_each);
        let mut matters = false;
        block
            .body
            .walk_attributes(&mut |attribute| matters |= inner.matters(part.with(attribute)));
        let Some(for_each) = for_each else { return };
        if !matters {
            return;
        }
        let collection = self.instance.evaluate(for_each, bindings);
        let instances = dynamic_instances(block, &collection, bindings);
        if instances.is_empty() {
            let unbound: Vec<Name> = bindings.iter().map(|(name, _)| name.clone()).collect();
            validate_block(self.instance, part, block, &unbound);
        }
        for (bindings, _) in instances {
            if !self.instance.run.view.budget.spend(4) {
                return;
            }
            for content in block.body.blocks("content") {
                inner.visit_nested_block(part, content, &bindings, purpose);
            }
        }
    }

    fn visit_attribute(&self, written: Written<'_>, bindings: &[(Name, Value)], purpose: Purpose) {
        let facts = Facts::of_attribute(written.attribute);
        let purpose = if is_never_read(&written.attribute.name) {
            Purpose::Understood
        } else {
            purpose
        };
        match purpose {
            Purpose::HandedOver if facts.matters(&self.path_holders) => {
                self.note_paths(written, &self.instance.evaluate(written, bindings));
            }
            Purpose::Understood if facts.may_read || !self.takes_shortcuts() => {
                self.instance.evaluate(written, bindings);
            }
            Purpose::HandedOver | Purpose::Understood => {}
        }
    }

    pub(super) fn note_paths(&self, written: Written<'_>, value: &Value) {
        let (tracer, budget) = (&self.instance.tracer, self.instance.run.view.budget);
        let found = &mut |candidate| {
            tracer.aside(budget, || self.note_candidate(written.site(), &candidate));
            tracer.add_candidate(written.attribute.line, candidate);
        };
        CandidateFinder { budget, found }.in_argument(&written.attribute.name, value);
    }

    fn note_candidate(&self, site: Site, candidate: &Candidate) {
        self.paths(&self.instance.origin(Via::Argument, site))
            .note_candidate(candidate);
    }

    fn paths<'p>(&'p self, origin: &'p Origin) -> PathArguments<'p> {
        PathArguments {
            view: self.instance.run.view,
            origin,
            dir: self.instance.run.dir,
            own_dir: &self.instance.module.dir,
        }
    }

    /// The words of a command start from its `working_dir`.
    fn note_command_elsewhere(&self, site: Site, argument: &dyn Fn(&str) -> Value) {
        self.instance.tracer.give_up();
        let origin = self.instance.origin(Via::Argument, site);
        let paths = self.paths(&origin);
        for name in ["command", "program", "interpreter"] {
            paths.note_command_in(&argument("working_dir"), &argument(name));
        }
    }
}

fn is_local_file(part: Part<'_>) -> bool {
    part.item.kind() == "data" && matches!(part.item.label(), "local_file" | "local_sensitive_file")
}

fn is_archive(part: Part<'_>) -> bool {
    matches!(part.item.kind(), "data" | "resource" | "ephemeral")
        && part.item.label() == "archive_file"
}

/// Whether the block reads files or state by its type, whatever its expressions are.
fn is_modelled(part: Part<'_>) -> bool {
    match part.item.kind() {
        // It may hold a data source.
        "check" => true,
        kind @ ("data" | "resource" | "ephemeral") => {
            is_archive(part) || StateReader::of(kind, part.item.label()).is_some()
        }
        _ => false,
    }
}

/// Whether the instances of a block can differ.
pub(super) fn depends_on_instance(definition: &Definition<'_>) -> bool {
    let loop_names = [Symbol::bound("each"), Symbol::bound("count")];
    definition.parts().any(|part| {
        part.is_broken()
            || Facts::of_item(part.item)
                .bound_names
                .iter()
                .any(|name| loop_names.contains(name))
    })
}
