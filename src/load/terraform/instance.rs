//! What names mean inside one instance of a module. Each is worked out when it is first asked for.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::definition::{Definition, Part};
use super::module::Module;
use super::walk::Walk;
use crate::eval::syntax::{Attribute, Body, Name};
use crate::eval::{Bindings, Budget, Entries, Scope, Value, convert, evaluate};
use crate::graph::Holder;
use crate::load::locate::absolute;
use crate::load::reader::Reader;
use crate::load::trail::Trail;
use crate::repo::Site;

/// Where a module's variables get their values.
pub(in crate::load) trait Arguments {
    /// The value of the variable `name`, which falls back to `default` if it has one.
    fn value(&self, name: &str, default: &dyn Fn() -> Option<Value>) -> Value;

    /// The variables that may be given a path.
    fn carriers(&self, trail: &Trail) -> Vec<Name>;

    /// Where a caller writes them.
    fn site(&self) -> Option<Site> {
        None
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Space {
    Variable,
    Local,
    Module,
}

pub(super) struct Instance<'a> {
    pub(super) walk: &'a Walk<'a>,
    pub(super) module: &'a Module,
    pub(super) arguments: &'a dyn Arguments,
    /// `None` while its looks are not wanted: another instance records them, or the module is switched off.
    pub(super) holder: Cell<Option<Holder>>,
    values: RefCell<FxHashMap<(Space, Name), Value>>,
}

impl<'a> Instance<'a> {
    pub(super) fn new(
        walk: &'a Walk<'a>,
        module: &'a Module,
        arguments: &'a dyn Arguments,
    ) -> Self {
        Self {
            walk,
            module,
            arguments,
            holder: Cell::new(None),
            values: RefCell::default(),
        }
    }

