//! What names mean in each instance of each module that a root calls.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::blocks::is_condition;
use super::describer::Describer;
use super::description::Role;
use super::expressions::{Bindings, Evaluation, Names};
use super::files::Files;
use super::resources::Calls;
use super::root_variables::Given;
use super::term::{Node, Operation, Term};
use crate::eval::syntax::Name;
use crate::graph::ScopeId;
use crate::load::location::absolute;
use crate::load::module::{Definition, Module, Part, Written};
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
    /// What a wrapper passes as `TF_VAR_` variables, with its name in the description.
    pub(crate) inputs: Option<(Name, Term)>,
}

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
    /// `None` while a name is being worked out.
    pub(super) terms: RefCell<FxHashMap<String, Option<Term>>>,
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
        let root = Instance::new(self.module.clone(), String::new(), None, false);
        let walk = Walk {
            describer,
            root: self,
        };
        walk.describe_instance(&root);

        // Terraform refuses `-var` for a variable that is not declared.
        for name in self.variables.option_names() {
            if self.module.definitions("variable", name).is_empty() {
                describer.mistake("undeclared", &format!("var.{name}"));
            }
        }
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
            calls: RefCell::default(),
        })
    }
}

impl Walk<'_> {
    /// Terraform evaluates everything in a module, whether or not it is used.
    pub(super) fn describe_instance(&self, instance: &Rc<Instance>) {
        let module = &instance.module;
        if module
            .files
            .iter()
            .any(|file| file.document().whole_fault().is_some())
            || !module.listing.unreadable.is_empty()
        {
            self.describer.give_up();
        }
        for part in module.parts() {
            let Some(block) = part.block().filter(|_| !part.is_broken()) else {
                self.describer.give_up();
                return;
            };
            if self.describer.has_given_up() {
                return;
            }
            let second = block.labels.get(1).map_or("", |label| label);
            match &*block.kind {
                "variable" => {
                    self.variable(instance, block.label());
                }
                "output" => {
                    self.output(instance, block.label());
                }
                "locals" => {
                    for local in &block.body.attributes {
                        self.local(instance, &local.name);
                    }
                }
                kind @ ("resource" | "data" | "ephemeral") => {
                    self.resource(instance, kind, block.label(), second);
                }
                "module" => self.describe_call(instance, block.label()),
                _ => self.describe_setting(instance, part),
            }
        }
        self.describe_tools(instance);
    }

    /// In a module with both kinds of file, it matters which tool loads each block.
    fn describe_tools(&self, instance: &Instance) {
        let module = &instance.module;
        let is_tofu = |part: &Part<'_>| part.file.is_tofu();
        if module.parts().all(|part| is_tofu(&part)) == module.parts().any(|part| is_tofu(&part)) {
            return;
        }
        let terms = self.describer.terms;
        for part in module
            .parts()
            .filter(|part| is_tofu(part) || module.has_tofu_twin(part.file))
        {
            let name = format!("{}blocks for one tool", instance.address);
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

    /// The term of `name` in `instance`, which is worked out once.
    pub(super) fn remembered(
        &self,
        instance: &Instance,
        name: &str,
        role: Role,
        site: Option<Site>,
        work: impl FnOnce() -> Term,
    ) -> Term {
        let describer = self.describer;
        let address = [&instance.address, name].concat();
        match instance.terms.borrow().get(name) {
            Some(Some(term)) => {
                describer.note_use(&address.into());
                return *term;
            }
            // Either Terraform refuses this cycle, or we have worked out more of a module than was asked for.
            Some(None) => return describer.give_up(),
            None => {}
        }
        instance.terms.borrow_mut().insert(name.to_owned(), None);
        let term = if instance.is_switched_off {
            describer.define(&address, Role::Value, site, || {
                describer.apart(|| describer.step(work)).0
            })
        } else {
            describer.define(&address, role, site, || describer.step(work))
        };
        instance
            .terms
            .borrow_mut()
            .insert(name.to_owned(), Some(term));
        term
    }

    /// The one of `all`. Terraform refuses a name that is defined twice, unless each is for another tool.
    pub(super) fn only(&self, name: &str, all: Vec<Term>) -> Term {
        match all[..] {
            [only] => only,
            _ => {
                self.describer
                    .mistake("repeated", &format!("{name} {}", all.len()));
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

    fn local(&self, instance: &Rc<Instance>, name: &str) -> Term {
        let address = format!("local.{name}");
        let definitions = instance.module.local(name);
        let Some(first) = definitions.first() else {
            return self.describer.mistake("undeclared", &address);
        };
        self.remembered(instance, &address, Role::Value, Some(first.site()), || {
            self.only(
                &address,
                definitions
                    .iter()
                    .map(|written| self.term(instance, *written, &[]))
                    .collect(),
            )
        })
    }

    fn variable(&self, instance: &Rc<Instance>, name: &str) -> Term {
        let address = format!("var.{name}");
        let definitions = instance.module.definitions("variable", name);
        let Some(first) = definitions.first() else {
            return self.describer.mistake("undeclared", &address);
        };
        let is_new = !instance.terms.borrow().contains_key(&address);
        let site = Some(first.base.site(0));
        let term = self.remembered(instance, &address, Role::Value, site.clone(), || {
            self.only(
                &address,
                definitions
                    .iter()
                    .map(|declared| self.declared_variable(instance, name, declared))
                    .collect(),
            )
        });
        // A validation refers to its variable, so it comes after that has its term.
        let blocks: Vec<_> = definitions.iter().flat_map(Definition::blocks).collect();
        if is_new && !blocks.is_empty() {
            self.remembered(
                instance,
                &format!("{address} validation"),
                Role::Value,
                site,
                || {
                    for (part, block) in blocks {
                        match is_condition(block) {
                            true => self.evaluate(instance, part, &[], |evaluation| {
                                evaluation.check_condition(block)
                            }),
                            false => {
                                self.describer.mistake("unknown block", &block.kind);
                            }
                        }
                    }
                    term
                },
            );
        }
        term
    }

    fn declared_variable(
        &self,
        instance: &Rc<Instance>,
        name: &str,
        declared: &Definition<'_>,
    ) -> Term {
        let describer = self.describer;
        let written_type = declared.attribute("type");
        let convert = |term: Term| match written_type {
            Some(written) => self.evaluate(instance, written.part, &[], |evaluation| {
                evaluation.convert(term, &written.attribute.value)
            }),
            None => term,
        };
        // A default must fit the type even when another value is given.
        let default = declared
            .attribute("default")
            .map(|written| convert(self.term(instance, written, &[])));
        let given = match &instance.caller {
            Some(caller) => self.argument(caller, name).or(default).unwrap_or_else(|| {
                describer.mistake("missing argument", &format!("{}{name}", instance.address))
            }),
            None => {
                let given = Given {
                    describer,
                    variables: self.root.variables,
                    inputs: self.root.inputs.as_ref(),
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
            ("sensitive", Some(true)) => terms.tagged("sensitive", vec![term]),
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

    pub(super) fn output(&self, instance: &Rc<Instance>, name: &str) -> Term {
        let address = format!("output.{name}");
        let definitions = instance.module.definitions("output", name);
        let Some(first) = definitions.first() else {
            return self
                .describer
                .mistake("undeclared", &[&*instance.address, &address].concat());
        };
        let role = match instance.caller {
            Some(_) => Role::Value,
            None => Role::Output(name.into()),
        };
        self.remembered(instance, &address, role, Some(first.base.site(0)), || {
            self.only(
                &address,
                definitions
                    .iter()
                    .map(|output| self.declared_output(instance, output))
                    .collect(),
            )
        })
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
            ("var", [name, ..]) => (walk.variable(instance, name), 1),
            ("local", [name, ..]) => (walk.local(instance, name), 1),
            ("module", [label, rest @ ..]) => {
                let (term, taken) = walk.call_result(instance, label, rest.first().copied());
                (term, 1 + taken)
            }
            ("data" | "ephemeral" | "resource", [kind, name, ..]) => {
                (walk.resource(instance, root, kind, name), 2)
            }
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
            (kind, [name, ..]) => (walk.resource(instance, "resource", kind, name), 1),
            (_, []) => (walk.describer.mistake("undeclared", root), 0),
        }
    }

    fn call(&self, name: &str, arguments: &[Term], line: u32) -> Option<Term> {
        self.files.call(name, arguments, line)
    }
}
