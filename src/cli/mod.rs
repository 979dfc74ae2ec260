//! The command line.
//!
//! [`args`] is what the user typed, and [`settle`] turns it into [`options`], once. Each subcommand has a file
//! that reads its options, opens a [`session`], prints, and returns an [`Outcome`].

mod applies;
mod args;
mod base;
mod check;
mod console;
mod drift;
mod environments;
mod formats;
mod generate;
mod github_step;
mod graph;
mod hash;
mod idle_globs;
mod list;
mod mistakes;
mod mistyped;
mod options;
mod outcome;
mod plan;
mod pre_push;
mod print;
mod range;
mod record;
mod removed;
mod replay;
mod run;
mod safeguards;
mod select;
mod session;
mod settle;
mod threads;
mod triggers;
mod why;
mod working_dir;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;

use self::args::{Cli, Command};
use self::console::Console;
use self::options::Options;
use self::outcome::Outcome;
use self::working_dir::WorkingDir;

/// Runs the command line `words`, of which the first is the program's name.
pub fn main(words: impl IntoIterator<Item = OsString>) -> ExitCode {
    let words: Vec<OsString> = words.into_iter().collect();
    let outcome = match Cli::parse_words(words.clone()) {
        Ok(cli) => run_and_report_failure(cli),
        Err(error) => print_usage(&error, &words),
    };
    if outcome == Outcome::Failed
        && let Some(hint) = mistyped::hint(&words)
    {
        console::hint(&hint);
    }
    outcome.into()
}

/// clap gives `--help` and `--version` as errors too, which go to stdout.
fn print_usage(error: &clap::Error, words: &[OsString]) -> Outcome {
    if !error.use_stderr() {
        error.print().ok();
        return Outcome::Fine;
    }
    print::stop_terragrunt(&settle::on_usage_error(words));
    error.print().ok();
    Outcome::Failed
}

fn run_and_report_failure(cli: Cli) -> Outcome {
    let console = Console::new(cli.global.color, settle::verbosity(&cli.global));
    let command = cli.command.unwrap_or(Command::List(cli.list));
    let on_failure = settle::on_failure(&command);
    let start = cli.global.directory.as_deref().unwrap_or(Path::new("."));

    let result = threads::on_large_stacks(|| {
        let mut dir = WorkingDir::open(start)?;
        dispatch(&settle::options(command)?, &mut dir, &console)
    });
    match result {
        Ok(outcome) => outcome,
        Err(error) if console::is_closed_pipe(&error) => Outcome::Fine,
        Err(error) => {
            print::stop_terragrunt(&on_failure);
            console.error(&error);
            if on_failure.is_github_step {
                github_step::fail(&error);
            }
            Outcome::Failed
        }
    }
}

fn dispatch(options: &Options, dir: &mut WorkingDir, console: &Console) -> Result<Outcome> {
    match options {
        Options::List(options) => list::run(options, dir, console),
        Options::Why(options) => why::run(options, dir, console),
        Options::Replay(options) => replay::run(options, dir, console),
        Options::Graph(options) => graph::run(options, dir, console),
        Options::Environments(options) => environments::run(options, dir, console),
        Options::Hash(options) => hash::run(options, dir, console),
        Options::Check(options) => check::run(options, dir, console),
        Options::Triggers(options) => triggers::run(options, dir, console),
        Options::Run(options) => run::run(options, dir, console),
        Options::Plan(options) => plan::run(options, dir, console),
        Options::Record(options) => record::run(options, dir, console),
        Options::Drift(options) => drift::run(options, dir, console),
        Options::Completions(shell) => generate::completions(Cli::command(), *shell, console),
        Options::Man(target) => generate::man(Cli::command(), target, dir),
        Options::Schema => generate::schema(console),
    }
}
