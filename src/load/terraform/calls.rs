//! `module` blocks: where they lead, what they pass down, and what they give back.

use std::sync::Arc;

use super::definition::Definition;
use super::instance::{Arguments, Instance, Space};
use super::walk::Visit;
use crate::eval::syntax::{Expr, Name};
use crate::eval::{CHECKOUT, Entries, HOLE, Value};
use crate::graph::{Holder, Sense, Via};
use crate::load::locate::{Located, locate};
use crate::load::names::holds_configuration;
use crate::load::trail::{Trail, mentions};
use crate::load::view::{Origin, View};
use crate::repo::{Node, PathPattern, RepoPath, Site};
use crate::warning::Code;

const META_ARGUMENTS: [&str; 6] = [
    "source",
    "version",
    "count",
    "for_each",
    "providers",
    "depends_on",
];

/// Registry and git sources are not local, even when they name this repository.
pub(in crate::load) fn is_local_source(source: &str) -> bool {
    let first = source.split(['/', '\\']).next().unwrap_or_default();
    matches!(first, "." | "..")
        || source.starts_with(CHECKOUT)
        || (first.starts_with(HOLE) && !source.contains(['?', ':']))
}

/// The directories that a source leads to. One that leads nowhere is still given, so that its absence is recorded.
pub(in crate::load) fn resolve_modules(
    view: &View<'_>,
    origin: &Origin,
    located: &Located,
    written: &Expr,
) -> Vec<RepoPath> {
    let snapshot = &*view.store.snapshot;
    let dangle = |cause: &str| {
        let source = written
            .as_literal()
            .map(|text| format!(" {text:?}"))
            .unwrap_or_default();
        view.warn(
            origin,
            Code::Dangling,
            format!("the source{source} {cause}. Correct the path or restore the module"),
        );
    };
    let has_module = |node: Option<&Node>| {
        node.and_then(|node| snapshot.open(node))
            .is_some_and(holds_configuration)
    };
    match located {
        Located::Exact(path) => {
            let found = view.follow(origin, path);
            match &found {
                Some((_, node))
                    if has_module(*node) || matches!(node, Some(Node::Submodule(_))) => {}
                Some(_) => dangle("holds no configuration"),
                None => dangle("is a link that leaves the repository or loops"),
            }
            found.map(|(dir, _)| dir).into_iter().collect()
        }
        Located::Pattern(base, pattern) => {
            // Any of them may come or go.
            let files = Arc::new(PathPattern::glob(format!(
                "{}/*.{{tf,tofu,hcl}}{{,.json}}",
                pattern.text()
            )));
            view.look_beneath(
                origin,
                base,
                Some(&files),
                &Arc::from([]),
                Sense::Existence,
                None,
            );
            let found = view.store.search(base, Some(pattern));
            let dirs = found
                .dirs
                .iter()
                .filter_map(|name| view.follow(origin, &base.join(name)?));
            dirs.filter(|(_, node)| has_module(*node))
                .map(|(dir, _)| dir)
                .collect()
        }
        Located::Outside => {
            dangle("lies outside the repository");
            Vec::new()
        }
        Located::Unknown => {
            view.look(origin, located, Sense::Parsed, None);
            Vec::new()
        }
    }
}

/// The arguments of one instance of a call.
struct CallArguments<'a> {
    caller: &'a Instance<'a>,
    call: &'a Definition<'a>,
    bindings: &'a [(Name, Value)],
    carriers: Vec<Name>,
}

impl Arguments for CallArguments<'_> {
    fn value(&self, name: &str, default: &dyn Fn() -> Option<Value>) -> Value {
        match self.call.attribute(name) {
            Some(written) => self.caller.evaluate(written, self.bindings),
            None => default().unwrap_or(Value::Unknown),
        }
    }

    fn carriers(&self, _trail: &Trail) -> Vec<Name> {
        self.carriers.clone()
    }

    fn site(&self) -> Option<Site> {
        super::declared::entry_site(self.bindings).or_else(|| Some(self.call.base.start()))
    }
}

