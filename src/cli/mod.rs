//! The command line: one small file for each subcommand.

mod args;
mod base;
mod check;
mod console;
mod drift;
mod generate;
mod graph;
mod hash;
mod list;
mod place;
mod pre_push;
mod print;
mod range;
mod run;
mod session;
mod survey;
mod triggers;
mod why;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Result, anyhow};

use self::args::{Cli, Command};
use self::console::Console;
use self::place::Place;

/// Room for the deepest evaluation that the limits allow.
const STACK_BYTES: usize = 32 << 20;
const MOST_THREADS: usize = 16;

/// How a command that gave an answer ended.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    Fine,
    /// Findings, drift, a failed command, or `--exit-code`.
    Flagged,
}

/// Runs the command line `words`, of which the first is the program's name.
pub fn main(words: impl IntoIterator<Item = OsString>) -> ExitCode {
    let words: Vec<OsString> = words.into_iter().collect();
    let cli = match Cli::parse_words(words.clone()) {
        Ok(cli) => cli,
        Err(error) => {
            if error.use_stderr() {
                print::stop_terragrunt_after_usage_error(&words);
            }
            error.print().ok();
            return ExitCode::from(if error.use_stderr() { 2 } else { 0 });
        }
    };
    let console = Console::new(&cli.global);
    let command = cli.command.unwrap_or(Command::List(cli.list));
    let run = || {
        dispatch(
            &command,
            &Place::find(cli.global.directory.as_deref())?,
            &console,
        )
    };
    match on_large_stacks(run) {
        Ok(Outcome::Fine) => ExitCode::SUCCESS,
        Ok(Outcome::Flagged) => ExitCode::from(1),
        Err(error) if console::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            command
                .print_args()
                .into_iter()
                .for_each(print::stop_terragrunt);
            console.error(&error);
            if command.print_args().is_some_and(|args| args.github_output) {
                crate::ci::fail_step(&error);
            }
            ExitCode::from(2)
        }
    }
}

fn dispatch(command: &Command, place: &Place, console: &Console) -> Result<Outcome> {
    match command {
        Command::List(args) => list::run(args, place, console),
        Command::Why(args) => why::run(args, place, console),
        Command::Graph(args) => graph::run(args, place, console),
        Command::Hash(args) => hash::run(args, place, console),
        Command::Check(args) => check::run(args, place, console),
        Command::Triggers(args) => triggers::run(args, place, console),
        Command::Run(args) => run::run(args, place, console),
        Command::Drift(args) => drift::run(args, place, console),
        Command::Completions { shell } => generate::completions(*shell, console),
        Command::Man { dir } => generate::man(dir, place),
        Command::Schema => generate::schema(console),
    }
}

impl Command {
    /// How it prints roots, if it does.
    fn print_args(&self) -> Option<&print::PrintArgs> {
        match self {
            Self::List(args) => Some(&args.print),
            Self::Drift(args) => Some(&args.print),
            _ => None,
        }
    }
}

/// A panic, too, must end as an error: an empty `$(…)` makes Terragrunt run everything.
fn on_large_stacks(work: impl FnOnce() -> Result<Outcome> + Send) -> Result<Outcome> {
    let cores = std::thread::available_parallelism()
        .map_or(1, usize::from)
        .min(MOST_THREADS);
    let threads = if std::env::var_os("RAYON_NUM_THREADS").is_some() {
        0
    } else {
        cores
    };
    // A program that calls this twice keeps the first pool.
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(STACK_BYTES)
        .build_global()
        .ok();
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, work)?;
        worker.join().unwrap_or_else(|_| {
            Err(anyhow!(
                "tfaffected has a fault of its own; the message above says where"
            ))
        })
    })
}
