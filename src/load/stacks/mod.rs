//! Terraform Stacks: components are modules, and deployments give the stack's variables their values.

mod scope;

use self::scope::StackScope;
use super::locate::locate;
use super::names;
use super::terraform::{self, Module, ModuleFile, RootVariables, Walk, is_local_source, repetitions, resolve_modules};
use super::view::{Origin, View};
use crate::eval::Value;
use crate::graph::{Holder, Via};
use crate::load::arguments::PathArguments;
use crate::load::locate::Located;
use crate::load::record::Use;
use crate::load::trail::Trail;
use crate::repo::RepoPath;

pub(super) fn load(view: &View<'_>, dir: &RepoPath) {
    let own = terraform::own_origin(dir);
    view.store.module(dir).note(view, &own, None);
    let (components, deployments) = read_files(view, dir);
    let stack = StackScope::new(view, dir, &components, &deployments);
    for part in components.parts().chain(deployments.parts()) {
        let Some(block) = part.block() else { continue };
        match block.body.attribute("source").filter(|_| matches!(&*block.kind, "component" | "removed" | "stack")) {
            Some(_) => load_component(view, dir, &stack, part),
            // Evaluating records what the block reads.
            None if part.item.hints().reads => {
                drop(terraform::body_value(&block.body, &|attribute| stack.evaluate(part, attribute, &[])))
            }
            None => {}
        }
    }
}

/// The component files and the deployment files, each with a namespace of their own.
fn read_files(view: &View<'_>, dir: &RepoPath) -> (Module, Module) {
    let unrecorded = Origin { holder: None, ..terraform::own_origin(dir) };
    let entries = view.store.snapshot.dir(dir).into_iter().flat_map(|dir| dir.entries());
    let files = entries.filter(|entry| names::is_stack_file(&entry.name)).filter_map(|entry| {
        let file =
            view.look(&unrecorded, &Located::Exact(dir.child(&entry.name)), crate::graph::Sense::Parsed, None).pop()?;
        Some(ModuleFile {
            name: entry.name.clone(),
            document: view.document(&file)?,
            path: file.real,
            generated_at: None,
        })
    });
    let (deployments, components): (Vec<_>, Vec<_>) = files.partition(|file| file.name.contains(".tfdeploy."));
    (Module::default().overlaid(dir, components), Module::default().overlaid(dir, deployments))
}

fn load_component(view: &View<'_>, dir: &RepoPath, stack: &StackScope<'_>, part: terraform::Part<'_>) {
    let Some((block, source)) = part.block().and_then(|block| Some((block, block.body.attribute("source")?))) else {
        return;
    };
    let argument =
        |name, bindings: &[_]| block.body.attribute(name).map(|attribute| stack.evaluate(part, attribute, bindings));
    let origin = stack.reader(part).origin(Via::Component, source.line);
    let value = stack.evaluate(part, source, &[]);
    let local = value.alternatives().iter().filter_map(Value::to_text).filter(|text| is_local_source(text));
    let dirs: Vec<RepoPath> =
        local.flat_map(|text| resolve_modules(view, &origin, &locate(dir, &text, ""), &source.value)).collect();
    let rounds = repetitions(argument("for_each", &[]), None, view.budget);
    let inputs = Value::one_of(rounds.iter().map(|bindings| argument("inputs", bindings).unwrap_or(Value::Null)));
    if dirs.is_empty() {
        let origin = Origin { via: Via::Argument, ..origin.clone() };
        PathArguments { view, origin, trail: &Trail::new(view.store, dir), dir, own_dir: dir }.note("inputs", &inputs);
    }
    for dir in &dirs {
        let (module, holder) = (view.store.module(dir), view.new_holder(&origin));
        module.note(view, &origin, holder);
        view.record().usage.uses.push((dir.clone(), Use::Called));
        let given = || inputs.clone();
        let mut variables = RootVariables::new(view, &[], &[]);
        variables.set_inputs(&given, true);
        Walk::new(view, dir).run(&module, holder.unwrap_or(Holder::ROOT), &variables);
    }
}
