//! Visits each instance of each module that a root calls.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::backend;
use super::blocks::{Blocks, Outputs, depends_on_instance};
use super::calls::{CallArguments, callees, passed_arguments};
use super::instance::{Instance, Run, lost_if_broken};
use super::validation::validate;
use crate::eval::Value;
use crate::eval::syntax::Name;
use crate::graph::ScopeId;
use crate::limits;
use crate::load::backends::Backend;
use crate::load::facts::{Facts, Symbol, Symbols};
use crate::load::module::{Definition, Module};
use crate::load::record::Use;
use crate::load::sources::{Callee, FoundBy};
use crate::load::variables::Arguments;
use crate::repo::RepoPath;

/// How many earlier instances of a module a new call is compared with.
const REMEMBERED_VISITS: usize = 64;

/// Evaluates `module` as the one that Terraform starts in, and gives its backends.
pub(crate) fn walk(
    run: Run<'_>,
    module: &Arc<Module>,
    scope: ScopeId,
    arguments: &dyn Arguments,
) -> Vec<Backend> {
    let walk = Walk {
        run,
        visits: RefCell::default(),
        instances: Cell::new(0),
    };
    let instance = Instance::new(run, module, arguments, scope);
    run.view.enter(&module.dir, usize::MAX, || {
        walk.visit(&instance, Mode::Root)
    });
    let backends = backend::backends(&instance);
    let usage = &mut run.view.record().usage;
    usage.root_modules.push(module.clone());
    usage
        .variables_used
        .extend(instance.variables_used().into_iter().map(|(name, _)| name));
    backends
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Root,
    Called,
    /// A module with `count = 0` is still loaded and validated, with the modules that it calls.
    SwitchedOff,
}

/// An instance that was visited, and all that made the visit go as it did.
struct Visit {
    mode: Mode,
    path_holders: Vec<Symbol>,
    variables: Vec<(Name, Value)>,
    scope: ScopeId,
    outputs_hold_path: bool,
}

struct Walk<'a> {
    run: Run<'a>,
    visits: RefCell<FxHashMap<RepoPath, Vec<Rc<Visit>>>>,
    instances: Cell<usize>,
}

