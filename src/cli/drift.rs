//! `tfaffected drift`.

use anyhow::Result;

use super::console::{Console, is_closed_pipe};
use super::options::{DriftAction, DriftFormat, DriftOptions, Entries, PlanOptions};
use super::outcome::Outcome;
use super::session::Session;
use super::working_dir::WorkingDir;
use super::{print, safeguards};
use crate::output::drift::{self, json, markdown, text};
use crate::run::drift::{Check, Slice, plan_each};
use crate::select::{Report, Status};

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
    if options.entries == Entries::Environments {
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
    options: &PlanOptions,
    dir: &WorkingDir,
    console: &Console,
) -> Result<Outcome> {
    let start = print::start_directory(&options.relative_to, selected, dir)?;
    let mut checks: Vec<Check> = selected
        .roots
        .iter()
        .map(|listed| Check::new(&listed.root, &selected.deployments, &dir.top, options.tool))
        .collect();
    checks.sort_by(|a, b| a.name().cmp(b.name()));
    let findings = plan_each(&checks, options.jobs, options.timeout, console.is_quiet())?;
    let needs_attention = findings
        .iter()
        .any(|finding| finding.verdict.needs_attention());

    let report = drift::Report {
        slice,
        findings,
        start,
    };
    let printed = console.print_styled(|out| match options.format {
        DriftFormat::Text => text::write(out, &report),
        DriftFormat::Json => json::write(out, &report),
        DriftFormat::Markdown => markdown::write(out, &report),
    });
    // A reader that leaves early must not turn drift into success.
    if let Err(error) = printed
        && !is_closed_pipe(&error)
    {
        return Err(error);
    }
    if needs_attention {
        Ok(Outcome::Flagged)
    } else {
        Ok(Outcome::Fine)
    }
}
