//! `json`. It has structs of its own, so that no change inside can alter what users store.

use std::io::{self, Write};

use serde::Serialize;

use crate::run::drift::{Finding, Tool};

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
    let roots = report.findings.iter().map(
        |finding @ Finding {
             verdict,
             tool,
             time,
             ..
         }| Root {
            path: report.path(finding),
            status: verdict.name(),
            tool: tool.map(Tool::program),
            reason: verdict.reason(),
            changes: verdict
                .changes()
                .iter()
                .map(|it| Change {
                    address: &it.address,
                    action: &it.action,
                })
                .collect(),
            seconds: (time.as_secs_f64() * 10.0).round() / 10.0,
        },
    );
    let (slice, slices) = (report.slice.number.get(), report.slice.count.get());
    crate::output::json::write(
        out,
        &Report {
            schema: 1,
            slice,
            slices,
            roots: roots.collect(),
        },
    )
}
