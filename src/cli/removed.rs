//! `run --removed`: each removed deployment, in a checkout of the commit last applied there.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use anyhow::{Result, bail};

use crate::analysis::SinceApplied;
use crate::graph::{DeploymentId, EnvironmentSource, Graph, Order};
use crate::names;
use crate::record::Record;
use crate::repo::{Git, ObjectId, RepoPath, Snapshot, TemporaryCheckout};
use crate::run::{Task, reversed};
use crate::warning::some_of;

/// The tasks can run for as long as this lives.
pub(super) type Checkouts = BTreeMap<ObjectId, TemporaryCheckout>;

/// Dependents come first.
pub(super) fn tasks(
    answer: &SinceApplied,
    record: &Record,
    head: &Snapshot,
    git: &Git,
) -> Result<(Vec<Task>, Checkouts)> {
    let graph = &*answer.with_removed;
    let mut commits = BTreeMap::<DeploymentId, ObjectId>::new();
    let mut doubts = Vec::new();
    for name in answer.report.orphans() {
        let mut removed = answer.report.removed.iter();
        if let Some(stack) = removed
            .find(|old| old.path == name.root)
            .and_then(|old| old.stack.as_ref())
        {
            doubts.push(format!(
                "{name} was a unit of {stack}, and the record has only whole stacks"
            ));
            continue;
        }
        let commit = record
            .entries
            .get(&name)
            .and_then(|entry| entry.commits().next());
        let (Some(id), Some(commit)) = (graph.find_named(&name), commit) else {
            doubts.push(format!("{name} cannot be found at its recorded commit"));
            continue;
        };
        doubts.extend(doubt_about(id, graph, &answer.report.environments, head));
        commits.insert(id, commit);
    }
    if !doubts.is_empty() {
        bail!(
            "nothing was run, because {}. Destroy by hand what is really gone, and drop it with `tfaffected record forget`",
            some_of(doubts)
        );
    }

    let order = Order::new(graph);
    let waves = order.waves(|id| commits.contains_key(&id));
    let predecessors = order.predecessors(|id| commits.contains_key(&id));
    let mut ids: Vec<DeploymentId> = commits.keys().copied().collect();
    ids.sort_by_key(|id| waves[*id]);
    let positions: BTreeMap<DeploymentId, usize> = ids.iter().copied().zip(0..).collect();

    let mut checkouts = Checkouts::new();
    let mut tasks = Vec::new();
    for id in ids {
        let commit = commits[&id];
        let checkout = match checkouts.entry(commit) {
            Entry::Occupied(checkout) => checkout.into_mut(),
            Entry::Vacant(place) => place.insert(TemporaryCheckout::new(git, commit)?),
        };
        let mut task = Task::new(&graph[id], checkout.top());
        task.follows = predecessors[id]
            .iter()
            .map(|other| positions[other])
            .collect();
        task.stacks = graph.stacks_needed_by(id);
        // The graph also has the stacks that are newer than this checkout.
        let is_checked_out = |stack: &RepoPath| {
            stack
                .child(names::UNIT_STACK_FILE)
                .to_host(checkout.top())
                .exists()
        };
        task.stacks.retain(is_checked_out);
        tasks.push(task);
    }
    Ok((reversed(tasks), checkouts))
}

/// Why a destroy of `id` might hit what is still wanted. `live` has the deployments of the head.
fn doubt_about(id: DeploymentId, graph: &Graph, live: &Graph, head: &Snapshot) -> Option<String> {
    let removed = &graph[id];
    let name = removed.name();
    if let Some(other) = live
        .heir_to_state_of(removed)
        .or_else(|| graph.sibling_with_same_state(removed))
    {
        return Some(format!("{name} may have the state of {}", other.name()));
    }
    // A new caller or a deleted backend block is enough to keep a directory from being taken for a root.
    if live.find(&name.root).is_none()
        && head.dir(&name.root).is_some_and(names::holds_configuration)
    {
        return Some(format!("{} still has code", name.root));
    }
    let environment = removed.environment.as_ref()?;
    if environment.doubt.is_some() {
        return Some(format!("not all the settings of {name} are known"));
    }
    if environment.source == EnvironmentSource::Guess {
        return Some(format!("{name} is only a guess"));
    }
    None
}
