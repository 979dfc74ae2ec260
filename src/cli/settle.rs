//! The one conversion from the arguments as they were typed to the options that commands read.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};

use super::args::{
    CheckArgs, Command, DriftArgs, EnvironmentArgs, EnvironmentsArgs, GlobalArgs, GraphArgs,
    HashArgs, ListArgs, PlanArgs, PlanningArgs, PrintArgs, RangeArgs, RecordCommand, ReplayArgs,
    RuleArgs, RunArgs, SelectArgs, SnapshotArgs, StyleChoice, TargetArgs, TriggersArgs, WhyArgs,
};
use super::console::Verbosity;
use super::formats::{ListFormat, ResultFormat, RunFormat, TriggersFormat};
use super::options::{
    BaseOptions, CheckOptions, DriftAction, DriftOptions, DriftPlanOptions, EnvironmentsOptions,
    ExtraRules, FailureOptions, GraphOptions, HashOptions, IfMissing, ListOptions, OnRollback,
    OnWarning, Options, PlanOptions, PlanSource, Planning, PrePush, PrintOptions, RangeOptions,
    RecordOptions, RelativeTo, ReplayOptions, RunOptions, Scope, SelectOptions, SessionOptions,
    StepOptions, Target, Terminator, TriggersOptions, WhyOptions,
};
use crate::analysis::Cosmetic;
use crate::ci::Fetching;
use crate::output::terragrunt::Style;
use crate::repo::{Globs, PathPattern};
use crate::run::Slice;
use crate::run::{Invocation, Limits, Stream};
use crate::select::{Dependents, Entries};

/// Fails when arguments contradict each other or a glob is malformed. It does not look at the repository.
pub(super) fn options(command: Command) -> Result<Options> {
    Ok(match command {
        Command::List(args) => Options::List(list(args)?),
        Command::Why(args) => Options::Why(why(args)?),
        Command::Replay(args) => Options::Replay(replay(args)?),
        Command::Graph(args) => Options::Graph(graph(args)?),
        Command::Environments(args) => Options::Environments(environments(args)?),
        Command::Hash(args) => Options::Hash(hash(args)?),
        Command::Check(args) => Options::Check(check(args)?),
        Command::Triggers(args) => Options::Triggers(triggers(args)?),
        Command::Run(args) => Options::Run(run(args)?),
        Command::Plan(args) => Options::Plan(plan(args)?),
        Command::Record(command) => Options::Record(record(command)?),
        Command::Drift(args) => Options::Drift(drift(args)?),
        Command::Completions { shell } => Options::Completions(shell),
        Command::Man { dir } => Options::Man(dir),
        Command::Schema => Options::Schema,
    })
}

pub(super) fn verbosity(args: &GlobalArgs) -> Verbosity {
    if args.quiet {
        Verbosity::Quiet
    } else if args.verbose > 0 {
        Verbosity::Verbose
    } else {
        Verbosity::Normal
    }
}

/// This is separate from [`options`], because it is needed when that fails too.
pub(super) fn on_failure(command: &Command) -> FailureOptions {
    let print = match command {
        Command::List(args) => &args.print,
        Command::Drift(args) => &args.print,
        _ => return FailureOptions::default(),
    };
    FailureOptions {
        terragrunt_flags: match print.format {
            ListFormat::Terragrunt => Some(terminator(print)),
            _ => None,
        },
        is_github_step: print.github_output,
    }
}

/// For a command line that does not parse. The mistake may be in `--format terragrunt` itself, so any word like it counts.
pub(super) fn on_usage_error(words: &[OsString]) -> FailureOptions {
    let words: Vec<String> = words
        .iter()
        .skip(1)
        .map(|word| word.to_string_lossy().to_lowercase())
        .collect();
    let mut own_words = words.iter().take_while(|word| *word != "--");
    if !own_words.any(|word| resembles_terragrunt(word)) {
        return FailureOptions::default();
    }
    let terminator = if words.iter().any(|word| word == "-0" || word == "--null") {
        Terminator::Nul
    } else {
        Terminator::Newline
    };
    FailureOptions {
        terragrunt_flags: Some(terminator),
        is_github_step: false,
    }
}

