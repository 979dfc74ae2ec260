//! `tfaffected check`.

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::Outcome;
use super::args::RuleArgs;
use super::console::Console;
use super::place::Place;
use super::survey::SurveyArgs;
use crate::audit;
use crate::finding::{Fault, Severity};
use crate::output::findings::{github, json, sarif, text};

#[derive(Args)]
pub(super) struct CheckArgs {
    #[command(flatten)]
    survey: SurveyArgs,
    /// Directories that are never reported; repeatable
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Do not report this code; repeatable
    #[arg(long, value_name = "CODE", value_enum, value_delimiter = ',')]
    allow: Vec<Fault>,
    /// How to print the findings
    #[arg(short, long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// As a compiler shows them, with the source line and the fix
    #[default]
    Text,
    /// For programs
    Json,
    /// Workflow commands, which GitHub shows as annotations
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

pub(super) fn run(args: &CheckArgs, place: &Place, console: &Console) -> Result<Outcome> {
    let rules = RuleArgs {
        exclude: args.exclude.clone(),
        ..RuleArgs::default()
    };
    let session = args.survey.open(place, &rules, console, |store| {
        store.finds_workspaces = true
    })?;
    let analysis = &*session.analysis;
    // A commit has no untracked files.
    let checkout = session
        .range
        .head_id
        .is_none()
        .then(|| place.git()?.checkout())
        .transpose()?;
    let findings = audit::check(
        analysis,
        &session.selection(),
        checkout.as_ref(),
        &args.allow,
    );
    match args.format {
        Format::Text => {
            let excerpt = |site: &_| audit::excerpt(&analysis.store, site);
            console.print_styled(|out| text::write(out, &findings, &place.here(), excerpt))?;
            console.note(&text::tally(&findings));
        }
        Format::Json => console.print(|out| json::write(out, &findings))?,
        Format::Github => console.print(|out| github::write(out, &findings))?,
        Format::Sarif => console.print(|out| sarif::write(out, &findings))?,
    }
    let is_fine = findings
        .iter()
        .all(|finding| finding.fault.severity() == Severity::Note);
    Ok(if is_fine {
        Outcome::Fine
    } else {
        Outcome::Flagged
    })
}
