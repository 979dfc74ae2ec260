//! The table of root, result and time that ends `run` and `drift`.

use std::io::{self, Write};
use std::time::Duration;

use anstyle::{AnsiColor, Style};

use super::text::root_column_width;
use crate::plain::{line, visible};
use crate::run::{Outcome, Task};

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
        let (result, style, time, remark) = match outcome {
            Outcome::Succeeded(time) => ("ok", GOOD, Some(*time), String::new()),
            Outcome::Failed { how, time } => ("failed", BAD, Some(*time), how.clone()),
            Outcome::Interrupted { how, time } => {
                ("interrupted", DOUBTFUL, Some(*time), how.clone())
            }
            Outcome::Skipped { needs } => ("skipped", IDLE, None, format!("needs {needs}")),
            Outcome::NotStarted => ("not started", IDLE, None, String::new()),
        };
        rows.push(Row {
            root: task.root.to_string(),
            result,
            style,
            time,
            remark,
            details: Vec::new(),
        });
    }
    table(out, &rows)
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