fn resembles_terragrunt(word: &str) -> bool {
    let value = word.rsplit('=').next().unwrap_or(word);
    value.contains("terragrunt")
        || value == "tg"
        || strsim::damerau_levenshtein(value, "terragrunt") <= 3
}

fn list(args: ListArgs) -> Result<ListOptions> {
    Ok(ListOptions {
        select: select(args.select)?,
        print: print(&args.print)?,
        flags_any_effect: args.exit_code,
    })
}

fn why(args: WhyArgs) -> Result<WhyOptions> {
    let range = range(args.range, BaseNeed::Required);
    Ok(WhyOptions {
        session: SessionOptions {
            dependents: args.dependents,
            ..session(Scope::WholeRepository, range, rules(&args.rules)?)
        },
        root: args.root,
        environment: args.environment,
        format: args.format,
    })
}

fn replay(args: ReplayArgs) -> Result<ReplayOptions> {
    let rules = ExtraRules {
        watch: globs("--watch", &args.watch)?,
        exclude: globs("--exclude", &args.exclude)?,
        group_by: Globs::default(),
    };
    let range = RangeOptions {
        cosmetic: cosmetic(args.ignore_cosmetic),
        ..head_alone(args.head, fetching(args.fetch))
    };
    Ok(ReplayOptions {
        session: SessionOptions {
            dependents: args.dependents,
            lists_dependencies: args.dependencies,
            environments: environment_filter(&args.environment)?,
            ..session(scope(args.paths), range, rules)
        },
        commits: args.commits,
        format: args.format,
    })
}

fn graph(args: GraphArgs) -> Result<GraphOptions> {
    let need = if args.affected {
        BaseNeed::Required
    } else {
        BaseNeed::OnlyIfNamed
    };
    let range = range(args.range, need);
    Ok(GraphOptions {
        session: SessionOptions {
            dependents: args.dependents,
            lists_unchanged: !args.affected,
            ..session(scope(args.paths), range, rules(&args.rules)?)
        },
        edges: args.edges,
        is_only_affected: args.affected,
        format: args.format,
    })
}

fn environments(args: EnvironmentsArgs) -> Result<EnvironmentsOptions> {
    let rules = ExtraRules {
        exclude: globs("--exclude", &args.exclude)?,
        ..ExtraRules::default()
    };
    Ok(EnvironmentsOptions {
        session: snapshot_session(args.snapshot, rules),
        format: args.format,
    })
}

fn hash(args: HashArgs) -> Result<HashOptions> {
    let rules = ExtraRules {
        watch: globs("--watch", &args.watch)?,
        exclude: globs("--exclude", &args.exclude)?,
        group_by: Globs::default(),
    };
    Ok(HashOptions {
        session: SessionOptions {
            lists_unchanged: true,
            entries: entries(&args.environments),
            environments: environment_filter(&args.environments.environment)?,
            ..snapshot_session(args.snapshot, rules)
        },
        on_warning: on_warning(args.strict),
        format: args.format,
    })
}

fn check(args: CheckArgs) -> Result<CheckOptions> {
    let rules = ExtraRules {
        exclude: globs("--exclude", &args.exclude)?,
        ..ExtraRules::default()
    };
    Ok(CheckOptions {
        session: snapshot_session(args.snapshot, rules),
        allowed: args.allow,
        format: args.format,
    })
}

fn triggers(args: TriggersArgs) -> Result<TriggersOptions> {
    ensure!(
        args.terragrunt_workflow.is_none() || args.format == TriggersFormat::Atlantis,
        "--terragrunt-workflow is a setting of Atlantis. Add `--format atlantis`, or leave it out"
    );
    Ok(TriggersOptions {
        session: SessionOptions {
            dependents: args.dependents,
            entries: entries(&args.environments),
            environments: environment_filter(&args.environments.environment)?,
            ..snapshot_session(args.snapshot, rules(&args.rules)?)
        },
        format: args.format,
        terragrunt_workflow: args.terragrunt_workflow,
    })
}

