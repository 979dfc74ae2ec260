//! The terms of a stack's files, as one deployment sees them.
//!
//! A component is described by its block. What its module loads is among the deployment's inputs.
//!
//! The roles say what a difference touches: [`Role::Resource`] that component, [`Role::Setting`] every component, and
//! [`Role::Check`] the deployment alone.

use std::cell::RefCell;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::files::{StackFiles, calls_module, component_address};
use crate::eval::syntax::{Attribute, Block, Name};
use crate::graph::ScopeId;
use crate::load::module::{Module, Part, Written};
use crate::load::paths::Reader;
use crate::load::residual::{Describer, Evaluation, Files, Names, Node, Operation, Role, Term};
use crate::load::view::View;
use crate::repo::Site;

/// The places in a stack's files from which it sees changes that its terms do not show.
#[derive(Default)]
pub(crate) struct Touched {
    /// The `source` arguments of components whose modules see one.
    pub(crate) sources: FxHashSet<Site>,
    /// The calls that look at a changed file, when there is no base to read it from.
    pub(crate) calls: FxHashSet<Site>,
}

/// Component files and deployment files each have a namespace of their own.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Components,
    Deployments,
}

pub(super) struct Stack<'a> {
    view: &'a View<'a>,
    files: &'a StackFiles,
    describer: &'a Describer<'a>,
    touched: &'a Touched,
    /// `None` leaves every variable unknown.
    deployment: Option<Part<'a>>,
    /// `None` while a name is being worked out.
    known: RefCell<FxHashMap<Name, Option<Term>>>,
}

impl<'a> Stack<'a> {
    pub(super) fn new(
        view: &'a View<'a>,
        files: &'a StackFiles,
        describer: &'a Describer<'a>,
        touched: &'a Touched,
        deployment: Option<Part<'a>>,
    ) -> Self {
        Self {
            view,
            files,
            describer,
            touched,
            deployment,
            known: RefCell::default(),
        }
    }

    pub(super) fn describe_components(&self) {
        for part in self.files.components.parts() {
            match (part.item.kind(), part.block()) {
                ("required_providers", _) => {}
                ("variable", _) => {
                    self.variable(part.item.label());
                }
                ("locals", Some(block)) => {
                    for local in &block.body.attributes {
                        self.local(Side::Components, &local.name);
                    }
                }
                (kind, Some(block)) if calls_module(kind) => {
                    self.component(&component_address(block));
                }
                _ => {
                    self.block(Side::Components, part);
                }
            }
        }
    }

    /// Deployments share their files, so only what this one takes up is described.
    ///
    /// `checks` are the conditions that its approval waits on.
    pub(super) fn describe_deployment(&self, deployment: Part<'_>, checks: &[&Attribute]) {
        let describer = self.describer;
        self.inputs(deployment);
        describer.define("deployment", Role::Setting, None, || {
            let mut arguments = BTreeMap::new();
            for attribute in deployment.block().iter().flat_map(|it| &it.body.attributes) {
                if !matches!(&*attribute.name, "inputs" | "deployment_group") {
                    let term = self.term(Side::Deployments, deployment.with(attribute));
                    arguments.insert(attribute.name.clone(), term);
                }
            }
            describer.terms.mapping(arguments)
        });

        // What the rules come to is compared apart, so only the locals in them count here.
        describer.define("approval", Role::Check, None, || {
            let mut locals = Vec::new();
            for reference in checks.iter().flat_map(|check| check.value.references()) {
                if let ("local", [name, ..]) = (&*reference.root, &reference.names[..]) {
                    locals.push(self.local(Side::Deployments, name));
                }
            }
            describer.terms.sequence(locals)
        });

        for part in self.files.deployments.parts_of("publish_output") {
            if names_deployment(part, deployment.item.label()) {
                self.block(Side::Deployments, part);
            }
        }
    }

