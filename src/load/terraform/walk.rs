//! Visits a root's module instances, and in each the blocks that can look at the repository.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::definition::{Definition, Part};
use super::instance::{Arguments, Instance};
use super::module::Module;
use crate::eval::Value;
use crate::eval::syntax::Name;
use crate::graph::{Holder, Sense, State, Target};
use crate::limits;
use crate::load::record::Use;
use crate::load::trail::Trail;
use crate::load::view::{Origin, View};
use crate::repo::RepoPath;

/// How many earlier instances of a module a new call is compared with.
const REMEMBERED_INSTANCES: usize = 64;

pub(in crate::load) struct Walk<'a> {
    pub(super) view: &'a View<'a>,
    /// Where Terraform runs, and so where relative paths start.
    pub(super) dir: &'a RepoPath,
    trail: Trail,
    visited: RefCell<FxHashMap<RepoPath, Vec<Visited>>>,
    instances: Cell<usize>,
}

/// An instance that was visited, and all that made it go as it did.
#[derive(Clone)]
struct Visited {
    is_enabled: bool,
    carriers: Vec<Name>,
    variables: Arc<[(Name, Value)]>,
    holder: Option<Holder>,
    gives_path: bool,
}

/// One instance while it is visited.
pub(super) struct Visit<'a> {
    pub(super) instance: &'a Instance<'a>,
    pub(super) holder: Option<Holder>,
    pub(super) trail: Trail,
    /// A module with `count = 0` is still loaded, but reads nothing.
    pub(super) is_enabled: bool,
    pub(super) is_top: bool,
}

impl<'a> Walk<'a> {
    pub(in crate::load) fn new(view: &'a View<'a>, dir: &'a RepoPath) -> Self {
        Self {
            view,
            dir,
            trail: Trail::new(view.store, dir),
            visited: RefCell::default(),
            instances: Cell::new(0),
        }
    }

    /// Visits the module that Terraform starts in, and gives the states that its backend blocks describe.
    pub(in crate::load) fn run(
        &self,
        module: &Arc<Module>,
        holder: Holder,
        arguments: &dyn Arguments,
    ) -> Vec<State> {
        let instance = Instance::new(self, module, arguments);
        instance.holder.set(Some(holder));
        let carriers = arguments.carriers(&self.trail);
        self.view.enter(&module.dir, usize::MAX, || {
            self.visit(&instance, Some(holder), &carriers, true, true)
        });
        let states = instance.states();
        let usage = &mut self.view.record().usage;
        usage.top_modules.push(module.clone());
        usage
            .variables_used
            .extend(instance.variables_used().into_iter().map(|(name, _)| name));
        states
    }

    /// Visits a called module, unless an earlier call went the same way. Gives whether an output holds a path.
    pub(super) fn call(
        &self,
        origin: &Origin,
        dir: &RepoPath,
        arguments: &dyn Arguments,
        is_enabled: bool,
    ) -> bool {
        let module = self.view.store.module(dir);
        let instance = Instance::new(self, &module, arguments);
        let carriers = if is_enabled || module.has_block("module") {
            arguments.carriers(&self.trail)
        } else {
            Vec::new()
        };
        // Comparing evaluates the caller's arguments, which may come back here for a module's outputs.
        let earlier = self
            .visited
            .borrow()
            .get(dir)
            .map(|all| all[all.len().saturating_sub(REMEMBERED_INSTANCES)..].to_vec());
        let same = earlier.iter().flatten().rev().find(|visited| {
            let mut variables = visited.variables.iter();
            visited.is_enabled == is_enabled
                && visited.carriers == carriers
                && variables.all(|(name, value)| instance.variable(name) == *value)
        });
        if let Some(visited) = same {
            self.view.note(
                origin,
                Target::Module(dir.clone()),
                Sense::Parsed,
                visited.holder,
            );
            return visited.gives_path;
        }
        if earlier.is_none() {
            let usage = &mut self.view.record().usage;
            usage.uses.push((dir.clone(), Use::Called));
            usage.called_modules.push(module.clone());
        }
        self.instances.set(self.instances.get() + 1);
        if self.instances.get() > limits::INSTANCES && !self.view.budget.exceed("module instances")
            || !self.view.budget.spend(16)
        {
            self.view.check_budget(|| origin.site.clone());
            return false;
        }

        let holder = self.view.new_holder(origin);
        module.note(self.view, origin, holder);
        // A fresh instance, so that only the variables that it needs itself are remembered.
        let instance = Instance::new(self, &module, arguments);
        instance.holder.set(holder.filter(|_| is_enabled));
        let gives_path = self.view.enter(dir, 1, || {
            self.visit(&instance, holder, &carriers, is_enabled, false)
        });
        self.view.check_budget(|| origin.site.clone());
        let Some(gives_path) = gives_path else {
            return false;
        };
        let visited = Visited {
            is_enabled,
            carriers,
            variables: instance.variables_used().into(),
            holder,
            gives_path,
        };
        self.visited
            .borrow_mut()
            .entry(dir.clone())
            .or_default()
            .push(visited);
        gives_path
    }

