//! Plans roots without changing anything, for `plan` and `drift`.

mod lock_file;
mod tool;
mod transcript;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Context;

use self::lock_file::SavedLockFile;
use self::tool::{Planner, Step};
use self::transcript::Transcript;
use super::Task;
use super::child::{Ending, Stream, Wiring, execute};
use super::console::Progress;
use super::generation::Generation;
use super::lines::Lines;
use super::schedule::{Limits, schedule};
use super::supervisor::Supervisor;
use crate::graph::{Deployment, DeploymentName, Graph};
use crate::names::LOCK_FILE;
use crate::plain::visible;
use crate::repo::RepoPath;
use crate::select::{ListedRoot, Program};

/// A plan against another environment's state would show changes that no apply makes.
const SHARED_STATE: &str = "its state cannot be told from another environment's: declare its `workspace` or `backend_config`";

/// The command that the plans are for.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Plan,
    Drift,
}

impl Purpose {
    /// What the progress says of a plan that has changes.
    fn words_for_changes(self) -> &'static str {
        match self {
            Self::Plan => "has changes",
            Self::Drift => "drifted",
        }
    }

    /// The verdict for an environment that cannot be planned until the user declares it.
    fn verdict_for_doubt(self, reason: String) -> Verdict {
        match self {
            // A change that was never planned must not pass its check.
            Self::Plan => Verdict::Failed(format!("not planned: {reason}")),
            Self::Drift => Verdict::Skipped(reason),
        }
    }
}

/// A root to plan.
pub(crate) struct Check {
    task: Task,
    purpose: Purpose,
    /// The error is the verdict for a root that cannot be planned here.
    planner: Result<Planner, Verdict>,
}

impl Check {
    /// `graph` has all deployments, `top` is the work tree, and `tool` the user's choice. Plans change nothing, so
    /// they follow no order.
    pub(crate) fn new(
        listed: &ListedRoot,
        stacks: BTreeSet<RepoPath>,
        graph: &Graph,
        top: &Path,
        tool: Option<Program>,
        purpose: Purpose,
    ) -> Self {
        let root = &listed.root;
        let task = Task {
            stacks,
            ..Task::new(root, top)
        };
        let planner = match (Planner::choose(listed, tool), doubt_about(root, graph)) {
            (Err(reason), _) => Err(Verdict::Skipped(reason.to_owned())),
            (Ok(_), Some(doubt)) => Err(purpose.verdict_for_doubt(doubt)),
            (Ok(planner), None) => Ok(planner),
        };
        Self {
            task,
            purpose,
            planner,
        }
    }

    fn lock_file(&self) -> RepoPath {
        self.task.name.root.child(LOCK_FILE)
    }

    fn finding(&self, verdict: Verdict, time: Duration) -> Finding {
        Finding {
            name: self.task.name.clone(),
            tool: self.planner.as_ref().ok().map(|planner| planner.tool()),
            verdict,
            errors: Vec::new(),
            time,
        }
    }

    /// The finding when an interrupt came before this root's turn.
    fn not_reached(&self) -> Finding {
        let verdict = match &self.planner {
            Ok(_) => Verdict::interrupted(),
            Err(verdict) => verdict.clone(),
        };
        self.finding(verdict, Duration::ZERO)
    }
}

/// Why a plan of `deployment` might not be the one that its pipeline makes.
fn doubt_about(deployment: &Deployment, graph: &Graph) -> Option<String> {
    let environment = deployment.environment.as_ref()?;
    if graph.sibling_with_same_state(deployment).is_some() {
        return Some(SHARED_STATE.to_owned());
    }
    let doubt = environment.doubt.as_ref()?;
    Some(format!("it {doubt}: declare it in an `environments` block"))
}

pub(crate) struct Finding {
    pub(crate) name: DeploymentName,
    pub(crate) tool: Option<Program>,
    pub(crate) verdict: Verdict,
    /// The headings of the tool's errors. Their details may quote values, and go only to the log.
    pub(crate) errors: Vec<String>,
    pub(crate) time: Duration,
}

#[derive(Clone, Debug)]
pub(crate) enum Verdict {
    Clean,
    Changes(Vec<Change>),
    /// The reason is in our own words, since the tool's may quote values.
    Failed(String),
    Skipped(String),
}

impl Verdict {
    fn interrupted() -> Self {
        Self::Failed("interrupted".to_owned())
    }

    /// What `drift` calls it.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Clean => "clean",
            Self::Changes(_) => "drifted",
            Self::Failed(_) => "failed",
            Self::Skipped(_) => "skipped",
        }
    }

    pub(crate) fn reason(&self) -> Option<&str> {
        match self {
            Self::Failed(reason) | Self::Skipped(reason) => Some(reason),
            Self::Clean | Self::Changes(_) => None,
        }
    }

    pub(crate) fn changes(&self) -> &[Change] {
        if let Self::Changes(changes) = self {
            changes
        } else {
            &[]
        }
    }

    pub(crate) fn needs_attention(&self) -> bool {
        matches!(self, Self::Changes(_) | Self::Failed(_))
    }
}

