//! Other programs that answer the same question.

use std::path::Path;
use std::time::Duration;

use crate::git::git;
use crate::measure::{Failure, Job, Sample, Stopwatch};
use crate::subject::{Scenario, Subject};

/// A run that takes longer is not repeated: noise no longer matters.
const SLOW: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
pub enum Rival<'a> {
    Terragrunt { path: &'a Path, dependents: bool },
    Tftargets(&'a Path),
}

impl Rival<'_> {
    pub fn name(self) -> &'static str {
        match self {
            Self::Terragrunt {
                dependents: false, ..
            } => "terragrunt find",
            Self::Terragrunt {
                dependents: true, ..
            } => "terragrunt find, with dependents",
            Self::Tftargets(_) => "tftargets",
        }
    }

    pub fn applies(self, subject: &Subject, scenario: Scenario) -> bool {
        match self {
            Self::Terragrunt { .. } => subject.uses_terragrunt && scenario.branch().is_some(),
            Self::Tftargets(_) => !subject.uses_terragrunt,
        }
    }

    pub fn time(
        self,
        subject: &Subject,
        scenario: Scenario,
        watch: &Stopwatch,
        runs: u16,
    ) -> Result<Sample, Failure> {
        let job = match self {
            Self::Terragrunt { path, dependents } => {
                let range = format!("[main...{}]", scenario.branch().unwrap_or("HEAD"));
                let filter = if dependents {
                    format!("...{range}")
                } else {
                    range
                };
                Job::new(
                    &subject.top,
                    path,
                    &["find", "--no-color", "--filter", &filter],
                )
            }
            Self::Tftargets(path) => Job::new(&subject.top, path, &["--base-commit-sha", "main"]),
        };
        let result = watch.once(&job).and_then(|first| {
            if first.time > SLOW {
                return Ok(first);
            }
            Ok(watch.medians(&[job], runs)?.pop().unwrap_or(first))
        });
        // Terragrunt leaves its work trees registered when it is stopped.
        git(&subject.top, &["worktree", "prune"])
            .map_err(|error| Failure::Failed(error.to_string()))?;
        result
    }
}
