//! `shared-state`. No finding shows a state's address, which comes from users' values.

use rustc_hash::FxHashMap;

use super::Subject;
use crate::eval::HOLE;
use crate::finding::{Fault, Finding};
use crate::graph::{Address, Deployment, DeploymentId, Environment, EnvironmentSource, State, Via};
use crate::names;
use crate::repo::{RepoPath, Site};
use crate::warning::some_of;

struct Writer<'a> {
    /// Of its root.
    id: DeploymentId,
    deployment: &'a Deployment,
    state: &'a State,
}

pub(super) fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let mut by_address = FxHashMap::<&Address, Vec<Writer<'_>>>::default();
    for (id, deployment) in subject.analysis.graph.deployments.iter() {
        if subject.excluded.matches(&deployment.path) || names::is_in_samples(&deployment.path) {
            continue;
        }
        for deployment in candidates(subject, deployment) {
            if let Some(state) = certain_state(deployment) {
                let writers = by_address.entry(&state.address).or_default();
                writers.push(Writer {
                    id,
                    deployment,
                    state,
                });
            }
        }
    }
    by_address
        .values()
        .filter(|writers| writers.len() > 1)
        .filter_map(|writers| finding(subject, writers))
        .collect()
}

/// The environments of `root` if all that decides their states is stated, or else the root as a whole.
fn candidates<'a>(subject: &Subject<'a>, root: &'a Deployment) -> Vec<&'a Deployment> {
    let graph = &subject.analysis.environments;
    let deployments: Vec<&Deployment> = graph.of_root(&root.path).map(|id| &*graph[id]).collect();
    let environments = || {
        deployments
            .iter()
            .filter_map(|one| one.environment.as_deref())
    };
    if environments().all(is_stated_in_full) {
        return deployments;
    }
    // Whoever passes a backend file may also pass a key, or choose a workspace.
    if environments().any(|one| {
        one.source == EnvironmentSource::Guess && !one.settings.backend_config.is_empty()
    }) {
        return Vec::new();
    }
    vec![root]
}

/// Files name no workspace, and a workflow of Atlantis may set the backend in ways that cannot be seen.
fn is_stated_in_full(environment: &Environment) -> bool {
    matches!(
        environment.source,
        EnvironmentSource::Declared | EnvironmentSource::Hcp
    )
}

/// The one place where the deployment's state is, when all of that place is known.
fn certain_state(deployment: &Deployment) -> Option<&State> {
    let (state, others) = deployment.states.split_first()?;
    let address = &state.address;
    let is_only = others.iter().all(|other| other.address == *address);
    let is_certain = is_only && is_wholly_known(address) && !is_in_copy(address, deployment);
    is_certain.then_some(state)
}

fn is_wholly_known(address: &Address) -> bool {
    // The one hole in the keys of other workspaces is the workspace's name.
    let has_known_prefix = match &address.workspace_keys {
        Some(keys) => keys.matches(HOLE).count() == 1,
        None => true,
    };
    address.is_exact() && !address.server.contains(HOLE) && has_known_prefix
}

/// Each Terragrunt unit runs in a copy of its source, and so has a local state file of its own there.
fn is_in_copy(address: &Address, deployment: &Deployment) -> bool {
    if &*address.family != "local" {
        return false;
    }
    let Some(file) = RepoPath::parse(&address.key) else {
        return false;
    };
    let inputs = deployment.inputs.iter();
    inputs
        .filter(|input| input.via == Via::Source)
        .filter_map(|input| input.files.module())
        .any(|source| source.contains(&file))
}

/// It stands at the backend of the last writer that is reported. `None` when none is.
fn finding(subject: &Subject<'_>, writers: &[Writer<'_>]) -> Option<Finding> {
    const CURE: &str = "Give each a key of its own, and move its resources there with `terraform init -migrate-state`";
    const CURE_FOR_ENVIRONMENTS: &str =
        "Give each the `workspace` or `backend_config` that keeps it apart";

    let (writer, site) = writers
        .iter()
        .rev()
        .filter(|writer| subject.is_reported[writer.id])
        .find_map(|writer| Some((writer, writer.site()?)))?;
    let names = some_of(writers.iter().map(|writer| writer.deployment.name()));
    let (noun, cure) = match writer.deployment.environment {
        Some(_) => ("environments", CURE_FOR_ENVIRONMENTS),
        None => ("roots", CURE),
    };
    let cause = format!(
        "these {noun} write the same state, so applying one destroys what another made: {names}"
    );
    Some(Finding::new(Fault::SharedState, site, cause, cure))
}

impl Writer<'_> {
    /// Where its state is chosen.
    fn site(&self) -> Option<&Site> {
        match &self.deployment.environment {
            Some(environment) => Some(&environment.site),
            None => self.state.site.as_ref(),
        }
    }
}
