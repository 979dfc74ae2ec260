//! The difference between a root's environments at the base and at the head.

use std::sync::Arc;

use super::Analysis;
use crate::discover::{LoadedRoot, StatedEnvironments, Statement};
use crate::graph::{
    Aspect, ChangeSet, Deployment, Environment, EnvironmentSource, FileSet, Input, ScopeId, Via,
};
use crate::repo::{ChangeKind, ObjectId, RepoPath, Snapshot};
use crate::select::{History, RemovedEnvironment};
use crate::warning::{Code, Warning};

#[derive(Clone, Copy)]
pub(super) struct Snapshots<'a> {
    pub(super) base: &'a Snapshot,
    pub(super) head: &'a Snapshot,
}

fn environments(root: &LoadedRoot) -> impl Iterator<Item = (&Deployment, &Arc<Environment>)> {
    let deployments = root.environments.iter().map(|loaded| &*loaded.deployment);
    deployments.filter_map(|deployment| Some((deployment, deployment.environment.as_ref()?)))
}

fn named<'r>(root: &'r LoadedRoot, name: &str) -> Option<&'r Arc<Environment>> {
    let found = root
        .environments
        .binary_search_by_key(&Some(name), |loaded| loaded.deployment.environment_name());
    root.environments[found.ok()?]
        .deployment
        .environment
        .as_ref()
}

/// `old` and `new` are one root, and `stated` is of the head. Gives a warning for each environment that is gone.
pub(super) fn compare(
    old: &LoadedRoot,
    new: &LoadedRoot,
    stated: &StatedEnvironments,
    snapshots: Snapshots<'_>,
    changes: &ChangeSet,
    history: &mut History,
) -> Vec<Warning> {
    for (deployment, now) in environments(new) {
        let before = named(old, &now.name);
        if before.is_none() {
            history.added.insert(deployment.name());
        }
        if before.is_none_or(|before| before.settings != now.settings) {
            for environment in before.into_iter().chain([now]) {
                add_definition(history, deployment, environment);
            }
        }
    }

    let mut warnings = Vec::new();
    for (deployment, before) in environments(old) {
        add_foreign_deletions(history, deployment, changes);
        if named(new, &before.name).is_some() || !is_deliberately_gone(before, changes) {
            continue;
        }
        add_definition(history, deployment, before);
        let removed = RemovedEnvironment {
            root: deployment.path.clone(),
            environment: before.clone(),
            moved_to: successor(deployment, old, new, snapshots),
        };
        if removed.moved_to.is_none() {
            match stated.statement_of(&removed.root, before) {
                Statement::Gone => warnings.push(warning(&removed.root, before)),
                Statement::Possible => continue,
                Statement::Unparsable => {
                    warnings.push(unparsable(before));
                    continue;
                }
            }
        }
        history.removed_environments.push(removed);
    }
    warnings
}

/// The root `old` has moved to `new`. Gives a warning for each environment that has not come along.
pub(super) fn left_behind(
    old: &LoadedRoot,
    new: &LoadedRoot,
    stated: &StatedEnvironments,
    snapshots: Snapshots<'_>,
    changes: &ChangeSet,
) -> Vec<Warning> {
    let new_path = &new.whole.deployment.path;
    let mut warnings = Vec::new();
    for (deployment, before) in environments(old) {
        if named(new, &before.name).is_none()
            && is_deliberately_gone(before, changes)
            && successor(deployment, old, new, snapshots).is_none()
            && matches!(stated.statement_of(new_path, before), Statement::Gone)
        {
            warnings.push(warning(&deployment.path, before));
        }
    }
    warnings
}

