//! The table of root, result and time that ends `run` and `drift`.

use std::io::{self, Write};
use std::time::Duration;

use anstyle::{AnsiColor, Style};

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
    let row = |(task, outcome): (&Task, &Outcome)| {
        let (result, style, time, remark) = match outcome {
            Outcome::Succeeded(time) => ("ok", GOOD, Some(*time), String::new()),
            Outcome::Failed { how, time } => ("failed", BAD, Some(*time), how.clone()),
            Outcome::Interrupted { how, time } => {
                ("interrupted", DOUBTFUL, Some(*time), how.clone())
            }
            Outcome::Skipped { needs } => ("skipped", IDLE, None, format!("needs {needs}")),
            Outcome::NotStarted => ("not started", IDLE, None, String::new()),
        };
        Row {
            root: task.root.to_string(),
            result,
            style,
            time,
            remark,
            details: Vec::new(),
        }
    };
    table(
        out,
        &tasks.iter().zip(outcomes).map(row).collect::<Vec<_>>(),
    )
}

pub(super) fn table(out: &mut dyn Write, rows: &[Row]) -> io::Result<()> {
    let root_width = rows
        .iter()
        .map(|row| line(&row.root).chars().count())
        .max()
        .unwrap_or(0)
        .clamp(4, 72);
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
    for Row {
        root,
        result,
        style,
        time,
        remark,
        details,
    } in rows
    {
        let (padding, time) = (
            result_width - result.len(),
            time.map(brief).unwrap_or_default(),
        );
        let rest = format!("{:padding$}  {time:>7}  {}", "", visible(remark));
        writeln!(
            out,
            "{:root_width$}  {style}{result}{style:#}{}",
            line(root),
            rest.trim_end()
        )?;
        details
            .iter()
            .try_for_each(|detail| writeln!(out, "  - {}", visible(detail)))?;
    }
    Ok(())
}

fn brief(time: Duration) -> String {
    match time.as_secs() {
        0..60 => format!("{:.1}s", time.as_secs_f64()),
        seconds => format!("{}m{:02}s", seconds / 60, seconds % 60),
    }
}
