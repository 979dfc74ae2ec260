//! `text`: a table, with each drifted root's changes beneath it.

use std::io::{self, Write};

use super::Report;
use crate::output::results::{BAD, DOUBTFUL, GOOD, IDLE, Row, table};
use crate::run::plan::{Finding, Verdict};

pub(crate) fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let rows: Vec<Row> = report
        .findings
        .iter()
        .map(|finding| row(finding, report))
        .collect();
    if !rows.is_empty() {
        table(out, &rows)?;
        writeln!(out)?;
    }
    writeln!(out, "{}", report.headline())
}

fn row(finding: &Finding, report: &Report) -> Row {
    let verdict = &finding.verdict;
    let style = match verdict {
        Verdict::Clean => GOOD,
        Verdict::Changes(_) => DOUBTFUL,
        Verdict::Failed(_) => BAD,
        Verdict::Skipped(_) => IDLE,
    };
    let was_planned = finding.tool.is_some();
    let changes = verdict
        .changes()
        .iter()
        .map(|change| format!("{} {}", change.action, change.address));
    Row {
        root: report.name(finding),
        result: verdict.name(),
        style,
        time: was_planned.then_some(finding.time),
        remark: verdict.reason().unwrap_or_default().to_owned(),
        details: changes.collect(),
    }
}
