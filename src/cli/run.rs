//! `tfaffected run`.

use std::ffi::OsString;
use std::io::Write;
use std::num::NonZeroUsize;

use anyhow::{Context, Result, bail};
use clap::Args;
use petgraph::graph::DiGraph;

use super::args::{SelectArgs, at_least_one};
use super::console::Console;
use super::place::Place;
use super::{Outcome, print, session};
use crate::output::results;
use crate::plain;
use crate::run::{Limits, Task, reversed, run_in_each};
use crate::select::Report;
use crate::warning::some_of;

#[derive(Args)]
pub(super) struct RunArgs {
    /// Run up to N roots at once. With one, the command has the terminal
    #[arg(short, long, value_name = "N", default_value = "1", value_parser = at_least_one::<NonZeroUsize>)]
    jobs: NonZeroUsize,
    /// After a failure, go on with the roots that do not depend on it
    #[arg(long)]
    keep_going: bool,
    /// Run dependents first, as `destroy` needs
    #[arg(long)]
    reverse: bool,
    /// Print the roots in order and run nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    select: SelectArgs,
    /// The program and its arguments. It starts in each root with no shell, and gets TFAFFECTED_ROOT
    #[arg(value_name = "COMMAND", last = true, required = true, help_heading = None)]
    command: Vec<OsString>,
}

pub(super) fn run(args: &RunArgs, place: &Place, console: &Console) -> Result<Outcome> {
    let (program, arguments) = args
        .command
        .split_first()
        .context("name a command after `--`")?;
    let report = session::select(&args.select, place)?;
    session::heed_warnings(&report, args.select.strict, console)?;
    print::name_removed(&report, console);
    let tasks = tasks_of(&report, place);
    refuse_cycles(&tasks)?;
    let tasks = if args.reverse { reversed(tasks) } else { tasks };

    if tasks.is_empty() {
        console.note("there is no root to run");
        return Ok(Outcome::Fine);
    }
    if args.dry_run {
        let mut paths = tasks
            .iter()
            .map(|task| task.root.relative_to(&place.here()));
        console.print(|out| paths.try_for_each(|path| writeln!(out, "{}", plain::line(&path))))?;
        return Ok(Outcome::Fine);
    }

    let limits = Limits {
        jobs: args.jobs,
        keep_going: args.keep_going,
    };
    let summary = run_in_each(&tasks, program, arguments, limits, console.is_quiet)?;
    if !(summary.is_success() && console.is_quiet) {
        // Stdout belongs to the commands. The exit code must tell the result even when stderr is closed.
        let mut err = anstream::stderr().lock();
        writeln!(err)
            .and_then(|()| results::of_run(&mut err, &tasks, &summary.outcomes))
            .ok();
    }
    Ok(if summary.is_success() {
        Outcome::Fine
    } else {
        Outcome::Flagged
    })
}

fn tasks_of(report: &Report, place: &Place) -> Vec<Task> {
    let roots = report
        .roots
        .iter()
        .map(|listed| listed.path())
        .zip(report.predecessors());
    roots
        .map(|(root, follows)| Task {
            root: root.clone(),
            dir: root.to_host(&place.top),
            follows,
        })
        .collect()
}

fn refuse_cycles(tasks: &[Task]) -> Result<()> {
    let edges = tasks
        .iter()
        .enumerate()
        .flat_map(|(at, task)| task.follows.iter().map(move |&before| (at, before)));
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
