//! `text`: a line for each commit, the sum, and the files that stand out.

use std::io::{self, Write};

use anstyle::Style;

use super::{Answer, Report};
use crate::output::words::count;
use crate::plain::visible;

const HEADING: Style = Style::new().bold();

/// How many files each of the two lists shows.
const MOST_FILES: usize = 10;

pub(crate) fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    write_commits(out, report)?;
    write_sum(out, report)?;
    write_selecting_files(out, report)?;
    write_unmatched_files(out, report)
}

fn write_commits(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    writeln!(
        out,
        "{HEADING}COMMIT         ALL  DEFAULT  PRECISE  SUBJECT{HEADING:#}"
    )?;
    for replayed in &report.commits {
        let [all, default, precise] = match &replayed.answer {
            Answer::Counted { plans, .. } => {
                [plans.all, plans.default, plans.precise].map(|number| number.to_string())
            }
            Answer::Failed(_) => ["-"; 3].map(str::to_owned),
        };
        let id = replayed.commit.id;
        let subject = visible(&replayed.commit.subject);
        writeln!(
            out,
            "{id:.10}  {all:>6}  {default:>7}  {precise:>7}  {subject}"
        )?;
    }
    Ok(())
}

fn write_sum(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let plans = report.sum.plans;
    let commits = count(report.counted_commits(), "commit");
    writeln!(out, "\n{HEADING}Plans for {commits}{HEADING:#}")?;
    writeln!(out, "{:>7}  if everything is planned", plans.all)?;
    for (number, way) in [
        (plans.default, "with the default answer"),
        (plans.precise, "with --precise"),
    ] {
        if plans.all == 0 {
            writeln!(out, "{number:>7}  {way}")?;
        } else {
            let percent = 100.0 * number as f64 / plans.all as f64;
            writeln!(out, "{number:>7}  {way} ({percent:.1}%)")?;
        }
    }
    Ok(())
}

fn write_selecting_files(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let files = report.selecting_files();
    if files.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n{HEADING}Files that select the most{HEADING:#}")?;
    writeln!(out, "DEFAULT  PRECISE  ROOTS  COMMITS  FILE")?;
    for (path, tally) in files.iter().take(MOST_FILES) {
        writeln!(
            out,
            "{:>7}  {:>7}  {:>5}  {:>7}  {}",
            tally.default_plans,
            tally.precise_plans,
            tally.roots.len(),
            tally.changes,
            visible(path.as_str())
        )?;
    }
    write_rest(out, files.len())
}

fn write_unmatched_files(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let files = report.unmatched_files();
    if files.is_empty() {
        return writeln!(out, "\nEvery changed file reached a root.");
    }
    writeln!(
        out,
        "\n{HEADING}Changed files that reached no root{HEADING:#}"
    )?;
    writeln!(out, "COMMITS  FILE")?;
    for (path, commits) in files.iter().take(MOST_FILES) {
        writeln!(out, "{commits:>7}  {}", visible(path.as_str()))?;
    }
    write_rest(out, files.len())
}

fn write_rest(out: &mut dyn Write, files: usize) -> io::Result<()> {
    if files > MOST_FILES {
        writeln!(out, "and {} more in `--format json`", files - MOST_FILES)?;
    }
    Ok(())
}