/// What an `apply` would do to one resource or output.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Change {
    pub(crate) address: String,
    pub(crate) action: String,
    pub(crate) is_output: bool,
}

/// Plans every root, giving each at most `timeout`. The findings are in the order of `checks`.
pub(crate) fn plan_each(
    checks: &[Check],
    jobs: NonZeroUsize,
    timeout: Duration,
    is_quiet: bool,
) -> anyhow::Result<Vec<Finding>> {
    // Saved and restored around the whole run, since a Terragrunt unit also initialises its dependencies.
    let mut lock_files = Vec::new();
    // The lock file in a generated directory is a copy, which generation replaces.
    for check in checks.iter().filter(|check| check.task.name.unit.is_none()) {
        let saved = SavedLockFile::of(&check.task.dir())
            .with_context(|| format!("cannot read {}", check.lock_file()))?;
        lock_files.push((check, saved));
    }

    let progress = Progress::new(checks.len(), is_quiet);
    progress.draw();
    let supervisor = Supervisor::install(progress.speaker())?;
    let tasks: Vec<Task> = checks.iter().map(|check| check.task.clone()).collect();
    let limits = Limits {
        jobs,
        keep_going: true,
    };
    let generation = Generation::default();
    let work = |position: usize| {
        check_root(
            &checks[position],
            &generation,
            timeout,
            &supervisor,
            &progress,
        )
    };
    let is_clean = |finding: &Finding| matches!(finding.verdict, Verdict::Clean);
    let results = schedule(&tasks, limits, work, is_clean, || supervisor.interrupted());
    progress.finish();

    for (check, saved) in lock_files {
        if let Err(error) = saved.restore() {
            let path = check.lock_file().to_string();
            progress.say(&format!("cannot restore {}: {error}", visible(&path)));
        }
    }
    let findings = checks
        .iter()
        .zip(results)
        .map(|(check, finding)| finding.unwrap_or_else(|| check.not_reached()));
    Ok(findings.collect())
}

/// Plans one root, and tells the user how it went.
fn check_root(
    check: &Check,
    generation: &Generation,
    timeout: Duration,
    supervisor: &Supervisor,
    progress: &Progress,
) -> Finding {
    let name = visible(&check.task.name.to_string()).into_owned();
    progress.start(&name);
    let started = Instant::now();
    let (verdict, transcript) = match &check.planner {
        Ok(planner) => plan(
            supervisor,
            generation,
            &check.task,
            *planner,
            started.checked_add(timeout),
        ),
        Err(verdict) => (verdict.clone(), Transcript::default()),
    };
    let time = started.elapsed();
    progress.end(&name);

    let mut finding = check.finding(verdict, time);
    match &finding.verdict {
        Verdict::Failed(reason) => {
            let lines: Vec<String> = transcript
                .tail()
                .chain([reason.as_str()])
                .map(|line| format!("[{name}] {}", visible(line)))
                .collect();
            progress.say(&lines.join("\n"));
            finding.errors = transcript.into_errors();
        }
        Verdict::Changes(_) => {
            progress.note(&format!("[{name}] {}", check.purpose.words_for_changes()))
        }
        verdict => progress.note(&format!("[{name}] {}", verdict.name())),
    }
    finding
}

/// The verdict, with the transcript of the step that decided it.
fn plan(
    supervisor: &Supervisor,
    generation: &Generation,
    task: &Task,
    planner: Planner,
    deadline: Option<Instant>,
) -> (Verdict, Transcript) {
    let mut of_generation = Transcript::default();
    let generated = generation.prepare(task, |command| {
        let (ending, transcript) = record(supervisor, command, deadline);
        of_generation = transcript;
        ending
    });
    if let Err(reason) = generated {
        return (Verdict::Failed(reason), of_generation);
    }

    let run_step = |step| record(supervisor, planner.command(task, step), deadline);
    let (ending, transcript) = run_step(Step::Init);
    let (verdict, transcript) = if ending.code() == Some(0) {
        let (ending, transcript) = run_step(Step::Plan);
        (transcript.verdict(&ending), transcript)
    } else {
        (Verdict::Failed(format!("init: {ending}")), transcript)
    };
    if supervisor.interrupted() {
        // A plan that was cut short may have seen only some of the resources.
        return (Verdict::interrupted(), transcript);
    }
    (verdict, transcript)
}

/// Runs `command`, and reads its output into a transcript.
fn record(
    supervisor: &Supervisor,
    command: Command,
    deadline: Option<Instant>,
) -> (Ending, Transcript) {
    let mut out = Lines::default();
    let mut err = Lines::default();
    let mut transcript = Transcript::default();
    let sink = |stream, bytes: &[u8]| match stream {
        Stream::Out => out.feed(bytes, |line| transcript.read(line)),
        Stream::Err => err.feed(bytes, |line| transcript.keep(line)),
    };
    let ending = execute(supervisor, command, Wiring::PIPED, deadline, sink);
    out.finish(|line| transcript.read(line));
    err.finish(|line| transcript.keep(line));
    (ending, transcript)
}
