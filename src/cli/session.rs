//! What every command starts with: a range, and the analysis of its head.

use std::collections::BTreeSet;
use std::mem::ManuallyDrop;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::console::Console;
use super::options::{ExtraRules, Scope, SessionOptions};
use super::range::Range;
use super::working_dir::WorkingDir;
use super::{idle_globs, mistakes};
use crate::analysis::{Analysis, Comparison, Cosmetic};
use crate::discover::read_rules;
use crate::graph::{Deployment, Rules, Watch};
use crate::load::{Shortcuts, Store};
use crate::names::CONFIG_FILE;
use crate::repo::{Globs, RepoPath};
use crate::select::{Report, Selection, Status};
use crate::suggest;
use crate::warning::{Code, Warning};

pub(super) struct Session {
    pub(super) range: Range,
    /// Never freed: the process is about to end, and freeing takes a tenth of the run.
    pub(super) analysis: ManuallyDrop<Analysis>,
    pub(super) selection: Selection,
    /// About the range and the options. Those about roots come with a report.
    pub(super) warnings: Vec<Warning>,
    pub(super) cosmetic: Cosmetic,
}

impl Session {
    pub(super) fn open(
        options: &SessionOptions,
        dir: &mut WorkingDir,
        console: &Console,
    ) -> Result<Self> {
        let range = Range::open(&options.range, dir, console)?;
        Self::of_range(range, options, dir, console)
    }

    pub(super) fn of_range(
        range: Range,
        options: &SessionOptions,
        dir: &WorkingDir,
        console: &Console,
    ) -> Result<Self> {
        let selection = selection(options, &range, dir)?;
        let analysis = ManuallyDrop::new(analyse(options, &range)?);
        range.head.ensure_sound()?;
        let mut warnings = range.warnings.clone();
        // Only now that the analysis has asked for them is it known which files are absent.
        warnings.extend(mistakes::check_absent_objects(&range)?);
        mistakes::check_environment_roots(&analysis)?;
        warnings.extend(mistakes::check_atmos(&analysis, &range, &selection)?);
        warnings.extend(mistakes::check_groups(&analysis));
        idle_globs::note(&options.rules, &range, &analysis, console);
        let session = Self {
            range,
            analysis,
            selection,
            warnings,
            cosmetic: options.range.cosmetic,
        };
        session.check_environment_globs()?;
        Ok(session)
    }

    /// A mistyped `--environment` would select nothing, in silence. One that the change removes is no mistake.
    fn check_environment_globs(&self) -> Result<()> {
        let Some(globs) = &self.selection.environments else {
            return Ok(());
        };
        let present = self.analysis.environments.deployments.values();
        let mut names = environment_names(present);
        names.extend(
            self.range
                .recorded
                .iter()
                .map(|name| name.environment_or_default().to_owned()),
        );
        if unmatched_glob(globs, &names).is_some() {
            let comparison = self.compare()?;
            names.extend(environment_names(
                comparison.evidence.history.vacated.values(),
            ));
        }
        let Some(glob) = unmatched_glob(globs, &names) else {
            return Ok(());
        };
        let cure = match suggest::nearest(glob, &names) {
            Some(name) => format!("Did you mean {name:?}?"),
            None => "`tfaffected environments` lists them".to_owned(),
        };
        bail!("--environment {glob:?} matches no environment in this repository. {cure}")
    }

