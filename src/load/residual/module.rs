//! What names mean in each instance of each module that a root calls.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::blocks::{condition_refers_to, is_condition};
use super::describer::Describer;
use super::description::Role;
use super::expressions::{Bindings, Evaluation, Names};
use super::files::Files;
use super::resources::Calls;
use super::root_variables::Given;
use super::term::{Node, Operation, Term};
use crate::eval::syntax::{Name, Step};
use crate::graph::ScopeId;
use crate::load::location::absolute;
use crate::load::module::{Address, Definition, Module, Part, Written};
use crate::load::paths::Reader;
use crate::load::pipeline::WORKSPACE_VARIABLE;
use crate::load::variables::RootVariables;
use crate::load::walk::{Run, StartedIn};
use crate::repo::Site;

/// A module that Terraform starts in.
pub(crate) struct RootModule<'a> {
    pub(crate) run: Run<'a>,
    pub(crate) module: &'a Arc<Module>,
    pub(crate) variables: &'a RootVariables<'a>,
    pub(crate) inputs: Option<Inputs<'a>>,
}

/// Gives what a wrapper passes as `TF_VAR_` variables, and notes that use. It is worked out when it is first asked for.
pub(crate) type Inputs<'a> = &'a dyn Fn() -> Term;

#[derive(Clone, Copy)]
pub(super) struct Walk<'a> {
    pub(super) describer: &'a Describer<'a>,
    pub(super) root: &'a RootModule<'a>,
}

pub(super) struct Instance {
    pub(super) module: Arc<Module>,
    /// Such as `module.network["east"].`, or nothing for the root.
    pub(super) address: String,
    pub(super) caller: Option<Caller>,
    /// Its call has no instance. Terraform still loads the module and checks its text.
    pub(super) is_switched_off: bool,
    /// Each with its name in the description. `None` while it is being worked out.
    terms: RefCell<FxHashMap<Address, Option<(Name, Term)>>>,
    has_settings: Cell<bool>,
    pub(super) calls: RefCell<FxHashMap<Name, Option<Rc<Calls>>>>,
}

/// The instance of a `module` block that makes a module instance.
pub(super) struct Caller {
    pub(super) instance: std::rc::Weak<Instance>,
    pub(super) label: Name,
    pub(super) bindings: Bindings,
    pub(super) depth: usize,
}

impl RootModule<'_> {
    pub(crate) fn describe(&self, describer: &Describer<'_>) {
        // Terraform refuses `-var` for a variable that is not declared.
        for name in self.variables.option_names() {
            if self.module.definitions("variable", name).is_empty() {
                describer.mistake("undeclared", &format!("var.{name}"));
            }
        }
        describer.enter_module(Walk {
            describer,
            root: self,
        });
    }
}

impl Instance {
    pub(super) fn new(
        module: Arc<Module>,
        address: String,
        caller: Option<Caller>,
        is_switched_off: bool,
    ) -> Rc<Self> {
        Rc::new(Self {
            module,
            address,
            caller,
            is_switched_off,
            terms: RefCell::default(),
            has_settings: Cell::new(false),
            calls: RefCell::default(),
        })
    }

    /// Whether it is the same instance of the same directory, at another commit.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.address == other.address
            && self.module.dir == other.module.dir
            && self.is_switched_off == other.is_switched_off
    }

    /// The names that have been asked for so far.
    pub(super) fn described(&self) -> Vec<Address> {
        self.terms.borrow().keys().cloned().collect()
    }

    /// The labels of the calls that have been followed so far.
    pub(super) fn called(&self) -> Vec<Name> {
        self.calls.borrow().keys().cloned().collect()
    }

    /// What the description calls `address`.
    pub(super) fn name_of(&self, address: &Address) -> Name {
        format!("{}{address}", self.address).into()
    }
}

