//! Changes to loose variable files, whose roots are a guess.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Analysis;
use crate::discover::{Declarations, SettingsFile};
use crate::eval::syntax::Name;
use crate::graph::{Aspect, ChangeId, ChangeSet, ChangedFile, DeploymentName, Input};
use crate::names;
use crate::repo::{ChangeKind, RepoPath};
use crate::warning::{Code, Warning, some_of};

fn declarations(head: &Analysis) -> Declarations<'_> {
    Declarations::new(head.loaded.values().iter().map(|root| &*root.whole))
}

/// The deleted variable files that no deployment asks for. Without a base, these are taken to have been loose.
pub(super) fn deleted_and_unseen(head: &Analysis, changes: &ChangeSet) -> Vec<RepoPath> {
    let is_deleted_values = |id: &ChangeId| {
        let file = &changes[*id];
        file.kind == ChangeKind::Deleted && names::is_variable_file(file.path().name())
    };
    let deleted: Vec<ChangeId> = changes.ids().filter(is_deleted_values).collect();
    if deleted.is_empty() {
        return Vec::new();
    }
    let mut seen = FxHashSet::default();
    for deployment in head.graph.deployments.values() {
        let hits = changes.hits(deployment.inputs.iter());
        seen.extend(hits.into_iter().map(|hit| hit.change));
    }
    let unseen = deleted.into_iter().filter(|id| !seen.contains(id));
    unseen.map(|id| changes[id].path().clone()).collect()
}

/// For each deployment, the inputs that `deleted` files would have given it if they had set every variable.
pub(super) fn possible_inputs(
    head: &Analysis,
    deleted: &[RepoPath],
) -> BTreeMap<DeploymentName, Vec<Input>> {
    let mut inputs = BTreeMap::<DeploymentName, Vec<Input>>::default();
    if deleted.is_empty() {
        return inputs;
    }
    let declarations = declarations(head);
    for file in SettingsFile::of_each(&head.store, deleted, &head.rules) {
        for variable in declarations.variables_in(&file) {
            let key = Arc::from([variable.clone()]);
            let Some(candidates) = declarations.candidates(&file, &variable) else {
                continue;
            };
            for declaration in candidates.audience(&file.path) {
                for id in head.deployments.of_root(&declaration.dir) {
                    let of_deployment = inputs.entry(head.deployments[id].name()).or_default();
                    of_deployment.push(declaration.variable_input(&file.path, &key));
                }
            }
        }
    }
    inputs
}

/// Whether the root in `dir` takes `variable` from some loose file, and so has no need of one that it is passed over for.
fn has_loose_value(head: &Analysis, dir: &RepoPath, variable: &Name) -> bool {
    let gives_it = |input: &Input| matches!(&input.aspect, Aspect::Keys(keys) if input.is_given() && keys.contains(variable));
    head.graph
        .find(dir)
        .is_some_and(|id| head.graph[id].inputs.iter().any(gives_it))
}

/// A warning for each of the changed loose `files` whose guess passes over a root that declares a changed variable.
pub(super) fn narrowing_warnings(head: &Analysis, files: &[&ChangedFile]) -> Vec<Warning> {
    if files.is_empty() {
        return Vec::new();
    }
    let declarations = declarations(head);
    let mut warnings = Vec::new();
    for changed in files {
        let Some(file) = SettingsFile::of(&head.store, changed.path(), &head.rules) else {
            continue;
        };
        let variables = match &changed.changed_keys {
            Some(keys) => keys.clone(),
            None => declarations.variables_in(&file),
        };
        let mut chosen = BTreeSet::new();
        let mut left_out = BTreeSet::new();
        for variable in &variables {
            let Some(candidates) = declarations.candidates(&file, variable) else {
                continue;
            };
            let audience = candidates.audience(&file.path);
            chosen.extend(audience.iter().map(|declaration| &declaration.dir));
            let all = candidates.all().iter().map(|declaration| &declaration.dir);
            let passed_over = all.filter(|dir| !chosen.contains(dir));
            left_out.extend(passed_over.filter(|dir| !has_loose_value(head, dir, variable)));
        }
        if left_out.is_subset(&chosen) {
            continue;
        }
        let cause = format!(
            "this file is taken to be only for the roots that its name or folder suggests, not for {}",
            some_of(left_out.difference(&chosen))
        );
        let warning = Warning::new(Code::Narrowed, cause)
            .with_cure("Name its roots in a `watch` block to end the guessing");
        warnings.push(warning.in_file(&file.path));
    }
    warnings
}
