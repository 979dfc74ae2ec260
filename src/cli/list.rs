//! `tfaffected list`.

use anyhow::Result;
use clap::Args;

use super::args::SelectArgs;
use super::console::Console;
use super::place::Place;
use super::print::{self, PrintArgs};
use super::{Outcome, session};

#[derive(Args)]
pub(super) struct ListArgs {
    #[command(flatten)]
    select: SelectArgs,
    #[command(flatten)]
    pub(super) print: PrintArgs,
    /// Exit 1 when any root is affected or removed
    #[arg(long)]
    exit_code: bool,
}

pub(super) fn run(args: &ListArgs, place: &Place, console: &Console) -> Result<Outcome> {
    let report = session::select(&args.select, place)?;
    let is_flagged = args.exit_code && report.has_effect();
    print::report(report, &args.print, args.select.strict, place, console)?;
    Ok(if is_flagged {
        Outcome::Flagged
    } else {
        Outcome::Fine
    })
}