    pub(super) fn compare(&self) -> Result<ManuallyDrop<Comparison<'_>>> {
        let comparison = Comparison::new(
            &self.analysis,
            self.range.base.clone(),
            self.range.changes.clone(),
            self.cosmetic,
        );
        // The base shares the head's objects, and most of it has been read only now.
        self.range.head.ensure_sound()?;
        Ok(ManuallyDrop::new(comparison))
    }

    /// The roots that the options select.
    pub(super) fn report(&self, comparison: &Comparison<'_>) -> Report {
        self.report_with(comparison, &self.selection)
    }

    /// Like [`Self::report`], for the roots at or beneath `path` alone.
    pub(super) fn report_under(&self, comparison: &Comparison<'_>, path: RepoPath) -> Report {
        let selection = Selection {
            paths: vec![path],
            ..self.selection.clone()
        };
        self.report_with(comparison, &selection)
    }

    fn report_with(&self, comparison: &Comparison<'_>, selection: &Selection) -> Report {
        let mut report = comparison.report(selection);
        report.base = self.range.base_id.map(|id| id.to_string());
        report.head = self.range.head_id.map(|id| id.to_string());

        let mut warnings = self.warnings.clone();
        let removed = &comparison.evidence.history.removed;
        for path in self.paths_without_roots() {
            if !removed.iter().any(|root| path.contains(&root.path)) {
                warnings.push(no_roots_under(path));
            }
        }
        report.add_warnings(warnings);
        report
    }

    /// The warnings for a command that looks at no change, and so makes no report.
    pub(super) fn warnings_without_report(&self) -> Vec<Warning> {
        let mut warnings = Vec::from_iter(self.paths_without_roots().map(no_roots_under));
        warnings.extend_from_slice(&self.warnings);
        warnings
    }

    fn paths_without_roots(&self) -> impl Iterator<Item = &RepoPath> {
        let graph = &self.analysis.graph;
        let paths = self.selection.paths.iter();
        paths.filter(|path| {
            let recorded = self.range.recorded.iter().map(|name| &name.root);
            !graph
                .root_paths()
                .chain(recorded)
                .any(|root| path.contains(root))
        })
    }
}

fn no_roots_under(path: &RepoPath) -> Warning {
    Warning::new(Code::NoRoots, format!("there is no root under `{path}`")).with_cure(format!(
        "Name a directory above the roots, or name them under `roots` in {CONFIG_FILE}"
    ))
}

fn directory(typed: &Path, range: &Range, dir: &WorkingDir) -> Result<RepoPath> {
    let path = dir.repo_path(typed)?;
    if range.recorded.iter().any(|name| path.contains(&name.root)) {
        return Ok(path);
    }
    dir.directory(typed, &range.head, range.base.as_deref())
}

fn selection(options: &SessionOptions, range: &Range, dir: &WorkingDir) -> Result<Selection> {
    let paths = match &options.scope {
        Scope::WholeRepository => vec![RepoPath::top()],
        Scope::Under(typed) => typed
            .iter()
            .map(|path| directory(path, range, dir))
            .collect::<Result<_>>()?,
    };
    let all = if range.assumes_all {
        Some(Status::Assumed)
    } else if options.lists_unchanged {
        Some(Status::Unchanged)
    } else {
        None
    };
    Ok(Selection {
        paths,
        entries: options.entries,
        environments: options.environments.clone(),
        dependents: options.dependents,
        dependencies: options.lists_dependencies,
        all,
        names_tools: options.names_tools,
    })
}

fn environment_names(deployments: &[Arc<Deployment>]) -> BTreeSet<String> {
    let names = deployments.iter().map(|deployment| deployment.name());
    names
        .map(|name| name.environment_or_default().to_owned())
        .collect()
}

/// The first of `globs` that matches none of `names`.
fn unmatched_glob<'g>(globs: &'g Globs, names: &BTreeSet<String>) -> Option<&'g str> {
    let mut each = globs.each();
    let (text, _) = each.find(|(_, glob)| !names.iter().any(|name| glob.matches_name(name)))?;
    Some(text)
}

fn analyse(options: &SessionOptions, range: &Range) -> Result<Analysis> {
    // Tests set this to check that the shortcuts give the same answer as the long way.
    let shortcuts = match std::env::var_os("TFAFFECTED_EXHAUSTIVE") {
        Some(_) => Shortcuts::Off,
        None => Shortcuts::On,
    };
    let store = Store::new(range.head.clone(), shortcuts);
    let mut rules = read_rules(&store)?;
    add_rules(&mut rules, &options.rules)?;
    if let Some(is_precise) = options.range.is_precise {
        rules.is_precise = is_precise;
    }
    Analysis::new(store, rules)
}

fn add_rules(rules: &mut Rules, extra: &ExtraRules) -> Result<()> {
    if !extra.watch.is_empty() {
        rules.watches.push(Watch {
            files: extra.watch.clone(),
            roots: None,
            site: None,
        });
    }
    let excluded = rules.exclude.texts().iter().chain(extra.exclude.texts());
    rules.exclude = Globs::new(excluded).context("in --exclude")?;
    if !extra.group_by.is_empty() {
        rules.group_by = extra.group_by.clone();
    }
    Ok(())
}
