//! `tfaffected run`.

use std::io::Write;

use anyhow::{Result, bail};
use petgraph::graph::DiGraph;

use super::console::Console;
use super::options::RunOptions;
use super::outcome::Outcome;
use super::working_dir::WorkingDir;
use super::{print, session};
use crate::output::results;
use crate::plain;
use crate::run::{Task, reversed, run_in_each};
use crate::select::Report;
use crate::warning::some_of;

pub(super) fn run(
    options: &RunOptions,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<Outcome> {
    let report = session::select(&options.select, dir, console)?;
    console.warn_or_fail(&report.warnings, options.select.on_warning)?;
    print::note_removed(&report, console);
    let mut tasks = tasks_of(&report, dir);
    refuse_cycles(&tasks)?;
    if options.is_reversed {
        tasks = reversed(tasks);
    }

    if tasks.is_empty() {
        console.note("there is no root to run");
        return Ok(Outcome::Fine);
    }
    if options.is_dry_run {
        console.print(|out| {
            let here = dir.here();
            for task in &tasks {
                writeln!(out, "{}", plain::line(&task.root.relative_to(&here)))?;
            }
            Ok(())
        })?;
        return Ok(Outcome::Fine);
    }

    let summary = run_in_each(
        &tasks,
        &options.program,
        &options.arguments,
        options.limits,
        console.is_quiet(),
    )?;
    if !summary.is_success() || !console.is_quiet() {
        // Stdout belongs to the commands. The exit code must tell the result even when stderr is closed.
        let mut err = anstream::stderr().lock();
        writeln!(err).ok();
        results::of_run(&mut err, &tasks, &summary.outcomes).ok();
    }
    if summary.is_success() {
        Ok(Outcome::Fine)
    } else {
        Ok(Outcome::Flagged)
    }
}

fn tasks_of(report: &Report, dir: &WorkingDir) -> Vec<Task> {
    let mut tasks = Vec::new();
    for (listed, follows) in report.roots.iter().zip(report.predecessors()) {
        tasks.push(Task {
            root: listed.path().clone(),
            dir: listed.path().to_host(&dir.top),
            follows,
        });
    }
    tasks
}

fn refuse_cycles(tasks: &[Task]) -> Result<()> {
    let mut edges = Vec::new();
    for (index, task) in tasks.iter().enumerate() {
        for &predecessor in &task.follows {
            edges.push((index, predecessor));
        }
    }
    let groups = petgraph::algo::kosaraju_scc(&DiGraph::<(), (), usize>::from_edges(edges));
    let Some(mut cycle) = groups.into_iter().find(|members| members.len() > 1) else {
        return Ok(());
    };
    cycle.sort_unstable();
    bail!(
        "nothing was run, because these roots form a dependency cycle: {}. Break it, or run them one at a time by \
         naming each as the PATH",
        some_of(cycle.iter().map(|member| &tasks[member.index()].root))
    )
}