fn run(mut args: RunArgs) -> Result<RunOptions> {
    args.select.since_applied |= args.removed;
    args.select.environments.each_environment |= args.each_unit;

    // The record has an entry for each environment, and speaks only of commits.
    if args.record || args.removed {
        args.select.environments.each_environment = true;
        args.select.range.head = Some("HEAD".to_owned());
    }
    let mut words = args.command.into_iter();
    Ok(RunOptions {
        invocation: Invocation {
            program: words.next().context("name a command after `--`")?,
            arguments: words.collect(),
            accepted_codes: args.accept_exit.into_iter().map(i32::from).collect(),
            output_to: match args.format {
                RunFormat::Text => Stream::Out,
                RunFormat::Json => Stream::Err,
            },
        },
        format: args.format,
        select: if args.record {
            any_selection(args.select)?
        } else {
            select(args.select)?
        },
        limits: Limits {
            jobs: args.jobs,
            keep_going: args.keep_going,
        },
        is_reversed: args.reverse,
        is_dry_run: args.dry_run,
        is_recorded: args.record,
        is_for_removed: args.removed,
        is_for_each_unit: args.each_unit,
    })
}

fn record(command: RecordCommand) -> Result<RecordOptions> {
    let target = |args: TargetArgs| Target {
        roots: args.roots,
        environment: args.environment,
    };
    Ok(match command {
        RecordCommand::Init { head } => RecordOptions::Init(record_session(head, None)?),
        RecordCommand::Show { format } => RecordOptions::Show(format),
        RecordCommand::Start {
            target: args,
            rollback,
        } => RecordOptions::Start(
            record_session("HEAD".to_owned(), args.environment.as_deref())?,
            target(args),
            on_rollback(rollback),
        ),
        RecordCommand::Done(args) => RecordOptions::Done(
            record_session("HEAD".to_owned(), args.environment.as_deref())?,
            target(args),
        ),
        RecordCommand::Forget(args) => RecordOptions::Forget(target(args)),
    })
}

/// Another environment may be applied from another branch, so its commits must not count.
fn record_session(head: String, environment: Option<&str>) -> Result<SessionOptions> {
    let range = head_alone(Some(head), Fetching::Allowed);
    let environments = match environment {
        Some(name) => Some(globs("--environment", &[PathPattern::escape(name)])?),
        None => None,
    };
    Ok(SessionOptions {
        environments,
        ..session(Scope::WholeRepository, range, ExtraRules::default())
    })
}

fn on_rollback(is_allowed: bool) -> OnRollback {
    if is_allowed {
        OnRollback::Allow
    } else {
        OnRollback::Refuse
    }
}

fn drift(args: DriftArgs) -> Result<DriftOptions> {
    let slice = match args.slice {
        Some(number) => Slice::new(number, args.slices)?,
        None => Slice::of_day(SystemTime::now(), args.slices),
    };
    let action = if args.list {
        DriftAction::List(PrintOptions {
            order_matters: false,
            ..print(&args.print)?
        })
    } else {
        DriftAction::Plan(drift_plan(&args)?)
    };
    let range = range(args.range, BaseNeed::OnlyIfNamed);
    Ok(DriftOptions {
        session: SessionOptions {
            lists_unchanged: true,
            names_tools: !args.list,
            entries: entries(&args.environments),
            environments: environment_filter(&args.environments.environment)?,
            ..session(scope(args.paths), range, rules(&args.rules)?)
        },
        slice,
        on_warning: on_warning(args.strict),
        action,
    })
}

fn plan(args: PlanArgs) -> Result<PlanOptions> {
    let source = if args.join.is_empty() {
        let mut select = select(args.select)?;
        select.session.names_tools = true;
        PlanSource::Selected(Box::new(select), planning(&args.planning))
    } else {
        PlanSource::Files(args.join)
    };
    Ok(PlanOptions {
        source,
        format: args.format,
    })
}

