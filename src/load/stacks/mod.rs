//! Terraform Stacks: components are modules, and deployments give the stack's variables their values.

mod approval;
mod entries;
mod outline;
mod pieces;
mod references;
mod scope;

pub(crate) use self::outline::{DeploymentOutline, Outline};
pub(crate) use self::pieces::{Piece, Pieces, Role};
use self::scope::{Given, StackScope};
use super::locate::locate;
use super::names;
use super::terraform::{
    self, Module, ModuleFile, Part, RootVariables, Walk, is_local_source, repetitions,
    resolve_modules,
};
use super::view::{Origin, View};
use crate::eval::Value;
use crate::graph::{Holder, Sense, Via};
use crate::load::arguments::PathArguments;
use crate::load::locate::Located;
use crate::load::record::Use;
use crate::load::trail::Trail;
use crate::repo::RepoPath;

/// The component files and the deployment files, each with a namespace of their own.
struct StackFiles {
    components: Module,
    deployments: Module,
}

impl StackFiles {
    fn read(view: &View<'_>, dir: &RepoPath) -> Self {
        let unrecorded = Origin {
            holder: None,
            ..terraform::own_origin(dir)
        };
        let entries = view
            .store
            .snapshot
            .dir(dir)
            .into_iter()
            .flat_map(|dir| dir.entries());
        let files = entries
            .filter(|entry| names::is_stack_file(&entry.name))
            .filter_map(|entry| {
                let file = view
                    .look(
                        &unrecorded,
                        &Located::Exact(dir.child(&entry.name)),
                        Sense::Parsed,
                        None,
                    )
                    .pop()?;
                Some(ModuleFile {
                    name: entry.name.clone(),
                    document: view.document(&file)?,
                    path: file.real,
                    generated_at: None,
                })
            });
        let (deployments, components): (Vec<_>, Vec<_>) = files.partition(is_deployment_file);
        Self {
            components: Module::default().overlaid(dir, components),
            deployments: Module::default().overlaid(dir, deployments),
        }
    }

    fn dir(&self) -> &RepoPath {
        &self.components.dir
    }

    fn deployment_blocks(&self) -> impl Iterator<Item = Part<'_>> {
        self.deployments
            .parts()
            .filter(|part| part.item.kind() == "deployment")
    }
}

fn is_deployment_file(file: &ModuleFile) -> bool {
    file.name.contains(".tfdeploy.")
}

fn calls_module(kind: &str) -> bool {
    matches!(kind, "component" | "removed" | "stack")
}

pub(super) fn load(view: &View<'_>, dir: &RepoPath) {
    let own = terraform::own_origin(dir);
    view.store.module(dir).note(view, &own, None);
    // HCP Terraform runs the release that this names, and a stack at the top would not own it.
    view.look(
        &own,
        &Located::Exact(dir.child(".terraform-version")),
        Sense::Bytes,
        None,
    );
    let files = StackFiles::read(view, dir);
    load_blocks(&StackScope::new(
        view,
        &files,
        Holder::ROOT,
        Given::AnyDeployment,
    ));
}

fn load_blocks(stack: &StackScope<'_>) {
    // An embedded stack's deployments are not the caller's.
    let deployments = stack
        .files
        .deployments
        .parts()
        .filter(|_| !matches!(stack.given, Given::Caller(_)));
    for part in stack.files.components.parts().chain(deployments) {
        let Some(block) = part.block() else { continue };
        if calls_module(&block.kind) {
            load_component(stack, part);
        } else if part.item.hints().reads {
            // Evaluating records what the block reads.
            let for_each = block
                .body
                .attribute("for_each")
                .map(|attribute| stack.evaluate(part, attribute, &[]));
            for bindings in repetitions(for_each, None, stack.view.budget) {
                terraform::body_value(&block.body, &|attribute| {
                    stack.evaluate(part, attribute, &bindings)
                });
            }
        }
    }
}

fn load_component(stack: &StackScope<'_>, part: Part<'_>) {
    let (view, dir) = (stack.view, stack.files.dir());
    let Some((block, source)) = part
        .block()
        .and_then(|block| Some((block, block.body.attribute("source")?)))
    else {
        return;
    };
    let argument = |name, bindings: &[_]| {
        block
            .body
            .attribute(name)
            .map(|attribute| stack.evaluate(part, attribute, bindings))
    };
    let origin = stack.reader(part).origin(Via::Component, source.line);
    let value = stack.evaluate(part, source, &[]);
    let local = value
        .alternatives()
        .iter()
        .filter_map(Value::to_text)
        .filter(|text| is_local_source(text));
    let dirs: Vec<RepoPath> = local
        .flat_map(|text| resolve_modules(view, &origin, &locate(dir, &text, ""), &source.value))
        .collect();
    let rounds = repetitions(argument("for_each", &[]), None, view.budget);
    let inputs = Value::one_of(
        rounds
            .iter()
            .map(|bindings| argument("inputs", bindings).unwrap_or(Value::Null)),
    );
    if dirs.is_empty() {
        let origin = Origin {
            via: Via::Argument,
            ..origin.clone()
        };
        PathArguments {
            view,
            origin,
            trail: Some(&Trail::new(view.store, dir)),
            dir,
            own_dir: dir,
        }
        .note("inputs", &inputs);
    }
    for dir in &dirs {
        let (module, holder) = (view.store.module(dir), view.new_holder(&origin));
        module.note(view, &origin, holder);
        view.record().usage.uses.push((dir.clone(), Use::Called));
        let holder = holder.unwrap_or(Holder::ROOT);
        if &*block.kind != "stack" {
            let given = || inputs.clone();
            let mut variables = RootVariables::new(view, &[], &[]);
            variables.set_inputs(&given, true);
            Walk::new(view, dir).run(&module, holder, &variables);
        } else if view.budget.spend(16) {
            let files = StackFiles::read(view, dir);
            view.enter(dir, 1, || {
                load_blocks(&StackScope::new(
                    view,
                    &files,
                    holder,
                    Given::Caller(inputs.clone()),
                ))
            });
        }
    }
}
