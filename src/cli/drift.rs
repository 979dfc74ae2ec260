//! `tfaffected drift`.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail, ensure};
use clap::Args;

use super::Outcome;
use super::args::{RangeArgs, RuleArgs, at_least_one};
use super::console::{Console, is_closed_pipe};
use super::place::Place;
use super::print::{self, Format, PrintArgs};
use super::range::Need;
use super::session::{Session, heed_warnings};
use crate::output::drift::{self, json, markdown, text};
use crate::run::drift::{Check, Slice, Tool, plan_each};
use crate::select::{Report, Selection, Status};

const FORMAT_HELP: &str =
    "How to print each root's verdict: text, json or markdown. With --list, any format of `list`";

#[derive(Args)]
#[command(mut_arg("base", |arg| arg.help("Leave out the roots that the change since REV affects")))]
#[command(mut_arg("format", |arg| arg.help(FORMAT_HELP).hide_possible_values(true)))]
pub(super) struct DriftArgs {
    /// Plan only the roots under these directories [default: the current directory]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Divide the roots into N slices, by a stable hash of their paths
    #[arg(long, value_name = "N", default_value = "1", value_parser = at_least_one::<NonZeroU32>)]
    slices: NonZeroU32,
    /// Plan slice K, from 1 [default: by the UTC date]
    #[arg(long, value_name = "K", value_parser = at_least_one::<NonZeroU32>)]
    slice: Option<NonZeroU32>,
    /// Plan every root with this program [default: chosen for each root]
    #[arg(long, value_name = "NAME", value_enum)]
    tool: Option<Tool>,
    /// The time limit for each root, such as 90s or 1h
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = time_limit)]
    timeout: Duration,
    /// Plan up to N roots at once
    #[arg(short, long, value_name = "N", default_value = "1", value_parser = at_least_one::<NonZeroUsize>)]
    jobs: NonZeroUsize,
    /// Print the slice as `list` would, and plan nothing
    #[arg(long)]
    list: bool,
    /// Exit 2 on any warning
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    range: RangeArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    pub(super) print: PrintArgs,
}

fn time_limit(text: &str) -> Result<Duration> {
    let limit = humantime::parse_duration(text)?;
    ensure!(!limit.is_zero(), "no plan can finish in no time");
    Ok(limit)
}

pub(super) fn run(args: &DriftArgs, place: &Place, console: &Console) -> Result<Outcome> {
    let slice = match args.slice {
        Some(number) => Slice::new(number, args.slices)?,
        None => Slice::of_day(SystemTime::now(), args.slices),
    };
    if args.list {
        let how = PrintArgs {
            is_for_plans: true,
            ..args.print.clone()
        };
        print::report(
            unaffected(slice, args, place)?,
            &how,
            args.strict,
            place,
            console,
        )?;
        return Ok(Outcome::Fine);
    }
    ensure!(
        args.print.shards.is_none() && !args.print.github_output,
        "--shards and --github-output need --list"
    );
    let write = match args.print.format {
        Format::Text => text::write,
        Format::Json => json::write,
        Format::Markdown => markdown::write,
        _ => bail!(
            "a drift report is `text`, `json` or `markdown`. Add `--list` to print the roots in this format"
        ),
    };
    let selected = unaffected(slice, args, place)?;
    heed_warnings(&selected, args.strict, console)?;
    let start = args.print.start(place, &selected)?;

    let mut checks: Vec<Check> = selected
        .roots
        .iter()
        .map(|listed| Check::new(&listed.root, &place.top, args.tool))
        .collect();
    checks.sort_by(|a, b| a.root().cmp(b.root()));
    let findings = plan_each(&checks, args.jobs, args.timeout, console.is_quiet)?;
    let is_flagged = findings
        .iter()
        .any(|finding| finding.verdict.needs_attention());
    match console.print_styled(|out| {
        write(
            out,
            &drift::Report {
                slice,
                findings,
                start,
            },
        )
    }) {
        // A reader that leaves early must not turn drift into success.
        Err(error) if !is_closed_pipe(&error) => Err(error),
        _ => Ok(if is_flagged {
            Outcome::Flagged
        } else {
            Outcome::Fine
        }),
    }
}

/// The slice's roots, less those that a named change affects.
fn unaffected(slice: Slice, args: &DriftArgs, place: &Place) -> Result<Report> {
    let session = Session::open(
        place,
        &args.paths,
        &args.range,
        &args.rules,
        Need::OnRequest,
    )?;
    let selection = Selection {
        all: Some(Status::Unchanged),
        ..session.selection()
    };
    let mut report = session.report(&session.compare(), &selection);
    report
        .roots
        .retain(|listed| listed.status == Status::Unchanged && slice.holds(listed.path()));
    report.removed.clear();
    Ok(report)
}
