//! A root's environments, with what a change does to each.

use std::sync::Arc;

use anyhow::{Error, anyhow};

use super::{Impact, Standing};
use crate::graph::{DeploymentName, Environment};
use crate::repo::RepoPath;
use crate::warning::some_of;

pub(crate) struct EnvironmentStanding {
    pub(crate) environment: Arc<Environment>,
    pub(crate) standing: Standing,
}

/// Those of the root at `path`, with the removed ones, sorted by name.
pub(super) fn of_root(impact: &Impact<'_>, path: &RepoPath) -> Vec<EnvironmentStanding> {
    let graph = &impact.head.environments;
    let history = &impact.evidence.history;
    let mut environments: Vec<&Arc<Environment>> = Vec::new();
    for id in graph.of_root(path) {
        environments.extend(&graph[id].environment);
    }
    for removed in &history.removed_environments {
        if removed.root == *path {
            environments.push(&removed.environment);
        }
    }
    if let Some(removed) = impact.removal(path) {
        environments.extend(&removed.environments);
    }
    environments.sort_by_key(|environment| &environment.name);

    let with_standing = |environment: &Arc<Environment>| EnvironmentStanding {
        environment: environment.clone(),
        standing: impact.standing_of(&DeploymentName {
            root: path.clone(),
            environment: Some(environment.name.clone()),
            unit: None,
        }),
    };
    environments.into_iter().map(with_standing).collect()
}

/// For a `name` that is none of `known`, which are the environments of `root`.
pub(super) fn unknown(root: &str, name: &str, known: &[EnvironmentStanding]) -> Error {
    if known.is_empty() {
        return anyhow!("{root} has no environments. Leave out --environment");
    }
    let names = some_of(known.iter().map(|one| &one.environment.name));
    anyhow!("{root} has no environment {name:?}. Name one of these: {names}")
}