/// When the former settings are not known, any change to what declares an environment may have changed them.
pub(super) fn add_possible_redefinitions(head: &Analysis, history: &mut History) {
    for (deployment, environment) in head.loaded.values().iter().flat_map(environments) {
        if matches!(
            environment.source,
            EnvironmentSource::Declared | EnvironmentSource::Atlantis
        ) {
            let inputs = definition(environment).map(|input| Input {
                is_guess: true,
                ..input
            });
            history
                .former_inputs
                .entry(deployment.name())
                .or_default()
                .extend(inputs);
        }
    }
}

/// Makes the files that define `environment` count for this one change.
fn add_definition(history: &mut History, deployment: &Deployment, environment: &Environment) {
    let inputs = history.former_inputs.entry(deployment.name()).or_default();
    inputs.extend(definition(environment));
}

fn definition(environment: &Environment) -> impl Iterator<Item = Input> {
    environment.defined_by.iter().map(|files| Input {
        scope: ScopeId::ROOT,
        opens: None,
        via: Via::Environment,
        site: Some(environment.site.clone()),
        files: files.clone(),
        aspect: Aspect::Syntax,
        is_guess: environment.source == EnvironmentSource::Guess,
        is_incidental: false,
    })
}

/// The head cannot show that a deleted file of the root was only for another environment than `old`.
fn add_foreign_deletions(history: &mut History, old: &Deployment, changes: &ChangeSet) {
    for input in old.inputs.iter() {
        let FileSet::PartOfModule(part) = &input.files else {
            continue;
        };
        for id in changes.beneath(&part.dir) {
            if changes[id].kind == ChangeKind::Deleted && part.leaves_out(changes[id].path()) {
                history.foreign_deletions.insert((old.name(), id));
            }
        }
    }
}

/// An environment that was found by its files may also vanish because they now read differently.
fn is_deliberately_gone(environment: &Environment, changes: &ChangeSet) -> bool {
    let is_deleted = |id| changes[id].kind == ChangeKind::Deleted;
    !environment.source.is_from_files()
        || changes.at(&environment.site.file).is_some_and(is_deleted)
}

/// The added environment that has the state of `gone` or, where no address tells, the same files under other names.
fn successor(
    gone: &Deployment,
    old: &LoadedRoot,
    new: &LoadedRoot,
    snapshots: Snapshots<'_>,
) -> Option<Arc<str>> {
    let before = gone.environment.as_ref()?;
    let has_same_state = |other: &Deployment| {
        let mut addresses = other.states.iter().map(|state| &state.address);
        addresses.any(|address| {
            address.key_names_something()
                && gone.states.iter().any(|state| state.address == *address)
        })
    };
    // Environments with one address differ in something that cannot be seen, such as their workspaces.
    let has_own_address = !environments(old)
        .any(|(sibling, environment)| environment.name != before.name && has_same_state(sibling));
    let is_copy = |now: &Environment| {
        before.source.is_from_files()
            && contents(before, snapshots.base) == contents(now, snapshots.head)
    };

    let mut added = environments(new).filter(|(_, now)| named(old, &now.name).is_none());
    let (_, now) = added.find(|(deployment, now)| {
        (has_own_address && has_same_state(deployment)) || is_copy(now)
    })?;
    Some(now.name.clone())
}

/// The id of each file that `environment` passes.
fn contents(environment: &Environment, snapshot: &Snapshot) -> Vec<Option<ObjectId>> {
    let files = environment.settings.files();
    files
        .map(|file| snapshot.id(file, snapshot.node(file)?))
        .collect()
}

fn unparsable(former: &Environment) -> Warning {
    let cause = "this file does not parse, so the environments that it names are not known";
    Warning::new(Code::Unparsable, cause)
        .with_cure("Correct its syntax")
        .in_file(&former.site.file)
}

fn warning(root: &RepoPath, environment: &Environment) -> Warning {
    let cause = format!(
        "the environment {:?} of {root} was removed",
        environment.name
    );
    Warning::new(Code::EnvironmentRemoved, cause)
        .with_cure("Its resources stay until they are destroyed from the old commit")
        .in_file(&environment.site.file)
}
