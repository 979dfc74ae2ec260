//! `tfaffected drift`.

use anyhow::Result;

use super::console::Console;
use super::formats::ResultFormat;
use super::options::{DriftAction, DriftOptions, DriftPlanOptions};
use super::outcome::Outcome;
use super::plan::plan_roots;
use super::session::Session;
use super::working_dir::WorkingDir;
use super::{print, safeguards};
use crate::output::drift::{self, json, markdown, text};
use crate::run::Slice;
use crate::run::plan::Purpose;
use crate::select::{Entries, Report, Status};

pub(super) fn run(
    options: &DriftOptions,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<Outcome> {
    let report = unaffected_in_slice(options, dir, console)?;
    match &options.action {
        DriftAction::List(print_options) => {
            print::report(report, print_options, options.on_warning, dir, console)?;
            Ok(Outcome::Fine)
        }
        DriftAction::Plan(plan_options) => {
            console.warn_or_fail(&report.warnings, options.on_warning)?;
            safeguards::note_ignored_environments(&report, console);
            plan(&report, options.slice, plan_options, dir, console)
        }
    }
}

/// The slice's roots, less those that a named change affects.
fn unaffected_in_slice(
    options: &DriftOptions,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<Report> {
    let session = Session::open(&options.session, dir, console)?;
    let mut report = session.report(&*session.compare()?);
    if report.entries == Entries::Environments {
        report = report.by_environment();
    }
    report
        .roots
        .retain(|listed| listed.status == Status::Unchanged && options.slice.holds(listed.path()));
    report.removed.clear();
    report.removed_environments.clear();
    Ok(report)
}

fn plan(
    selected: &Report,
    slice: Slice,
    options: &DriftPlanOptions,
    dir: &WorkingDir,
    console: &Console,
) -> Result<Outcome> {
    let start = print::start_directory(&options.relative_to, selected, dir)?;
    let mut findings = plan_roots(selected, &options.planning, Purpose::Drift, dir, console)?;
    findings.sort_by(|a, b| a.name.cmp(&b.name));
    let needs_attention = findings
        .iter()
        .any(|finding| finding.verdict.needs_attention());

    let report = drift::Report {
        slice,
        findings,
        start,
    };
    console.print_verdict(|out| match options.format {
        ResultFormat::Text => text::write(out, &report),
        ResultFormat::Json => json::write(out, &report),
        ResultFormat::Markdown => markdown::write(out, &report),
    })?;
    if needs_attention {
        Ok(Outcome::Flagged)
    } else {
        Ok(Outcome::Fine)
    }
}