    pub(super) fn at(&self, part: Part<'_>) -> At<'_> {
        let (view, is_generated) = (self.walk.view, part.file.generated_at.is_some());
        let start = part.start();
        view.check_item(part.item, &start);
        At {
            instance: self,
            reader: Reader {
                view,
                holder: self.holder.get(),
                start,
                is_generated,
                dir: self.walk.dir,
            },
        }
    }

    pub(super) fn evaluate(
        &self,
        (part, attribute): (Part<'_>, &Attribute),
        bindings: &[(Name, Value)],
    ) -> Value {
        let at = self.at(part);
        let value = evaluate(&attribute.value, &at, bindings);
        self.walk
            .view
            .check_budget(|| at.reader.site(attribute.line));
        value
    }

    /// An argument of a block; null when it is not set.
    pub(super) fn argument(
        &self,
        definition: &Definition<'_>,
        name: &str,
        bindings: &[(Name, Value)],
    ) -> Value {
        definition
            .attribute(name)
            .map_or(Value::Null, |written| self.evaluate(written, bindings))
    }

    /// A value that refers to itself is unknown.
    pub(super) fn remembered(
        &self,
        space: Space,
        name: &str,
        work_out: impl FnOnce() -> Value,
    ) -> Value {
        let key = (space, Name::from(name));
        if let Some(value) = self.values.borrow().get(&key) {
            return value.clone();
        }
        self.values.borrow_mut().insert(key.clone(), Value::Unknown);
        let value = work_out();
        self.values.borrow_mut().insert(key, value.clone());
        value
    }

    pub(super) fn variable(&self, name: &str) -> Value {
        self.remembered(Space::Variable, name, || {
            Value::one_of(
                self.module
                    .definitions("variable", name)
                    .iter()
                    .map(|declared| {
                        let default = || {
                            declared
                                .attribute("default")
                                .map(|written| self.evaluate(written, &[]))
                        };
                        let mut value = self.arguments.value(name, &default);
                        if self.argument(declared, "nullable", &[]) == Value::Bool(false) {
                            value = value.each(|value| match value {
                                Value::Null => default().unwrap_or(Value::Unknown),
                                Value::Unknown => {
                                    Value::one_of([Value::Unknown].into_iter().chain(default()))
                                }
                                given => given.clone(),
                            });
                        }
                        declared
                            .attribute("type")
                            .map_or(value.clone(), |(part, kind)| {
                                convert(&value, &kind.value, &self.at(part))
                            })
                    }),
            )
        })
    }

    pub(super) fn local(&self, name: &str) -> Value {
        self.remembered(Space::Local, name, || {
            let definitions = self.module.local(name);
            // It may be in a block that was too large to parse.
            let blocks = self
                .module
                .parts()
                .filter(|part| definitions.is_empty() && part.item.kind() == "locals");
            blocks.for_each(|part| self.walk.view.check_item(part.item, &part.start()));
            Value::one_of(
                definitions
                    .into_iter()
                    .map(|written| self.evaluate(written, &[])),
            )
        })
    }

    /// The `content` of a data source that reads a file.
    fn local_file(&self, kind: &str, name: &str) -> Value {
        let is_named = |data: &Definition<'_>| {
            data.base
                .block()
                .is_some_and(|block| block.labels.get(1).is_some_and(|label| &**label == name))
        };
        Value::one_of(
            self.module
                .definitions("data", kind)
                .into_iter()
                .filter(is_named)
                .filter_map(|data| {
                    let (part, filename) = data.attribute("filename")?;
                    let read = |path: &Value| {
                        self.at(part)
                            .reader
                            .call("file", std::slice::from_ref(path), filename.line)
                            .unwrap_or(Value::Unknown)
                    };
                    // Often the file is made by the run itself.
                    Some(self.evaluate((part, filename), &[]).each(|path| {
                        if path.is_known() {
                            read(path)
                        } else {
                            Value::Unknown
                        }
                    }))
                }),
        )
    }

    pub(super) fn output(&self, name: &str) -> Value {
        Value::one_of(
            self.module
                .definitions("output", name)
                .iter()
                .map(|output| self.argument(output, "value", &[])),
        )
    }

    /// The variables that evaluation has needed so far. Another call that gives them the same values goes the same way.
    pub(super) fn variables_used(&self) -> Vec<(Name, Value)> {
        let values = self.values.borrow();
        let variables = values
            .iter()
            .filter(|((space, _), _)| *space == Space::Variable);
        let mut used: Vec<(Name, Value)> = variables
            .map(|((_, name), value)| (name.clone(), value.clone()))
            .collect();
        used.sort_by(|a, b| a.0.cmp(&b.0));
        used
    }

    /// `each` or `count` for every instance of a block.
    pub(super) fn repetitions(&self, definition: &Definition<'_>) -> Vec<Bindings> {
        let value = |name| {
            definition
                .attribute(name)
                .map(|written| self.evaluate(written, &[]))
        };
        repetitions(value("for_each"), value("count"), self.walk.view.budget)
    }
}

/// The names that `for_each` or `count` binds in each instance. An unknown number of instances is one with unknowns.
pub(in crate::load) fn repetitions(
    for_each: Option<Value>,
    count: Option<Value>,
    budget: &Budget,
) -> Vec<Bindings> {
    let bind = |name: &str, fields: Vec<(&str, Value)>| {
        vec![(
            name.into(),
            Value::map(
                fields
                    .into_iter()
                    .map(|(field, value)| (field.into(), value))
                    .collect(),
            ),
        )]
    };
    let affordable = |_: &Bindings| budget.spend(4);
    match (for_each, count) {
        (Some(collection), _) => {
            let rounds = collection.alternatives().iter().flat_map(|collection| {
                // Only maps and sets may stand here, so a list is a set whose type we have lost.
                let is_map = matches!(collection, Value::Map(_));
                collection.rounds().into_iter().flatten().map(move |round| {
                    (
                        if is_map {
                            round.key
                        } else {
                            round.value.clone()
                        },
                        round.value,
                    )
                })
            });
            rounds
                .map(|(key, value)| bind("each", vec![("key", key), ("value", value)]))
                .take_while(affordable)
                .collect()
        }
        (None, Some(count)) => {
            let counts = count
                .alternatives()
                .iter()
                .map(Value::to_number)
                .collect::<Option<Vec<f64>>>();
            match counts
                .map(|counts| counts.into_iter().fold(0.0, f64::max) as usize)
                .filter(|most| *most <= crate::limits::INSTANCES)
            {
                Some(most) => (0..most)
                    .map(|index| bind("count", vec![("index", Value::Number(index as f64))]))
                    .take_while(affordable)
                    .collect(),
                None => vec![bind("count", vec![("index", Value::Unknown)])],
            }
        }
        (None, None) => vec![Vec::new()],
    }
}

/// A block's arguments as a map, with each nested block as a map under its type.
pub(in crate::load) fn body_value(body: &Body, value: &dyn Fn(&Attribute) -> Value) -> Value {
    let blocks = body
        .blocks
        .iter()
        .map(|block| (block.kind.clone(), body_value(&block.body, value)));
    let entries: Entries = blocks
        .chain(
            body.attributes
                .iter()
                .map(|attribute| (attribute.name.clone(), value(attribute))),
        )
        .collect();
    Value::map(entries)
}

/// The scope of one item of an instance.
pub(super) struct At<'a> {
    instance: &'a Instance<'a>,
    pub(super) reader: Reader<'a>,
}

impl Scope for At<'_> {
    fn budget(&self) -> &Budget {
        self.reader.view.budget
    }

    fn lookup(&self, root: &str, names: &[&str]) -> (Value, usize) {
        let instance = self.instance;
        let value = match (root, names) {
            ("var", [name, ..]) => instance.variable(name),
            ("local", [name, ..]) => instance.local(name),
            ("module", [name, rest @ ..]) => instance.module_value(name, rest.first().copied()),
            ("data", ["local_file" | "local_sensitive_file", name, "content"]) => {
                return (instance.local_file(names[0], name), 3);
            }
            ("path", ["root", ..]) => Value::text("."),
            ("path", ["cwd", ..]) => absolute(self.reader.dir),
            ("path", ["module", ..]) => match instance.module.dir.relative_to(self.reader.dir) {
                // With `./` in front, it shows as a path wherever it ends up.
                way if way == "." || way == ".." || way.starts_with("../") => Value::text(way),
                way => Value::text(format!("./{way}")),
            },
            _ => return (Value::Unknown, names.len()),
        };
        (value, 1)
    }

    fn call(&self, name: &str, arguments: &[Value], line: u32) -> Option<Value> {
        self.reader.call(name, arguments, line)
    }

    fn site(&self, line: u32) -> Option<Site> {
        Some(self.reader.site(line))
    }
}
