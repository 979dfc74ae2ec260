//! What every command starts with: a range, and the analysis of its head.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::args::{RangeArgs, RuleArgs, SelectArgs};
use super::console::Console;
use super::place::Place;
use super::pre_push;
use super::range::{Need, Range};
use crate::analysis::{Analysis, Comparison};
use crate::graph::{Rules, Watch};
use crate::load::{Effort, Store, names, read_rules};
use crate::repo::{Globs, RepoPath, Snapshot};
use crate::select::{Report, Selection, Status, group_dir};
use crate::warning::{Code, Warning, some_of};

pub(super) struct Session {
    pub(super) range: Range,
    /// Never freed: the process is about to end, and freeing takes a tenth of the run.
    pub(super) analysis: ManuallyDrop<Analysis>,
    /// The directories whose roots are reported.
    pub(super) paths: Vec<RepoPath>,
    ignores_cosmetic: bool,
}

impl Session {
    pub(super) fn open(
        place: &Place,
        paths: &[PathBuf],
        range_args: &RangeArgs,
        rule_args: &RuleArgs,
        need: Need,
    ) -> Result<Self> {
        Self::open_with(place, paths, range_args, rule_args, need, |_| ())
    }

    /// `prepare` asks the store for what only one command needs.
    pub(super) fn open_with(
        place: &Place,
        paths: &[PathBuf],
        range_args: &RangeArgs,
        rule_args: &RuleArgs,
        need: Need,
        prepare: impl FnOnce(&mut Store),
    ) -> Result<Self> {
        Self::of_range(
            Range::open(range_args, place, need)?,
            place,
            paths,
            range_args,
            rule_args,
            prepare,
        )
    }

    fn of_range(
        range: Range,
        place: &Place,
        paths: &[PathBuf],
        range_args: &RangeArgs,
        rule_args: &RuleArgs,
        prepare: impl FnOnce(&mut Store),
    ) -> Result<Self> {
        let snapshots: Vec<&Snapshot> = [Some(&*range.head), range.base.as_deref()]
            .into_iter()
            .flatten()
            .collect();
        let typed = paths
            .iter()
            .map(PathBuf::as_path)
            .chain(paths.is_empty().then_some(Path::new(".")));
        let paths = typed
            .map(|path| place.directory(path, &snapshots))
            .collect::<Result<_>>()?;
        // For the tests that hold the shortcuts to the long way.
        let effort = if std::env::var_os("TFAFFECTED_EXHAUSTIVE").is_some() {
            Effort::Exhaustive
        } else {
            Effort::Needed
        };
        let mut store = Store::new(range.head.clone(), effort);
        prepare(&mut store);
        let rules = with_options(read_rules(&store)?, rule_args)?;
        let analysis = ManuallyDrop::new(Analysis::new(store, rules));
        let mut session = Self {
            range,
            analysis,
            paths,
            ignores_cosmetic: range_args.ignore_cosmetic,
        };
        session.check_objects()?;
        session.check_groups();
        Ok(session)
    }

    fn check_groups(&mut self) {
        let (roots, rules) = (&self.analysis.graph.roots, &self.analysis.rules);
        if !rules.group_by.is_empty()
            && roots
                .iter()
                .all(|root| group_dir(&root.path, rules).is_none())
        {
            let message = format!(
                "no root is in or under a directory that `{}` matches, so each is a group of its own. \
                 Start the glob of --group-by or `group_by` at the top of the repository",
                rules.group_by.texts().join("` or `")
            );
            self.range
                .warnings
                .push(Warning::new(Code::NoGroups, message));
        }
    }

    /// A partial clone may lack files. Without configuration there is no answer; without data there is a wider one.
    fn check_objects(&mut self) -> Result<()> {
        const CURE: &str = "Pass `--fetch`, or check the commit out in full";
        let absent = self.range.head.absent();
        if absent.contains_key(&RepoPath::top())
            || self
                .range
                .base
                .as_ref()
                .is_some_and(|base| base.absent().contains_key(&RepoPath::top()))
        {
            bail!("this partial clone lacks directories of the commits to compare. {CURE}");
        }
        let configuration: Vec<&RepoPath> = absent
            .keys()
            .filter(|path| names::is_hcl(path.name()))
            .collect();
        if !configuration.is_empty() {
            bail!(
                "this partial clone lacks {}. {CURE}",
                some_of(configuration)
            );
        }
        let message =
            format!("this partial clone lacks this file, so any path in it goes unseen. {CURE}");
        self.range.warnings.extend(
            absent
                .keys()
                .map(|path| Warning::new(Code::Unreadable, &message).in_file(path)),
        );
        Ok(())
    }

