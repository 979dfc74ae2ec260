//! What names mean in a stack's files.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::files::{StackFiles, is_deployment_file};
use crate::eval::syntax::{Attribute, Name};
use crate::eval::{Value, convert, evaluate};
use crate::graph::ScopeId;
use crate::load::module::Part;
use crate::load::paths::{Reader, ReadingScope};
use crate::load::view::View;

/// Where the stack's variables get their values.
pub(super) enum Given<'a> {
    AnyDeployment,
    Deployment(Part<'a>),
    /// The `inputs` of the `stack` block that embeds it.
    Caller(Value),
}

pub(super) struct StackScope<'a> {
    pub(super) view: &'a View<'a>,
    pub(super) files: &'a StackFiles,
    pub(super) given: Given<'a>,
    scope: ScopeId,
    /// By whether the name is in a deployment file, and the name with its `var.` or `local.`.
    values: RefCell<FxHashMap<(bool, String), Value>>,
}

/// What a reference to a whole block stands for, so that two such references can be compared.
pub(super) fn block_value(kind: &str, label: &str) -> Value {
    Value::text(format!("{kind}.{label}"))
}

impl<'a> StackScope<'a> {
    pub(super) fn new(
        view: &'a View<'a>,
        files: &'a StackFiles,
        scope: ScopeId,
        given: Given<'a>,
    ) -> Self {
        Self {
            view,
            files,
            given,
            scope,
            values: RefCell::default(),
        }
    }

    pub(super) fn reader(&self, part: Part<'_>) -> Reader<'a> {
        let (view, dir) = (self.view, self.files.dir());
        Reader {
            view,
            scope: self.scope,
            start: part.site(0),
            is_generated: false,
            dir,
        }
    }

    pub(super) fn at(&self, part: Part<'_>) -> At<'_> {
        At {
            stack: self,
            reader: self.reader(part),
            is_deployment: is_deployment_file(part.file),
        }
    }

    pub(super) fn evaluate(
        &self,
        part: Part<'_>,
        attribute: &Attribute,
        bindings: &[(Name, Value)],
    ) -> Value {
        evaluate(&attribute.value, &self.at(part), bindings)
    }

    /// An argument of a block; null when it is not set.
    pub(super) fn argument(&self, part: Part<'_>, name: &str) -> Value {
        let attribute = part.block().and_then(|block| block.body.attribute(name));
        attribute.map_or(Value::Null, |attribute| self.evaluate(part, attribute, &[]))
    }

    pub(super) fn variable(&self, name: &str) -> Value {
        let input = |part| self.argument(part, "inputs").get(name);
        let given = match &self.given {
            Given::AnyDeployment => Value::one_of(self.files.deployment_blocks().map(input)),
            Given::Deployment(part) => input(*part),
            Given::Caller(inputs) => inputs.get(name),
        };
        Value::one_of(
            self.files
                .components
                .definitions("variable", name)
                .iter()
                .map(|declared| {
                    let default = || {
                        declared
                            .attribute("default")
                            .map_or(Value::Unknown, |written| {
                                self.evaluate(written.part, written.attribute, &[])
                            })
                    };
                    let value = given.each(|value| {
                        if *value == Value::Null {
                            default()
                        } else {
                            value.clone()
                        }
                    });
                    declared.attribute("type").map_or(value.clone(), |written| {
                        convert(&value, &written.attribute.value, &self.at(written.part))
                    })
                }),
        )
    }
}

pub(super) struct At<'a> {
    stack: &'a StackScope<'a>,
    reader: Reader<'a>,
    is_deployment: bool,
}

impl ReadingScope for At<'_> {
    fn reader(&self) -> &Reader<'_> {
        &self.reader
    }

    fn value_of(&self, root: &str, names: &[&str]) -> (Value, usize) {
        let (stack, name) = match (root, names) {
            ("var" | "local", [name, ..]) => (self.stack, name),
            ("deployment" | "deployment_group" | "deployment_auto_approve", [label])
                if self.is_deployment =>
            {
                return (block_value(root, label), 1);
            }
            _ => return (Value::Unknown, names.len()),
        };
        let key = (self.is_deployment, format!("{root}.{name}"));
        if let Some(value) = stack.values.borrow().get(&key) {
            return (value.clone(), 1);
        }
        // A value that refers to itself is unknown.
        stack
            .values
            .borrow_mut()
            .insert(key.clone(), Value::Unknown);
        let files = if self.is_deployment {
            &stack.files.deployments
        } else {
            &stack.files.components
        };
        let value = match root {
            "var" => stack.variable(name),
            _ => Value::one_of(
                files
                    .local(name)
                    .into_iter()
                    .map(|written| stack.evaluate(written.part, written.attribute, &[])),
            ),
        };
        stack.values.borrow_mut().insert(key, value.clone());
        (value, 1)
    }
}
