//! `json`. It has structs of its own, so that no change inside can alter what users store.

use std::io::{self, Write};

use serde::Serialize;

use super::{Answer, Replayed};
use crate::output::json::Warning;
use crate::repo::RepoPath;
use crate::select;

#[derive(Serialize)]
struct Report<'a> {
    schema: u32,
    commits: Vec<Commit<'a>>,
    plans: Plans,
    selecting_files: Vec<SelectingFile<'a>>,
    unmatched_files: Vec<UnmatchedFile<'a>>,
}

#[derive(Serialize)]
struct Commit<'a> {
    head: String,
    base: String,
    subject: &'a str,
    plans: Option<Plans>,
    error: Option<&'a str>,
    warnings: Vec<Warning>,
}

#[derive(Serialize)]
struct Plans {
    all: usize,
    default: usize,
    precise: usize,
}

#[derive(Serialize)]
struct SelectingFile<'a> {
    path: &'a str,
    commits: usize,
    roots: usize,
    default_plans: usize,
    precise_plans: usize,
}

#[derive(Serialize)]
struct UnmatchedFile<'a> {
    path: &'a str,
    commits: usize,
}

pub(crate) fn write(out: &mut dyn Write, report: &super::Report) -> io::Result<()> {
    let mut document = Report {
        schema: 1,
        commits: report.commits.iter().map(Commit::new).collect(),
        plans: Plans::new(report.sum.plans),
        selecting_files: Vec::new(),
        unmatched_files: Vec::new(),
    };
    for (path, tally) in report.selecting_files() {
        document.selecting_files.push(SelectingFile {
            path: path.as_str(),
            commits: tally.changes,
            roots: tally.roots.len(),
            default_plans: tally.default_plans,
            precise_plans: tally.precise_plans,
        });
    }
    for (path, &commits) in report.unmatched_files() {
        document.unmatched_files.push(UnmatchedFile {
            path: path.as_str(),
            commits,
        });
    }
    crate::output::json::write(out, &document)
}

impl<'a> Commit<'a> {
    fn new(replayed: &'a Replayed) -> Self {
        let mut commit = Self {
            head: replayed.commit.id.to_string(),
            base: replayed.commit.first_parent.to_string(),
            subject: &replayed.commit.subject,
            plans: None,
            error: None,
            warnings: Vec::new(),
        };
        match &replayed.answer {
            Answer::Counted { plans, warnings } => {
                commit.plans = Some(Plans::new(*plans));
                for warning in warnings {
                    let warning = Warning::new(warning, &RepoPath::top());
                    commit.warnings.push(warning);
                }
            }
            Answer::Failed(cause) => commit.error = Some(cause),
        }
        commit
    }
}

impl Plans {
    fn new(plans: select::Plans) -> Self {
        Self {
            all: plans.all,
            default: plans.default,
            precise: plans.precise,
        }
    }
}