    fn module(&self, side: Side) -> &'a Module {
        match side {
            Side::Components => &self.files.components,
            Side::Deployments => &self.files.deployments,
        }
    }

    fn remembered(
        &self,
        side: Side,
        name: &str,
        role: Role,
        site: Site,
        work: impl FnOnce() -> Term,
    ) -> Term {
        let describer = self.describer;
        let name = match side {
            Side::Components => Name::from(name),
            Side::Deployments => format!("deployments:{name}").into(),
        };
        match self.known.borrow().get(&name) {
            Some(Some(term)) => {
                describer.note_use(&name);
                return *term;
            }
            Some(None) => return describer.give_up(),
            None => {}
        }
        self.known.borrow_mut().insert(name.clone(), None);
        let term = describer.define(&name, role, Some(site), || describer.step(work));
        self.known.borrow_mut().insert(name, Some(term));
        term
    }

    fn evaluate<T>(
        &self,
        side: Side,
        part: Part<'_>,
        bindings: &[(Name, Term)],
        work: impl FnOnce(&mut Evaluation<'_>) -> T,
    ) -> T {
        let names = StackNames {
            stack: self,
            side,
            files: Files {
                describer: self.describer,
                reader: Reader {
                    view: self.view,
                    scope: ScopeId::ROOT,
                    start: part.site(0),
                    is_generated: false,
                    dir: self.files.dir(),
                },
            },
        };
        work(&mut Evaluation::new(self.describer, &names, bindings))
    }

    fn term(&self, side: Side, written: Written<'_>) -> Term {
        self.evaluate(side, written.part, &[], |evaluation| {
            evaluation.term(&written.attribute.value)
        })
    }

    /// Terraform refuses a name that is defined twice.
    fn only(&self, address: &str, all: Vec<Term>) -> Term {
        match all[..] {
            [only] => only,
            _ => {
                self.describer.mistake("repeated", address);
                self.describer.terms.tagged("repeated", all)
            }
        }
    }

    fn local(&self, side: Side, name: &str) -> Term {
        let address = format!("local.{name}");
        let definitions = self.module(side).local(name);
        let Some(first) = definitions.first() else {
            return self.describer.mistake("undeclared", &address);
        };
        self.remembered(side, &address, Role::Value, first.site(), || {
            let all = definitions.iter().map(|written| self.term(side, *written));
            self.only(&address, all.collect())
        })
    }

    fn inputs(&self, deployment: Part<'_>) -> Term {
        let (side, site) = (Side::Deployments, deployment.site(0));
        self.remembered(side, "inputs", Role::Check, site, || {
            match deployment
                .block()
                .and_then(|it| it.body.attribute("inputs"))
            {
                Some(inputs) => self.term(side, deployment.with(inputs)),
                None => self.describer.terms.mapping(BTreeMap::new()),
            }
        })
    }

    fn variable(&self, name: &str) -> Term {
        let (side, address) = (Side::Components, format!("var.{name}"));
        let definitions = self.files.components.definitions("variable", name);
        let Some(first) = definitions.first() else {
            return self.describer.mistake("undeclared", &address);
        };
        self.remembered(side, &address, Role::Value, first.base.site(0), || {
            let all = definitions
                .iter()
                .map(|declared| self.declared_variable(name, declared.base));
            self.only(&address, all.collect())
        })
    }

    fn declared_variable(&self, name: &str, part: Part<'_>) -> Term {
        let (side, describer) = (Side::Components, self.describer);
        let terms = describer.terms;
        let Some(body) = part.block().map(|block| &block.body) else {
            return describer.give_up();
        };
        let default = body
            .attribute("default")
            .map(|default| self.term(side, part.with(default)));
        let mut term = match self.deployment {
            Some(deployment) => describer.entry(
                self.inputs(deployment),
                &name.into(),
                &|given| default.map_or(given, |default| describer.or_if_null(given, default)),
                &|_| default.unwrap_or_else(|| describer.mistake("missing input", name)),
            ),
            None => terms.add(Node::Residual(Operation::Variable, vec![terms.text(name)])),
        };
        if let Some(written) = body.attribute("type") {
            term = self.evaluate(side, part, &[], |evaluation| {
                evaluation.convert(term, &written.value)
            });
        }

        // A validation refers to its variable, which is still being worked out.
        let itself = terms.mapping(BTreeMap::from([(name.into(), term)]));
        for validation in &body.blocks {
            if refers_to_another_variable(validation, name) {
                describer.give_up();
            }
            self.evaluate(side, part, &[("var".into(), itself)], |evaluation| {
                evaluation.check_condition(validation);
            });
        }
        for flag in &body.attributes {
            if !matches!(&*flag.name, "default" | "type" | "description") {
                let setting = [terms.text(&flag.name), self.term(side, part.with(flag))];
                term = terms.tagged("with setting", [&[term], &setting[..]].concat());
            }
        }
        term
    }

    /// `address` is such as `component.app`. The `removed` blocks for it are a part of it.
    fn component(&self, address: &str) -> Term {
        let side = Side::Components;
        let mut blocks = Vec::new();
        for part in self.files.components.parts() {
            if calls_module(part.item.kind())
                && let Some(block) = part.block()
                && component_address(block) == address
            {
                blocks.push((part, block));
            }
        }
        let Some((first, _)) = blocks.first() else {
            return self.describer.mistake("undeclared", address);
        };
        self.remembered(side, address, Role::Resource, first.site(0), || {
            let mut operands = vec![self.describer.terms.text(address)];
            for (part, block) in &blocks {
                let instances = self.instances(side, *part, block);
                let source = block.body.attribute("source");
                let is_touched =
                    source.is_some_and(|it| self.touched.sources.contains(&part.site(it.line)));
                if is_touched && !instances.is_empty() {
                    operands.push(self.describer.terms.unique());
                }
                operands.extend(instances);
            }
            let node = Node::Residual(Operation::Resource, operands);
            self.describer.terms.add(node)
        })
    }

    /// Any other block, such as a `provider`, an `output` or an `identity_token`.
    fn block(&self, side: Side, part: Part<'_>) -> Term {
        let terms = self.describer.terms;
        let kind = part.item.kind();
        let role = match (side, kind) {
            (_, "output" | "publish_output") => Role::Check,
            (Side::Deployments, _) | (_, "provider") => Role::Value,
            (Side::Components, _) => Role::Setting,
        };
        let address = [&[Name::from(kind)], labels_of(part)].concat().join(".");
        self.remembered(side, &address, role, part.site(0), || {
            let mut operands = vec![terms.text(&address)];
            let of_kind = self.module(side).parts_of(kind);
            for namesake in of_kind.filter(|other| labels_of(*other) == labels_of(part)) {
                match namesake.block() {
                    Some(block) => operands.extend(self.instances(side, namesake, block)),
                    None => operands.extend(self.as_attribute(side, namesake)),
                }
            }
            if kind == "provider" {
                operands.extend(self.requirements_of(part.item.label()));
            }
            terms.add(Node::Residual(Operation::Resource, operands))
        })
    }

    /// JSON syntax gives the blocks whose labels it cannot count as one attribute.
    fn as_attribute(&self, side: Side, part: Part<'_>) -> Option<Term> {
        let attribute = part.item.parsed().body.attributes.first()?;
        Some(self.term(side, part.with(attribute)))
    }

    fn requirements_of(&self, provider: &str) -> Vec<Term> {
        let side = Side::Components;
        let requirement = |part: Part<'_>| match part.block() {
            Some(block) => Some(self.term(side, part.with(block.body.attribute(provider)?))),
            None => self.as_attribute(side, part),
        };
        let parts = self.files.components.parts_of("required_providers");
        parts.filter_map(requirement).collect()
    }

    /// A term for each instance of `block`. One stands for all when their number is not known.
    fn instances(&self, side: Side, part: Part<'_>, block: &Block) -> Vec<Term> {
        let describer = self.describer;
        let terms = describer.terms;
        let Some(for_each) = block.body.attribute("for_each") else {
            return vec![self.instance(side, part, block, &[])];
        };
        let collection = self.term(side, part.with(for_each));
        let instance = |(key, value): (Term, Term)| {
            let each = BTreeMap::from([("key".into(), key), ("value".into(), value)]);
            let bindings = [("each".into(), terms.mapping(each))];
            terms.sequence(vec![key, self.instance(side, part, block, &bindings)])
        };
        let typical = describer.typical_round(collection, 0);
        match describer.rounds(collection) {
            Some(rounds) if rounds.is_empty() => {
                // Its references still say which components it comes after.
                describer.apart(|| instance(typical));
                Vec::new()
            }
            Some(rounds) => rounds.into_iter().map(instance).collect(),
            None => vec![instance(typical)],
        }
    }

    fn instance(
        &self,
        side: Side,
        part: Part<'_>,
        block: &Block,
        bindings: &[(Name, Term)],
    ) -> Term {
        let terms = self.describer.terms;
        self.evaluate(side, part, bindings, |evaluation| {
            let mut arguments = BTreeMap::new();
            for attribute in &block.body.attributes {
                let term = match &*attribute.name {
                    "for_each" => continue,
                    "from" => evaluation.address(&attribute.value),
                    "type" => self.describer.type_term(&attribute.value),
                    _ => evaluation.term(&attribute.value),
                };
                arguments.insert(attribute.name.clone(), term);
            }
            let mut operands = vec![terms.text(&block.kind), terms.mapping(arguments)];
            for nested in &block.body.blocks {
                operands.extend(evaluation.resource_block(nested));
            }
            terms.tagged("instance", operands)
        })
    }
}