fn planning(args: &PlanningArgs) -> Planning {
    Planning {
        tool: args.tool,
        timeout: args.timeout,
        jobs: args.jobs,
    }
}

fn drift_plan(args: &DriftArgs) -> Result<DriftPlanOptions> {
    let print = &args.print;
    ensure!(
        print.shards.is_none() && !print.github_output,
        "--shards and --github-output need --list"
    );
    let format = match print.format {
        ListFormat::Text => ResultFormat::Text,
        ListFormat::Json => ResultFormat::Json,
        ListFormat::Markdown => ResultFormat::Markdown,
        ListFormat::Targets | ListFormat::Terragrunt | ListFormat::Matrix => bail!(
            "a drift report is `text`, `json` or `markdown`. Add `--list` to print the roots in this format"
        ),
    };
    Ok(DriftPlanOptions {
        planning: planning(&args.planning),
        format,
        relative_to: relative_to(print.relative_to.as_deref(), print.format),
    })
}

fn select(args: SelectArgs) -> Result<SelectOptions> {
    ensure!(
        args.since_applied || !args.rollback,
        "--rollback is about the record of applies. Pass it only to a command that reads the record, such as `tfaffected --since-applied`"
    );
    any_selection(args)
}

fn any_selection(args: SelectArgs) -> Result<SelectOptions> {
    let need = if args.since_applied {
        BaseNeed::OnlyIfNamed
    } else if args.fallback_all {
        BaseNeed::OrAssumeAll
    } else if args.all {
        BaseNeed::IfAvailable
    } else if args.pre_push.is_some() {
        BaseNeed::Required
    } else {
        BaseNeed::UnlessAllMayBeAssumed
    };
    let mut range = range(args.range, need);
    if args.since_applied {
        range.fetching = Fetching::Allowed;
    }
    Ok(SelectOptions {
        is_since_applied: args.since_applied,
        wave: args.wave,
        on_rollback: on_rollback(args.rollback),
        session: SessionOptions {
            dependents: args.dependents,
            lists_dependencies: args.dependencies,
            lists_unchanged: args.all,
            entries: entries(&args.environments),
            environments: environment_filter(&args.environments.environment)?,
            ..session(scope(args.paths), range, rules(&args.rules)?)
        },
        pre_push: args.pre_push.map(|remote| PrePush { remote }),
        on_warning: on_warning(args.strict),
    })
}

/// A session that lists the affected roots and no others.
fn session(scope: Scope, range: RangeOptions, rules: ExtraRules) -> SessionOptions {
    SessionOptions {
        scope,
        range,
        rules,
        entries: Entries::Roots,
        environments: None,
        dependents: Dependents::default(),
        lists_dependencies: false,
        lists_unchanged: false,
        names_tools: false,
    }
}

fn snapshot_session(args: SnapshotArgs, rules: ExtraRules) -> SessionOptions {
    let range = head_alone(args.head, fetching(args.fetch));
    session(scope(args.paths), range, rules)
}

fn environment_filter(texts: &[String]) -> Result<Option<Globs>> {
    let globs = globs("--environment", texts)?;
    Ok((!globs.is_empty()).then_some(globs))
}

fn entries(args: &EnvironmentArgs) -> Entries {
    if args.each_environment || !args.environment.is_empty() {
        Entries::Environments
    } else {
        Entries::Roots
    }
}

fn scope(mut paths: Vec<PathBuf>) -> Scope {
    if paths.is_empty() {
        paths.push(PathBuf::from("."));
    }
    Scope::Under(paths)
}

/// How much a command needs a base.
#[derive(Clone, Copy, PartialEq)]
enum BaseNeed {
    Required,
    /// Required, by a command that would take `--fallback-all`.
    UnlessAllMayBeAssumed,
    /// `--fallback-all`.
    OrAssumeAll,
    /// `--all`: a base only tells the affected roots from the unchanged.
    IfAvailable,
    OnlyIfNamed,
}