    fn visit(
        &self,
        instance: &Instance<'_>,
        holder: Option<Holder>,
        carriers: &[Name],
        is_enabled: bool,
        is_top: bool,
    ) -> bool {
        let mut visit = Visit {
            instance,
            holder,
            trail: self.trail.anew(),
            is_enabled,
            is_top,
        };
        for name in carriers {
            visit.trail.add(name);
        }
        visit.follow_names();
        // A module's output may hold a path that a local takes up, and another call after that.
        while visit.call_modules() {
            visit.follow_names();
        }
        is_enabled && visit.other_blocks()
    }
}

impl<'a> Visit<'a> {
    /// The blocks of the chosen types that may hold or be given a path.
    pub(super) fn touched(
        &self,
        is_chosen: impl Fn(&str) -> bool,
        is_always: impl Fn(Part<'_>) -> bool,
    ) -> Vec<Definition<'a>> {
        let module = self.instance.module;
        let has_overrides = module.has_overrides();
        let is_touched = |part: Part<'_>| self.trail.touches_item(part.item) || is_always(part);
        let parts = module
            .parts()
            .filter(|part| is_chosen(part.item.kind()) && (has_overrides || is_touched(*part)));
        let definitions = parts.flat_map(|part| module.definitions_from(part));
        definitions
            .filter(|definition| !has_overrides || definition.parts().any(is_touched))
            .collect()
    }

    /// Evaluates the variables and locals that may hold a path or read a file, until no new name joins the trail.
    fn follow_names(&mut self) {
        let instance = self.instance;
        loop {
            let before = self.trail.len();
            for part in instance.module.parts() {
                match part.item.kind() {
                    "variable" if self.trail.touches_item(part.item) => {
                        self.follow(part.item.label(), |name| instance.variable(name));
                    }
                    "locals" if self.trail.touches_item(part.item) => {
                        for attribute in
                            part.block().iter().flat_map(|block| &block.body.attributes)
                        {
                            if self.trail.touches_attribute(attribute) {
                                self.follow(&attribute.name, |name| instance.local(name));
                            }
                        }
                    }
                    _ => {}
                }
            }
            if self.trail.len() == before {
                return;
            }
        }
    }

    fn follow(&mut self, name: &str, value: impl FnOnce(&str) -> Value) {
        let value = value(name);
        if !self.trail.has(name) && self.trail.holds_path(&value) {
            self.trail.add(name);
        }
    }

    /// Whether a module joined the trail.
    fn call_modules(&mut self) -> bool {
        let mut has_grown = false;
        for call in self.touched(|kind| kind == "module", |_| false) {
            if self.call_module(&call) {
                has_grown |= self.trail.add(call.base.item.label());
            }
        }
        has_grown
    }
}
