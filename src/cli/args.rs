//! The command line as it is typed. The comments on commands and fields are the text of `--help`.

use std::ffi::OsString;
use std::num::{IntErrorKind, NonZeroU8, NonZeroU32, NonZeroUsize, ParseIntError};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{ArgAction, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};

use super::console::Color;
use super::formats::{
    CheckFormat, EnvironmentsFormat, GraphFormat, HashFormat, ListFormat, RecordFormat,
    ReplayFormat, ResultFormat, RunFormat, TriggersFormat, WhyFormat,
};
use crate::explain::EdgeKind;
use crate::finding::Fault;
use crate::select::{Dependents, Program};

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
    Why(WhyArgs),
    /// Answer for each of the last commits, and count the plans that it would have saved
    Replay(ReplayArgs),
    /// Show roots, modules, reads and dependencies, as text, JSON or a picture
    Graph(GraphArgs),
    /// List the environments of the roots that are deployed several times, and where each was found
    Environments(EnvironmentsArgs),
    /// Print a fingerprint of each root's inputs
    Hash(HashArgs),
    /// Find the faults that make CI skip or repeat a plan
    Check(CheckArgs),
    /// Print the path filters that each root needs, for HCP Terraform, Atlantis or paths-filter
    Triggers(TriggersArgs),
    /// Run a command in each affected root, in dependency order
    Run(RunArgs),
    /// Plan each affected root or environment, and report what would change
    Plan(PlanArgs),
    /// Keep a record of what has been applied, in the git remote
    #[command(subcommand)]
    Record(RecordCommand),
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

/// Which change to look at.
#[derive(Args)]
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
    /// List a root only when its plan can differ, and not whenever a file that it depends on has changed
    #[arg(long)]
    pub(super) precise: bool,
    /// Give the default answer, although .tfaffected.hcl or an earlier option asks for the precise one
    #[arg(long, overrides_with = "precise")]
    pub(super) no_precise: bool,
}

/// What adds to `.tfaffected.hcl`.
#[derive(Args)]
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

/// Whether a root that is deployed several times counts once or for each deployment.
#[derive(Args)]
#[command(next_help_heading = "The roots")]
pub(super) struct EnvironmentArgs {
    /// Make each environment of a root an entry of its own
    #[arg(long)]
    pub(super) each_environment: bool,

    /// The same, and keep only the environments that match; `default` names the roots that have none. Repeatable
    #[arg(long, value_name = "GLOB")]
    pub(super) environment: Vec<String>,
}

