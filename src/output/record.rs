//! The record of applies, for a person.

use std::io::{self, Write};

use super::text::root_column_width;
use crate::plain::{line, visible};
use crate::record::{Entry, Record};
use crate::repo::RepoPath;

pub(crate) fn table(out: &mut dyn Write, record: &Record, start: &RepoPath) -> io::Result<()> {
    let names: Vec<String> = record
        .entries
        .keys()
        .map(|name| line(&name.relative_to(start)).into_owned())
        .collect();
    let width = root_column_width(&names);
    writeln!(out, "{:width$}  APPLIED     SINCE THEN", "ROOT")?;
    for (name, entry) in names.iter().zip(record.entries.values()) {
        let applied = match &entry.applied {
            Some(applied) => format!("{:.10}", applied.commit),
            None => "never".to_owned(),
        };
        let row = format!(
            "{name:width$}  {applied:10}  {}",
            visible(&since_then(entry, start))
        );
        writeln!(out, "{}", row.trim_end())?;
    }
    Ok(())
}

fn since_then(entry: &Entry, start: &RepoPath) -> String {
    if let Some(new) = &entry.moved_to {
        format!("moved to {}", new.relative_to(start))
    } else if let Some(commit) = entry.attempt {
        format!("an attempt at {commit:.10} has not finished")
    } else if entry.is_pending {
        "pending".to_owned()
    } else {
        String::new()
    }
}
