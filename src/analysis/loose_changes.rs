//! Changes to loose variable files, whose roots are a guess.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Analysis;
use crate::discover::{Declarations, VariableFileFacts};
use crate::graph::{ChangeId, ChangeSet, ChangedFile, Input};
use crate::names;
use crate::repo::{ChangeKind, RepoPath};
use crate::warning::{Code, Warning, some_of};

fn declarations(head: &Analysis) -> Declarations<'_> {
    Declarations::new(head.loaded.values().iter().map(|loaded| &**loaded))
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

/// For each root, the inputs that `deleted` files would have given it if they had set every variable.
pub(super) fn possible_inputs(
    head: &Analysis,
    deleted: &[RepoPath],
) -> FxHashMap<RepoPath, Vec<Input>> {
    let mut inputs = FxHashMap::<RepoPath, Vec<Input>>::default();
    if deleted.is_empty() {
        return inputs;
    }
    let declarations = declarations(head);
    for file in VariableFileFacts::of_each(&head.store, deleted, &head.rules) {
        for variable in declarations.variables_in(&file) {
            let key = Arc::from([variable.clone()]);
            for declaration in declarations.guess(&file, &variable).chosen {
                let of_root = inputs.entry(declaration.dir.clone()).or_default();
                of_root.push(declaration.input(&file.path, &key));
            }
        }
    }
    inputs
}

/// A warning for each of the changed loose `files` whose guess passes over a root that declares a changed variable.
pub(super) fn narrowing_warnings(head: &Analysis, files: &[&ChangedFile]) -> Vec<Warning> {
    if files.is_empty() {
        return Vec::new();
    }
    let declarations = declarations(head);
    let mut warnings = Vec::new();
    for changed in files {
        let Some(file) = VariableFileFacts::of(&head.store, changed.path(), &head.rules) else {
            continue;
        };
        let variables = match &changed.changed_keys {
            Some(keys) => keys.clone(),
            None => declarations.variables_in(&file),
        };
        let mut chosen = BTreeSet::new();
        let mut left_out = BTreeSet::new();
        for variable in &variables {
            let guess = declarations.guess(&file, variable);
            chosen.extend(guess.chosen.iter().map(|declaration| &declaration.dir));
            left_out.extend(guess.left_out.iter().map(|declaration| &declaration.dir));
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