fn refers_to_another_variable(validation: &Block, own_name: &str) -> bool {
    let attributes = validation.body.attributes.iter();
    let mut references = attributes.flat_map(|attribute| attribute.value.references());
    references.any(|reference| {
        &*reference.root == "var"
            && reference
                .names
                .first()
                .is_none_or(|name| &**name != own_name)
    })
}

fn labels_of(part: Part<'_>) -> &[Name] {
    part.block().map_or(&[], |block| &block.labels)
}

fn names_deployment(part: Part<'_>, deployment: &str) -> bool {
    let mut is_named = false;
    part.item.parsed().body.walk_attributes(&mut |attribute| {
        is_named |= attribute.value.references().iter().any(|reference| {
            let name = reference.names.first();
            &*reference.root == "deployment" && name.is_none_or(|name| &**name == deployment)
        });
    });
    is_named
}

struct StackNames<'a> {
    stack: &'a Stack<'a>,
    side: Side,
    files: Files<'a>,
}

impl Names for StackNames<'_> {
    fn lookup(&self, root: &str, names: &[&str]) -> (Term, usize) {
        let (stack, side) = (self.stack, self.side);
        match (root, names) {
            ("var", [name, ..]) if side == Side::Components => (stack.variable(name), 1),
            ("local", [name, ..]) => (stack.local(side, name), 1),
            ("component" | "stack", [label, ..]) => {
                (stack.component(&format!("{root}.{label}")), 1)
            }
            _ => {
                let terms = stack.describer.terms;
                let mut operands = vec![terms.text(root)];
                // What a deployment gives back is known only once it is applied.
                if root != "deployment" {
                    for part in stack.module(side).parts_of(root) {
                        let mut labels = labels_of(part).iter().zip(names);
                        if labels.all(|(label, name)| &**label == *name) {
                            operands.push(stack.block(side, part));
                        }
                    }
                }
                let node = Node::Residual(Operation::Outside("blocks"), operands);
                (terms.add(node), 0)
            }
        }
    }

    fn call(&self, name: &str, arguments: &[Term], line: u32) -> Option<Term> {
        let site = self.files.reader.site(line);
        if self.stack.touched.calls.contains(&site) {
            return Some(self.stack.describer.terms.unique());
        }
        self.files.call(name, arguments, line)
    }
}
