//! `tfaffected drift`: plans roots to see whether they still match their code.

mod lock_file;
mod slice;
mod tool;
mod transcript;

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Context;

use self::lock_file::{LOCK_FILE, SavedLockFile};
pub(crate) use self::slice::Slice;
pub(crate) use self::tool::Tool;
use self::tool::{Planner, Step};
use self::transcript::Transcript;
use super::Task;
use super::child::{Ending, Output, Stream, Wiring, execute};
use super::console::Progress;
use super::lines::Lines;
use super::schedule::{Limits, schedule};
use super::supervisor::Supervisor;
use crate::graph::Root;
use crate::plain::visible;
use crate::repo::RepoPath;

/// A root to plan, or the reason why it cannot be planned here.
pub(crate) struct Check {
    task: Task,
    planner: Result<Planner, &'static str>,
}

impl Check {
    /// `top` is the work tree, and `tool` the user's choice. Plans change nothing, so they follow no order.
    pub(crate) fn new(root: &Root, top: &Path, tool: Option<Tool>) -> Self {
        let task = Task {
            root: root.path.clone(),
            dir: root.path.to_host(top),
            follows: Vec::new(),
        };
        Self {
            planner: Planner::choose(root, &task.dir, tool),
            task,
        }
    }

    pub(crate) fn root(&self) -> &RepoPath {
        &self.task.root
    }
}

pub(crate) struct Finding {
    pub(crate) root: RepoPath,
    pub(crate) tool: Option<Tool>,
    pub(crate) verdict: Verdict,
    pub(crate) time: Duration,
}

#[derive(Debug)]
pub(crate) enum Verdict {
    Clean,
    Drifted(Vec<Change>),
    /// The reason is in our own words, since the tool's may quote values.
    Failed(String),
    Skipped(&'static str),
}

impl Verdict {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Clean => "clean",
            Self::Drifted(_) => "drifted",
            Self::Failed(_) => "failed",
            Self::Skipped(_) => "skipped",
        }
    }

    pub(crate) fn reason(&self) -> Option<&str> {
        match self {
            Self::Failed(reason) => Some(reason),
            Self::Skipped(reason) => Some(reason),
            Self::Clean | Self::Drifted(_) => None,
        }
    }

    pub(crate) fn changes(&self) -> &[Change] {
        if let Self::Drifted(changes) = self {
            changes
        } else {
            &[]
        }
    }

    pub(crate) fn needs_attention(&self) -> bool {
        matches!(self, Self::Drifted(_) | Self::Failed(_))
    }
}

/// What an `apply` would do to one resource or output.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Change {
    pub(crate) address: String,
    pub(crate) action: String,
}

/// Plans every root, giving each at most `timeout`. The findings are in the order of `checks`.
pub(crate) fn plan_each(
    checks: &[Check],
    jobs: NonZeroUsize,
    timeout: Duration,
    is_quiet: bool,
) -> anyhow::Result<Vec<Finding>> {
    // Saved and restored around the whole run, since a Terragrunt unit also initialises its dependencies.
    let lock_error =
        |check: &Check, verb| format!("cannot {verb} {}", check.task.root.child(LOCK_FILE));
    let save = |check: &Check| {
        SavedLockFile::of(&check.task.dir).with_context(|| lock_error(check, "read"))
    };
    let lock_files = checks
        .iter()
        .map(save)
        .collect::<anyhow::Result<Vec<_>>>()?;

    let progress = Progress::new(checks.len(), is_quiet);
    progress.draw();
    let supervisor = Supervisor::install(progress.speaker())?;
    let work = |position: usize| {
        let Check { task, planner } = &checks[position];
        let name = visible(&task.root.to_string()).into_owned();
        progress.start(&name);
        let started = Instant::now();
        let (verdict, transcript) = match *planner {
            Ok(planner) => plan(&supervisor, task, planner, started.checked_add(timeout)),
            Err(reason) => (Verdict::Skipped(reason), Transcript::default()),
        };
        let time = started.elapsed();
        progress.end(&name);
        if let Verdict::Failed(reason) = &verdict {
            let lines = transcript
                .tail()
                .chain([reason.as_str()])
                .map(|line| format!("[{name}] {}", visible(line)));
            progress.say(&lines.collect::<Vec<_>>().join("\n"));
        } else {
            progress.note(&format!("[{name}] {}", verdict.name()));
        }
        (verdict, time)
    };
    let tasks: Vec<Task> = checks.iter().map(|check| check.task.clone()).collect();
    let results = schedule(
        &tasks,
        Limits {
            jobs,
            keep_going: true,
        },
        work,
        |_| true,
        || supervisor.interrupted(),
    );
    progress.finish();

    for (check, lock_file) in checks.iter().zip(lock_files) {
        if let Err(error) = lock_file.restore() {
            progress.say(&format!(
                "{}: {error}",
                visible(&lock_error(check, "restore"))
            ));
        }
    }
    let finding = |(check, result): (&Check, Option<_>)| {
        let unplanned = || {
            check.planner.map_or_else(Verdict::Skipped, |_| {
                Verdict::Failed("interrupted".to_owned())
            })
        };
        let (verdict, time) = result.unwrap_or_else(|| (unplanned(), Duration::ZERO));
        Finding {
            root: check.task.root.clone(),
            tool: check.planner.ok().map(Planner::tool),
            verdict,
            time,
        }
    };
    Ok(checks.iter().zip(results).map(finding).collect())
}

/// The verdict, with the transcript of the step that decided it.
fn plan(
    supervisor: &Supervisor,
    task: &Task,
    planner: Planner,
    deadline: Option<Instant>,
) -> (Verdict, Transcript) {
    let perform = |step| -> (Ending, Transcript) {
        let (mut out, mut err, mut transcript) =
            (Lines::default(), Lines::default(), Transcript::default());
        let wiring = Wiring {
            shares_input: false,
            output: Output::PIPED,
        };
        let ending = execute(
            supervisor,
            planner.command(task, step),
            wiring,
            deadline,
            |stream, bytes| match stream {
                Stream::Out => out.feed(bytes, |line| transcript.read(line)),
                Stream::Err => err.feed(bytes, |line| transcript.keep(line)),
            },
        );
        out.finish(|line| transcript.read(line));
        err.finish(|line| transcript.keep(line));
        (ending, transcript)
    };

    let (ending, transcript) = perform(Step::Init);
    let (verdict, transcript) = if ending.code() == Some(0) {
        let (ending, transcript) = perform(Step::Plan);
        (transcript.verdict(&ending), transcript)
    } else {
        (Verdict::Failed(format!("init: {ending}")), transcript)
    };
    // A plan that was cut short may have seen only some of the resources.
    (
        if supervisor.interrupted() {
            Verdict::Failed("interrupted".to_owned())
        } else {
            verdict
        },
        transcript,
    )
}
