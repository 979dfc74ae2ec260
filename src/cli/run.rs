//! `tfaffected run`.

use std::io::Write;

use anyhow::{Result, anyhow};

use super::console::Console;
use super::formats::RunFormat;
use super::options::RunOptions;
use super::outcome::Outcome;
use super::working_dir::WorkingDir;
use super::{print, safeguards, session};
use crate::graph::Deployment;
use crate::output::results;
use crate::run::{self, Task, reversed, run_in_each};
use crate::select::{Entries, Report};

pub(super) fn run(
    options: &RunOptions,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<Outcome> {
    let mut report = session::select(&options.select, dir, console)?;
    if report.entries == Entries::Environments {
        report = report.by_environment();
    }
    console.warn_or_fail(&report.warnings, options.select.on_warning)?;
    print::note_removed(&report, console);
    safeguards::note_ignored_environments(&report, console);

    let chosen: Vec<&Deployment> = report.roots.iter().map(|listed| &*listed.root).collect();
    safeguards::refuse_doubtful_environments(&chosen, &report.deployments)?;
    let mut tasks = tasks_of(&report, dir);
    safeguards::refuse_cycles(&tasks)?;
    if options.is_reversed {
        tasks = reversed(tasks);
    }

    if tasks.is_empty() {
        console.note("there is no root to run");
    }
    if tasks.is_empty() || options.is_dry_run {
        print_order(&tasks, report.entries, options.format, dir, console)?;
        return Ok(Outcome::Fine);
    }
    execute(&tasks, options, console)
}

fn tasks_of(report: &Report, dir: &WorkingDir) -> Vec<Task> {
    let mut tasks = Vec::new();
    for (listed, follows) in report.roots.iter().zip(report.predecessors()) {
        let mut task = Task::new(&listed.root, &dir.top);
        task.follows = follows;
        tasks.push(task);
    }
    tasks
}

fn print_order(
    tasks: &[Task],
    entries: Entries,
    format: RunFormat,
    dir: &WorkingDir,
    console: &Console,
) -> Result<()> {
    console.print(|out| match format {
        RunFormat::Text => results::order_of_run(out, tasks, entries, &dir.here()),
        RunFormat::Json => {
            let outcomes: Vec<_> = tasks.iter().map(|_| run::Outcome::NotStarted).collect();
            results::of_run_as_json(out, tasks, &outcomes)
        }
    })
}

fn execute(tasks: &[Task], options: &RunOptions, console: &Console) -> Result<Outcome> {
    let summary = run_in_each(
        tasks,
        &options.invocation,
        options.limits,
        console.is_quiet(),
    )?;
    if !summary.is_success() || !console.is_quiet() {
        // Stdout belongs to the commands. The exit code must tell the result even when stderr is closed.
        let mut err = anstream::stderr().lock();
        writeln!(err).ok();
        results::of_run(&mut err, tasks, &summary.outcomes).ok();
    }
    if let Some(cause) = &summary.lost_output {
        console.error(&anyhow!("cannot write the commands' output: {cause}"));
    }
    if options.format == RunFormat::Json {
        console.print_verdict(|out| results::of_run_as_json(out, tasks, &summary.outcomes))?;
    }
    if summary.is_success() {
        Ok(Outcome::Fine)
    } else {
        Ok(Outcome::Flagged)
    }
}
