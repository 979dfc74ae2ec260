//! `tfaffected why`.

use std::path::PathBuf;
use std::slice;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::Outcome;
use super::args::{RangeArgs, RuleArgs};
use super::console::Console;
use super::place::Place;
use super::range::Need;
use super::session::Session;
use crate::explain::{Findings, Why};
use crate::output::{json, why};
use crate::select::{Dependents, Selection};

#[derive(Args)]
pub(super) struct WhyArgs {
    /// The root's directory
    #[arg(value_name = "ROOT")]
    root: PathBuf,
    /// How to print the chains
    #[arg(short, long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    range: RangeArgs,
    #[command(flatten)]
    rules: RuleArgs,
    /// How far to follow dependencies
    #[arg(long, value_name = "WHICH", value_enum, default_value_t)]
    dependents: Dependents,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// A tree
    #[default]
    Text,
    /// The tree's steps, each naming its parent
    Json,
}

pub(super) fn run(args: &WhyArgs, place: &Place, console: &Console) -> Result<Outcome> {
    let typed = place.repo_path(&args.root)?;
    let session = Session::open(
        place,
        slice::from_ref(&place.top),
        &args.range,
        &args.rules,
        Need::Required,
    )?;
    // A commit that is not checked out has links of its own.
    let path = session.range.head.resolve(&typed).path.unwrap_or(typed);
    let comparison = session.compare();
    let answer = Why::new(
        &Findings::new(&comparison, args.dependents),
        &path,
        &place.here(),
    )?;
    let selection = Selection {
        paths: vec![path],
        dependents: args.dependents,
        ..Selection::default()
    };
    let mut report = session.report(&comparison, &selection);
    report.add_warnings(answer.warnings.iter().cloned());
    console.warn(&report.warnings);
    match args.format {
        Format::Text => console.print_styled(|out| why::text::write(out, &answer))?,
        Format::Json => {
            console.print(|out| json::write(out, &why::json::Why::new(&answer, &report)))?
        }
    }
    Ok(Outcome::Fine)
}
