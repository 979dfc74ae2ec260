//! `shared-state`. No finding shows a state's address, which comes from users' values.

use rustc_hash::FxHashMap;

use super::Subject;
use crate::eval::HOLE;
use crate::finding::{Fault, Finding};
use crate::graph::{Address, Deployment, DeploymentId, State, Via};
use crate::names;
use crate::repo::RepoPath;
use crate::warning::some_of;

struct Writer<'a> {
    id: DeploymentId,
    state: &'a State,
}

pub(super) fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let mut by_address = FxHashMap::<&Address, Vec<Writer<'_>>>::default();
    for (id, deployment) in subject.analysis.graph.deployments.iter() {
        if subject.excluded.matches(&deployment.path) || names::is_in_samples(&deployment.path) {
            continue;
        }
        if let Some(state) = certain_state(deployment) {
            let writers = by_address.entry(&state.address).or_default();
            writers.push(Writer { id, state });
        }
    }
    by_address
        .values()
        .filter(|writers| writers.len() > 1)
        .filter_map(|writers| finding(subject, writers))
        .collect()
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
    let site = writers
        .iter()
        .rev()
        .filter(|writer| subject.is_reported[writer.id])
        .find_map(|writer| writer.state.site.as_ref())?;
    let graph = &subject.analysis.graph;
    let roots = some_of(writers.iter().map(|writer| &graph[writer.id].path));
    let cause = format!(
        "these roots write the same state, so applying one destroys what another made: {roots}"
    );
    Some(Finding::new(Fault::SharedState, site, cause, CURE))
}
