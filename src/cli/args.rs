//! The command line as it is typed.

use std::ffi::OsString;
use std::num::{IntErrorKind, ParseIntError};
use std::path::PathBuf;
use std::str::FromStr;

use clap::{ArgAction, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};

use super::check::CheckArgs;
use super::drift::DriftArgs;
use super::hash::HashArgs;
use super::list::ListArgs;
use super::run::RunArgs;
use super::triggers::TriggersArgs;
use crate::select::Dependents;

const EXAMPLES: &str = "\
Examples:
  tfaffected                                 the roots that this branch affects
  tfaffected --base v1.2 --head v1.3 -f json the same for two commits, with reasons
  terragrunt run-all plan $(tfaffected --format terragrunt)

Exit status: 0 an answer, even an empty one; 1 findings, drift, a failed command or --exit-code; 2 no answer.";

/// Lists the Terraform, OpenTofu and Terragrunt root modules that a git change affects, in order, with reasons.
#[derive(Parser)]
#[command(name = "tfaffected", version, after_help = EXAMPLES, max_term_width = 120, args_override_self = true)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub(super) command: Option<Command>,
    #[command(flatten)]
    pub(super) list: ListArgs,
    #[command(flatten)]
    pub(super) global: GlobalArgs,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// List the affected roots (the default)
    List(ListArgs),
    /// Show every chain from a changed file to a root, or why there is none
    Why(super::why::WhyArgs),
    /// Show roots, modules, reads and dependencies, as text, JSON or a picture
    Graph(super::graph::GraphArgs),
    /// Print a fingerprint of each root's inputs
    Hash(HashArgs),
    /// Find the faults that make CI skip or repeat a plan
    Check(CheckArgs),
    /// Print the path filters that each root needs, for HCP Terraform, Atlantis or paths-filter
    Triggers(TriggersArgs),
    /// Run a command in each affected root, in dependency order
    Run(RunArgs),
    /// Plan the roots that no change selects, a slice at a time
    Drift(DriftArgs),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a directory
    Man { dir: PathBuf },
    /// Print the JSON Schema of `--format json`
    Schema,
}

#[derive(Args)]
#[command(next_help_heading = "General")]
pub(super) struct GlobalArgs {
    /// Start in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    pub(super) directory: Option<PathBuf>,
    /// Say what is being done, and when
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub(super) verbose: u8,
    /// Print nothing but errors on stderr
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    pub(super) quiet: bool,
    /// When to use color; NO_COLOR holds
    #[arg(long, value_name = "WHEN", global = true, value_enum, default_value_t)]
    pub(super) color: Color,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum Color {
    #[default]
    Auto,
    Always,
    Never,
}

/// Which change to look at.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "The change")]
pub(super) struct RangeArgs {
    /// Compare from the merge base of REV and the head [default: the CI event's base, else the default branch]
    #[arg(long, value_name = "REV")]
    pub(super) base: Option<String>,
    /// Read this commit from git, with no checkout [default: the work tree]
    #[arg(long, value_name = "REV")]
    pub(super) head: Option<String>,
    /// Compare with the base itself, not the merge base
    #[arg(long)]
    pub(super) exact: bool,
    /// Let `git fetch` get what a shallow or partial clone lacks of the base and the head
    #[arg(long)]
    pub(super) fetch: bool,
    /// Take the changed paths from FILE or `-`: relative to the repository, one a line or NUL-separated
    #[arg(long, value_name = "FILE")]
    pub(super) changed_files: Option<PathBuf>,
    /// Let edits to HCL that change only comments or layout select nothing
    #[arg(long)]
    pub(super) ignore_cosmetic: bool,
}

/// What adds to `.tfaffected.hcl`.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "The roots")]
pub(super) struct RuleArgs {
    /// A matching change selects every root; repeatable
    #[arg(long, value_name = "GLOB")]
    pub(super) watch: Vec<String>,
    /// Directories that are never reported; repeatable
    #[arg(long, value_name = "GLOB")]
    pub(super) exclude: Vec<String>,
    /// Name each root's group after its ancestor that matches, such as `terraform/env/*`
    #[arg(long, value_name = "GLOB")]
    pub(super) group_by: Option<String>,
}

/// Everything that decides which roots are listed.
#[derive(Args, Clone, Default)]
pub(super) struct SelectArgs {
    /// Report only the roots under these directories [default: the current directory]
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    #[command(flatten)]
    pub(super) range: RangeArgs,
    #[command(flatten)]
    pub(super) rules: RuleArgs,
    /// List every root; the unaffected are `unchanged`. Needs no base
    #[arg(long)]
    pub(super) all: bool,
    /// When the base cannot be had, list every root as `assumed` instead of failing
    #[arg(long)]
    pub(super) fallback_all: bool,
    /// As git's pre-push hook, answer for the commits being pushed [to REMOTE]
    #[arg(long, value_name = "REMOTE", require_equals = true)]
    #[arg(conflicts_with_all = ["base", "head", "exact", "changed_files", "fallback_all"])]
    pub(super) pre_push: Option<Option<String>>,
    /// Add the roots that depend on an affected one
    #[arg(long, value_name = "WHICH", value_enum, default_value_t)]
    pub(super) dependents: Dependents,
    /// Add the roots that the listed ones depend on
    #[arg(long)]
    pub(super) dependencies: bool,
    /// Exit 2 on any warning
    #[arg(long)]
    pub(super) strict: bool,
}

/// Parses a `NonZero` number, whose own error speaks of types.
pub(super) fn at_least_one<T: FromStr<Err = ParseIntError>>(text: &str) -> Result<T, &'static str> {
    text.parse()
        .map_err(|error: ParseIntError| match error.kind() {
            IntErrorKind::PosOverflow => "it is too large",
            _ => "it must be a whole number, 1 or more",
        })
}

impl Cli {
    /// Options may stand before the subcommand, where they would otherwise go to the default one and be lost.
    pub(super) fn parse_words(mut words: Vec<OsString>) -> Result<Self, clap::Error> {
        let mut command = Self::command();
        let mut matches = command.try_get_matches_from_mut(&words)?;
        let place = matches
            .subcommand_name()
            .and_then(|name| words.iter().skip(1).position(|word| word == name));
        if let Some(place) = place.filter(|place| *place > 0) {
            words[1..=place + 1].rotate_right(1);
            matches = command.try_get_matches_from_mut(&words)?;
        }
        Self::from_arg_matches(&matches)
    }
}