/// Everything that decides which roots are listed.
#[derive(Args)]
pub(super) struct SelectArgs {
    /// Report only the roots under these directories [default: the current directory]
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    #[command(flatten)]
    pub(super) range: RangeArgs,
    #[command(flatten)]
    pub(super) rules: RuleArgs,
    #[command(flatten)]
    pub(super) environments: EnvironmentArgs,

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
    /// Compare each root and environment with the commit that the record says was last applied there
    #[arg(long, conflicts_with_all = ["base", "exact", "changed_files", "fallback_all", "pre_push"])]
    pub(super) since_applied: bool,
    /// Keep only wave N, counted from 1. Not with the record, whose waves shift as each is applied
    #[arg(long, value_name = "N", conflicts_with = "since_applied", value_parser = at_least_one::<NonZeroU32>)]
    pub(super) wave: Option<NonZeroU32>,
    /// Go on although the head does not contain a commit that is in the record
    #[arg(long)]
    pub(super) rollback: bool,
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

#[derive(Args)]
pub(super) struct ListArgs {
    #[command(flatten)]
    pub(super) select: SelectArgs,
    #[command(flatten)]
    pub(super) print: PrintArgs,
    /// Exit 1 when any root is affected or removed
    #[arg(long)]
    pub(super) exit_code: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(super) struct PrintArgs {
    /// How to print the roots
    #[arg(short, long, value_enum, default_value_t)]
    pub(super) format: ListFormat,
    /// Which flags `--format terragrunt` prints
    #[arg(long, value_name = "STYLE", value_enum, default_value_t)]
    pub(super) terragrunt_style: StyleChoice,
    /// Print paths relative to DIR
    #[arg(long, value_name = "DIR")]
    pub(super) relative_to: Option<PathBuf>,
    /// End each path or flag with NUL, for `xargs -0`
    #[arg(short = '0', long)]
    pub(super) null: bool,
    /// Make a matrix of at most N jobs; roots joined by dependencies share a job
    #[arg(long, value_name = "N", value_parser = at_least_one::<NonZeroUsize>)]
    pub(super) shards: Option<NonZeroUsize>,
    /// Also write GitHub's step outputs, job summary and annotations
    #[arg(long)]
    pub(super) github_output: bool,
    /// With --github-output, add a matrix for each of N waves, and fail if there are more
    #[arg(long, value_name = "N", requires = "github_output", value_parser = at_least_one::<NonZeroU8>)]
    pub(super) waves: Option<NonZeroU8>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum StyleChoice {
    /// Ask the `terragrunt` on PATH; `include-dir` without one
    #[default]
    Auto,
    /// Up to Terragrunt 0.84
    IncludeDir,
    /// From 0.73 until `--filter`
    Queue,
    /// From 0.97
    Filter,
}

#[derive(Args)]
pub(super) struct WhyArgs {
    /// The root's directory, or the one in which a Terragrunt stack generates a unit
    #[arg(value_name = "ROOT")]
    pub(super) root: PathBuf,
    /// Ask about this environment of the root alone
    #[arg(long, value_name = "NAME")]
    pub(super) environment: Option<String>,
    /// How to print the chains
    #[arg(short, long, value_enum, default_value_t)]
    pub(super) format: WhyFormat,
    #[command(flatten)]
    pub(super) range: RangeArgs,
    #[command(flatten)]
    pub(super) rules: RuleArgs,
    /// How far to follow dependencies
    #[arg(long, value_name = "WHICH", value_enum, default_value_t)]
    pub(super) dependents: Dependents,
}

#[derive(Args)]
pub(super) struct ReplayArgs {
    /// Count only the roots under these directories [default: the current directory]
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// How many commits to replay, along first parents
    #[arg(short = 'n', long, value_name = "N", default_value = "20", value_parser = at_least_one::<NonZeroUsize>)]
    pub(super) commits: NonZeroUsize,
    /// The newest commit to replay, whose configuration holds for all [default: HEAD, with the work tree's configuration]
    #[arg(long, value_name = "REV")]
    pub(super) head: Option<String>,
    /// Let `git fetch` get what a shallow or partial clone lacks of these commits
    #[arg(long)]
    pub(super) fetch: bool,
    /// Let edits to HCL that change only comments or layout select nothing
    #[arg(long)]
    pub(super) ignore_cosmetic: bool,
    /// A matching change selects every root; repeatable
    #[arg(long, value_name = "GLOB")]
    pub(super) watch: Vec<String>,
    /// Directories that are never counted; repeatable
    #[arg(long, value_name = "GLOB")]
    pub(super) exclude: Vec<String>,
    /// Count only the environments that match; `default` names the roots that have none. Repeatable
    #[arg(long, value_name = "GLOB")]
    pub(super) environment: Vec<String>,
    /// Add the roots that depend on an affected one
    #[arg(long, value_name = "WHICH", value_enum, default_value_t)]
    pub(super) dependents: Dependents,
    /// Add the roots that the listed ones depend on
    #[arg(long)]
    pub(super) dependencies: bool,
    /// How to print the counts
    #[arg(short, long, value_enum, default_value_t)]
    pub(super) format: ReplayFormat,
}

#[derive(Args)]
pub(super) struct GraphArgs {
    /// Show only the roots under these directories, and what they use [default: the current directory]
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// How to print the graph
    #[arg(short, long, value_enum, default_value_t)]
    pub(super) format: GraphFormat,
    /// Show only what lies between a changed file and a root. Without this, `--base` marks what has changed
    #[arg(long)]
    pub(super) affected: bool,
    /// Which edges to show, separated by commas
    #[arg(
        long,
        value_name = "KINDS",
        value_enum,
        value_delimiter = ',',
        default_value = "calls,reads,dependencies"
    )]
    pub(super) edges: Vec<EdgeKind>,
    #[command(flatten)]
    pub(super) range: RangeArgs,
    #[command(flatten)]
    pub(super) rules: RuleArgs,
    /// Count the roots that depend on an affected one as affected
    #[arg(long, value_name = "WHICH", value_enum, default_value_t)]
    pub(super) dependents: Dependents,
}

#[derive(Args)]
pub(super) struct HashArgs {
    #[command(flatten)]
    pub(super) snapshot: SnapshotArgs,
    /// Matching files count for every root; repeatable
    #[arg(long, value_name = "GLOB")]
    pub(super) watch: Vec<String>,
    /// Directories that are never reported; repeatable
    #[arg(long, value_name = "GLOB")]
    pub(super) exclude: Vec<String>,
    /// How to print the digests
    #[arg(short, long, value_enum, default_value_t)]
    pub(super) format: HashFormat,
    /// Exit 2 on any warning
    #[arg(long)]
    pub(super) strict: bool,
    #[command(flatten)]
    pub(super) environments: EnvironmentArgs,
}

/// For the commands that look at one state of the repository, and at no change.
#[derive(Args)]
pub(super) struct SnapshotArgs {
    /// Report only on the roots under these directories [default: the current directory]
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// Read this commit from git, with no checkout [default: the work tree]
    #[arg(long, value_name = "REV")]
    pub(super) head: Option<String>,
    /// Let `git fetch` get what a shallow or partial clone lacks of that commit
    #[arg(long)]
    pub(super) fetch: bool,
}

#[derive(Args)]
pub(super) struct EnvironmentsArgs {
    #[command(flatten)]
    pub(super) snapshot: SnapshotArgs,
    /// Directories that are never reported; repeatable
    #[arg(long, value_name = "GLOB")]
    pub(super) exclude: Vec<String>,
    /// How to print the environments
    #[arg(short, long, value_enum, default_value_t)]
    pub(super) format: EnvironmentsFormat,
}

#[derive(Args)]
pub(super) struct CheckArgs {
    #[command(flatten)]
    pub(super) snapshot: SnapshotArgs,
    /// Directories that are never reported; repeatable
    #[arg(long, value_name = "GLOB")]
    pub(super) exclude: Vec<String>,
    /// Do not report this code; repeatable
    #[arg(long, value_name = "CODE", value_enum, value_delimiter = ',')]
    pub(super) allow: Vec<Fault>,
    /// How to print the findings
    #[arg(short, long, value_enum, default_value_t)]
    pub(super) format: CheckFormat,
}

#[derive(Args)]
pub(super) struct TriggersArgs {
    #[command(flatten)]
    pub(super) snapshot: SnapshotArgs,
    /// Whose filters to print
    #[arg(short, long, value_enum, default_value_t)]
    pub(super) format: TriggersFormat,
    /// Also start a root for the inputs of the roots that it depends on
    #[arg(long, value_name = "WHICH", value_enum, default_value = "none")]
    pub(super) dependents: Dependents,
    /// With `atlantis`: the custom workflow that runs Terragrunt roots
    #[arg(long, value_name = "NAME")]
    pub(super) terragrunt_workflow: Option<String>,
    #[command(flatten)]
    pub(super) rules: RuleArgs,
    #[command(flatten)]
    pub(super) environments: EnvironmentArgs,
}

#[derive(Args)]
pub(super) struct RunArgs {
    /// Run up to N roots at once. With one, the command has the terminal
    #[arg(short, long, value_name = "N", default_value = "1", value_parser = at_least_one::<NonZeroUsize>)]
    pub(super) jobs: NonZeroUsize,
    /// After a failure, go on with the roots that do not depend on it
    #[arg(long)]
    pub(super) keep_going: bool,
    /// Run dependents first, as `destroy` needs
    #[arg(long)]
    pub(super) reverse: bool,
    /// Print the roots in order and run nothing
    #[arg(long)]
    pub(super) dry_run: bool,
    /// Generate Terragrunt stacks, and run in each affected unit instead of in its stack. Implies --each-environment
    #[arg(long, conflicts_with = "removed")]
    pub(super) each_unit: bool,
    /// Note each attempt and each success in the record of applies. Implies --each-environment
    #[arg(long, conflicts_with_all = ["head", "changed_files", "pre_push", "reverse", "accept_exit"])]
    pub(super) record: bool,
    /// Run in the removed roots of the record instead, each as it was last applied, dependents first
    #[arg(long, conflicts_with_all = ["base", "head", "exact", "changed_files", "fallback_all", "pre_push", "all", "reverse", "wave"])]
    pub(super) removed: bool,
    /// Take this exit code as a success too, such as the 2 of `plan -detailed-exitcode`; repeatable
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    pub(super) accept_exit: Vec<u8>,
    /// How to print the results
    #[arg(short, long, value_enum, default_value_t)]
    pub(super) format: RunFormat,
    #[command(flatten)]
    pub(super) select: SelectArgs,
    /// The program and its arguments. It starts in each root with no shell, and gets TFAFFECTED_ROOT
    #[arg(value_name = "COMMAND", last = true, required = true, help_heading = None)]
    pub(super) command: Vec<OsString>,
}

#[derive(Subcommand)]
pub(super) enum RecordCommand {
    /// Start the record, with every root and environment as applied
    Init {
        /// The commit that is fully applied
        #[arg(long, value_name = "REV", default_value = "HEAD")]
        head: String,
    },
    /// Print the record
    Show {
        /// How to print the record
        #[arg(short, long, value_enum, default_value_t)]
        format: RecordFormat,
    },
    /// Note that an apply of HEAD is about to start
    Start {
        #[command(flatten)]
        target: TargetArgs,
        /// Go on although HEAD does not contain a commit that is in the record
        #[arg(long)]
        rollback: bool,
    },
    /// Note that the apply of HEAD has succeeded
    Done(TargetArgs),
    /// Drop a root from the record, with all its environments unless one is named
    Forget(TargetArgs),
}

#[derive(Args)]
pub(super) struct TargetArgs {
    /// The root's directory
    #[arg(value_name = "ROOT", required = true)]
    pub(super) roots: Vec<PathBuf>,
    /// The root's environment; `default` for a root that has none
    #[arg(long, value_name = "NAME")]
    pub(super) environment: Option<String>,
}

#[derive(Args)]
pub(super) struct PlanningArgs {
    /// Plan every root with this program [default: chosen for each root]
    #[arg(long, value_name = "NAME", value_enum)]
    pub(super) tool: Option<Program>,
    /// The time limit for each root, such as 90s or 1h
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = time_limit)]
    pub(super) timeout: Duration,
    /// Plan up to N roots at once
    #[arg(short, long, value_name = "N", default_value = "1", value_parser = at_least_one::<NonZeroUsize>)]
    pub(super) jobs: NonZeroUsize,
}

