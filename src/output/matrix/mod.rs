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
    Packed(String),
    /// Of no concern to jobs that only plan.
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
        let (groups, predecessors) = (jobs::by_group(report), report.predecessors());
        let (jobs, note) = match shards {
            Some(most) => (jobs::into_shards(&groups, &predecessors, most), None),
            None if groups.len() > MOST_JOBS => {
                let shards = jobs::into_shards(&groups, &predecessors, NonZeroUsize::MAX);
                let (wanted, made) = (groups.len(), shards.len());
                let note = format!(
                    "{wanted} jobs are more than GitHub's {MOST_JOBS}, so they are packed into {made}"
                );
                (
                    shards,
                    Some(Note::Packed(
                        note + ". Each job must run all of its `roots`",
                    )),
                )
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

fn dependencies_between(
    jobs: &[Job],
    predecessors: &[Vec<usize>],
    report: &Report,
) -> Option<String> {
    let mut job_of = vec![0; report.roots.len()];
    for (number, job) in jobs.iter().enumerate() {
        job.roots.iter().for_each(|root| job_of[*root] = number);
    }
    let crossing =
        jobs::edges(predecessors).filter(|(root, other)| job_of[*root] != job_of[*other]);
    let path = |root: usize| report.roots[root].path();
    let named =
        some_of(crossing.map(|(root, other)| format!("{} depends on {}", path(root), path(other))));
    (!named.is_empty()).then(|| {
        format!(
            "the matrix's jobs run side by side, but {named}. To apply in order, pass --shards N"
        )
    })
}
