//! A session together with the record of applies.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use anyhow::{Context, Result, bail};

use super::console::Console;
use super::options::{OnRollback, SessionOptions};
use super::range::Range;
use super::session::Session;
use super::working_dir::WorkingDir;
use crate::analysis::{Commits, SinceApplied};
use crate::graph::DeploymentName;
use crate::record::{Record, Recorder, Step, Store};
use crate::repo::{Depth, Fetch, Git, ObjectId};
use crate::select::Report;
use crate::warning::{Code, Warning, some_of};

pub(super) struct Applies {
    pub(super) session: Session,
    pub(super) store: Store,
    /// The commit that is read, or that the work tree is based on.
    head: ObjectId,
    /// The commits that are recorded for the selected deployments.
    recorded: BTreeSet<ObjectId>,
    /// Those of them that the head does not contain, until a rollback is allowed.
    ahead: BTreeSet<ObjectId>,
}

impl Applies {
    /// Fetches the record, and the history that a shallow clone needs for it.
    pub(super) fn open(
        options: &SessionOptions,
        dir: &mut WorkingDir,
        console: &Console,
    ) -> Result<Self> {
        let store = Store::open(dir.git()?)?;
        let mut range = Range::open(&options.range, dir, console)?;
        range.recorded = store.record().entries.keys().cloned().collect();
        let mut session = Session::of_range(range, options, dir, console)?;
        session
            .warnings
            .extend(entries_without_environment(&session));

        let git = dir.git()?;
        let head = session.range.head_id.or_else(|| git.head());
        let head =
            head.context("this branch has no commit to compare with the record of applies")?;
        let recorded = recorded_commits(&session, store.record())
            .into_iter()
            .map(|(_, commit)| commit)
            .collect();
        let ahead = git.fetch_until_contained(&recorded, head)?;
        Ok(Self {
            session,
            store,
            head,
            recorded,
            ahead,
        })
    }

    /// An apply of an old commit would destroy what a newer one has added.
    pub(super) fn check_order(
        &mut self,
        on_rollback: OnRollback,
        git: &mut Git,
        console: &Console,
    ) -> Result<()> {
        if self.ahead.is_empty() {
            return Ok(());
        }
        if on_rollback == OnRollback::Refuse {
            let mut later = Vec::new();
            for (name, commit) in recorded_commits(&self.session, self.store.record()) {
                if self.ahead.contains(&commit) {
                    later.push(format!("{name} at {commit:.10}"));
                }
            }
            bail!(
                "commit {:.10} does not contain what has been applied or attempted: {}. Run on the newest commit, or \
                 pass --rollback to undo that",
                self.head,
                some_of(later)
            );
        }

        let remote = git.main_remote().unwrap_or_default();
        for commit in std::mem::take(&mut self.ahead) {
            let fetch = Fetch {
                remote: remote.clone(),
                depth: Depth::Commits(1),
                wanted: vec![commit.to_string()],
            };
            if git.newest_first(&BTreeSet::from([commit]))?.is_empty()
                && let Err(error) = git.fetch(&fetch)
            {
                console.note(&format!(
                    "{error:#}, so what was applied at that commit is assumed to differ"
                ));
            }
        }
        Ok(())
    }

    pub(super) fn outstanding(&self, git: &mut Git, console: &Console) -> Result<SinceApplied> {
        let session = &self.session;
        let record = self.store.record();
        let commits = Commits {
            newest_first: &git.newest_first(&self.recorded)?,
            snapshot: &mut |commit| {
                git.fetch_contents(&[commit])?;
                git.snapshot(Some(commit))
            },
        };
        let mut answer = session.analysis.since_applied(
            record,
            commits,
            &session.selection,
            session.cosmetic,
        )?;
        git.ensure_sound()?;
        answer.report.head = session.range.head_id.map(|id| id.to_string());
        answer
            .report
            .add_warnings(session.warnings_without_report());

        let mut unfinished = session.analysis.recorded_in(record, &session.selection);
        unfinished.retain(|(_, entry)| {
            entry.moved_to.is_none() && (entry.attempt.is_some() || entry.is_pending)
        });
        if !unfinished.is_empty() {
            let names = some_of(unfinished.iter().map(|(name, _)| name));
            console.note(&format!("an earlier run has not finished these: {names}"));
        }
        if !answer.report.removed.is_empty() || !answer.report.removed_environments.is_empty() {
            console.note(
                "what is removed or has moved stays in the record until `run --removed --record` destroys it, or \
                 `record forget` drops it",
            );
        }
        Ok(answer)
    }

    /// For applying `names`. Those that follow one of them in `report`, which is by environment, become pending.
    pub(super) fn into_applier(self, names: &[DeploymentName], report: &Report) -> Recorder {
        let analysis = &self.session.analysis;
        let mut followers = report.followers(&self.session.selection, &analysis.rules);
        let fingerprints = analysis.fingerprints();
        let mut steps = BTreeMap::new();
        for name in names {
            let id = analysis.environments.find_named(name);
            let step = Step::Apply {
                fingerprint: id.and_then(|id| fingerprints[id].clone()),
                followers: followers.remove(name).unwrap_or_default(),
            };
            steps.insert(name.clone(), step);
        }
        self.into_recorder(steps, report.moves())
    }

    pub(super) fn into_destroyer(self, names: &[DeploymentName]) -> Recorder {
        let steps = names.iter().map(|name| (name.clone(), Step::Destroy));
        self.into_recorder(steps.collect(), Vec::new())
    }

    fn into_recorder(
        self,
        steps: BTreeMap<DeploymentName, Step>,
        moves: Vec<(DeploymentName, DeploymentName)>,
    ) -> Recorder {
        Recorder {
            store: Mutex::new(self.store),
            head: self.head,
            superseded: &self.recorded - &self.ahead,
            steps,
            moves,
        }
    }
}

/// Warns of each recorded root that has since gained environments. Its entry leaves the record when the first of
/// them starts, even if none of them has its old state.
fn entries_without_environment(session: &Session) -> Vec<Warning> {
    let analysis = &*session.analysis;
    let graph = &analysis.environments;
    let is_reported = session.selection.reported(graph, &analysis.rules);
    let mut warnings = Vec::new();
    for name in &session.range.recorded {
        if name.environment.is_none()
            && let Some(id) = graph.find(&name.root)
            && let Some(environment) = &graph[id].environment
            && is_reported[id]
        {
            let cause = format!(
                "{name} was applied with no environment and has some now, so its entry leaves the record once one of them starts"
            );
            let cure = "If none of them has its old state, move or destroy that first. `tfaffected record forget --environment default` drops the entry";
            let warning = Warning::new(Code::EnvironmentRemoved, cause).with_cure(cure);
            warnings.push(warning.at(&environment.site));
        }
    }
    warnings
}

/// The commits that the head must contain, each with the selected deployment that it is recorded for.
fn recorded_commits<'r>(
    session: &Session,
    record: &'r Record,
) -> Vec<(&'r DeploymentName, ObjectId)> {
    let analysis = &*session.analysis;
    let mut commits = Vec::new();
    for (name, entry) in analysis.recorded_in(record, &session.selection) {
        commits.extend(entry.commits().map(|commit| (name, commit)));
    }
    let is_reported = session
        .selection
        .reported_deployments(&analysis.environments, &analysis.rules);
    for (name, commit) in &record.destroyed {
        if analysis
            .deployments
            .find_named(name)
            .is_some_and(|id| is_reported[id])
        {
            commits.push((name, *commit));
        }
    }
    commits
}
