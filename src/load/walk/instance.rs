//! What names mean inside one instance of a module. Each is worked out when it is first asked for.

use std::borrow::Borrow;
use std::cell::{Cell, RefCell};
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::tracer::Tracer;
use super::{calls, data_sources, repetition};
use crate::eval::syntax::{Expr, Name};
use crate::eval::{Bindings, LossCause, Scope, Value, convert, evaluate};
use crate::graph::{ScopeId, Via};
use crate::intern;
use crate::load::facts::MODELLED_DATA_SOURCES;
use crate::load::location::absolute;
use crate::load::module::{Definition, Module, Part, Written};
use crate::load::paths::{Reader, ReadingScope};
use crate::load::pipeline::WORKSPACE_VARIABLE;
use crate::load::variables::{Arguments, Declaration};
use crate::load::view::{Origin, View};
use crate::repo::{RepoPath, Site};

/// One run of Terraform.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub(crate) view: &'a View<'a>,
    /// Where Terraform runs, and so where relative paths start.
    pub(crate) dir: &'a RepoPath,
    pub(crate) started_in: StartedIn,
    pub(crate) observer: Option<&'a dyn Observer>,
}

/// What `path.cwd` is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum StartedIn {
    /// A wrapper starts Terraform where it runs.
    RunDir,
    /// A pipeline may also start it at the top of the repository, with `-chdir`.
    RunDirOrTop,
}

/// Sees blocks as the walk comes upon them, for a command that wants to know more than the inputs.
pub(crate) trait Observer {
    /// Whether to show it the blocks of this type and first label.
    fn wants(&self, kind: &str, label: &str) -> bool;

    fn observe(&self, instance: &Instance<'_>, block: &Definition<'_>);
}