impl Walk<'_> {
    /// Gives whether an output of the instance may hold a path.
    fn visit(&self, instance: &Instance<'_>, mode: Mode) -> bool {
        let module = instance.module;
        let calls: Vec<Definition<'_>> = module
            .parts_of("module")
            .flat_map(|part| module.definitions_from(part))
            .collect();
        if mode == Mode::SwitchedOff {
            for part in module.parts() {
                validate(instance, part);
            }
            for call in &calls {
                self.load_call(instance, call);
            }
            return false;
        }
        let mut path_holders = module
            .references()
            .path_holders(&instance.arguments.path_holders());
        // A local that cannot be found may stand in a block that did not parse.
        if !self.run.view.takes_shortcuts() || module.references().has_broken_locals() {
            path_holders.insert(Symbol::EVERY_NAME);
        }
        self.visit_calls(instance, &calls, &mut path_holders);
        let outputs = if mode == Mode::Root {
            Outputs::LeaveTerraform
        } else {
            Outputs::GoToCaller
        };
        Blocks::new(instance, &path_holders).visit_all(outputs)
    }

    /// One module's output may hold a path that goes into another, so this repeats until no new name holds one.
    fn visit_calls(
        &self,
        caller: &Instance<'_>,
        calls: &[Definition<'_>],
        path_holders: &mut Symbols,
    ) {
        let mut visited_with: Vec<Option<Vec<Symbol>>> = vec![None; calls.len()];
        let mut has_grown = true;
        while has_grown {
            has_grown = false;
            for (call, earlier) in calls.iter().zip(&mut visited_with) {
                let passed = passed_path_holders(call, path_holders);
                if earlier.as_ref() == Some(&passed) {
                    continue;
                }
                let name = Symbol::module(call.base.item.label());
                if self.visit_call(caller, call, &passed) && !path_holders.contains(&name) {
                    caller.module.references().spread(vec![name], path_holders);
                    has_grown = true;
                }
                *earlier = Some(passed);
            }
        }
    }

    /// `passed` are the callee's variables that may get a path. Gives whether the call's value may hold one.
    fn visit_call(&self, caller: &Instance<'_>, call: &Definition<'_>, passed: &[Symbol]) -> bool {
        let callees = callees(caller, call);
        let no_names = Symbols::default();
        let blocks = Blocks::new(caller, &no_names);
        blocks.note_broken_parts(call);
        blocks.visit_blocks_of_call(call);
        let repeats_by_reading = ["for_each", "count"]
            .iter()
            .filter_map(|name| call.attribute(name))
            .any(|written| Facts::of_expression(&written.attribute.value).may_read);
        if callees.modules.is_empty() && passed.is_empty() && !repeats_by_reading {
            return false;
        }
        let mut instances = caller.instances(call);
        if instances.is_empty() {
            for part in call.parts() {
                validate(caller, part);
            }
            self.load_callees(caller, call, &callees.modules);
            return false;
        }
        if instances.len() > 1 && self.run.view.takes_shortcuts() && !depends_on_instance(call) {
            instances.truncate(1);
        }
        let passes_every_name = passed.contains(&Symbol::EVERY_NAME);
        let mut holds_path = passed.contains(&Symbol::bound("each"));
        for bindings in &instances {
            for written in passed_arguments(call) {
                if !passes_every_name
                    && !passed.contains(&Symbol::variable(&written.attribute.name))
                {
                    continue;
                }
                // Evaluating records what the argument reads, even if the module never uses it.
                let value = caller.evaluate(written, bindings);
                // What a module that we cannot see does with a path is unknown, so it counts as read.
                if callees.is_opaque {
                    blocks.note_paths(written, &value);
                }
            }
            let arguments = CallArguments {
                caller,
                call,
                bindings,
                path_holders: passed,
            };
            for callee in &callees.modules {
                holds_path |= self.visit_callee(callee, &arguments, Mode::Called);
            }
        }
        holds_path
    }

    fn load_call(&self, caller: &Instance<'_>, call: &Definition<'_>) {
        self.load_callees(caller, call, &callees(caller, call).modules);
    }

    fn load_callees(&self, caller: &Instance<'_>, call: &Definition<'_>, callees: &[Callee]) {
        let arguments = CallArguments {
            caller,
            call,
            bindings: &[],
            path_holders: &[],
        };
        for callee in callees {
            self.visit_callee(callee, &arguments, Mode::SwitchedOff);
        }
    }

    /// Visits a called module, unless an earlier call went the same way. Gives whether an output may hold a path.
    fn visit_callee(&self, callee: &Callee, arguments: &CallArguments<'_>, mode: Mode) -> bool {
        let view = self.run.view;
        let (module, scope) = (&callee.opened.module, callee.opened.scope);
        self.note_use(callee);
        if let Some(earlier) = self.same_visit(callee, arguments, mode) {
            view.repeat_scope(scope, earlier.scope, &module.dir);
            return earlier.outputs_hold_path;
        }
        self.instances.set(self.instances.get() + 1);
        if self.instances.get() > limits::INSTANCES {
            view.budget.exceed("module instances");
        }
        view.budget.spend(16);
        view.check_budget(|| arguments.call.base.site(0));
        if view.budget.exceeded().is_some() {
            return false;
        }
        let instance = Instance::new(self.run, module, arguments, scope);
        // Terraform refuses modules that call each other.
        let Some(outputs_hold_path) = view.enter(&module.dir, 1, || self.visit(&instance, mode))
        else {
            return false;
        };
        let visit = Visit {
            mode,
            path_holders: arguments.path_holders.to_vec(),
            variables: instance.variables_used(),
            scope,
            outputs_hold_path,
        };
        self.visits
            .borrow_mut()
            .entry(module.dir.clone())
            .or_default()
            .push(Rc::new(visit));
        outputs_hold_path
    }

    fn note_use(&self, callee: &Callee) {
        let module = &callee.opened.module;
        if self.visits.borrow().contains_key(&module.dir) {
            return;
        }
        self.visits
            .borrow_mut()
            .insert(module.dir.clone(), Vec::new());
        let usage = &mut self.run.view.record().usage;
        usage.called_modules.push(module.clone());
        // A URL may name another repository, so it must not keep a real root here from being one.
        if callee.found_by != FoundBy::Url {
            usage.uses.push((module.dir.clone(), Use::Called));
        }
    }

    fn same_visit(
        &self,
        callee: &Callee,
        arguments: &CallArguments<'_>,
        mode: Mode,
    ) -> Option<Rc<Visit>> {
        if !self.run.view.takes_shortcuts() {
            return None;
        }
        let module = &callee.opened.module;
        let recent: Vec<Rc<Visit>> = {
            let visits = self.visits.borrow();
            visits
                .get(&module.dir)?
                .iter()
                .rev()
                .take(REMEMBERED_VISITS)
                .cloned()
                .collect()
        };
        // An instance of its own, so that a new visit remembers only the variables that it needs itself.
        let probe = Instance::new(self.run, module, arguments, callee.opened.scope);
        recent.into_iter().find(|visit| {
            visit.mode == mode
                && visit.path_holders == arguments.path_holders
                && visit
                    .variables
                    .iter()
                    .all(|(name, value)| probe.variable(name) == *value)
        })
    }
}

/// The variables to which `call` may pass a path, and `each` if its instances may hold one.
fn passed_path_holders(call: &Definition<'_>, path_holders: &Symbols) -> Vec<Symbol> {
    if path_holders.contains(&Symbol::EVERY_NAME) || lost_if_broken(call).is_some() {
        return vec![Symbol::EVERY_NAME];
    }
    let each = Symbol::bound("each");
    let each_holds_path = call.attribute("for_each").is_some_and(|written| {
        Facts::of_expression(&written.attribute.value).matters(path_holders)
    });
    let mut passed = Vec::new();
    if each_holds_path {
        passed.push(each);
    }
    for written in passed_arguments(call) {
        let facts = Facts::of_attribute(written.attribute);
        if facts.matters(path_holders) || (each_holds_path && facts.bound_names.contains(&each)) {
            passed.push(Symbol::variable(&written.attribute.name));
        }
    }
    passed
}
