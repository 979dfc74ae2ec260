//! The report of `drift`, in each of its formats.

pub(crate) mod json;
pub(crate) mod markdown;
pub(crate) mod text;

use crate::repo::RepoPath;
use crate::run::Slice;
use crate::run::plan::Finding;

pub(crate) struct Report {
    pub(crate) slice: Slice,
    /// Sorted by path.
    pub(crate) findings: Vec<Finding>,
    /// The directory that printed paths are relative to.
    pub(crate) start: RepoPath,
}

impl Report {
    /// `PATH`, or `PATH:NAME`.
    fn name(&self, finding: &Finding) -> String {
        finding.name.relative_to(&self.start)
    }

    fn with_status(&self, status: &str) -> impl Iterator<Item = &Finding> {
        self.findings
            .iter()
            .filter(move |finding| finding.verdict.name() == status)
    }

    /// Such as `Drift in slice 2 of 7: 1 drifted, 30 clean`.
    fn headline(&self) -> String {
        let Slice { number, count } = self.slice;
        let slice = if count.get() > 1 {
            format!(" in slice {number} of {count}")
        } else {
            String::new()
        };
        let mut counts = Vec::new();
        for status in ["drifted", "failed", "skipped", "clean"] {
            let roots = self.with_status(status).count();
            if roots > 0 {
                counts.push(format!("{roots} {status}"));
            }
        }
        if counts.is_empty() {
            format!("Drift{slice}: no roots")
        } else {
            format!("Drift{slice}: {}", counts.join(", "))
        }
    }
}
