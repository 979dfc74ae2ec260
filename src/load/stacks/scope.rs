//! What names mean in a stack's files.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::eval::syntax::{Attribute, Name};
use crate::eval::{Budget, Scope, Value, convert, evaluate};
use crate::graph::Holder;
use crate::load::reader::Reader;
use crate::load::terraform::{Module, Part};
use crate::load::view::View;
use crate::repo::{RepoPath, Site};

pub(super) struct StackScope<'a> {
    view: &'a View<'a>,
    dir: &'a RepoPath,
    components: &'a Module,
    deployments: &'a Module,
    /// By whether the name is in a deployment file, and the name with its `var.` or `local.`.
    values: RefCell<FxHashMap<(bool, String), Value>>,
}

impl<'a> StackScope<'a> {
    pub(super) fn new(view: &'a View<'a>, dir: &'a RepoPath, components: &'a Module, deployments: &'a Module) -> Self {
        Self { view, dir, components, deployments, values: RefCell::default() }
    }

    pub(super) fn reader(&self, part: Part<'_>) -> Reader<'a> {
        Reader { view: self.view, holder: Some(Holder::ROOT), start: part.start(), is_generated: false, dir: self.dir }
    }

    fn at(&self, part: Part<'_>) -> At<'_> {
        At { stack: self, reader: self.reader(part), is_deployment: part.file.name.contains(".tfdeploy.") }
    }

    pub(super) fn evaluate(&self, part: Part<'_>, attribute: &Attribute, bindings: &[(Name, Value)]) -> Value {
        evaluate(&attribute.value, &self.at(part), bindings)
    }

    /// What any deployment gives it.
    fn variable(&self, name: &str) -> Value {
        let deployments = self.deployments.parts().filter(|part| part.item.kind() == "deployment");
        let inputs = deployments.map(|part| {
            part.block()
                .and_then(|block| block.body.attribute("inputs"))
                .map_or(Value::Null, |inputs| self.evaluate(part, inputs, &[]))
        });
        let given = Value::one_of(inputs.map(|inputs| inputs.get(name)));
        Value::one_of(self.components.definitions("variable", name).iter().map(|declared| {
            let default = || {
                declared
                    .attribute("default")
                    .map_or(Value::Unknown, |(part, default)| self.evaluate(part, default, &[]))
            };
            let value = given.each(|value| if *value == Value::Null { default() } else { value.clone() });
            declared
                .attribute("type")
                .map_or(value.clone(), |(part, kind)| convert(&value, &kind.value, &self.at(part)))
        }))
    }
}

struct At<'a> {
    stack: &'a StackScope<'a>,
    reader: Reader<'a>,
    is_deployment: bool,
}

impl Scope for At<'_> {
    fn budget(&self) -> &Budget {
        self.reader.view.budget
    }

    fn lookup(&self, root: &str, names: &[&str]) -> (Value, usize) {
        let (stack, ("var" | "local", [name, ..])) = (self.stack, (root, names)) else {
            return (Value::Unknown, names.len());
        };
        let key = (self.is_deployment, format!("{root}.{name}"));
        if let Some(value) = stack.values.borrow().get(&key) {
            return (value.clone(), 1);
        }
        // A value that refers to itself is unknown.
        stack.values.borrow_mut().insert(key.clone(), Value::Unknown);
        let files = if self.is_deployment { stack.deployments } else { stack.components };
        let value = match root {
            "var" => stack.variable(name),
            _ => Value::one_of(
                files.local(name).into_iter().map(|(part, attribute)| stack.evaluate(part, attribute, &[])),
            ),
        };
        stack.values.borrow_mut().insert(key, value.clone());
        (value, 1)
    }

    fn call(&self, name: &str, arguments: &[Value], line: u32) -> Option<Value> {
        self.reader.call(name, arguments, line)
    }

    fn site(&self, line: u32) -> Option<Site> {
        Some(self.reader.site(line))
    }
}
