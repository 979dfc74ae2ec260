//! `matrix`: the jobs of a GitHub Actions matrix.

mod jobs;

use std::num::NonZeroUsize;

use serde::Serialize;

use self::jobs::{Job, MOST_JOBS};
use super::terragrunt::{self, Style};
use crate::repo::RepoPath;
use crate::select::{ListedRoot, Report};
use crate::shell;
use crate::warning::some_of;

#[derive(Serialize)]
pub(crate) struct Matrix {
    include: Vec<Entry>,
    #[serde(skip)]
    pub(crate) note: Option<Note>,
}

/// What the user should know about how the roots were divided.
pub(crate) enum Note {
    /// There were too many groups for a job each.
    Packed(String),
    /// A root depends on one in another job. That matters only to jobs that apply.
    OutOfOrder(String),
}

#[derive(Serialize)]
struct Entry {
    name: String,
    roots: Vec<String>,
    working_directory: String,
    /// Shell-quoted, and relative to `working_directory`.
    terragrunt_flags: String,
    #[serde(flatten)]
    only_root: Option<OnlyRoot>,
}

#[derive(Serialize)]
struct OnlyRoot {
    path: String,
    kind: &'static str,
    wave: u32,
}

impl Matrix {
    /// With paths relative to `start`.
    pub(crate) fn new(
        report: &Report,
        start: &RepoPath,
        style: Style,
        shards: Option<NonZeroUsize>,
    ) -> Self {
        let groups = jobs::by_group(report);
        let predecessors = report.predecessors();
        let (jobs, note) = match shards {
            Some(most) => (jobs::into_shards(&groups, &predecessors, most), None),
            None if groups.len() > MOST_JOBS => {
                let shards = jobs::into_shards(&groups, &predecessors, NonZeroUsize::MAX);
                let note = format!(
                    "{} jobs are more than GitHub's {MOST_JOBS}, so they are packed into {}. \
                     Each job must run all of its `roots`",
                    groups.len(),
                    shards.len()
                );
                (shards, Some(Note::Packed(note)))
            }
            None => {
                let note = dependencies_between(&groups, &predecessors, report);
                (groups, note.map(Note::OutOfOrder))
            }
        };
        Self {
            include: jobs
                .into_iter()
                .map(|job| Entry::new(job, report, start, style))
                .collect(),
            note,
        }
    }
}

/// The names of the groups that have a listed root.
pub(crate) fn groups(report: &Report) -> Vec<String> {
    jobs::by_group(report)
        .into_iter()
        .map(|job| job.name)
        .collect()
}

impl Entry {
    fn new(job: Job, report: &Report, start: &RepoPath, style: Style) -> Self {
        let roots: Vec<&ListedRoot> = job
            .roots
            .iter()
            .map(|index| &report.roots[*index])
            .collect();
        let holds_all = |dir: &RepoPath| roots.iter().all(|root| dir.contains(root.path()));
        let directory = roots
            .first()
            .and_then(|root| root.path().ancestors().find(holds_all))
            .unwrap_or_default();
        let path = |root: &ListedRoot| root.path().relative_to(start);
        Self {
            name: job.name,
            roots: roots.iter().map(|root| path(root)).collect(),
            working_directory: directory.relative_to(start),
            terragrunt_flags: shell::join(&terragrunt::flags(
                roots.iter().map(|root| &*root.root),
                &directory,
                style,
            )),
            only_root: match roots[..] {
                [root] => Some(OnlyRoot {
                    path: path(root),
                    kind: root.root.kind.name(),
                    wave: root.wave,
                }),
                _ => None,
            },
        }
    }
}

/// A sentence that names the dependencies from one job to another, if there are any.
fn dependencies_between(
    jobs: &[Job],
    predecessors: &[Vec<usize>],
    report: &Report,
) -> Option<String> {
    let mut job_of = vec![0; report.roots.len()];
    for (number, job) in jobs.iter().enumerate() {
        for &root in &job.roots {
            job_of[root] = number;
        }
    }
    let path = |root: usize| report.roots[root].path();
    let crossing = jobs::edges(predecessors)
        .filter(|&(root, other)| job_of[root] != job_of[other])
        .map(|(root, other)| format!("{} depends on {}", path(root), path(other)));
    let named = some_of(crossing);
    if named.is_empty() {
        return None;
    }
    Some(format!(
        "the matrix's jobs run side by side, but {named}. To apply in order, pass --shards N"
    ))
}