#[derive(Args)]
pub(super) struct PlanArgs {
    /// How to print the results
    #[arg(short, long, value_enum, default_value_t)]
    pub(super) format: ResultFormat,
    /// Plan nothing, and print these results of `--format json` as one
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["paths", "base", "head", "all", "environment"])]
    pub(super) join: Vec<PathBuf>,
    #[command(flatten)]
    pub(super) planning: PlanningArgs,
    #[command(flatten)]
    pub(super) select: SelectArgs,
}

const DRIFT_FORMAT_HELP: &str =
    "How to print each root's verdict: text, json or markdown. With --list, any format of `list`";

#[derive(Args)]
#[command(mut_arg("base", |arg| arg.help("Leave out the roots that the change since REV affects")))]
#[command(mut_arg("format", |arg| arg.help(DRIFT_FORMAT_HELP).hide_possible_values(true)))]
pub(super) struct DriftArgs {
    /// Plan only the roots under these directories [default: the current directory]
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// Divide the roots into N slices, by a stable hash of their paths
    #[arg(long, value_name = "N", default_value = "1", value_parser = at_least_one::<NonZeroU32>)]
    pub(super) slices: NonZeroU32,
    /// Plan slice K, from 1 [default: by the UTC date]
    #[arg(long, value_name = "K", value_parser = at_least_one::<NonZeroU32>)]
    pub(super) slice: Option<NonZeroU32>,
    #[command(flatten)]
    pub(super) planning: PlanningArgs,
    /// Print the slice as `list` would, and plan nothing
    #[arg(long)]
    pub(super) list: bool,
    /// Exit 2 on any warning
    #[arg(long)]
    pub(super) strict: bool,
    #[command(flatten)]
    pub(super) range: RangeArgs,
    #[command(flatten)]
    pub(super) rules: RuleArgs,
    #[command(flatten)]
    pub(super) environments: EnvironmentArgs,
    #[command(flatten)]
    pub(super) print: PrintArgs,
}

fn time_limit(text: &str) -> Result<Duration> {
    let limit = humantime::parse_duration(text)?;
    ensure!(!limit.is_zero(), "no plan can finish in no time");
    Ok(limit)
}

/// Parses a `NonZero` number. Its own error message speaks of Rust types, which mean nothing to a user.
fn at_least_one<T: FromStr<Err = ParseIntError>>(text: &str) -> Result<T, &'static str> {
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
        if let Some(subcommand) = matches.subcommand_name()
            && let Some(words_before) = words.iter().skip(1).position(|word| word == subcommand)
            && words_before > 0
        {
            // Move the subcommand to just after the program's name.
            words[1..=words_before + 1].rotate_right(1);
            matches = command.try_get_matches_from_mut(&words)?;
        }
        Self::from_arg_matches(&matches)
    }
}
