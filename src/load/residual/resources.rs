//! Blocks that `count` and `for_each` repeat: resources, data sources and module calls.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::description::Role;
use super::expressions::Bindings;
use super::module::{Caller, Instance, Walk};
use super::programs::Program;
use super::term::{Node, Operation, Term};
use crate::eval::syntax::Name;
use crate::graph::{ScopeId, Via};
use crate::limits;
use crate::load::module::{Address, Definition};
use crate::load::sources::{Expected, FoundBy, Source};
use crate::load::view::Origin;
use crate::load::walk::{META_ARGUMENTS, StateReader};

/// The instances of a block.
pub(super) struct Repetition {
    form: Form,
    /// Each with its key, which is empty for a block that is not repeated. If there is none, one stands in for the
    /// checks that Terraform makes all the same.
    instances: Vec<(Name, Bindings)>,
    is_switched_off: bool,
}

#[derive(Clone, Copy)]
enum Form {
    Single,
    Count,
    ForEach,
    /// One instance stands for any number, by this term of `count` or `for_each`.
    Unknown(Term),
}

/// What a `module` block makes.
pub(super) enum Calls {
    Local(Repetition, Vec<Rc<Instance>>),
    /// A module that we cannot see, which is described as a resource is.
    Remote,
}

impl Walk<'_> {
    fn repetition(&self, instance: &Rc<Instance>, definition: &Definition<'_>) -> Repetition {
        let describer = self.describer;
        let terms = describer.terms;
        let argument = |name| {
            definition
                .attribute(name)
                .map(|written| self.term(instance, written, &[]))
        };
        let object = |name: &str, fields: &[(&str, Term)]| {
            let fields = fields
                .iter()
                .map(|(field, term)| (Name::from(*field), *term));
            vec![(Name::from(name), terms.mapping(fields.collect()))]
        };
        let each = |(key, value)| object("each", &[("key", key), ("value", value)]);
        let count = |index| object("count", &[("index", index)]);

        // An instance of this block is not one of another block or loop over the same collection.
        let own = |by| terms.tagged("instances in", vec![terms.text(&instance.address), by]);
        let (form, known, typical) = match (argument("for_each"), argument("count")) {
            (None, None) if let Some(written) = definition.enabled() => {
                let enabled = self.term(instance, written, &[]);
                (
                    Form::Unknown(terms.tagged("enabled", vec![enabled])),
                    None,
                    Vec::new(),
                )
            }
            (None, None) => (
                Form::Single,
                Some(vec![("".into(), Vec::new())]),
                Vec::new(),
            ),
            (Some(collection), None) => {
                // Terraform takes only a map or a set of strings here.
                let is_valid =
                    describer.entries(collection).is_some() || describer.is_set(collection);
                let keyed = |round: (Term, Term)| {
                    Some((terms.value(round.0)?.as_exact()?.into(), each(round)))
                };
                let rounds = describer.rounds(collection).filter(|_| is_valid);
                let known = rounds.and_then(|rounds| rounds.into_iter().map(keyed).collect());
                let form = if Option::<Vec<_>>::is_some(&known) {
                    Form::ForEach
                } else {
                    Form::Unknown(collection)
                };
                (
                    form,
                    known,
                    each(describer.typical_round(own(collection), 0)),
                )
            }
            (None, Some(number)) => {
                let known = terms
                    .text_of(number)
                    .and_then(|text| text.parse::<usize>().ok())
                    .filter(|n| *n <= limits::INSTANCES);
                let numbered =
                    |index: usize| (index.to_string().into(), count(describer.number(index)));
                let known = known.map(|number| (0..number).map(numbered).collect());
                let form = if known.is_some() {
                    Form::Count
                } else {
                    Form::Unknown(terms.tagged("count", vec![number]))
                };
                (form, known, count(terms.tagged("index", vec![own(number)])))
            }
            (Some(_), Some(_)) => (Form::Unknown(describer.give_up()), None, Vec::new()),
        };
        let is_switched_off = known.as_ref().is_some_and(Vec::is_empty);
        Repetition {
            form,
            instances: known
                .filter(|_| !is_switched_off)
                .unwrap_or_else(|| vec![("*".into(), typical)]),
            is_switched_off,
        }
    }

    /// What a reference to the whole block gives, from a term for each of its instances.
    fn whole_block(&self, repetition: &Repetition, mut all: Vec<Term>) -> Term {
        let terms = self.describer.terms;
        if repetition.is_switched_off {
            all.clear();
        }
        match repetition.form {
            Form::Single => all.first().copied().unwrap_or_else(|| terms.unique()),
            Form::Count => terms.sequence(all),
            Form::ForEach => terms.mapping(
                repetition
                    .instances
                    .iter()
                    .map(|(key, _)| key.clone())
                    .zip(all)
                    .collect(),
            ),
            Form::Unknown(by) => terms.tagged("instances", [by].into_iter().chain(all).collect()),
        }
    }

    /// `kind` is `resource`, `data` or `ephemeral`.
    pub(super) fn resource(
        &self,
        instance: &Rc<Instance>,
        address: &Address,
        kind: &str,
        [block_type, name]: [&str; 2],
    ) -> Option<Term> {
        let definitions = instance.module.resource(kind, block_type, name);
        let term = self.repeated_block(instance, address, &definitions)?;
        // Even a block with no instance makes `init` install its provider.
        let provider = block_type.split('_').next().unwrap_or_default();
        if provider != "terraform" {
            self.describer.mistake("needs provider", provider);
        }
        // To read a state changes nothing. What is done with its outputs may.
        if StateReader::of(kind, block_type).is_some() {
            self.describer
                .set_role(&instance.name_of(address), Role::Value);
        }
        Some(term)
    }

    fn repeated_block(
        &self,
        instance: &Rc<Instance>,
        address: &Address,
        definitions: &[Definition<'_>],
    ) -> Option<Term> {
        let site = definitions.first()?.base.site(0);
        let mut has_instances = false;
        let term = self.remember(instance, address, Role::Resource, site, || {
            let mut all = Vec::new();
            for definition in definitions {
                let repetition = self.repetition(instance, definition);
                has_instances |= !repetition.is_switched_off;
                let describe = |(key, bindings): &(Name, Bindings)| {
                    self.block_instance(
                        instance,
                        &format!("{}{address}[{key}]", instance.address),
                        definition,
                        bindings,
                    )
                };
                let describe_all = || repetition.instances.iter().map(describe).collect();
                let instances = match repetition.is_switched_off {
                    true => self.describer.without_instance(describe_all),
                    false => describe_all(),
                };
                all.push(self.whole_block(&repetition, instances));
            }
            self.only(address, all)
        });
        if !has_instances
            && self
                .describer
                .rounds(term)
                .is_some_and(|rounds| rounds.is_empty())
        {
            self.describer
                .set_role(&instance.name_of(address), Role::Value);
        }
        Some(term)
    }

    fn block_instance(
        &self,
        instance: &Rc<Instance>,
        address: &str,
        definition: &Definition<'_>,
        outer: &Bindings,
    ) -> Term {
        let describer = self.describer;
        let terms = describer.terms;
        let kind = definition.base.item.kind();
        // What a data source or a remote module reads may be what it waits for.
        let reads_what_it_awaits = kind != "resource";
        let mut bindings = outer.clone();
        bindings.push(("self".into(), terms.tagged("self", Vec::new())));

        let mut attributes = BTreeMap::new();
        for written in definition.attributes() {
            let attribute = written.attribute;
            let term =
                self.evaluate(
                    instance,
                    written.part,
                    &bindings,
                    |evaluation| match &*attribute.name {
                        "count" | "for_each" => None,
                        "depends_on" if reads_what_it_awaits => {
                            Some(evaluation.prerequisites(&attribute.value))
                        }
                        "depends_on" | "provider" | "providers" => {
                            Some(evaluation.address(&attribute.value))
                        }
                        _ => Some(evaluation.term(&attribute.value)),
                    },
                );
            attributes.extend(term.map(|term| (attribute.name.clone(), term)));
        }
        // Override files merge some blocks and replace others, so all of them count, and so does each one's layer.
        let mut blocks = Vec::new();
        for part in definition.parts() {
            for block in part.block().iter().flat_map(|block| &block.body.blocks) {
                let made = self.evaluate(instance, part, &bindings, |evaluation| {
                    evaluation.resource_block(block)
                });
                if part.file.is_override() {
                    // Even a `dynamic` block that makes none replaces those of its type.
                    let header = [&*part.file.name, &block.kind, block.label()];
                    let operands = header.into_iter().map(|word| terms.text(word)).chain(made);
                    blocks.push(terms.tagged("override", operands.collect()));
                } else {
                    blocks.extend(made);
                }
            }
        }
        let [command, working_dir] =
            ["program", "working_dir"].map(|name| attributes.get(name).copied());
        let mut operands = vec![
            terms.text(address),
            terms.mapping(attributes),
            terms.sequence(blocks),
        ];
        operands.extend(describer.files_handed_by(definition));
        if reads_what_it_awaits {
            operands.extend(self.awaited_by_callers(instance));
        }
        // Its program runs during the plan, and may read any of the root's files.
        if (kind, definition.base.item.label()) == ("data", "external") {
            operands.push(describer.path_from_outside());
            let program = Program {
                describer,
                view: self.root.run.view,
                dirs: &[self.root.run.dir],
                command: command.unwrap_or_else(|| terms.null()),
                working_dir,
            };
            if let Some(inputs) = self.root.inputs
                && program.may_read_inputs()
            {
                operands.push(inputs());
            }
        }
        let term = terms.add(Node::Residual(Operation::Resource, operands));
        match StateReader::of(kind, definition.base.item.label()) {
            Some(_) => describer.upstream(describer.hazard(term), definition.base.site(0)),
            None => term,
        }
    }

    /// What the `depends_on` of each call on the way to `instance` names.
    fn awaited_by_callers(&self, instance: &Instance) -> Vec<Term> {
        let Some(caller) = &instance.caller else {
            return Vec::new();
        };
        let Some(outer) = caller.instance.upgrade() else {
            return Vec::new();
        };
        let mut awaited = self.awaited_by_callers(&outer);
        let calls = outer.module.definitions("module", &caller.label);
        for written in calls.iter().filter_map(|call| call.attribute("depends_on")) {
            awaited.push(self.evaluate(&outer, written.part, &[], |evaluation| {
                evaluation.prerequisites(&written.attribute.value)
            }));
        }
        awaited
    }

    /// `None` when there is no such call, or it cannot be described.
    pub(super) fn calls(&self, instance: &Rc<Instance>, label: &str) -> Option<Rc<Calls>> {
        if let Some(known) = instance.calls.borrow().get(label) {
            if known.is_none() {
                self.describer.give_up();
            }
            return known.clone();
        }
        let definitions = instance.module.definitions("module", label);
        let definition = definitions.first()?;
        instance.calls.borrow_mut().insert(label.into(), None);
        self.check_override(instance, &Address::Call(label.into()));
        if definitions.len() > 1 {
            self.describer.give_up();
        }
        let mut calls = None;
        let name = format!("{}module.{label} call", instance.address);
        self.describer
            .define(&name, Role::Value, Some(definition.base.site(0)), || {
                let (made, settings) = self.make_calls(instance, label, definition);
                calls = Some(Rc::new(made));
                settings
            });
        if let Some(calls) = calls.as_ref().filter(|_| !instance.is_switched_off) {
            self.describer.set_role(&name, calls.role(definition));
        }
        instance
            .calls
            .borrow_mut()
            .insert(label.into(), calls.clone());
        calls
    }

    /// Also gives a term for what the call says beyond the values of variables.
    fn make_calls(
        &self,
        instance: &Rc<Instance>,
        label: &str,
        call: &Definition<'_>,
    ) -> (Calls, Term) {
        let describer = self.describer;
        let terms = describer.terms;
        let view = self.root.run.view;
        let Some(written) = call.attribute("source") else {
            return (Calls::Remote, describer.give_up());
        };
        let source = self.term(instance, written, &[]);
        let follower = Source {
            view,
            origin: &Origin::new(ScopeId::ROOT, Via::Module, written.site()),
            start: &instance.module.dir,
            written: &written.attribute.value,
            expected: Expected::Configuration,
        };
        let callees = follower.follow(&describer.approximate(source));
        let depth = instance.caller.as_ref().map_or(0, |caller| caller.depth) + 1;
        let module = match &callees.modules[..] {
            all if all.iter().all(|callee| callee.found_by == FoundBy::Url) => {
                // `init` fetches it even when it has no instance.
                let version = call
                    .attribute("version")
                    .map(|written| self.term(instance, written, &[]));
                return (
                    Calls::Remote,
                    terms.sequence([source].into_iter().chain(version).collect()),
                );
            }
            [only]
                if !callees.is_opaque
                    && terms.value(source).is_some()
                    && depth <= limits::NESTING =>
            {
                &only.opened.module
            }
            _ => return (Calls::Remote, describer.give_up()),
        };

        let repetition = self.repetition(instance, call);
        let mut settings = BTreeMap::new();
        for written in call.attributes() {
            let name = &written.attribute.name;
            if !META_ARGUMENTS.contains(&&**name) {
                if module.definitions("variable", name).is_empty() {
                    describer.mistake(
                        "undeclared",
                        &format!("{}module.{label}.var.{name}", instance.address),
                    );
                }
            } else if !matches!(&**name, "source" | "count" | "for_each") {
                // OpenTofu lets each instance pick its providers.
                let of_instance = |(_, bindings): &(Name, Bindings)| {
                    self.evaluate(instance, written.part, bindings, |evaluation| {
                        evaluation.meta_argument(written.attribute)
                    })
                };
                let each = repetition.instances.iter().map(of_instance);
                settings.insert(name.clone(), terms.sequence(each.collect()));
            }
        }
        let mut operands = vec![terms.mapping(settings)];
        for (part, block) in call.blocks() {
            operands.extend(self.evaluate(instance, part, &[], |evaluation| {
                evaluation.resource_block(block)
            }));
        }
        if let Form::Unknown(by) = repetition.form {
            operands.push(by);
        }
        let make = |(key, bindings): &(Name, Bindings)| {
            let key = match repetition.form {
                Form::Single => String::new(),
                Form::ForEach if !repetition.is_switched_off => format!("[{key:?}]"),
                _ => format!("[{key}]"),
            };
            let caller = Caller {
                instance: Rc::downgrade(instance),
                label: label.into(),
                bindings: bindings.clone(),
                depth,
            };
            let address = format!("{}module.{label}{key}.", instance.address);
            Instance::new(
                module.clone(),
                address,
                Some(caller),
                instance.is_switched_off || repetition.is_switched_off,
            )
        };
        describer.count_instances(repetition.instances.len());
        if describer.has_given_up() {
            return (Calls::Remote, terms.unique());
        }
        let instances = repetition.instances.iter().map(make).collect();
        (
            Calls::Local(repetition, instances),
            terms.sequence(operands),
        )
    }

    /// `None` unless the call is of a module that we cannot see.
    pub(super) fn remote_call(
        &self,
        instance: &Rc<Instance>,
        address: &Address,
        label: &str,
    ) -> Option<Term> {
        match *self.calls(instance, label)? {
            Calls::Remote => self.repeated_block(
                instance,
                address,
                &instance.module.definitions("module", label),
            ),
            Calls::Local(..) => None,
        }
    }

    /// Terraform checks the name of an output even when the call has no instance, or an unknown number of them.
    pub(super) fn check_output_of_instances(
        &self,
        instance: &Rc<Instance>,
        label: &str,
        output: &str,
    ) {
        if let Some(Calls::Local(repetition, instances)) = self.calls(instance, label).as_deref()
            && !matches!(repetition.form, Form::Single)
            && let Some(first) = instances.first()
            && first.module.definitions("output", output).is_empty()
        {
            let name = format!("{}module.{label}.{output}", instance.address);
            self.describer.mistake("undeclared", &name);
        }
    }

    /// `module.LABEL`, and 1 if `next`, the name that follows, has been taken as an output.
    pub(super) fn call_result(
        &self,
        instance: &Rc<Instance>,
        label: &str,
        next: Option<&str>,
    ) -> (Term, usize) {
        let terms = self.describer.terms;
        let calls = self.calls(instance, label);
        let (repetition, instances) = match calls.as_deref() {
            Some(Calls::Local(repetition, instances)) => (repetition, instances),
            _ => return (self.referred(instance, &Address::Call(label.into())), 0),
        };
        let output_of =
            |inner: &Rc<Instance>, name: &str| self.referred(inner, &Address::Output(name.into()));
        if let (Form::Single, [only], Some(output)) = (repetition.form, &instances[..], next) {
            return (output_of(only, output), 1);
        }
        let outputs_of = |inner: &Rc<Instance>| {
            let names = inner
                .module
                .parts_of("output")
                .map(|part| part.item.label());
            terms.mapping(
                names
                    .map(|name| (name.into(), output_of(inner, name)))
                    .collect(),
            )
        };
        (
            self.whole_block(repetition, instances.iter().map(outputs_of).collect()),
            0,
        )
    }
}

impl Calls {
    /// How the call itself can bear on a plan, beyond what its module makes.
    fn role(&self, call: &Definition<'_>) -> Role {
        let has = |name| call.attribute(name).is_some();
        match self {
            // It is described as a resource too, and this is only for when that has no instance.
            Self::Remote => Role::Check,
            Self::Local(..) if has("providers") => Role::Setting,
            // A reference to the call shows how many instances it has.
            Self::Local(repetition, _) if matches!(repetition.form, Form::Unknown(_)) => {
                Role::Resource
            }
            Self::Local(..) if has("depends_on") || has("version") || !call.blocks().is_empty() => {
                Role::Check
            }
            Self::Local(..) => Role::Value,
        }
    }
}
