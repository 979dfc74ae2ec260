//! What each command is to do, with defaults chosen and the flags that bear on each other settled.
//!
//! Commands read these and never the arguments as they were typed.

use std::num::{NonZeroU8, NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use super::formats::{
    CheckFormat, EnvironmentsFormat, GraphFormat, HashFormat, ListFormat, RecordFormat,
    ReplayFormat, ResultFormat, RunFormat, TriggersFormat, WhyFormat,
};
use crate::analysis::Cosmetic;
use crate::ci::Fetching;
use crate::explain::EdgeKind;
use crate::finding::Fault;
use crate::output::terragrunt::Style;
use crate::repo::Globs;
use crate::run::Slice;
use crate::run::{Invocation, Limits};
use crate::select::{Dependents, Entries, Program};

pub(super) enum Options {
    List(ListOptions),
    Why(WhyOptions),
    Replay(ReplayOptions),
    Graph(GraphOptions),
    Environments(EnvironmentsOptions),
    Hash(HashOptions),
    Check(CheckOptions),
    Triggers(TriggersOptions),
    Run(RunOptions),
    Plan(PlanOptions),
    Record(RecordOptions),
    Drift(DriftOptions),
    Completions(clap_complete::Shell),
    Man(PathBuf),
    Schema,
}

/// What to read, and which roots to report on.
pub(super) struct SessionOptions {
    pub(super) scope: Scope,
    pub(super) range: RangeOptions,
    pub(super) rules: ExtraRules,
    pub(super) entries: Entries,
    /// `--environment`.
    pub(super) environments: Option<Globs>,
    pub(super) dependents: Dependents,
    pub(super) lists_dependencies: bool,
    pub(super) lists_unchanged: bool,
    pub(super) names_tools: bool,
}

pub(super) enum Scope {
    WholeRepository,
    /// At least one directory, as it was typed.
    Under(Vec<PathBuf>),
}

/// The change to look at.
pub(super) struct RangeOptions {
    /// `None` when no base is looked for.
    pub(super) base: Option<BaseOptions>,
    /// `None` for the work tree, or in a CI event for the commit that is checked out.
    pub(super) head: Option<String>,
    /// A file that lists the changes in place of a diff. `-` is standard input.
    pub(super) changed_files: Option<PathBuf>,
    pub(super) fetching: Fetching,
    pub(super) cosmetic: Cosmetic,
    /// `None` leaves it to `.tfaffected.hcl`.
    pub(super) is_precise: Option<bool>,
}

pub(super) struct BaseOptions {
    /// `None` leaves the choice to the CI event, or else to the default branch.
    pub(super) revision: Option<String>,
    /// Compare with the revision itself, and not with the merge base.
    pub(super) is_exact: bool,
    pub(super) if_missing: IfMissing,
    /// Whether it points to a mistake when the base is the head itself.
    pub(super) expects_change: bool,
}

/// What to do when the base cannot be had.
#[derive(Clone, Copy)]
pub(super) enum IfMissing {
    Fail,
    /// Fail, and point to `--fallback-all`.
    OfferFallback,
    /// Warn, and list every root as `assumed`.
    AssumeAll,
    /// Go on as if nothing had changed.
    Continue,
}

/// What the command line adds to `.tfaffected.hcl`.
#[derive(Default)]
pub(super) struct ExtraRules {
    pub(super) watch: Globs,
    pub(super) exclude: Globs,
    /// Unless it is empty, this replaces the file's.
    pub(super) group_by: Globs,
}

/// Everything that decides which roots `list`, `run` and `plan` take.
pub(super) struct SelectOptions {
    pub(super) session: SessionOptions,
    pub(super) pre_push: Option<PrePush>,
    /// The record of applies gives each deployment a base of its own.
    pub(super) is_since_applied: bool,
    pub(super) on_rollback: OnRollback,
    /// The only wave to keep.
    pub(super) wave: Option<NonZeroU32>,
    pub(super) on_warning: OnWarning,
}

/// What to do when the head does not contain a recorded commit.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum OnRollback {
    Refuse,
    Allow,
}