impl Walk<'_> {
    pub(super) fn root_instance(&self) -> Rc<Instance> {
        Instance::new(self.root.module.clone(), String::new(), None, false)
    }

    pub(super) fn describe_whole(&self) {
        self.describe_instance(&self.root_instance());
    }

    /// Terraform evaluates everything in a module, whether or not it is used.
    pub(super) fn describe_instance(&self, instance: &Rc<Instance>) {
        if !instance.module.parses() {
            self.describer.give_up();
        }
        for address in instance.module.defined().chain([&Address::Settings]) {
            if self.describer.has_given_up() {
                return;
            }
            self.describe(instance, address);
            if let Address::Call(label) = address
                && let Some(Calls::Local(_, instances)) = self.calls(instance, label).as_deref()
            {
                for inner in instances {
                    self.describe_instance(inner);
                }
            }
        }
    }

    /// `None` when the module does not define `address`, and for what has no term of its own: the settings, and the
    /// call of a local module.
    pub(super) fn describe(&self, instance: &Rc<Instance>, address: &Address) -> Option<Term> {
        match instance.terms.borrow().get(address) {
            Some(Some((name, term))) => {
                self.describer.note_use(name);
                return Some(*term);
            }
            // Either Terraform refuses this cycle, or we have worked out more of a module than was asked for.
            Some(None) => return Some(self.describer.give_up()),
            None => {}
        }
        match address {
            Address::Variable(name) => self.variable(instance, address, name),
            Address::Local(name) => self.local(instance, address, name),
            Address::Output(name) => self.output(instance, address, name),
            Address::Call(label) => self.remote_call(instance, address, label),
            Address::Resource {
                kind,
                block_type,
                name,
            } => self.resource(instance, address, kind, [block_type, name]),
            Address::Settings => {
                self.describe_settings(instance);
                None
            }
        }
    }

    /// The term of a reference to `address`.
    pub(super) fn referred(&self, instance: &Rc<Instance>, address: &Address) -> Term {
        let undeclared = || match address {
            // The mistake is the caller's.
            Address::Output(_) => self
                .describer
                .mistake("undeclared", &instance.name_of(address)),
            _ => self.describer.mistake("undeclared", &address.to_string()),
        };
        self.describe(instance, address).unwrap_or_else(undeclared)
    }

    /// Whether `address` has been described, and has instances that a plan can change.
    pub(super) fn is_resource(&self, instance: &Instance, address: &Address) -> bool {
        let description = self.describer.description.borrow();
        let named = description.names.get(&instance.name_of(address));
        named.is_some_and(|named| named.role == Role::Resource)
    }

    fn describe_settings(&self, instance: &Rc<Instance>) {
        if instance.has_settings.replace(true) {
            return;
        }
        for part in instance.module.parts() {
            if Address::is_setting(part.item.kind()) {
                self.describe_setting(instance, part);
            }
        }
        self.describe_tools(instance);
    }

    /// Terraform passes over `.tofu` files, so it matters which tool loads each block.
    fn describe_tools(&self, instance: &Instance) {
        let module = &instance.module;
        let is_tofu = |part: &Part<'_>| part.file.is_tofu();
        let Some(first) = module.parts().find(is_tofu) else {
            return;
        };
        let terms = self.describer.terms;
        let name = format!("{}blocks for one tool", instance.address);
        if module.parts().all(|part| is_tofu(&part)) {
            let site = Some(first.site(0));
            self.describer
                .define(&name, Role::Setting, site, || terms.text("all"));
            return;
        }
        for part in module
            .parts()
            .filter(|part| is_tofu(part) || module.has_tofu_twin(part.file))
        {
            let operands = vec![
                terms.text(&part.file.name),
                terms.text(&format!("{:?}", part.item.meaning())),
            ];
            self.describer
                .define(&name, Role::Setting, Some(part.site(0)), || {
                    terms.sequence(operands)
                });
        }
    }

    /// Works out the term of `address`, which has none yet, and remembers it.
    pub(super) fn remember(
        &self,
        instance: &Instance,
        address: &Address,
        role: Role,
        site: Site,
        work: impl FnOnce() -> Term,
    ) -> Term {
        let name = instance.name_of(address);
        self.check_override(instance, address);
        instance.terms.borrow_mut().insert(address.clone(), None);
        let term = self.define(instance, &name, role, site, work);
        instance
            .terms
            .borrow_mut()
            .insert(address.clone(), Some((name, term)));
        term
    }

    fn define(
        &self,
        instance: &Instance,
        name: &str,
        role: Role,
        site: Site,
        work: impl FnOnce() -> Term,
    ) -> Term {
        let describer = self.describer;
        if instance.is_switched_off {
            let validated = || describer.without_instance(|| describer.step(work));
            return describer.define(name, Role::Value, Some(site), validated);
        }
        describer.define(name, role, Some(site), || describer.step(work))
    }

    pub(super) fn check_override(&self, instance: &Instance, address: &Address) {
        if instance.module.is_only_in_overrides(address) {
            self.describer
                .mistake("nothing to override", &instance.name_of(address));
        }
    }

    /// The one of `all`. Terraform refuses a name that is defined twice, unless each is for another tool.
    pub(super) fn only(&self, address: &Address, all: Vec<Term>) -> Term {
        match all[..] {
            [only] => only,
            _ => {
                self.describer
                    .mistake("repeated", &format!("{address} {}", all.len()));
                self.describer.terms.tagged("repeated", all)
            }
        }
    }

    pub(super) fn evaluate<T>(
        &self,
        instance: &Rc<Instance>,
        part: Part<'_>,
        bindings: &[(Name, Term)],
        work: impl FnOnce(&mut Evaluation<'_>) -> T,
    ) -> T {
        let names = InstanceNames {
            walk: self,
            instance,
            files: Files {
                describer: self.describer,
                reader: Reader {
                    view: self.root.run.view,
                    scope: ScopeId::ROOT,
                    start: part.site(0),
                    is_generated: part.file.generated.is_some(),
                    dir: self.root.run.dir,
                },
            },
        };
        work(&mut Evaluation::new(self.describer, &names, bindings))
    }

    pub(super) fn term(
        &self,
        instance: &Rc<Instance>,
        written: Written<'_>,
        bindings: &[(Name, Term)],
    ) -> Term {
        self.evaluate(instance, written.part, bindings, |evaluation| {
            evaluation.term(&written.attribute.value)
        })
    }

    fn local(&self, instance: &Rc<Instance>, address: &Address, name: &str) -> Option<Term> {
        let definitions = instance.module.local(name);
        let site = definitions.first()?.site();
        Some(self.remember(instance, address, Role::Value, site, || {
            let all = definitions
                .iter()
                .map(|written| self.term(instance, *written, &[]));
            self.only(address, all.collect())
        }))
    }

    fn variable(&self, instance: &Rc<Instance>, address: &Address, name: &str) -> Option<Term> {
        let definitions = instance.module.definitions("variable", name);
        let site = definitions.first()?.base.site(0);
        let term = self.remember(instance, address, Role::Value, site.clone(), || {
            let all = definitions
                .iter()
                .map(|declared| self.declared_variable(instance, name, declared));
            self.only(address, all.collect())
        });

        // A validation refers to its variable, so it comes after that has its term.
        let blocks: Vec<_> = definitions.iter().flat_map(Definition::blocks).collect();
        if !blocks.is_empty() {
            let name = format!("{} validation", instance.name_of(address));
            self.define(instance, &name, Role::Value, site, || {
                for (part, block) in blocks {
                    if is_condition(block) {
                        if !condition_refers_to(block, address) {
                            self.describer.mistake("validates nothing", &name);
                        }
                        self.evaluate(instance, part, &[], |evaluation| {
                            evaluation.check_condition(block)
                        });
                    } else {
                        self.describer.mistake("unknown block", &block.kind);
                    }
                }
                term
            });
        }
        Some(term)
    }

    fn declared_variable(
        &self,
        instance: &Rc<Instance>,
        name: &str,
        declared: &Definition<'_>,
    ) -> Term {
        let describer = self.describer;
        let written_type = declared.attribute("type");
        let convert_to = |to: Option<Written<'_>>, term: Term| match to {
            Some(written) => self.evaluate(instance, written.part, &[], |evaluation| {
                evaluation.convert(term, &written.attribute.value)
            }),
            None => term,
        };
        let convert = |term: Term| convert_to(written_type, term);
        // A default must fit the type even when another value is given.
        let default = declared.attribute("default").map(|written| {
            let term = self.term(instance, written, &[]);
            convert(convert_to(
                declared.overridden_beside(written, "type"),
                term,
            ))
        });
        let given = match &instance.caller {
            Some(caller) => self.argument(caller, name).or(default).unwrap_or_else(|| {
                describer.mistake("missing argument", &format!("{}{name}", instance.address))
            }),
            None => {
                let given = Given {
                    describer,
                    variables: self.root.variables,
                    inputs: self.root.inputs,
                };
                given.term(
                    name,
                    written_type.map(|written| &written.attribute.value),
                    default,
                )
            }
        };
        let mut term = if Some(given) == default {
            given
        } else {
            convert(given)
        };
        for written in declared.attributes() {
            if !matches!(&*written.attribute.name, "default" | "type" | "description") {
                term = self.with_flag(instance, written, term, default);
            }
        }
        term
    }

    /// `term` as an argument such as `sensitive` or `nullable` of its variable or output leaves it.
    fn with_flag(
        &self,
        instance: &Rc<Instance>,
        written: Written<'_>,
        term: Term,
        default: Option<Term>,
    ) -> Term {
        let describer = self.describer;
        let terms = describer.terms;
        let flag = self.term(instance, written, &[]);
        match (&*written.attribute.name, describer.truth(flag)) {
            ("nullable", Some(true)) | ("sensitive" | "ephemeral", Some(false)) => term,
            ("nullable", Some(false)) => match default {
                Some(default) => describer.or_if_null(term, default),
                None if terms.is_null(term) => describer.failure("null", Vec::new()),
                None if terms.value(term).is_some() => term,
                None => terms.tagged("not null", vec![term]),
            },
            ("sensitive", Some(true)) => terms.sensitive(term),
            (name, _) => {
                // We do not know what it does, so it counts even if nothing uses the value.
                let setting = describer.hazard(terms.sequence(vec![
                    terms.text(&describer.current_name()),
                    terms.text(name),
                    flag,
                ]));
                terms.tagged("with setting", vec![term, setting])
            }
        }
    }

    /// What the call passes for the variable `name`.
    fn argument(&self, caller: &Caller, name: &str) -> Option<Term> {
        let outer = caller.instance.upgrade()?;
        let calls = outer.module.definitions("module", &caller.label);
        let written = calls.first()?.attribute(name)?;
        Some(self.term(&outer, written, &caller.bindings))
    }

    fn output(&self, instance: &Rc<Instance>, address: &Address, name: &Name) -> Option<Term> {
        let definitions = instance.module.definitions("output", name);
        let site = definitions.first()?.base.site(0);
        let role = match instance.caller {
            Some(_) => Role::Value,
            None => Role::Output(name.clone()),
        };
        Some(self.remember(instance, address, role, site, || {
            let all = definitions
                .iter()
                .map(|output| self.declared_output(instance, output));
            self.only(address, all.collect())
        }))
    }

    fn declared_output(&self, instance: &Rc<Instance>, output: &Definition<'_>) -> Term {
        let Some(value) = output.attribute("value") else {
            return self.describer.mistake("no value", output.base.item.label());
        };
        let mut term = self.term(instance, value, &[]);
        for written in output.attributes() {
            let expr = &written.attribute.value;
            term = match &*written.attribute.name {
                "value" | "description" => term,
                "type" => self.evaluate(instance, written.part, &[], |evaluation| {
                    evaluation.convert(term, expr)
                }),
                // Whatever uses the output waits for these, and may be read again after them.
                "depends_on" => {
                    let awaited = self.evaluate(instance, written.part, &[], |evaluation| {
                        evaluation.prerequisites(expr)
                    });
                    self.describer.terms.tagged("after", vec![term, awaited])
                }
                _ => self.with_flag(instance, written, term, None),
            };
        }
        for (part, block) in output.blocks() {
            self.evaluate(instance, part, &[], |evaluation| {
                evaluation.check_condition(block)
            });
        }
        term
    }

    /// A block that nothing refers to and that may bear on any resource, such as `provider`, `terraform` or `moved`.
    fn describe_setting(&self, instance: &Rc<Instance>, part: Part<'_>) {
        let describer = self.describer;
        let Some(block) = part.block() else { return };
        let role = match &*block.kind {
            "terraform" | "provider" | "moved" | "removed" => Role::Setting,
            _ if instance.is_switched_off => return,
            "check" => Role::Check,
            _ => Role::Setting,
        };
        let header: Vec<&str> = [&block.kind]
            .into_iter()
            .chain(&block.labels)
            .map(|word| &**word)
            .collect();
        let name = [&*instance.address, &header.join(".")].concat();
        describer.define(&name, role, Some(part.site(0)), || {
            let outside =
                |name: &'static str| (name.into(), describer.terms.tagged(name, Vec::new()));
            let body = self.evaluate(
                instance,
                part,
                &[outside("each"), outside("self")],
                |evaluation| match &*block.kind {
                    "provider" => evaluation.provider_body(&block.body),
                    _ => evaluation.meta_body(&block.body),
                },
            );
            // Override files apply in the order of their names.
            let order = part
                .file
                .is_override()
                .then(|| describer.terms.text(&part.file.name));
            describer
                .terms
                .sequence([body].into_iter().chain(order).collect())
        });
    }
}

