//! `markdown`: the body of a tracking issue.

use std::io::{self, Write};

use super::Report;
use crate::output::markdown::{code, shortened};
use crate::run::plan::{Finding, Verdict};

/// GitHub takes 65,536 characters. The rest is room for what a workflow adds.
const MOST_BYTES: usize = 60_000;

/// The most roots in a section, and the most changes for a root, from the fullest report to the barest.
/// The first that fits is printed, so changes are left out before any root is.
const DETAIL: [(usize, usize); 8] = [
    (usize::MAX, 100),
    (usize::MAX, 20),
    (usize::MAX, 5),
    (usize::MAX, 1),
    (usize::MAX, 0),
    (200, 0),
    (50, 0),
    (0, 0),
];

pub(crate) fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    for (most_roots, most_changes) in DETAIL {
        let text = render(report, most_roots, most_changes);
        if text.len() <= MOST_BYTES {
            return out.write_all(text.as_bytes());
        }
    }
    Ok(())
}

fn render(report: &Report, most_roots: usize, most_changes: usize) -> String {
    let mut text = format!("## {}\n", report.headline());
    for (status, title) in [
        ("failed", "Failed"),
        ("drifted", "Drifted"),
        ("skipped", "Skipped"),
    ] {
        let findings: Vec<&Finding> = report.with_status(status).collect();
        if !findings.is_empty() {
            text += &format!("\n### {title}\n\n");
        }
        let entries = findings
            .iter()
            .map(|finding| entry(finding, report, most_changes));
        text += &shortened(entries.collect(), most_roots, "");
    }
    text
}

fn entry(finding: &Finding, report: &Report, most_changes: usize) -> String {
    let reason = match &finding.verdict {
        Verdict::Failed(reason) => format!(": {}", code(reason)),
        Verdict::Skipped(reason) => format!(": {reason}"),
        Verdict::Clean | Verdict::Changes(_) => String::new(),
    };
    let mut changes = Vec::new();
    for change in finding.verdict.changes() {
        changes.push(format!(
            "  - {} {}\n",
            code(&change.action),
            code(&change.address)
        ));
    }
    let name = code(&report.name(finding));
    format!(
        "- {name}{reason}\n{}",
        shortened(changes, most_changes, "  ")
    )
}
