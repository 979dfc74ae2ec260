//! `tfaffected replay`.

use anyhow::{Context, Result, bail};

use super::console::Console;
use super::formats::ReplayFormat;
use super::mistakes::check_absent_objects;
use super::options::ReplayOptions;
use super::outcome::Outcome;
use super::range::Range;
use super::session::Session;
use super::working_dir::WorkingDir;
use crate::ci::Fetching;
use crate::output::replay::{Answer, Replayed, Report, json, text};
use crate::repo::{BranchCommit, Depth, Fetch, Git, Lineage, LineageEnd, ObjectId};
use crate::run::Progress;
use crate::select::Tally;
use crate::warning::Warning;

pub(super) fn run(
    options: &ReplayOptions,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<Outcome> {
    // A mistake in the options or in the configuration shows here, once, and not for each commit.
    let today = Session::open(&options.session, dir, console)?;
    console.warn(&today.warnings_without_report());

    let git = dir.git()?;
    let tip = today.range.head_id.or_else(|| git.head());
    let tip = tip.context("this branch has no commit to replay")?;
    let commits = commits_to_replay(tip, options, git, console)?;

    let progress = Progress::new(commits.len(), console.is_quiet());
    progress.draw();
    let report = replay_each(commits, &today, options, git, &progress);
    progress.finish();
    let report = report?;

    note_failures(&report, console)?;
    match options.format {
        ReplayFormat::Text => console.print_styled(|out| text::write(out, &report))?,
        ReplayFormat::Json => console.print(|out| json::write(out, &report))?,
    }
    Ok(Outcome::Fine)
}

/// At least one. A note says why when there are fewer than the user asked for.
fn commits_to_replay(
    tip: ObjectId,
    options: &ReplayOptions,
    git: &mut Git,
    console: &Console,
) -> Result<Vec<BranchCommit>> {
    let count = options.commits.get();
    let mut lineage = git.lineage(tip, count)?;
    if options.session.range.fetching == Fetching::Allowed
        && let Some(fetch) = deepening(&lineage, count, git)
    {
        console.note(&format!("running `{}`", git.fetch_command(&fetch)));
        git.fetch(&fetch)?;
        lineage = git.lineage(tip, count)?;
    }

    let shortfall = match lineage.end {
        LineageEnd::Enough => return Ok(lineage.commits),
        LineageEnd::FirstCommit(first) => {
            format!("{first:.10} is the first commit, and has no parent to compare with")
        }
        LineageEnd::Cut(last) => {
            let cure = match deepening(&lineage, count, git) {
                Some(fetch) => format!("Run `{}`, or pass --fetch", git.fetch_command(&fetch)),
                None => "Make a deeper clone".to_owned(),
            };
            format!("this shallow clone lacks the parent of {last:.10}. {cure}")
        }
    };
    if lineage.commits.is_empty() {
        bail!("there is nothing to replay, because {shortfall}");
    }
    console.note(&format!(
        "only {} of {count} commits can be replayed, because {shortfall}",
        lineage.commits.len()
    ));
    Ok(lineage.commits)
}

/// The fetch that would give `lineage` all of its `count` commits, if it is cut short and there is a remote.
fn deepening(lineage: &Lineage, count: usize, git: &Git) -> Option<Fetch> {
    let LineageEnd::Cut(last) = lineage.end else {
        return None;
    };

    // The oldest commit needs its parent too. Git takes no greater depth than this.
    let depth = (count - lineage.commits.len()).saturating_add(1);
    Some(Fetch {
        remote: git.main_remote()?,
        depth: Depth::Commits(depth.min(i32::MAX as usize)),
        wanted: vec![last.to_string()],
    })
}

fn replay_each(
    commits: Vec<BranchCommit>,
    today: &Session,
    options: &ReplayOptions,
    git: &mut Git,
    progress: &Progress,
) -> Result<Report> {
    let mut report = Report::default();
    for commit in commits {
        let name = format!("{:.10}", commit.id);
        progress.start(&name);
        let result = replay_one(&commit, today, options, git);
        progress.end(&name);

        // Damage is no fault of one commit, and puts every answer in doubt.
        git.ensure_sound()?;
        let answer = match result {
            Ok((tally, warnings)) => {
                let plans = tally.plans;
                report.sum += tally;
                Answer::Counted { plans, warnings }
            }
            Err(error) => Answer::Failed(format!("{error:#}")),
        };
        report.commits.push(Replayed { commit, answer });
    }
    Ok(report)
}

fn replay_one(
    commit: &BranchCommit,
    today: &Session,
    options: &ReplayOptions,
    git: &mut Git,
) -> Result<(Tally, Vec<Warning>)> {
    let range = Range::between(
        git,
        Some(commit.first_parent),
        Some(commit.id),
        &options.session.range,
    )?;
    let (tally, mut warnings) = today.analysis.replay(
        range.base.clone(),
        range.head.clone(),
        range.changes.clone(),
        &today.selection,
        today.cosmetic,
    )?;
    warnings.extend(check_absent_objects(&range)?);
    Ok((tally, warnings))
}

/// Fails when no commit has an answer, since a sum of nothing would pass for a result.
fn note_failures(report: &Report, console: &Console) -> Result<()> {
    let has_answer = report.counted_commits() > 0;
    for Replayed { commit, answer } in &report.commits {
        let Answer::Failed(cause) = answer else {
            continue;
        };
        let id = commit.id;
        if !has_answer {
            bail!("no commit can be analysed. In {id:.10}: {cause}");
        }
        console.note(&format!(
            "{id:.10} cannot be analysed, and is left out of the sum: {cause}"
        ));
    }
    Ok(())
}