    pub(super) fn compare(&self) -> ManuallyDrop<Comparison<'_>> {
        ManuallyDrop::new(Comparison::new(
            &self.analysis,
            self.range.base.clone(),
            self.range.changes.clone(),
            self.ignores_cosmetic,
        ))
    }

    /// The default selection within the paths.
    pub(super) fn selection(&self) -> Selection {
        Selection {
            paths: self.paths.clone(),
            ..Selection::default()
        }
    }

    pub(super) fn report(&self, comparison: &Comparison<'_>, selection: &Selection) -> Report {
        let mut report = comparison.report(selection);
        (report.base, report.head) = (
            self.range.base_id.map(|id| id.to_string()),
            self.range.head_id.map(|id| id.to_string()),
        );
        let has_roots = |path: &&RepoPath| {
            let now = self.analysis.graph.roots.iter().map(|root| &root.path);
            now.chain(
                comparison
                    .evidence
                    .history
                    .removed
                    .iter()
                    .map(|root| &root.path),
            )
            .any(|root| path.contains(root))
        };
        let empty = self.paths.iter().filter(|path| !has_roots(path)).map(|path| {
            let message = format!("there is no root under {path}. Name a directory above the roots, or name them under `roots` in .tfaffected.hcl");
            Warning::new(Code::NoRoots, message)
        });
        report.add_warnings(empty.chain(self.range.warnings.iter().cloned()));
        report
    }
}

/// The roots that `args` select.
pub(super) fn select(args: &SelectArgs, place: &Place) -> Result<Report> {
    let pushed = args
        .pre_push
        .as_ref()
        .map(|remote| pre_push::ranges(remote.as_deref(), &args.range, place));
    if let Some(ranges) = pushed.transpose()?.flatten() {
        let reports = ranges
            .into_iter()
            .map(|range| select_in(range, args, place))
            .collect::<Result<Vec<_>>>()?;
        return Ok(reports
            .into_iter()
            .reduce(Report::unite)
            .unwrap_or_default());
    }
    let need = match (args.all, args.fallback_all) {
        (_, true) => Need::OrEverything,
        (true, false) => Need::Optional,
        (false, false) => Need::Required,
    };
    select_in(Range::open(&args.range, place, need)?, args, place)
}

fn select_in(range: Range, args: &SelectArgs, place: &Place) -> Result<Report> {
    let has_fallen_back = range
        .warnings
        .iter()
        .any(|warning| warning.code == Code::NoBase);
    let all = has_fallen_back
        .then_some(Status::Assumed)
        .or(args.all.then_some(Status::Unchanged));
    let session = Session::of_range(range, place, &args.paths, &args.range, &args.rules, |_| ())?;
    let selection = Selection {
        dependents: args.dependents,
        dependencies: args.dependencies,
        all,
        ..session.selection()
    };
    Ok(session.report(&session.compare(), &selection))
}

/// Shows the report's warnings, and under `--strict` refuses to go on after any.
pub(super) fn heed_warnings(report: &Report, is_strict: bool, console: &Console) -> Result<()> {
    if !is_strict || report.warnings.is_empty() {
        console.warn(&report.warnings);
        return Ok(());
    }
    // They are the cause of the error, so `--quiet` does not hide them.
    Console { is_quiet: false }.warn(&report.warnings);
    bail!("--strict allows no warning. Cure those above, or leave the option out")
}

fn with_options(mut rules: Rules, args: &RuleArgs) -> Result<Rules> {
    if !args.watch.is_empty() {
        rules.watches.push(Watch {
            files: Globs::new(&args.watch).context("in --watch")?,
            roots: None,
            site: None,
        });
    }
    rules.exclude =
        Globs::new(rules.exclude.texts().iter().chain(&args.exclude)).context("in --exclude")?;
    if let Some(glob) = &args.group_by {
        rules.group_by = Globs::new([glob]).context("in --group-by")?;
    }
    Ok(rules)
}
