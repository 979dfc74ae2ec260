//! Decides when each task starts.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;
use std::thread;

use super::Task;
use crate::graph::DeploymentName;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) jobs: NonZeroUsize,
    /// Whether tasks that do not follow a failed one still start.
    pub(crate) keep_going: bool,
}

/// The same tasks, last first, each following those that followed it.
pub(crate) fn reversed(tasks: Vec<Task>) -> Vec<Task> {
    let count = tasks.len();
    let followers = followers(&tasks);
    let mut reversed = Vec::with_capacity(count);
    for (task, followers) in tasks.into_iter().zip(followers).rev() {
        let follows = followers
            .iter()
            .map(|position| count - 1 - position)
            .collect();
        reversed.push(Task { follows, ..task });
    }
    reversed
}

/// The same tasks, where each also keeps the order of the whole root that it is part of.
///
/// `roots` are those roots in their order, and `predecessors` has the positions of those that each must follow.
pub(crate) fn in_order_of_roots(
    tasks: Vec<Task>,
    roots: &[DeploymentName],
    predecessors: &[Vec<usize>],
) -> Vec<Task> {
    let positions: BTreeMap<&DeploymentName, usize> = roots.iter().zip(0..).collect();
    let root_of = |task: &Task| positions.get(&task.recorded_name()).copied();
    let mut sorted: Vec<(usize, Task)> = tasks.into_iter().enumerate().collect();
    sorted.sort_by_cached_key(|(_, task)| root_of(task));

    let mut moved_to = vec![0; sorted.len()];
    let mut parts = vec![Vec::new(); roots.len()];
    for (new, (old, task)) in sorted.iter().enumerate() {
        moved_to[*old] = new;
        if let Some(root) = root_of(task) {
            parts[root].push(new);
        }
    }
    let reorder = |(_, task): (usize, Task)| {
        let mut follows: BTreeSet<usize> = task.follows.iter().map(|old| moved_to[*old]).collect();
        if let Some(root) = root_of(&task) {
            for &earlier in &predecessors[root] {
                follows.extend(&parts[earlier]);
            }
        }
        Task {
            follows: follows.into_iter().collect(),
            ..task
        }
    };
    sorted.into_iter().map(reorder).collect()
}

/// For each task, the positions of the tasks that follow it.
fn followers(tasks: &[Task]) -> Vec<Vec<usize>> {
    let mut followers = vec![Vec::new(); tasks.len()];
    for (position, task) in tasks.iter().enumerate() {
        for &earlier in &task.follows {
            followers[earlier].push(position);
        }
    }
    followers
}

/// Calls `work` with each task's position as soon as those it follows have succeeded, the earliest ready task first.
/// A task that never starts has no result.
pub(super) fn schedule<R: Send>(
    tasks: &[Task],
    limits: Limits,
    work: impl Fn(usize) -> R + Sync,
    succeeded: impl Fn(&R) -> bool,
    interrupted: impl Fn() -> bool,
) -> Vec<Option<R>> {
    let followers = followers(tasks);
    // For each task, how many of those that it follows have yet to succeed.
    let mut awaited: Vec<usize> = tasks.iter().map(|task| task.follows.len()).collect();
    let mut ready: BTreeSet<usize> = (0..tasks.len())
        .filter(|&position| awaited[position] == 0)
        .collect();
    let mut results: Vec<Option<R>> = tasks.iter().map(|_| None).collect();
    let (sender, finished) = mpsc::channel();
    let mut running: BTreeSet<usize> = BTreeSet::new();
    let mut halted = false;

    thread::scope(|scope| {
        loop {
            while running.len() < limits.jobs.get()
                && !halted
                && !interrupted()
                && let Some(position) = first_to_start(tasks, &ready, &running)
            {
                ready.remove(&position);
                let work = &work;
                let sender = sender.clone();
                scope.spawn(move || {
                    // A panic is sent on like a result, or this loop would wait for ever.
                    let result = panic::catch_unwind(AssertUnwindSafe(|| work(position)));
                    sender.send((position, result)).ok();
                });
                running.insert(position);
            }
            if running.is_empty() {
                break;
            }
            let Ok((position, result)) = finished.recv() else {
                break;
            };
            let result = result.unwrap_or_else(|cause| panic::resume_unwind(cause));
            running.remove(&position);
            if succeeded(&result) {
                for &follower in &followers[position] {
                    awaited[follower] -= 1;
                    if awaited[follower] == 0 {
                        ready.insert(follower);
                    }
                }
            } else if !limits.keep_going {
                halted = true;
            }
            results[position] = Some(result);
        }
    });
    results
}

fn first_to_start(
    tasks: &[Task],
    ready: &BTreeSet<usize>,
    running: &BTreeSet<usize>,
) -> Option<usize> {
    ready.iter().copied().find(|&position| {
        running
            .iter()
            .all(|&other| tasks[position].may_run_beside(&tasks[other]))
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use proptest::prelude::*;

    use super::*;
    use crate::graph::RootKind;
    use crate::repo::RepoPath;

    /// Up to a dozen tasks, each following some of the earlier ones.
    fn any_tasks() -> impl Strategy<Value = Vec<Task>> {
        prop::collection::vec(any::<(u16, u16)>(), 0..12).prop_map(|masks| {
            let task = |(position, (a, b)): (usize, (u16, u16))| Task {
                name: DeploymentName {
                    root: RepoPath::top().child(&position.to_string()),
                    environment: None,
                    unit: None,
                },
                kind: RootKind::Terraform,
                environment: None,
                top: Default::default(),
                stacks: BTreeSet::new(),
                follows: (0..position)
                    .filter(|earlier| (a & b) >> earlier & 1 == 1)
                    .collect(),
            };
            masks.into_iter().enumerate().map(task).collect()
        })
    }

    proptest! {
        #[test]
        fn a_task_runs_exactly_when_all_it_follows_succeeded(tasks in any_tasks(), fails: (u16, u16), jobs in 1..5_usize) {
            let limits = Limits { jobs: NonZeroUsize::new(jobs).unwrap(), keep_going: true };
            let done = Mutex::new(BTreeSet::new());
            let running = Mutex::new(0);
            let work = |position: usize| {
                *running.lock().unwrap() += 1;
                assert!(tasks[position].follows.iter().all(|earlier| done.lock().unwrap().contains(earlier)));
                thread::yield_now();
                assert!(*running.lock().unwrap() <= jobs);
                *running.lock().unwrap() -= 1;
                assert!(done.lock().unwrap().insert(position));
                (fails.0 & fails.1) >> position & 1 == 0
            };
            let results = schedule(&tasks, limits, work, |ok| *ok, || false);
            for (task, result) in tasks.iter().zip(&results) {
                prop_assert_eq!(result.is_some(), task.follows.iter().all(|&earlier| results[earlier] == Some(true)));
            }
        }

        #[test]
        fn reversing_turns_every_edge(tasks in any_tasks()) {
            let edges = |tasks: &[Task]| -> BTreeSet<_> {
                let pair = |task: &Task, other: usize| (task.name.clone(), tasks[other].name.clone());
                tasks.iter().flat_map(|task| task.follows.iter().map(move |&other| pair(task, other))).collect()
            };
            let turned: BTreeSet<_> = edges(&tasks).into_iter().map(|(from, to)| (to, from)).collect();
            prop_assert_eq!(edges(&reversed(tasks)), turned);
        }
    }
}
