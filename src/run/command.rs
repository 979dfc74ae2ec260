//! `tfaffected run`: one command in each root.

use std::ffi::{OsStr, OsString};
use std::time::{Duration, Instant};

use super::Task;
use super::child::{Ending, command_in, execute};
use super::console::{Console, Relay};
use super::schedule::{Limits, schedule};
use super::supervisor::Supervisor;
use crate::repo::RepoPath;

/// What became of one root.
#[derive(Debug)]
pub(crate) enum Outcome {
    Succeeded(Duration),
    Failed {
        how: String,
        time: Duration,
    },
    /// It was running at an interrupt, and did not succeed.
    Interrupted {
        how: String,
        time: Duration,
    },
    /// It had to follow this root, which did not succeed.
    Skipped {
        needs: RepoPath,
    },
    /// The run stopped first, for a failure elsewhere or an interrupt.
    NotStarted,
}

impl Outcome {
    fn succeeded(&self) -> bool {
        matches!(self, Self::Succeeded(_))
    }
}

pub(crate) struct Summary {
    /// One for each task, in their order.
    pub(crate) outcomes: Vec<Outcome>,
    interrupted: bool,
}

impl Summary {
    pub(crate) fn is_success(&self) -> bool {
        !self.interrupted && self.outcomes.iter().all(Outcome::succeeded)
    }
}

/// Runs `program` in every task's root. Each task must come after those it follows.
pub(crate) fn run_in_each(
    tasks: &[Task],
    program: &OsStr,
    arguments: &[OsString],
    limits: Limits,
    is_quiet: bool,
) -> anyhow::Result<Summary> {
    let relay = Relay::for_jobs(limits.jobs);
    let console = Console::new(relay, tasks.len(), is_quiet);
    let supervisor = Supervisor::install(console.speaker())?;

    let work = |position: usize| {
        let task = &tasks[position];
        let mut command = command_in(task, program);
        command.args(arguments);
        let mut log = console.open(&task.root);
        let started = Instant::now();
        let sink = |stream, bytes: &[u8]| log.write(stream, bytes);
        let ending = execute(&supervisor, command, relay.wiring(), None, sink);
        let time = started.elapsed();
        log.close();
        match ending {
            Ending::Exited(status) if status.success() => Outcome::Succeeded(time),
            Ending::Prevented => Outcome::NotStarted,
            _ if supervisor.interrupted() => Outcome::Interrupted {
                how: ending.to_string(),
                time,
            },
            _ => Outcome::Failed {
                how: ending.to_string(),
                time,
            },
        }
    };
    let results = schedule(tasks, limits, work, Outcome::succeeded, || {
        supervisor.interrupted()
    });
    console.finish();

    let mut outcomes = Vec::with_capacity(tasks.len());
    for (task, result) in tasks.iter().zip(results) {
        let outcome = match result {
            Some(outcome) => outcome,
            None => why_not_run(task, tasks, &outcomes),
        };
        outcomes.push(outcome);
    }
    Ok(Summary {
        outcomes,
        interrupted: supervisor.interrupted(),
    })
}

/// The outcome of a task that never started, given the outcomes of the tasks before it.
fn why_not_run(task: &Task, tasks: &[Task], outcomes: &[Outcome]) -> Outcome {
    for &earlier in &task.follows {
        let needs = match outcomes.get(earlier) {
            Some(Outcome::Failed { .. } | Outcome::Interrupted { .. }) => &tasks[earlier].root,
            Some(Outcome::Skipped { needs }) => needs,
            Some(Outcome::Succeeded(_) | Outcome::NotStarted) | None => continue,
        };
        return Outcome::Skipped {
            needs: needs.clone(),
        };
    }
    Outcome::NotStarted
}
