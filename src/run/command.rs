//! `tfaffected run`: one command in each deployment.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use super::Task;
use super::child::{Ending, Stream, execute};
use super::console::{Console, Relay};
use super::generation::Generation;
use super::recording::Recording;
use super::schedule::{Limits, schedule};
use super::supervisor::Supervisor;
use crate::graph::DeploymentName;
use crate::record::Recorder;

/// What to run in each deployment.
pub(crate) struct Invocation {
    pub(crate) program: OsString,
    pub(crate) arguments: Vec<OsString>,
    /// The exit codes that count as a success, besides 0.
    pub(crate) accepted_codes: Vec<i32>,
    /// Which of our streams takes the command's standard output.
    pub(crate) output_to: Stream,
}

/// What became of one deployment.
#[derive(Debug)]
pub(crate) enum Outcome {
    Succeeded(Exit),
    Failed(Exit),
    /// It was running at an interrupt, and did not succeed.
    Interrupted(Exit),
    /// It had to follow this one, which did not succeed.
    Skipped {
        needs: DeploymentName,
    },
    /// The run stopped first, for a failure elsewhere or an interrupt.
    NotStarted,
}

/// How a command ended.
#[derive(Debug)]
pub(crate) struct Exit {
    /// `None` when it was killed, or could not start.
    pub(crate) code: Option<i32>,
    /// The same in words.
    pub(crate) how: String,
    pub(crate) time: Duration,
}

impl Outcome {
    fn succeeded(&self) -> bool {
        matches!(self, Self::Succeeded(_))
    }

    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Succeeded(_) => "ok",
            Self::Failed(_) => "failed",
            Self::Interrupted(_) => "interrupted",
            Self::Skipped { .. } => "skipped",
            Self::NotStarted => "not started",
        }
    }

    pub(crate) fn exit(&self) -> Option<&Exit> {
        match self {
            Self::Succeeded(exit) | Self::Failed(exit) | Self::Interrupted(exit) => Some(exit),
            Self::Skipped { .. } | Self::NotStarted => None,
        }
    }

    /// What its name leaves unsaid.
    pub(crate) fn remark(&self) -> Option<String> {
        match self {
            Self::Succeeded(Exit { code: Some(0), .. }) | Self::NotStarted => None,
            Self::Succeeded(exit) | Self::Failed(exit) | Self::Interrupted(exit) => {
                Some(exit.how.clone())
            }
            Self::Skipped { needs } => Some(format!("needs {needs}")),
        }
    }
}

pub(crate) struct Summary {
    /// One for each task, in their order.
    pub(crate) outcomes: Vec<Outcome>,
    /// Why some of the commands' output could not be written.
    pub(crate) lost_output: Option<String>,
    interrupted: bool,
}

impl Summary {
    pub(crate) fn is_success(&self) -> bool {
        !self.interrupted
            && self.lost_output.is_none()
            && self.outcomes.iter().all(Outcome::succeeded)
    }
}

/// Each task must come after those it follows.
pub(crate) fn run_in_each(
    tasks: &[Task],
    invocation: &Invocation,
    recorder: Option<&Recorder>,
    limits: Limits,
    is_quiet: bool,
) -> anyhow::Result<Summary> {
    let relay = Relay::for_jobs(limits.jobs);
    let console = Console::new(relay, invocation.output_to, tasks.len(), is_quiet);
    let supervisor = Supervisor::install(console.speaker())?;

    let generation = Generation::default();
    let recording = recorder.map(|recorder| Recording::new(recorder, tasks));
    let work = |position: usize| {
        let task = &tasks[position];
        let run = || run_one(task, invocation, &generation, &supervisor, &console);
        match &recording {
            Some(recording) => on_record(task, recording, &supervisor, run),
            None => run(),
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
        lost_output: console.lost_output(),
        interrupted: supervisor.interrupted(),
    })
}

/// Calls `run` only once its attempt is recorded. Unless it succeeds, the attempt stays in the record.
fn on_record(
    task: &Task,
    recording: &Recording<'_>,
    supervisor: &Supervisor,
    run: impl FnOnce() -> Outcome,
) -> Outcome {
    if let Err(error) = recording.start(task) {
        return Outcome::Failed(Exit {
            code: None,
            how: format!("the command was not started: {error:#}"),
            time: Duration::ZERO,
        });
    }
    match run() {
        // A wrapper may exit with 0 although the interrupt has cut its apply short.
        Outcome::Succeeded(exit) if supervisor.interrupted() => Outcome::Interrupted(exit),
        Outcome::Succeeded(exit) => match recording.finish(task) {
            Ok(()) => Outcome::Succeeded(exit),
            Err(error) => Outcome::Failed(Exit {
                how: format!("its success is not recorded: {error:#}"),
                ..exit
            }),
        },
        outcome => outcome,
    }
}

fn run_one(
    task: &Task,
    invocation: &Invocation,
    generation: &Generation,
    supervisor: &Supervisor,
    console: &Console,
) -> Outcome {
    let mut command = task.command(&invocation.program);
    command.args(&invocation.arguments);
    let mut log = console.open(&task.name);
    let started = Instant::now();
    let mut run = |command| {
        let sink = |stream, bytes: &[u8]| log.write(stream, bytes);
        execute(supervisor, command, console.wiring(), None, sink)
    };
    if let Err(how) = generation.prepare(task, &mut run) {
        log.close();
        if supervisor.interrupted() {
            return Outcome::NotStarted;
        }
        return Outcome::Failed(Exit {
            code: None,
            how,
            time: started.elapsed(),
        });
    }
    let ending = run(command);
    let exit = Exit {
        code: ending.code(),
        how: ending.to_string(),
        time: started.elapsed(),
    };
    log.close();

    match exit.code {
        Some(0) => Outcome::Succeeded(exit),
        _ if matches!(ending, Ending::Prevented) => Outcome::NotStarted,
        _ if supervisor.interrupted() => Outcome::Interrupted(exit),
        Some(code) if invocation.accepted_codes.contains(&code) => Outcome::Succeeded(exit),
        _ => Outcome::Failed(exit),
    }
}

/// The outcome of a task that never started, given the outcomes of the tasks before it.
fn why_not_run(task: &Task, tasks: &[Task], outcomes: &[Outcome]) -> Outcome {
    for &earlier in &task.follows {
        let needs = match outcomes.get(earlier) {
            Some(Outcome::Failed(_) | Outcome::Interrupted(_)) => &tasks[earlier].name,
            Some(Outcome::Skipped { needs }) => needs,
            Some(Outcome::Succeeded(_) | Outcome::NotStarted) | None => continue,
        };
        return Outcome::Skipped {
            needs: needs.clone(),
        };
    }
    Outcome::NotStarted
}
