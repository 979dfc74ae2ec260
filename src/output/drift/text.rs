//! `text`: a table, with each drifted root's changes beneath it.

use std::io::{self, Write};

use super::Report;
use crate::output::results::{BAD, DOUBTFUL, GOOD, IDLE, Row, table};
use crate::run::drift::{Finding, Verdict};

pub(crate) fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let row = |finding @ Finding { verdict, time, .. }: &Finding| Row {
        root: report.path(finding),
        result: verdict.name(),
        style: match verdict {
            Verdict::Clean => GOOD,
            Verdict::Drifted(_) => DOUBTFUL,
            Verdict::Failed(_) => BAD,
            Verdict::Skipped(_) => IDLE,
        },
        time: finding.tool.map(|_| *time),
        remark: verdict.reason().unwrap_or_default().to_owned(),
        details: verdict
            .changes()
            .iter()
            .map(|change| format!("{} {}", change.action, change.address))
            .collect(),
    };
    if !report.findings.is_empty() {
        table(out, &report.findings.iter().map(row).collect::<Vec<_>>())?;
        writeln!(out)?;
    }
    writeln!(out, "{}", report.headline())
}
