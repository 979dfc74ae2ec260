//! `text`: a table, with each plan's changes beneath it.

use std::io::{self, Write};
use std::time::Duration;

use super::results::{Name, Plan, Status};
use super::{Results, verb};
use crate::output::results::{BAD, DOUBTFUL, GOOD, IDLE, Row, table};

pub(crate) fn write(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    let mut rows: Vec<Row> = results.roots.iter().map(row).collect();
    rows.extend(results.removed.iter().map(removed_row));
    if !rows.is_empty() {
        table(out, &rows)?;
        writeln!(out)?;
    }
    writeln!(out, "{}", results.headline())
}

fn row(plan: &Plan) -> Row {
    let (result, style) = match plan.status {
        Status::Clean => ("clean", GOOD),
        Status::Changes if plan.losses() > 0 => ("DESTROYS", BAD),
        Status::Changes => ("changes", DOUBTFUL),
        Status::Failed => ("failed", BAD),
        Status::Skipped => ("skipped", IDLE),
    };
    let mut details = plan.errors.clone();
    for change in &plan.changes {
        details.push(format!("{} {}", verb(&change.action), change.address));
    }
    details.extend(plan.caveat(Name::to_string));
    Row {
        root: plan.name.to_string(),
        result,
        style,
        time: match plan.tool {
            Some(_) => Duration::try_from_secs_f64(plan.seconds).ok(),
            None => None,
        },
        remark: plan.reason.clone().unwrap_or_else(|| plan.tally()),
        details,
    }
}

fn removed_row(name: &Name) -> Row {
    Row {
        root: name.to_string(),
        result: "removed",
        style: BAD,
        time: None,
        remark: "its resources stay until they are destroyed".to_owned(),
        details: Vec::new(),
    }
}
