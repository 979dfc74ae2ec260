//! The table of root, result and time that ends `run`, `plan` and `drift`, and what else `run` prints.

use std::io::{self, Write};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use super::text::{entry_line, root_column_width};
use crate::plain::{line, visible};
use crate::repo::RepoPath;
use crate::run::{Outcome, Task};
use crate::select::Entries;

pub(super) const GOOD: Style = AnsiColor::Green.on_default();
pub(super) const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
pub(super) const BAD: Style = AnsiColor::Red.on_default();
pub(super) const IDLE: Style = Style::new().dimmed();

pub(super) struct Row {
    pub(super) root: String,
    pub(super) result: &'static str,
    pub(super) style: Style,
    pub(super) time: Option<Duration>,
    pub(super) remark: String,
    /// Lines to set beneath the row.
    pub(super) details: Vec<String>,
}

pub(crate) fn of_run(out: &mut dyn Write, tasks: &[Task], outcomes: &[Outcome]) -> io::Result<()> {
    let mut rows = Vec::new();
    for (task, outcome) in tasks.iter().zip(outcomes) {
        let style = match outcome {
            Outcome::Succeeded(_) => GOOD,
            Outcome::Failed(_) => BAD,
            Outcome::Interrupted(_) => DOUBTFUL,
            Outcome::Skipped { .. } | Outcome::NotStarted => IDLE,
        };
        rows.push(Row {
            root: task.name.to_string(),
            result: outcome.name(),
            style,
            time: outcome.exit().map(|exit| exit.time),
            remark: outcome.remark().unwrap_or_default(),
            details: Vec::new(),
        });
    }
    table(out, &rows)
}

#[derive(Serialize)]
struct JsonRun<'a> {
    schema: u32,
    roots: Vec<JsonRoot<'a>>,
}

#[derive(Serialize)]
struct JsonRoot<'a> {
    path: String,
    environment: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<&'a str>,
    result: &'static str,
    exit_code: Option<i32>,
    reason: Option<String>,
    seconds: Option<f64>,
}

pub(crate) fn of_run_as_json(
    out: &mut dyn Write,
    tasks: &[Task],
    outcomes: &[Outcome],
) -> io::Result<()> {
    let mut roots = Vec::new();
    for (task, outcome) in tasks.iter().zip(outcomes) {
        roots.push(JsonRoot {
            path: task.name.root.to_string(),
            environment: task.name.environment.as_deref(),
            unit: task.name.unit.as_ref().map(RepoPath::as_str),
            result: outcome.name(),
            exit_code: outcome.exit().and_then(|exit| exit.code),
            reason: outcome.remark(),
            seconds: outcome.exit().map(|exit| seconds(exit.time)),
        });
    }
    super::json::write(out, &JsonRun { schema: 1, roots })
}

/// A line for each task, as `list` prints them.
pub(crate) fn order_of_run(
    out: &mut dyn Write,
    tasks: &[Task],
    entries: Entries,
    start: &RepoPath,
) -> io::Result<()> {
    for task in tasks {
        writeln!(out, "{}", entry_line(&task.name, entries, start))?;
    }
    Ok(())
}

/// To a tenth of a second.
pub(super) fn seconds(time: Duration) -> f64 {
    (time.as_secs_f64() * 10.0).round() / 10.0
}

pub(super) fn table(out: &mut dyn Write, rows: &[Row]) -> io::Result<()> {
    let root_width = root_column_width(rows.iter().map(|row| line(&row.root)));
    let result_width = rows
        .iter()
        .map(|row| row.result.len())
        .fold("RESULT".len(), usize::max);
    let bold = Style::new().bold();
    writeln!(
        out,
        "{bold}{:root_width$}  {:result_width$}  {:>7}{bold:#}",
        "ROOT", "RESULT", "TIME"
    )?;
    for row in rows {
        let Row { result, style, .. } = row;
        write!(
            out,
            "{:root_width$}  {style}{result}{style:#}",
            line(&row.root)
        )?;

        // The padding stands outside the style, so that it can be trimmed when nothing follows.
        let padding = " ".repeat(result_width - result.len());
        let time = row.time.map(brief).unwrap_or_default();
        let rest = format!("{padding}  {time:>7}  {}", visible(&row.remark));
        writeln!(out, "{}", rest.trim_end())?;
        for detail in &row.details {
            writeln!(out, "  - {}", visible(detail))?;
        }
    }
    Ok(())
}

/// Such as `4.2s` or `3m07s`.
fn brief(time: Duration) -> String {
    match time.as_secs() {
        0..60 => format!("{:.1}s", time.as_secs_f64()),
        seconds => format!("{}m{:02}s", seconds / 60, seconds % 60),
    }
}