pub(super) struct PrePush {
    pub(super) remote: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum OnWarning {
    Continue,
    /// `--strict`.
    Fail,
}

/// How to print a list of roots.
pub(super) struct PrintOptions {
    pub(super) format: ListFormat,
    pub(super) relative_to: RelativeTo,
    pub(super) terminator: Terminator,
    /// `None` asks the installed Terragrunt.
    pub(super) terragrunt_style: Option<Style>,
    pub(super) shards: Option<NonZeroUsize>,
    pub(super) github_step: Option<StepOptions>,
    /// Whether to point out jobs that run out of order. Plans need no order, and a matrix for each wave keeps it.
    pub(super) order_matters: bool,
}

/// The directory that printed paths start from.
pub(super) enum RelativeTo {
    CurrentDirectory,
    Top,
    Typed(PathBuf),
}

/// What ends each printed path or flag.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Terminator {
    Newline,
    Nul,
}

/// Where the paths of GitHub's step outputs start. Those of the matrix always start at the top.
pub(super) struct StepOptions {
    pub(super) targets: RelativeTo,
    pub(super) terragrunt_flags: RelativeTo,
    /// How many waves the workflow has jobs for.
    pub(super) waves: Option<NonZeroU8>,
}

pub(super) struct ListOptions {
    pub(super) select: SelectOptions,
    pub(super) print: PrintOptions,
    /// `--exit-code`.
    pub(super) flags_any_effect: bool,
}

pub(super) struct WhyOptions {
    pub(super) session: SessionOptions,
    pub(super) root: PathBuf,
    /// `None` asks about the root as a whole.
    pub(super) environment: Option<String>,
    pub(super) format: WhyFormat,
}

pub(super) struct ReplayOptions {
    /// For the newest state, whose configuration holds for every commit.
    pub(super) session: SessionOptions,
    pub(super) commits: NonZeroUsize,
    pub(super) format: ReplayFormat,
}

pub(super) struct GraphOptions {
    pub(super) session: SessionOptions,
    pub(super) edges: Vec<EdgeKind>,
    pub(super) is_only_affected: bool,
    pub(super) format: GraphFormat,
}

pub(super) struct EnvironmentsOptions {
    pub(super) session: SessionOptions,
    pub(super) format: EnvironmentsFormat,
}

pub(super) struct HashOptions {
    pub(super) session: SessionOptions,
    pub(super) on_warning: OnWarning,
    pub(super) format: HashFormat,
}

pub(super) struct CheckOptions {
    pub(super) session: SessionOptions,
    pub(super) allowed: Vec<Fault>,
    pub(super) format: CheckFormat,
}

pub(super) struct TriggersOptions {
    pub(super) session: SessionOptions,
    pub(super) format: TriggersFormat,
    /// Only with the format of Atlantis.
    pub(super) terragrunt_workflow: Option<String>,
}

pub(super) struct RunOptions {
    pub(super) select: SelectOptions,
    pub(super) invocation: Invocation,
    pub(super) format: RunFormat,
    pub(super) limits: Limits,
    pub(super) is_reversed: bool,
    pub(super) is_dry_run: bool,
    pub(super) is_recorded: bool,
    pub(super) is_for_removed: bool,
    pub(super) is_for_each_unit: bool,
}

pub(super) enum RecordOptions {
    Init(SessionOptions),
    Show(RecordFormat),
    Start(SessionOptions, Target, OnRollback),
    Done(SessionOptions, Target),
    Forget(Target),
}

/// The entries of the record that a command is about.
pub(super) struct Target {
    /// As they were typed.
    pub(super) roots: Vec<PathBuf>,
    pub(super) environment: Option<String>,
}

pub(super) struct DriftOptions {
    pub(super) session: SessionOptions,
    pub(super) slice: Slice,
    pub(super) on_warning: OnWarning,
    pub(super) action: DriftAction,
}

pub(super) enum DriftAction {
    List(PrintOptions),
    Plan(DriftPlanOptions),
}

pub(super) struct DriftPlanOptions {
    pub(super) planning: Planning,
    pub(super) format: ResultFormat,
    pub(super) relative_to: RelativeTo,
}

/// How plans are made.
pub(super) struct Planning {
    /// `None` chooses for each root.
    pub(super) tool: Option<Program>,
    pub(super) timeout: Duration,
    pub(super) jobs: NonZeroUsize,
}

pub(super) struct PlanOptions {
    pub(super) source: PlanSource,
    pub(super) format: ResultFormat,
}

pub(super) enum PlanSource {
    Selected(Box<SelectOptions>, Planning),
    /// The results of earlier runs.
    Files(Vec<PathBuf>),
}

/// Who must be told of a failure, beyond the message and the exit code.
#[derive(Default)]
pub(super) struct FailureOptions {
    /// Set when standard output becomes the flags of Terragrunt.
    pub(super) terragrunt_flags: Option<Terminator>,
    pub(super) is_github_step: bool,
}
