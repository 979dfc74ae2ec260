//! `tfaffected list`.

use anyhow::Result;

use super::console::Console;
use super::formats::ListFormat;
use super::options::{Entries, ListOptions};
use super::outcome::Outcome;
use super::working_dir::WorkingDir;
use super::{print, session};

pub(super) fn run(
    options: &ListOptions,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<Outcome> {
    let mut report = session::select(&options.select, dir, console)?;
    let nests_environments = matches!(
        options.print.format,
        ListFormat::Json | ListFormat::Markdown
    );
    if options.select.entries == Entries::Environments && !nests_environments {
        report = report.by_environment();
    }
    let outcome = if options.flags_any_effect && report.has_effect() {
        Outcome::Flagged
    } else {
        Outcome::Fine
    };
    let on_warning = options.select.on_warning;
    print::report(report, &options.print, on_warning, dir, console)?;
    Ok(outcome)
}
