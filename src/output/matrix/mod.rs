//! `matrix`: the jobs of a GitHub Actions matrix.

mod deployment;
mod jobs;

use std::num::NonZeroUsize;

use serde::Serialize;

use rustc_hash::FxHashSet;

use self::deployment::Instructions;
use self::jobs::{Job, MOST_JOBS};
use super::terragrunt::{Terragrunt, stacks_outside};
use crate::repo::RepoPath;
use crate::select::{Entries, ListedRoot, Report, distinct_roots};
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
    /// The stacks to generate first, since they lie outside `working_directory`. Shell-quoted.
    #[serde(skip_serializing_if = "String::is_empty")]
    terragrunt_stacks: String,
    #[serde(flatten)]
    only_root: Option<OnlyRoot>,
    /// Only for [`Entries::Environments`].
    #[serde(flatten)]
    environments: Option<Environments>,
}

#[derive(Serialize)]
struct Environments {
    /// Left out when the job has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    environment: Option<String>,
    #[serde(flatten)]
    only_deployment: Option<Instructions>,
    /// In the order to run them.
    deployments: Vec<Deployment>,
}

#[derive(Serialize)]
struct Deployment {
    path: String,
    environment: String,
    #[serde(flatten)]
    instructions: Instructions,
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
        terragrunt: Terragrunt<'_>,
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
                     Each job must run all of its `{}`",
                    groups.len(),
                    shards.len(),
                    match report.entries {
                        Entries::Roots => "roots",
                        Entries::Environments => "deployments",
                    }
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
                .map(|job| Entry::new(job, report, start, terragrunt))
                .collect(),
            note,
        }
    }
}

/// The names of the groups that have a listed root.
pub(crate) fn groups(report: &Report) -> Vec<String> {
    let mut seen = FxHashSet::default();
    let names = report.roots.iter().map(|listed| &listed.group);
    names.filter(|name| seen.insert(*name)).cloned().collect()
}

impl Environments {
    fn new(listed: &[&ListedRoot], start: &RepoPath) -> Self {
        let describe = |listed: &&ListedRoot| Deployment {
            path: listed.path().relative_to(start),
            environment: listed.root.name().environment_or_default().to_owned(),
            instructions: Instructions::new(listed),
        };
        let deployments: Vec<Deployment> = listed.iter().map(describe).collect();
        let first = deployments.first().map(|first| &first.environment);
        let is_of_all = |name: &&String| deployments.iter().all(|one| one.environment == **name);
        Self {
            environment: first.filter(is_of_all).cloned(),
            only_deployment: match listed {
                [only] => Some(Instructions::new(only)),
                _ => None,
            },
            deployments,
        }
    }
}

impl Entry {
    fn new(job: Job, report: &Report, start: &RepoPath, terragrunt: Terragrunt<'_>) -> Self {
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
        let distinct = distinct_roots(roots.iter().copied());
        let stacks: Vec<String> = stacks_outside(&distinct, &report.graph, &directory)
            .iter()
            .map(|stack| stack.path.relative_to(start))
            .collect();
        Self {
            name: job.name,
            terragrunt_stacks: shell::join(&stacks),
            roots: distinct.iter().map(|root| path(root)).collect(),
            working_directory: directory.relative_to(start),
            terragrunt_flags: shell::join(&terragrunt.flags(&distinct, &report.graph, &directory)),
            environments: match report.entries {
                Entries::Roots => None,
                Entries::Environments => Some(Environments::new(&roots, start)),
            },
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
    let describe = |root: &ListedRoot, other: &ListedRoot| {
        let other = other.root.name();
        let verb = if root.guessed_dependencies.contains(&other) {
            "is guessed to depend"
        } else {
            "depends"
        };
        format!("{} {verb} on {other}", root.root.name())
    };
    let crossing = jobs::edges(predecessors)
        .filter(|&(root, other)| job_of[root] != job_of[other])
        .map(|(root, other)| describe(&report.roots[root], &report.roots[other]));
    let named = some_of(crossing);
    if named.is_empty() {
        return None;
    }
    Some(format!(
        "the matrix's jobs run side by side, but {named}. To apply in order, pass --shards N"
    ))
}