fn range(args: RangeArgs, need: BaseNeed) -> RangeOptions {
    RangeOptions {
        base: base(&args, need),
        is_precise: match (args.precise, args.no_precise) {
            (true, _) => Some(true),
            (_, true) => Some(false),
            _ => None,
        },
        head: args.head,
        changed_files: args.changed_files,
        fetching: fetching(args.fetch),
        cosmetic: cosmetic(args.ignore_cosmetic),
    }
}

fn fetching(is_allowed: bool) -> Fetching {
    if is_allowed {
        Fetching::Allowed
    } else {
        Fetching::Forbidden
    }
}

fn cosmetic(is_ignored: bool) -> Cosmetic {
    if is_ignored {
        Cosmetic::Ignored
    } else {
        Cosmetic::Counts
    }
}

fn base(args: &RangeArgs, need: BaseNeed) -> Option<BaseOptions> {
    let is_named = args.base.is_some();
    let has_list = args.changed_files.is_some();
    if !is_named && (has_list || need == BaseNeed::OnlyIfNamed) {
        return None;
    }
    Some(BaseOptions {
        revision: args.base.clone(),
        is_exact: args.exact,
        if_missing: match need {
            BaseNeed::OrAssumeAll => IfMissing::AssumeAll,
            BaseNeed::IfAvailable if !is_named => IfMissing::Continue,
            BaseNeed::UnlessAllMayBeAssumed if !is_named => IfMissing::OfferFallback,
            _ => IfMissing::Fail,
        },
        expects_change: !has_list && !matches!(need, BaseNeed::IfAvailable | BaseNeed::OnlyIfNamed),
    })
}

/// For the commands that look at one state of the repository, and at no change.
fn head_alone(head: Option<String>, fetching: Fetching) -> RangeOptions {
    RangeOptions {
        base: None,
        head,
        changed_files: None,
        fetching,
        cosmetic: Cosmetic::Counts,
        is_precise: None,
    }
}

fn rules(args: &RuleArgs) -> Result<ExtraRules> {
    Ok(ExtraRules {
        watch: globs("--watch", &args.watch)?,
        exclude: globs("--exclude", &args.exclude)?,
        group_by: globs("--group-by", args.group_by.as_slice())?,
    })
}

fn globs(option: &str, texts: &[String]) -> Result<Globs> {
    Globs::new(texts).with_context(|| format!("in {option}"))
}

fn on_warning(is_strict: bool) -> OnWarning {
    if is_strict {
        OnWarning::Fail
    } else {
        OnWarning::Continue
    }
}

fn print(args: &PrintArgs) -> Result<PrintOptions> {
    let makes_matrix = args.format == ListFormat::Matrix || args.github_output;
    ensure!(
        args.shards.is_none() || makes_matrix,
        "--shards divides a matrix. Pass `--format matrix` or `--github-output` with it"
    );
    let typed = args.relative_to.as_deref();
    Ok(PrintOptions {
        format: args.format,
        relative_to: relative_to(typed, args.format),
        terminator: terminator(args),
        terragrunt_style: match args.terragrunt_style {
            StyleChoice::Auto => None,
            StyleChoice::IncludeDir => Some(Style::IncludeDir),
            StyleChoice::Queue => Some(Style::Queue),
            StyleChoice::Filter => Some(Style::Filter),
        },
        shards: args.shards,
        github_step: args.github_output.then(|| StepOptions {
            targets: relative_to(typed, ListFormat::Targets),
            terragrunt_flags: relative_to(typed, ListFormat::Terragrunt),
            waves: args.waves,
        }),
        order_matters: args.waves.is_none(),
    })
}

/// What a shell uses at once starts at the current directory. What may be kept or passed on starts at the top.
fn relative_to(typed: Option<&Path>, format: ListFormat) -> RelativeTo {
    match (typed, format) {
        (Some(dir), _) => RelativeTo::Typed(dir.to_owned()),
        (None, ListFormat::Text | ListFormat::Terragrunt) => RelativeTo::CurrentDirectory,
        (None, _) => RelativeTo::Top,
    }
}

fn terminator(args: &PrintArgs) -> Terminator {
    if args.null {
        Terminator::Nul
    } else {
        Terminator::Newline
    }
}
