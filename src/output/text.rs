//! `text`: one path a line, or a table for a person.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::graph::Via;
use crate::plain::{line, visible};
use crate::repo::{ChangeKind, RepoPath};
use crate::select::{ListedRoot, Reason, Report, Status};

pub(crate) fn paths(
    out: &mut dyn Write,
    report: &Report,
    start: &RepoPath,
    ends_with_nul: bool,
) -> io::Result<()> {
    for root in &report.roots {
        let path = root.path().relative_to(start);
        if ends_with_nul {
            write!(out, "{path}\0")?;
        } else {
            writeln!(out, "{}", line(&path))?;
        }
    }
    Ok(())
}

pub(crate) fn table(out: &mut dyn Write, report: &Report, start: &RepoPath) -> io::Result<()> {
    if report.roots.is_empty() {
        return Ok(());
    }
    let paths: Vec<String> = report
        .roots
        .iter()
        .map(|root| visible(&root.path().relative_to(start)).into_owned())
        .collect();
    let width = root_column_width(&paths);
    let bold = Style::new().bold();
    let dim = Style::new().dimmed();
    writeln!(
        out,
        "{bold}WAVE  {:width$}  STATUS      REASON{bold:#}",
        "ROOT"
    )?;
    for (root, path) in report.roots.iter().zip(&paths) {
        let color = status_style(root.status);
        let reason = first_reason(root, describe).unwrap_or_default();
        writeln!(
            out,
            "{dim}{:<4}{dim:#}  {path:width$}  {color}{:10}{color:#}  {}",
            root.wave,
            root.status.name(),
            visible(&reason)
        )?;
    }
    Ok(())
}

/// Fits `heading` and the longest of `cells`, unless that would push the other columns far away.
pub(super) fn column_width(
    heading: &str,
    cells: impl IntoIterator<Item = impl AsRef<str>>,
) -> usize {
    const WIDEST: usize = 72;
    let lengths = cells.into_iter().map(|cell| cell.as_ref().chars().count());
    lengths.max().unwrap_or(0).clamp(heading.len(), WIDEST)
}

pub(super) fn root_column_width(paths: impl IntoIterator<Item = impl AsRef<str>>) -> usize {
    column_width("ROOT", paths)
}

pub(crate) fn status_style(status: Status) -> Style {
    match status {
        Status::Added => AnsiColor::Green.on_default(),
        Status::Changed => AnsiColor::Yellow.on_default(),
        Status::Assumed => AnsiColor::Magenta.on_default(),
        Status::Dependent | Status::Dependency => AnsiColor::Cyan.on_default(),
        Status::Unchanged => Style::new().dimmed(),
    }
}

pub(crate) fn change_name(change: ChangeKind) -> &'static str {
    match change {
        ChangeKind::Added => "added",
        ChangeKind::Modified => "modified",
        ChangeKind::Deleted => "deleted",
    }
}

/// The root's first reason as `render` puts it, and how many others it has.
pub(super) fn first_reason(
    root: &ListedRoot,
    render: impl Fn(&Reason) -> String,
) -> Option<String> {
    let (first, others) = root.reasons.split_first()?;
    match others.len() + root.more_reasons {
        0 => Some(render(first)),
        more => Some(format!("{} (and {more} more)", render(first))),
    }
}

/// A reason in a few words, with paths from the top of the repository.
pub(crate) fn describe(reason: &Reason) -> String {
    let change = format!("{} {}", reason.file, change_name(reason.change));
    let Some(first) = reason.via.first() else {
        return change;
    };
    match first.via {
        Via::Dependency | Via::Depends => format!("depends on {}", first.target),
        Via::RemoteState if first.is_guess => {
            format!("is guessed to read the state of {}", first.target)
        }
        Via::Backend => format!("{change}, which holds backend settings"),
        Via::Environment => format!("{change}, which defines its environment"),
        Via::RemoteState => format!("reads the state of {}", first.target),
        Via::NeededBy => format!("needed by {}", first.target),
        Via::Watch => format!("{change}, which is watched"),
        Via::Variable => format!("{change}, which sets a variable that it declares"),
        Via::Unevaluated => format!("{change}, which a path that was not worked out may name"),
        Via::Version => format!("{change}, which pins the version of its tool"),
        Via::Limit => format!("{change}, and its analysis passed a limit"),
        _ if reason.via.iter().any(|step| step.target.has_unknown_part()) => {
            format!("{change}, which fits a path that is partly unknown")
        }
        _ => change,
    }
}
