//! Draws indented rows with the lines of a tree.

use std::io::{self, Write};

use anstyle::Style;

/// Deeper levels are numbered instead of indented, so that the output grows only as a chain does.
const MOST_INDENTS: usize = 20;

pub(super) struct Row {
    /// From 0, and at most one more than that of the row before.
    depth: usize,
    text: String,
}

impl Row {
    pub(super) fn new(depth: usize, text: String) -> Self {
        Self { depth, text }
    }
}

pub(super) fn write(out: &mut dyn Write, rows: &[Row]) -> io::Result<()> {
    let dim = Style::new().dimmed();
    // What each ancestor of the row adds to its left: a line if that has a sibling still to come.
    let mut margins: Vec<&str> = Vec::new();
    for (row, has_later_sibling) in rows.iter().zip(later_siblings(rows)) {
        margins.truncate(row.depth);
        let margin: String = margins.iter().take(MOST_INDENTS).copied().collect();
        let branch = if has_later_sibling {
            "├─"
        } else {
            "└─"
        };
        write!(out, "{dim}{margin}{branch} ")?;
        if row.depth > MOST_INDENTS {
            write!(out, "[level {}] ", row.depth + 1)?;
        }
        writeln!(out, "{dim:#}{}", row.text)?;
        margins.push(if has_later_sibling { "│  " } else { "   " });
    }
    Ok(())
}

/// For each row, whether a later row has the same parent.
fn later_siblings(rows: &[Row]) -> Vec<bool> {
    let mut answers = Vec::with_capacity(rows.len());
    // Going upwards: for each depth, whether a row has been seen there since the last shallower row.
    let mut seen_at_depth = Vec::new();
    for row in rows.iter().rev() {
        seen_at_depth.resize(row.depth + 1, false);
        answers.push(seen_at_depth[row.depth]);
        seen_at_depth[row.depth] = true;
    }
    answers.reverse();
    answers
}
