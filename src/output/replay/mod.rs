//! The report of `replay`, in each of its formats.

pub(crate) mod json;
pub(crate) mod text;

use std::cmp::Reverse;

use crate::names;
use crate::repo::{BranchCommit, RepoPath};
use crate::select::{FileTally, Plans, Tally};
use crate::warning::Warning;

#[derive(Default)]
pub(crate) struct Report {
    /// Newest first.
    pub(crate) commits: Vec<Replayed>,
    /// Of the commits that have an answer.
    pub(crate) sum: Tally,
}

pub(crate) struct Replayed {
    pub(crate) commit: BranchCommit,
    pub(crate) answer: Answer,
}

pub(crate) enum Answer {
    Counted {
        plans: Plans,
        warnings: Vec<Warning>,
    },
    /// With the reason why the commit could not be analysed.
    Failed(String),
}

impl Report {
    /// How many commits are in the sum.
    pub(crate) fn counted_commits(&self) -> usize {
        let is_counted = |replayed: &&Replayed| matches!(replayed.answer, Answer::Counted { .. });
        self.commits.iter().filter(is_counted).count()
    }

    /// Those that cost the most plans come first.
    fn selecting_files(&self) -> Vec<(&RepoPath, &FileTally)> {
        let mut files = Vec::from_iter(&self.sum.selecting_files);
        files.sort_by_key(|(_, tally)| Reverse(tally.default_plans));
        files
    }

    /// HCL comes first, since it is the likeliest to be a missed input. Then come those that changed most often.
    fn unmatched_files(&self) -> Vec<(&RepoPath, &usize)> {
        let mut files = Vec::from_iter(&self.sum.unmatched_files);
        files.sort_by_key(|(path, commits)| Reverse((names::is_hcl(path.name()), **commits)));
        files
    }
}
