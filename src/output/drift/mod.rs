//! The report of `drift`, in each of its formats.

pub(crate) mod json;
pub(crate) mod markdown;
pub(crate) mod text;

use crate::repo::RepoPath;
use crate::run::drift::{Finding, Slice};

pub(crate) struct Report {
    pub(crate) slice: Slice,
    /// Sorted by path.
    pub(crate) findings: Vec<Finding>,
    /// The directory that printed paths are relative to.
    pub(crate) start: RepoPath,
}

impl Report {
    fn path(&self, finding: &Finding) -> String {
        finding.root.relative_to(&self.start)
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
        let counts = ["drifted", "failed", "skipped", "clean"]
            .map(|status| (self.with_status(status).count(), status));
        let counts: Vec<String> = counts
            .iter()
            .filter(|(roots, _)| *roots > 0)
            .map(|(roots, status)| format!("{roots} {status}"))
            .collect();
        format!(
            "Drift{slice}: {}",
            if counts.is_empty() {
                "no roots".to_owned()
            } else {
                counts.join(", ")
            }
        )
    }
}
