//! `tfaffected run`.

use std::io::Write;

use anyhow::{Result, anyhow};

use super::applies::Applies;
use super::console::Console;
use super::formats::RunFormat;
use super::options::RunOptions;
use super::outcome::Outcome;
use super::session::Session;
use super::working_dir::WorkingDir;
use super::{print, removed, safeguards, select};
use crate::graph::{Deployment, DeploymentName};
use crate::output::results;
use crate::record::Recorder;
use crate::run::{self, Task, in_order_of_roots, reversed, run_in_each};
use crate::select::{Dependents, Entries, Report};

pub(super) fn run(
    options: &RunOptions,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<Outcome> {
    if options.is_for_removed {
        return run_removed(options, dir, console);
    }
    if options.is_recorded {
        return run_and_record(options, dir, console);
    }
    let mut report = select::report(&options.select, dir, console)?;
    if options.is_for_each_unit {
        report = report.by_unit();
    } else if report.entries == Entries::Environments {
        report = report.by_environment();
    }
    let tasks = tasks_of(&report, options, dir, console)?;
    execute(&tasks, None, options, dir, console)
}

fn run_and_record(
    options: &RunOptions,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<Outcome> {
    let select = &options.select;
    let mut applies = Applies::open(&select.session, dir, console)?;
    applies.check_order(select.on_rollback, dir.git()?, console)?;
    safeguards::refuse_uncommitted_changes(&applies.session, dir.git()?)?;
    let mut report = if select.is_since_applied {
        applies.outstanding(dir.git()?, console)?.report
    } else {
        select::chosen_wave(
            applies.session.report(&*applies.session.compare()?),
            select,
            console,
        )
    };
    report = report.by_environment();

    let tasks = if options.is_for_each_unit {
        recorded_tasks_by_unit(&report, &applies.session, options, dir, console)?
    } else {
        tasks_of(&report, options, dir, console)?
    };
    let recorder = applies.into_applier(&names_of(&tasks), &report);
    execute(&tasks, Some(&recorder), options, dir, console)
}

/// The record has one entry for a stack, so these are all the units that may differ from what was last applied.
fn recorded_tasks_by_unit(
    report: &Report,
    session: &Session,
    options: &RunOptions,
    dir: &WorkingDir,
    console: &Console,
) -> Result<Vec<Task>> {
    let rules = &session.analysis.rules;
    safeguards::refuse_excluded_units(report, rules)?;
    let mut units = report.clone();
    // Any other answer may leave out a unit that still needs an apply.
    if !options.select.is_since_applied || session.selection.dependents != Dependents::All {
        units.list_every_unit(&session.selection, rules);
    }
    let tasks = tasks_of(&units.by_unit(), options, dir, console)?;

    // An attempt marks the entries that follow it as pending, so none of those may have started by then.
    let roots: Vec<DeploymentName> = report
        .roots
        .iter()
        .map(|listed| listed.root.name())
        .collect();
    let tasks = in_order_of_roots(tasks, &roots, &report.predecessors());
    safeguards::refuse_cycles(&tasks)?;
    Ok(tasks)
}

fn run_removed(options: &RunOptions, dir: &mut WorkingDir, console: &Console) -> Result<Outcome> {
    let select = &options.select;
    let mut applies = Applies::open(&select.session, dir, console)?;
    let git = dir.git()?;
    applies.check_order(select.on_rollback, git, console)?;
    let answer = applies.outstanding(git, console)?;
    console.warn_or_fail(&answer.report.warnings, select.on_warning)?;
    for (old, new) in answer.report.moves() {
        console.note(&format!("{old} has moved to {new}, and is left alone"));
    }

    let (mut tasks, _checkouts) = removed::tasks(
        &answer,
        applies.store.record(),
        &applies.session.range.head,
        git,
    )?;
    skip_needless_generation(&mut tasks, options);
    safeguards::refuse_cycles(&tasks)?;
    if options.is_recorded {
        let recorder = applies.into_destroyer(&names_of(&tasks));
        execute(&tasks, Some(&recorder), options, dir, console)
    } else {
        execute(&tasks, None, options, dir, console)
    }
}

/// A task for each of the report's roots, unless one of them must not run.
fn tasks_of(
    report: &Report,
    options: &RunOptions,
    dir: &WorkingDir,
    console: &Console,
) -> Result<Vec<Task>> {
    console.warn_or_fail(&report.warnings, options.select.on_warning)?;
    print::note_removed(report, console);
    safeguards::note_ignored_environments(report, console);
    if options.is_for_each_unit {
        safeguards::note_undivided_stacks(report, console);
    } else {
        safeguards::note_whole_stacks(report, console);
    }
    let chosen: Vec<&Deployment> = report.roots.iter().map(|listed| &*listed.root).collect();
    safeguards::refuse_doubtful_environments(&chosen, &report.environments)?;

    let mut tasks = Vec::new();
    let needs = report
        .predecessors()
        .into_iter()
        .zip(report.stacks_to_generate());
    for (deployment, (follows, stacks)) in chosen.into_iter().zip(needs) {
        let mut task = Task::new(deployment, &dir.top);
        task.follows = follows;
        task.stacks = stacks;
        tasks.push(task);
    }
    skip_needless_generation(&mut tasks, options);
    safeguards::refuse_cycles(&tasks)?;
    if options.is_reversed {
        tasks = reversed(tasks);
    }
    Ok(tasks)
}

/// Where Terragrunt is not installed, the command is another, such as a linter, and reads no dependency's units.
fn skip_needless_generation(tasks: &mut [Task], options: &RunOptions) {
    if !options.is_for_each_unit && which::which("terragrunt").is_err() {
        for task in tasks {
            task.stacks.clear();
        }
    }
}

fn names_of(tasks: &[Task]) -> Vec<DeploymentName> {
    tasks.iter().map(Task::recorded_name).collect()
}

fn execute(
    tasks: &[Task],
    recorder: Option<&Recorder>,
    options: &RunOptions,
    dir: &WorkingDir,
    console: &Console,
) -> Result<Outcome> {
    if tasks.is_empty() {
        console.note("there is no root to run");
    }
    if tasks.is_empty() || options.is_dry_run {
        print_order(tasks, options, dir, console)?;
        return Ok(Outcome::Fine);
    }

    let summary = run_in_each(
        tasks,
        &options.invocation,
        recorder,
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

fn print_order(
    tasks: &[Task],
    options: &RunOptions,
    dir: &WorkingDir,
    console: &Console,
) -> Result<()> {
    let entries = options.select.session.entries;
    console.print(|out| match options.format {
        RunFormat::Text => results::order_of_run(out, tasks, entries, &dir.here()),
        RunFormat::Json => {
            let outcomes: Vec<_> = tasks.iter().map(|_| run::Outcome::NotStarted).collect();
            results::of_run_as_json(out, tasks, &outcomes)
        }
    })
}
