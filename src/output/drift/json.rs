//! `json`. It has structs of its own, so that no change inside can alter what users store.

use std::io::{self, Write};

use serde::Serialize;

use crate::run::plan::Finding;
use crate::select::Program;

#[derive(Serialize)]
struct Report<'a> {
    schema: u32,
    slice: u32,
    slices: u32,
    roots: Vec<Root<'a>>,
}

#[derive(Serialize)]
struct Root<'a> {
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    environment: Option<&'a str>,
    status: &'static str,
    tool: Option<&'static str>,
    reason: Option<&'a str>,
    changes: Vec<Change<'a>>,
    seconds: f64,
}

#[derive(Serialize)]
struct Change<'a> {
    address: &'a str,
    action: &'a str,
}

pub(crate) fn write(out: &mut dyn Write, report: &super::Report) -> io::Result<()> {
    let roots = report
        .findings
        .iter()
        .map(|finding| Root::new(finding, report));
    let document = Report {
        schema: 1,
        slice: report.slice.number.get(),
        slices: report.slice.count.get(),
        roots: roots.collect(),
    };
    crate::output::json::write(out, &document)
}

impl<'a> Root<'a> {
    fn new(finding: &'a Finding, report: &super::Report) -> Self {
        let changes = finding.verdict.changes().iter().map(|change| Change {
            address: &change.address,
            action: &change.action,
        });
        Self {
            path: finding.name.root.relative_to(&report.start),
            environment: finding.name.environment.as_deref(),
            status: finding.verdict.name(),
            tool: finding.tool.map(Program::name),
            reason: finding.verdict.reason(),
            changes: changes.collect(),
            seconds: crate::output::results::seconds(finding.time),
        }
    }
}