pub(crate) struct Instance<'a> {
    pub(crate) run: Run<'a>,
    pub(crate) module: &'a Module,
    pub(crate) arguments: &'a dyn Arguments,
    pub(crate) scope: ScopeId,
    pub(super) tracer: Tracer,
    variables: Slots<Name>,
    locals: Slots<Name>,
    blocks: Slots<BlockKey>,
    /// How many values of whole blocks are being worked out.
    open_blocks: Cell<usize>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum BlockKey {
    /// A module call, with the one output that is wanted of it.
    Module(Name, Option<Name>),
    /// A resource or data source, by its kind, type and name.
    Resource(&'static str, Name, Name),
}

type Slots<K> = RefCell<FxHashMap<K, Slot>>;

enum Slot {
    /// With [`Instance::open_blocks`] as it was at the start.
    InProgress(usize),
    Done(Value),
}

impl<'a> Instance<'a> {
    pub(super) fn new(
        run: Run<'a>,
        module: &'a Module,
        arguments: &'a dyn Arguments,
        scope: ScopeId,
    ) -> Self {
        Self {
            run,
            module,
            arguments,
            scope,
            tracer: Tracer::default(),
            variables: RefCell::default(),
            locals: RefCell::default(),
            blocks: RefCell::default(),
            open_blocks: Cell::new(0),
        }
    }

    pub(super) fn reader(&self, part: Part<'_>) -> Reader<'a> {
        Reader {
            view: self.run.view,
            scope: self.scope,
            start: part.site(0),
            is_generated: part.file.generated.is_some(),
            dir: self.run.dir,
        }
    }

    pub(super) fn origin(&self, via: Via, site: Site) -> Origin {
        Origin::new(self.scope, via, site)
    }

    pub(crate) fn evaluate(&self, written: Written<'_>, bindings: &[(Name, Value)]) -> Value {
        let value = self.evaluate_in(written.part, &written.attribute.value, bindings);
        self.run.view.check_budget(|| written.site());
        if value.loss().is_some() {
            return value.located(Some(&written.site()));
        }
        value
    }

    pub(super) fn evaluate_in(
        &self,
        part: Part<'_>,
        expr: &Expr,
        bindings: &[(Name, Value)],
    ) -> Value {
        let value = evaluate(expr, &self.scope_of(part, expr), bindings);
        match part
            .file
            .generated
            .as_ref()
            .and_then(|generated| generated.loss.as_ref())
        {
            Some(loss) if has_hole(expr) => value.marked_lost(loss),
            _ => value,
        }
    }

    fn scope_of<'s>(&'s self, part: Part<'_>, expr: &'s Expr) -> ExpressionScope<'s> {
        ExpressionScope {
            instance: self,
            reader: self.reader(part),
            expr,
        }
    }

    /// An argument of a block; null when it is not set.
    pub(crate) fn argument(
        &self,
        definition: &Definition<'_>,
        name: &str,
        bindings: &[(Name, Value)],
    ) -> Value {
        match definition.attribute(name) {
            Some(written) => self.evaluate(written, bindings),
            None => Value::Null,
        }
    }

    /// `each` or `count` for every instance of a block.
    pub(crate) fn instances(&self, definition: &Definition<'_>) -> Vec<Bindings> {
        let (for_each, count) = self.repetition(definition);
        repetition::instances(for_each.as_ref(), count.as_ref(), self.run.view.budget)
    }

    /// The values of `for_each` and `count`.
    pub(super) fn repetition(&self, definition: &Definition<'_>) -> (Option<Value>, Option<Value>) {
        let value = |name| {
            definition
                .attribute(name)
                .map(|written| self.evaluate(written, &[]))
        };
        (value("for_each"), value("count"))
    }

    /// The value of a whole block.
    pub(super) fn remembered_block(
        &self,
        key: BlockKey,
        work_out: impl FnOnce() -> Value,
    ) -> Value {
        self.remembered(&self.blocks, &key, BlockKey::clone, || {
            let outer = self.open_blocks.replace(self.open_blocks.get() + 1);
            let value = work_out();
            self.open_blocks.set(outer);
            value
        })
    }

    /// `to_owned` is called only the first time.
    fn remembered<K: Borrow<Q> + Eq + Hash, Q: Eq + Hash + ?Sized>(
        &self,
        slots: &Slots<K>,
        key: &Q,
        to_owned: fn(&Q) -> K,
        work_out: impl FnOnce() -> Value,
    ) -> Value {
        let open_blocks = self.open_blocks.get();
        match RefCell::borrow(slots).get(key) {
            Some(Slot::Done(value)) => return value.clone(),
            // Terraform refuses names that refer to each other.
            Some(Slot::InProgress(at_start)) if *at_start == open_blocks => return Value::Unknown,
            // We work out more of a block than is asked for, so this cycle may be one that Terraform does not have.
            Some(Slot::InProgress(_)) => {
                return Value::lost(LossCause::Limit("modules that refer to each other"), None);
            }
            None => {}
        }
        slots
            .borrow_mut()
            .insert(to_owned(key), Slot::InProgress(open_blocks));
        let value = work_out();
        if let Some(slot) = slots.borrow_mut().get_mut(key) {
            *slot = Slot::Done(value.clone());
        }
        value
    }

    /// The value of `root.names[0].names[1]…`, and how many of `names` that took. `None` when it comes from outside.
    pub(super) fn lookup(&self, root: &str, names: &[&str]) -> Option<(Value, usize)> {
        Some(match (root, names) {
            ("var", [name, ..]) => (self.variable(name), 1),
            ("local", [name, ..]) => (self.local(name), 1),
            ("module", [name, rest @ ..]) => (calls::outputs(self, name, rest.first().copied()), 1),
            ("terraform" | "tofu", ["workspace", ..]) => {
                let workspace = self.run.view.environment_variable(WORKSPACE_VARIABLE);
                (workspace.unwrap_or(Value::Unknown), 1)
            }
            ("path", ["root", ..]) => (Value::text("."), 1),
            ("path", ["module", ..]) => (Value::text(self.module.dir.relative_to(self.run.dir)), 1),
            ("data", [kind, name, ..]) if MODELLED_DATA_SOURCES.contains(kind) => {
                (data_sources::attributes(self, "data", kind, name), 2)
            }
            ("archive_file", [name, ..]) => {
                (data_sources::attributes(self, "resource", root, name), 1)
            }
            _ => return None,
        })
    }

    pub(super) fn variable(&self, name: &str) -> Value {
        self.remembered(&self.variables, name, intern::shared, || {
            let declarations = self.module.definitions("variable", name);
            Value::one_of(
                declarations
                    .iter()
                    .map(|declared| self.declared_variable(name, declared)),
            )
        })
    }

    fn declared_variable(&self, name: &str, declared: &Definition<'_>) -> Value {
        let default = || match declared.attribute("default") {
            Some(written) => Some(self.evaluate(written, &[])),
            None => lost_if_broken(declared),
        };
        let mut value = self.arguments.value(&Declaration {
            name,
            written_type: declared
                .attribute("type")
                .map(|written| &written.attribute.value),
            default: &default,
        });
        if self.argument(declared, "nullable", &[]) == Value::Bool(false) {
            value = value.each(|value| match value {
                Value::Null => default().unwrap_or(Value::Unknown),
                opaque if opaque.is_opaque() => {
                    Value::one_of([opaque.clone()].into_iter().chain(default()))
                }
                given => given.clone(),
            });
        }
        self.with_declared_type(value, declared)
    }

    fn with_declared_type(&self, value: Value, declared: &Definition<'_>) -> Value {
        let Some(written) = declared.attribute("type") else {
            return value;
        };
        let written_type = &written.attribute.value;
        convert(
            &value,
            written_type,
            &self.scope_of(written.part, written_type),
        )
    }

    pub(super) fn local(&self, name: &str) -> Value {
        self.remembered(&self.locals, name, intern::shared, || {
            let definitions = self.module.local(name);
            if definitions.is_empty() {
                return self.undefined_local();
            }
            Value::one_of(
                definitions
                    .into_iter()
                    .map(|written| self.evaluate(written, &[])),
            )
        })
    }

    /// It may stand in a block that did not parse.
    fn undefined_local(&self) -> Value {
        let mut broken = self.module.parts_of("locals").filter_map(lost_in);
        broken.next().unwrap_or(Value::Unknown)
    }

    pub(super) fn output(&self, name: &str) -> Value {
        Value::one_of(
            self.module
                .definitions("output", name)
                .iter()
                .map(|output| {
                    let value = match output.attribute("value") {
                        Some(written) => self.evaluate(written, &[]),
                        None => lost_if_broken(output).unwrap_or(Value::Null),
                    };
                    self.with_declared_type(value, output)
                }),
        )
    }

    /// The variables that evaluation has needed so far. Another call that gives them the same values goes the same way.
    pub(super) fn variables_used(&self) -> Vec<(Name, Value)> {
        let mut used = Vec::new();
        for (name, slot) in self.variables.borrow().iter() {
            if let Slot::Done(value) = slot {
                used.push((name.clone(), value.clone()));
            }
        }
        used.sort_by(|a, b| a.0.cmp(&b.0));
        used
    }
}

