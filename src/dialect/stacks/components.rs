//! Evaluates a stack's blocks, and the module of each component.

use super::files::{StackFiles, calls_module};
use super::scope::{Given, StackScope};
use crate::eval::syntax::{Block, Expr};
use crate::eval::{Bindings, Value, evaluate};
use crate::graph::Via;
use crate::load::module::Part;
use crate::load::paths::PathArguments;
use crate::load::sources::{Callee, Expected, FoundBy, Source};
use crate::load::variables::{Passing, RootVariables, body_value};
use crate::load::walk::{Observer, Run, StartedIn, instances, walk};
use crate::load::{Pipeline, SourceBlock, Use};

pub(super) fn load_blocks(stack: &StackScope<'_>, observer: Option<&dyn Observer>) {
    let mut parts: Vec<Part<'_>> = stack.files.components.parts().collect();
    // An embedded stack's deployments are not the caller's.
    if !matches!(stack.given, Given::Caller(_)) {
        parts.extend(stack.files.deployments.parts());
    }
    for part in parts {
        let value_of = |expr: &Expr| evaluate(expr, &stack.at(part), &[]);
        stack
            .reader(part)
            .note_broken_item(part.item, stack.files.dir(), value_of);
        let Some(block) = part.block() else { continue };
        if calls_module(&block.kind) {
            load_component(stack, part, block, observer);
        } else if &*block.kind == "variable" {
            stack.variable(block.label());
        } else {
            // Evaluating records what the block reads.
            for bindings in instances_of(stack, part, block) {
                body_value(&block.body, &|attribute| {
                    stack.evaluate(part, attribute, &bindings)
                });
            }
        }
    }
}

fn instances_of(stack: &StackScope<'_>, part: Part<'_>, block: &Block) -> Vec<Bindings> {
    let for_each = block
        .body
        .attribute("for_each")
        .map(|attribute| stack.evaluate(part, attribute, &[]));
    instances(for_each.as_ref(), None, stack.view.budget)
}

fn load_component(
    stack: &StackScope<'_>,
    part: Part<'_>,
    block: &Block,
    observer: Option<&dyn Observer>,
) {
    let (view, dir) = (stack.view, stack.files.dir());
    let Some(written) = block.body.attribute("source") else {
        return;
    };
    let listed = SourceBlock::new(Via::Component, view.root, block, &part.site(0));
    view.record().usage.sources.extend(listed);
    let origin = stack.reader(part).origin(Via::Component, written.line);
    let source = Source {
        view,
        origin: &origin,
        start: dir,
        written: &written.value,
        expected: Expected::Configuration,
    };
    let callees = source.follow(&stack.evaluate(part, written, &[]));
    let inputs_of = |bindings: &Bindings| match block.body.attribute("inputs") {
        Some(inputs) => stack.evaluate(part, inputs, bindings),
        None => Value::Null,
    };
    let inputs = Value::one_of(instances_of(stack, part, block).iter().map(inputs_of));
    if callees.is_opaque {
        let paths = PathArguments {
            view,
            origin: &origin.with_via(Via::Argument),
            dir,
            own_dir: dir,
        };
        paths.note_each(&inputs);
    }
    for callee in &callees.modules {
        if callee.found_by != FoundBy::Url {
            view.record()
                .usage
                .uses
                .push((callee.opened.module.dir.clone(), Use::Called));
        }
        if &*block.kind == "stack" {
            load_embedded_stack(stack, callee, &inputs, observer);
            continue;
        }
        let mut variables = RootVariables::new(view.budget, Pipeline::unknown());
        variables.set_inputs(inputs.clone(), Passing::Values);
        let run = Run {
            view,
            dir: &callee.opened.module.dir,
            started_in: StartedIn::RunDir,
            observer,
        };
        walk(run, &callee.opened.module, callee.opened.scope, &variables);
    }
}

fn load_embedded_stack(
    outer: &StackScope<'_>,
    callee: &Callee,
    inputs: &Value,
    observer: Option<&dyn Observer>,
) {
    let view = outer.view;
    if !view.budget.spend(16) {
        return;
    }
    let (own, scope) = (&callee.opened.module, callee.opened.scope);
    let files = StackFiles::read(view, own, scope);
    let stack = StackScope::new(view, &files, scope, Given::Caller(inputs.clone()));
    view.enter(&own.dir, 1, || load_blocks(&stack, observer));
}