struct InstanceNames<'a> {
    walk: &'a Walk<'a>,
    instance: &'a Rc<Instance>,
    files: Files<'a>,
}

impl Names for InstanceNames<'_> {
    fn lookup(&self, root: &str, names: &[&str]) -> (Term, usize) {
        let (walk, instance) = (self.walk, self.instance);
        let terms = walk.describer.terms;
        let run = walk.root.run;
        let outside =
            |what: &'static str| terms.add(Node::Residual(Operation::Outside(what), Vec::new()));
        match (root, names) {
            ("path", ["module", ..]) => (terms.text(&instance.module.dir.relative_to(run.dir)), 1),
            ("path", ["root", ..]) => (terms.text("."), 1),
            ("path", ["cwd", ..]) => {
                let term = terms.add(Node::Residual(
                    Operation::Outside("cwd"),
                    vec![terms.text(run.dir.as_str())],
                ));
                let top = (run.started_in == StartedIn::RunDirOrTop)
                    .then(|| absolute(&crate::repo::RepoPath::top()));
                walk.describer.set_approximation(
                    term,
                    crate::eval::Value::one_of([absolute(run.dir)].into_iter().chain(top)),
                );
                (term, 1)
            }
            ("terraform" | "tofu", ["workspace", ..]) => {
                let workspace = run.view.environment_variable(WORKSPACE_VARIABLE);
                (
                    workspace.map_or_else(|| outside("workspace"), |name| terms.known(name, None)),
                    1,
                )
            }
            ("terraform" | "tofu", _) => (outside("terraform"), 0),
            _ => match Address::of_reference(root, names) {
                Some((Address::Call(label), _)) => {
                    let (term, taken) = walk.call_result(instance, &label, names.get(1).copied());
                    (term, 1 + taken)
                }
                Some((address, taken)) => (walk.referred(instance, &address), taken),
                None => (walk.describer.mistake("undeclared", root), 0),
            },
        }
    }

    fn check_reference(&self, root: &str, steps: &[Step]) {
        let ("module", [Step::Attribute(label), of_instances @ ..]) = (root, steps) else {
            return;
        };
        let of_instance = match of_instances {
            [Step::Index(_), rest @ ..] => rest,
            [Step::Splat(inner), ..] => inner,
            _ => return,
        };
        if let Some(output) = of_instance.first().and_then(Step::written_name) {
            self.walk
                .check_output_of_instances(self.instance, label, output);
        }
    }

    fn call(&self, name: &str, arguments: &[Term], line: u32) -> Option<Term> {
        self.files.call(name, arguments, line)
    }
}
