//! The roots that `list`, `run` and `plan` take: from a range, from a push, or from the record of applies.

use anyhow::Result;

use super::applies::Applies;
use super::console::Console;
use super::options::SelectOptions;
use super::pre_push;
use super::range::Range;
use super::session::Session;
use super::working_dir::WorkingDir;
use crate::select::Report;

/// A push that moves several refs gives the union of their reports.
pub(super) fn report(
    options: &SelectOptions,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<Report> {
    if options.is_since_applied {
        let mut applies = Applies::open(&options.session, dir, console)?;
        applies.check_order(options.on_rollback, dir.git()?, console)?;
        return Ok(applies.outstanding(dir.git()?, console)?.report);
    }

    let mut reports = Vec::new();
    for range in ranges(options, dir, console)? {
        let session = Session::of_range(range, &options.session, dir, console)?;
        reports.push(session.report(&*session.compare()?));
    }
    let report = reports.into_iter().reduce(Report::unite);
    Ok(chosen_wave(report.unwrap_or_default(), options, console))
}

pub(super) fn chosen_wave(report: Report, options: &SelectOptions, console: &Console) -> Report {
    let Some(wave) = options.wave else {
        return report;
    };
    let last = report.in_entries().last_wave();
    console.note(&match last {
        0 => format!("wave {wave} is empty, since no root is listed"),
        _ if wave.get() > last => format!("wave {wave} is empty, since the last is wave {last}"),
        _ => format!("this is wave {wave} of {last}"),
    });
    report.only_wave(wave.get())
}

fn ranges(options: &SelectOptions, dir: &mut WorkingDir, console: &Console) -> Result<Vec<Range>> {
    let range_options = &options.session.range;
    if let Some(push) = &options.pre_push
        && let Some(ranges) = pre_push::ranges(push, range_options, dir.git()?, console)?
    {
        return Ok(ranges);
    }
    Ok(vec![Range::open(range_options, dir, console)?])
}