/// An argument that is missing from a block that did not parse may be there all the same.
pub(super) fn lost_if_broken(definition: &Definition<'_>) -> Option<Value> {
    definition.parts().find_map(lost_in)
}

fn lost_in(part: Part<'_>) -> Option<Value> {
    let fault = part.item.parsed().fault.as_ref()?;
    Some(Value::lost(fault.cause(), Some(part.site(fault.line))))
}

/// Whether a generated expression has a part that was not known when it was generated.
fn has_hole(expr: &Expr) -> bool {
    let mut found = false;
    expr.walk(&mut |node| found |= matches!(node, Expr::Literal(value) if !value.is_known()));
    found
}

/// The scope of one expression in an instance.
struct ExpressionScope<'a> {
    instance: &'a Instance<'a>,
    reader: Reader<'a>,
    expr: &'a Expr,
}

impl ExpressionScope<'_> {
    fn working_dir(&self) -> Value {
        let run = self.instance.run;
        if run.started_in == StartedIn::RunDirOrTop && !takes_cwd_apart(self.expr) {
            return Value::one_of([absolute(run.dir), absolute(&RepoPath::top())]);
        }
        absolute(run.dir)
    }
}

/// Code such as `basename(path.cwd)` works only when Terraform is started in the root.
fn takes_cwd_apart(expr: &Expr) -> bool {
    const CUTTERS: [&str; 8] = [
        "basename",
        "dirname",
        "split",
        "regex",
        "regexall",
        "replace",
        "substr",
        "trimprefix",
    ];
    let mut found = false;
    expr.walk(&mut |node| {
        if let Expr::Call(call) = node
            && CUTTERS.contains(&&*call.name)
        {
            let mut references = call.arguments.iter().flat_map(Expr::references);
            found |= references.any(|it| {
                &*it.root == "path" && it.names.first().is_some_and(|name| &**name == "cwd")
            });
        }
    });
    found
}

impl ReadingScope for ExpressionScope<'_> {
    fn reader(&self) -> &Reader<'_> {
        &self.reader
    }

    fn value_of(&self, root: &str, names: &[&str]) -> (Value, usize) {
        let tracer = &self.instance.tracer;
        if let ("path", ["cwd", ..]) = (root, names) {
            tracer.give_up();
            return (self.working_dir(), 1);
        }
        let Some((value, taken)) =
            tracer.aside(self.budget(), || self.instance.lookup(root, names))
        else {
            return (Value::Unknown, names.len());
        };
        tracer.add_lookup(root, names, &value);
        (value, taken)
    }
}
