//! `tfaffected record`.

use anyhow::{Result, bail, ensure};

use super::applies::Applies;
use super::console::Console;
use super::formats::RecordFormat;
use super::options::{OnRollback, RecordOptions, SessionOptions, Target};
use super::outcome::Outcome;
use super::safeguards;
use super::session::Session;
use super::working_dir::WorkingDir;
use crate::graph::{Deployment, DeploymentName, Environment, Graph};
use crate::output::{self, json};
use crate::record::{Applied, Entry, Record, Store};
use crate::select::Report;
use crate::warning::some_of;

pub(super) fn run(
    options: &RecordOptions,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<Outcome> {
    match options {
        RecordOptions::Init(session) => init(session, dir, console)?,
        RecordOptions::Show(format) => show(*format, dir, console)?,
        RecordOptions::Start(session, target, on_rollback) => {
            start(session, target, *on_rollback, dir, console)?
        }
        RecordOptions::Done(session, target) => done(session, target, dir, console)?,
        RecordOptions::Forget(target) => forget(target, dir, console)?,
    }
    Ok(Outcome::Fine)
}

fn init(options: &SessionOptions, dir: &mut WorkingDir, console: &Console) -> Result<()> {
    let session = Session::open(options, dir, console)?;
    console.warn(&session.warnings_without_report());
    let Some(commit) = session.range.head_id else {
        bail!("there is no commit to record");
    };

    let fingerprints = session.analysis.fingerprints();
    let mut record = Record::default();
    for (id, deployment) in session.analysis.environments.deployments.iter() {
        let applied = Applied {
            commit,
            fingerprint: fingerprints[id].clone(),
        };
        record
            .entries
            .insert(deployment.name(), Entry::of_success(applied));
    }
    Store::create(dir.git()?, &record)?;
    console.note(&format!(
        "every root is recorded as applied at {commit:.10}"
    ));
    Ok(())
}

fn show(format: RecordFormat, dir: &mut WorkingDir, console: &Console) -> Result<()> {
    let store = Store::open(dir.git()?)?;
    console.print(|out| match format {
        RecordFormat::Text => output::record::table(out, store.record(), &dir.here()),
        RecordFormat::Json => json::write(out, &store.record().stored()),
    })
}

fn start(
    options: &SessionOptions,
    target: &Target,
    on_rollback: OnRollback,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<()> {
    let mut applies = Applies::open(options, dir, console)?;
    let graph = applies.session.analysis.environments.clone();
    let chosen = deployments(target, &graph, dir)?;
    safeguards::refuse_doubtful_environments(&chosen, &graph)?;
    safeguards::refuse_uncommitted_changes(&applies.session, dir.git()?)?;
    applies.check_order(on_rollback, dir.git()?, console)?;
    console.warn(&applies.session.warnings);

    let report = applies
        .outstanding(dir.git()?, console)?
        .report
        .by_environment();
    let names: Vec<DeploymentName> = chosen.iter().map(|deployment| deployment.name()).collect();
    let recorder = applies.into_applier(&names, &report);
    names.iter().try_for_each(|name| recorder.start(name))
}

fn done(
    options: &SessionOptions,
    target: &Target,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<()> {
    let applies = Applies::open(options, dir, console)?;
    let chosen = deployments(target, &applies.session.analysis.environments, dir)?;
    let names: Vec<DeploymentName> = chosen.iter().map(|deployment| deployment.name()).collect();
    let recorder = applies.into_applier(&names, &Report::default());
    names.iter().try_for_each(|name| recorder.finish(name))
}

fn forget(target: &Target, dir: &mut WorkingDir, console: &Console) -> Result<()> {
    let mut store = Store::open(dir.git()?)?;
    let mut names = Vec::new();
    for typed in &target.roots {
        let root = dir.repo_path(typed)?;
        let is_meant = |name: &&DeploymentName| {
            name.root == root
                && target
                    .environment
                    .as_deref()
                    .is_none_or(|it| it == name.environment_or_default())
        };
        let found: Vec<&DeploymentName> = store.record().entries.keys().filter(is_meant).collect();
        ensure!(
            !found.is_empty(),
            "the record has no such entry for {root}. `tfaffected record show` lists what it has"
        );
        names.extend(found.into_iter().cloned());
    }
    store.update(|record| {
        record.entries.retain(|name, _| !names.contains(name));
        Ok(())
    })?;
    console.note(&format!("dropped from the record: {}", some_of(&names)));
    Ok(())
}

/// One for each of the target's roots, and none for the roots beneath them.
fn deployments<'g>(
    target: &Target,
    graph: &'g Graph,
    dir: &WorkingDir,
) -> Result<Vec<&'g Deployment>> {
    let wanted = target
        .environment
        .as_deref()
        .unwrap_or(Environment::DEFAULT);
    let mut found = Vec::new();
    for typed in &target.roots {
        let root = dir.repo_path(typed)?;
        let all: Vec<&Deployment> = graph.of_root(&root).map(|id| &*graph[id]).collect();
        ensure!(
            !all.is_empty(),
            "{root} is no root. `tfaffected --all` lists them"
        );
        let name_of =
            |deployment: &&Deployment| deployment.name().environment_or_default().to_owned();
        let Some(deployment) = all.iter().find(|deployment| name_of(deployment) == wanted) else {
            bail!(
                "name an environment of {root} with --environment: {}",
                some_of(all.iter().map(name_of))
            );
        };
        found.push(*deployment);
    }
    Ok(found)
}