impl Instance<'_> {
    /// The local directories that `call` may lead to, and whether it may be remote too.
    fn callees(
        &self,
        call: &Definition<'_>,
        holder: Option<Holder>,
    ) -> (Vec<RepoPath>, bool, Origin) {
        let Some((part, source)) = call.attribute("source") else {
            return (
                Vec::new(),
                true,
                self.at(call.base).reader.origin(Via::Module, 0),
            );
        };
        let origin = Origin {
            holder,
            ..self.at(part).reader.origin(Via::Module, source.line)
        };
        let value = self.evaluate((part, source), &[]);
        let (local, remote): (Vec<_>, Vec<_>) = value
            .alternatives()
            .iter()
            .filter_map(Value::to_text)
            .partition(|text| is_local_source(text));
        let located = local.iter().map(|text| locate(&self.module.dir, text, ""));
        let dirs: Vec<RepoPath> = located
            .flat_map(|located| resolve_modules(self.walk.view, &origin, &located, &source.value))
            .collect();
        let is_opaque = dirs.is_empty()
            || !remote.is_empty()
            || dirs.iter().any(|dir| self.walk.view.is_hidden(dir));
        (dirs, is_opaque, origin)
    }

    /// `module.NAME`. When `only` names the output that is wanted, the others may be left out.
    pub(super) fn module_value(&self, name: &str, only: Option<&str>) -> Value {
        self.remembered(
            Space::Module,
            &format!("{name}.{}", only.unwrap_or_default()),
            || {
                Value::one_of(self.module.definitions("module", name).iter().map(|call| {
                    let (dirs, is_opaque, _) = self.callees(call, None);
                    if dirs.is_empty() {
                        return Value::Unknown;
                    }
                    let outputs = |bindings: &[(Name, Value)], only| {
                        Value::one_of(
                            dirs.iter()
                                .map(|dir| self.outputs(call, dir, bindings, only))
                                .chain(is_opaque.then_some(Value::Unknown)),
                        )
                    };
                    let (for_each, count) = (
                        self.argument(call, "for_each", &[]),
                        self.argument(call, "count", &[]),
                    );
                    if for_each == Value::Null && count == Value::Null {
                        return outputs(&[], only);
                    }
                    let rounds = self.repetitions(call);
                    let all = rounds.iter().map(|bindings| outputs(bindings, None));
                    let keys = rounds
                        .iter()
                        .map(|bindings| Some(bindings.first()?.1.get("key").as_exact()?.into()));
                    match keys
                        .collect::<Option<Vec<Name>>>()
                        .filter(|_| matches!(for_each, Value::Map(_) | Value::Set(_)))
                    {
                        Some(keys) => Value::map(keys.into_iter().zip(all).collect()),
                        None if for_each != Value::Null => {
                            Value::open_map(Entries::new(), Some(Value::one_of(all)), None)
                        }
                        None if count.to_number() == Some(rounds.len() as f64) => Value::list(all),
                        None => Value::many(Value::one_of(all)),
                    }
                }))
            },
        )
    }

    /// The walk records this module's looks when it visits the call, so here they are not wanted.
    fn outputs(
        &self,
        call: &Definition<'_>,
        dir: &RepoPath,
        bindings: &[(Name, Value)],
        only: Option<&str>,
    ) -> Value {
        let (view, arguments) = (
            self.walk.view,
            CallArguments {
                caller: self,
                call,
                bindings,
                carriers: Vec::new(),
            },
        );
        let module = view.store.module(dir);
        let instance = Instance::new(self.walk, &module, &arguments);
        let declared = module
            .parts()
            .filter(|part| part.item.kind() == "output")
            .map(|part| part.item.label());
        let names: Vec<&str> = only.map_or_else(|| declared.collect(), |only| vec![only]);
        // The caller's arguments may ask another instance of the same module, so only the budget ends a cycle here.
        let work = || {
            Value::map(
                names
                    .into_iter()
                    .map(|name| (name.into(), instance.output(name)))
                    .collect(),
            )
        };
        if view.budget.spend(16) {
            view.enter(dir, 32, work).unwrap_or(Value::Unknown)
        } else {
            Value::Unknown
        }
    }
}

impl Visit<'_> {
    /// Visits what `call` leads to. Gives whether an output may hold a path.
    pub(super) fn call_module(&self, call: &Definition<'_>) -> bool {
        let instance = self.instance;
        let (dirs, is_opaque, origin) = instance.callees(call, self.holder);
        let mut rounds = if self.is_enabled {
            instance.repetitions(call)
        } else {
            Vec::new()
        };
        let is_enabled = !rounds.is_empty();
        let passed = || {
            call.attributes()
                .filter(|(_, attribute)| !META_ARGUMENTS.contains(&&*attribute.name))
        };
        if !is_enabled
            || !passed().any(|(_, attribute)| {
                ["each", "count"]
                    .iter()
                    .any(|name| mentions(&attribute.source, name))
            })
        {
            rounds.resize(1, Vec::new());
        }
        let mut gives_path = false;
        for bindings in &rounds {
            let mut carriers = Vec::new();
            for (part, attribute) in
                passed().filter(|(_, attribute)| is_enabled && self.touches(attribute, bindings))
            {
                let value = instance.evaluate((part, attribute), bindings);
                carriers.extend(
                    self.trail
                        .holds_path(&value)
                        .then(|| attribute.name.clone()),
                );
                // What a module that we cannot see does with a path is unknown, so it counts as read.
                if is_opaque {
                    self.note_paths(part, attribute, &value);
                }
            }
            let arguments = CallArguments {
                caller: instance,
                call,
                bindings,
                carriers,
            };
            for dir in &dirs {
                gives_path |= instance.walk.call(&origin, dir, &arguments, is_enabled);
            }
        }
        gives_path
    }
}
