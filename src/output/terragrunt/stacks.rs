//! Which units of a stack are to run, and which stacks must be generated for that.

use super::NONE;
use super::style::{Style, filter};
use crate::graph::{Deployment, Graph, RootKind, Template};
use crate::repo::RepoPath;
use crate::select::ListedRoot;

/// The globs that match the listed units of `stack`.
pub(super) fn globs(stack: &ListedRoot, start: &RepoPath, style: Style) -> Vec<String> {
    let Some(units) = &stack.units else {
        return all_that_is_generated(&stack.root, start, style);
    };
    let mut globs = Vec::new();
    for unit in units.iter().filter_map(|listed| listed.root.unit.as_ref()) {
        let glob = style.escape(&unit.dir.relative_to(start));
        if unit.template == Template::Unseen {
            globs.push(style.all_beneath(&glob));
        }
        globs.push(glob);
    }
    globs
}

fn all_that_is_generated(stack: &Deployment, start: &RepoPath, style: Style) -> Vec<String> {
    let glob = |dir: &RepoPath| style.escape(&dir.relative_to(start));
    let mut globs = vec![style.all_beneath(&glob(&stack.path.child(Deployment::GENERATED)))];
    for unit in units_outside_generated(stack) {
        globs.push(style.all_beneath(&glob(unit)));
    }
    if style == Style::Filter {
        globs.extend(units_outside_generated(stack).map(glob));
    } else {
        // The older flags are expanded before the stack is generated, when only a plain name can find a unit.
        globs.extend(stack.units.iter().map(glob));
    }
    globs
}

/// The units that a stack generates elsewhere than under its `.terragrunt-stack`.
pub(super) fn units_outside_generated(stack: &Deployment) -> impl Iterator<Item = &RepoPath> {
    let generated = stack.path.child(Deployment::GENERATED);
    stack
        .units
        .iter()
        .filter(move |unit| !generated.contains(unit))
}

/// The stacks among `roots`, and those that they depend on: a dependency on a unit that is not generated stops Terragrunt.
fn needed<'g>(roots: &[&ListedRoot], graph: &'g Graph) -> Vec<&'g Deployment> {
    let listed = roots.iter().flat_map(|root| graph.of_root(root.path()));
    let evaluated = graph.evaluated_by_terragrunt(listed).into_iter();
    evaluated
        .map(|id| &*graph[id])
        .filter(|root| root.kind == RootKind::TerragruntStack)
        .collect()
}

/// The stacks that `roots` need and that Terragrunt does not generate, since it looks for them only beneath `start`.
pub(crate) fn stacks_outside<'g>(
    roots: &[&ListedRoot],
    graph: &'g Graph,
    start: &RepoPath,
) -> Vec<&'g Deployment> {
    let mut stacks = needed(roots, graph);
    stacks.retain(|stack| !start.contains(&stack.path));
    stacks.dedup_by_key(|stack| &stack.path);
    stacks
}

/// Without a filter for stacks, Terragrunt generates every one that it finds, even a template, and may fail there.
pub(super) fn generation_filters(
    roots: &[&ListedRoot],
    graph: &Graph,
    start: &RepoPath,
) -> Vec<String> {
    if !graph.has_terragrunt_stacks() {
        return Vec::new();
    }
    let mut globs = Vec::new();
    for stack in needed(roots, graph) {
        globs.push(Style::Filter.escape(&stack.path.relative_to(start)));
        globs.extend(all_that_is_generated(stack, start, Style::Filter));
    }
    if globs.is_empty() {
        globs.push(NONE.to_owned());
    }
    let filters = globs
        .iter()
        .map(|glob| format!("{}|type=stack", filter(glob)));
    filters.collect()
}
