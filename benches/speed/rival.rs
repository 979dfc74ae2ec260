//! Other programs that answer the same question.

use std::path::Path;
use std::time::Duration;

use crate::git::git;
use crate::measure::{Failure, Job, Sample, Stopwatch};
use crate::subject::{Scenario, Subject};

/// A run that takes longer is not repeated: noise no longer matters.
const SLOW: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
pub struct Rival<'a> {
    pub path: &'a Path,
    pub dependents: bool,
}

impl Rival<'_> {
    pub fn name(self) -> &'static str {
        if self.dependents {
            "terragrunt find, with dependents"
        } else {
            "terragrunt find"
        }
    }

    pub fn applies(self, subject: &Subject, scenario: Scenario) -> bool {
        subject.uses_terragrunt && scenario.branch().is_some()
    }

    pub fn time(
        self,
        subject: &Subject,
        scenario: Scenario,
        watch: &Stopwatch,
        runs: u16,
    ) -> Result<Sample, Failure> {
        let range = format!("[main...{}]", scenario.branch().unwrap_or("HEAD"));
        let filter = if self.dependents {
            format!("...{range}")
        } else {
            range
        };
        let job = Job::new(
            &subject.top,
            self.path,
            &["find", "--no-color", "--filter", &filter],
        );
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
