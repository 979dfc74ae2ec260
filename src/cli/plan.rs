//! `tfaffected plan`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::console::Console;
use super::formats::ResultFormat;
use super::options::{PlanOptions, PlanSource, Planning, SelectOptions};
use super::outcome::Outcome;
use super::select;
use super::working_dir::WorkingDir;
use crate::output::json;
use crate::output::plan::{Results, markdown, text};
use crate::run::plan::{Check, Finding, Purpose, plan_each};
use crate::select::Report;

pub(super) fn run(
    options: &PlanOptions,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<Outcome> {
    let results = match &options.source {
        PlanSource::Selected(select, planning) => plan_selected(select, planning, dir, console)?,
        PlanSource::Files(files) => join(files, dir)?,
    };
    console.print_verdict(|out| match options.format {
        ResultFormat::Text => text::write(out, &results),
        ResultFormat::Json => json::write(out, &results),
        ResultFormat::Markdown => markdown::write(out, &results),
    })?;
    if results.has_failure() {
        Ok(Outcome::Flagged)
    } else {
        Ok(Outcome::Fine)
    }
}

fn plan_selected(
    select: &SelectOptions,
    planning: &Planning,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<Results> {
    let report = select::report(select, dir, console)?.by_unit();
    console.warn_or_fail(&report.warnings, select.on_warning)?;
    let findings = plan_roots(&report, planning, Purpose::Plan, dir, console)?;
    Ok(Results::new(&report, &findings))
}

/// A finding for each of the report's roots, in their order.
pub(super) fn plan_roots(
    report: &Report,
    planning: &Planning,
    purpose: Purpose,
    dir: &WorkingDir,
    console: &Console,
) -> Result<Vec<Finding>> {
    let mut checks = Vec::new();
    for (listed, stacks) in report.roots.iter().zip(report.stacks_to_generate()) {
        checks.push(Check::new(
            listed,
            stacks,
            &report.environments,
            &dir.top,
            planning.tool,
            purpose,
        ));
    }
    plan_each(&checks, planning.jobs, planning.timeout, console.is_quiet())
}

fn join(files: &[PathBuf], dir: &WorkingDir) -> Result<Results> {
    let mut parts = Vec::new();
    for file in files {
        let name = file.display();
        let json = fs::read(dir.start.join(file)).with_context(|| format!("cannot read {name}"))?;
        let part = Results::parse(&json).with_context(|| {
            format!("{name} is not the output of `tfaffected plan --format json`. Check the job that wrote it")
        })?;
        parts.push(part);
    }
    Ok(Results::joined(parts))
}
