//! `tfaffected why`.

use anyhow::Result;

use super::console::Console;
use super::formats::WhyFormat;
use super::options::WhyOptions;
use super::outcome::Outcome;
use super::session::Session;
use super::working_dir::WorkingDir;
use crate::explain::{Impact, Why};
use crate::output::{json, why};
use crate::select::Entries;

pub(super) fn run(
    options: &WhyOptions,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<Outcome> {
    let typed = dir.repo_path(&options.root)?;
    let session = Session::open(&options.session, dir, console)?;
    // A commit that is not checked out has links of its own.
    let path = session.range.head.resolve(&typed).path.unwrap_or(typed);
    let comparison = session.compare()?;
    let environment = options.environment.as_deref();
    let entries = match environment {
        Some(_) => Entries::Environments,
        None => Entries::Roots,
    };
    let impact = Impact::new(&comparison, options.session.dependents, entries);
    let answer = Why::new(&impact, &path, environment, &dir.here())?;

    let mut report = session.report_under(&comparison, path);
    report.add_warnings(answer.warnings.iter().cloned());
    console.warn(&report.warnings);
    match options.format {
        WhyFormat::Text => console.print_styled(|out| why::text::write(out, &answer))?,
        WhyFormat::Json => {
            console.print(|out| json::write(out, &why::json::Why::new(&answer, &report)))?;
        }
    }
    Ok(Outcome::Fine)
}
