//! `tfaffected list`.

use anyhow::Result;

use super::console::{Console, allow_closed_pipe};
use super::options::ListOptions;
use super::outcome::Outcome;
use super::working_dir::WorkingDir;
use super::{print, select};

pub(super) fn run(
    options: &ListOptions,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<Outcome> {
    let report = select::report(&options.select, dir, console)?;
    let outcome = if options.flags_any_effect && report.in_entries().has_effect() {
        Outcome::Flagged
    } else {
        Outcome::Fine
    };
    let on_warning = options.select.on_warning;
    let printed = print::report(report, &options.print, on_warning, dir, console);
    allow_closed_pipe(printed)?;
    Ok(outcome)
}
