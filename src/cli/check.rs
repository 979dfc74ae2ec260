//! `tfaffected check`.

use anyhow::Result;

use super::console::Console;
use super::formats::CheckFormat;
use super::options::CheckOptions;
use super::outcome::Outcome;
use super::session::Session;
use super::working_dir::WorkingDir;
use crate::audit;
use crate::finding::Severity;
use crate::output::findings::{github, json, sarif, text};

pub(super) fn run(
    options: &CheckOptions,
    dir: &mut WorkingDir,
    console: &Console,
) -> Result<Outcome> {
    let session = Session::open(&options.session, dir, console)?;
    console.warn(&session.warnings_without_report());
    let analysis = &*session.analysis;
    let checkout = match session.range.head_id {
        // A commit has no untracked files.
        Some(_) => None,
        None => Some(dir.git()?.checkout()?),
    };
    let findings = audit::check(
        analysis,
        &session.selection,
        checkout.as_ref(),
        &options.allowed,
    );

    match options.format {
        CheckFormat::Text => {
            let excerpt = |site: &_| audit::excerpt(&analysis.store, site);
            console.print_verdict(|out| text::write(out, &findings, &dir.here(), excerpt))?;
            console.note(&text::tally(&findings));
        }
        CheckFormat::Json => console.print_verdict(|out| json::write(out, &findings))?,
        CheckFormat::Github => console.print_verdict(|out| github::write(out, &findings))?,
        CheckFormat::Sarif => console.print_verdict(|out| sarif::write(out, &findings))?,
    }
    let has_only_notes = findings
        .iter()
        .all(|finding| finding.fault.severity() == Severity::Note);
    if has_only_notes {
        Ok(Outcome::Fine)
    } else {
        Ok(Outcome::Flagged)
    }
}
