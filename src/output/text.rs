//! `text`: one path a line, or a table for a person.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::graph::{DeploymentName, Via};
use crate::plain::{line, visible};
use crate::repo::{ChangeKind, RepoPath};
use crate::select::{Entries, ListedRoot, Reason, Report, Status};

pub(crate) fn paths(
    out: &mut dyn Write,
    report: &Report,
    start: &RepoPath,
    ends_with_nul: bool,
) -> io::Result<()> {
    for root in &report.roots {
        let name = root.root.name();
        if ends_with_nul {
            write!(out, "{}", root.path().relative_to(start))?;
            if report.entries == Entries::Environments {
                write!(out, "\t{}", name.environment_or_default())?;
            }
            write!(out, "\0")?;
        } else {
            writeln!(out, "{}", entry_line(&name, report.entries, start))?;
        }
    }
    Ok(())
}

/// `PATH`, or for [`Entries::Environments`] `PATH`, a tab and `NAME`.
pub(crate) fn entry_line(name: &DeploymentName, entries: Entries, start: &RepoPath) -> String {
    let path = name.dir().relative_to(start);
    match entries {
        Entries::Roots => line(&path).into_owned(),
        Entries::Environments => {
            format!(
                "{}\t{}",
                line(&path),
                visible(name.environment_or_default())
            )
        }
    }
}

pub(crate) fn table(out: &mut dyn Write, report: &Report, start: &RepoPath) -> io::Result<()> {
    if report.roots.is_empty() {
        return Ok(());
    }
    let mut rows = Vec::new();
    for root in &report.roots {
        rows.extend(rows_of(root, start));
    }
    let width = root_column_width(rows.iter().map(|row| &row.label));
    let bold = Style::new().bold();
    let dim = Style::new().dimmed();
    writeln!(
        out,
        "{bold}WAVE  {:width$}  STATUS      REASON{bold:#}",
        "ROOT"
    )?;
    for row in rows {
        let Row {
            wave,
            label,
            status,
            reason,
        } = row;
        let color = status_style(status);
        writeln!(
            out,
            "{dim}{wave:<4}{dim:#}  {label:width$}  {color}{:10}{color:#}  {}",
            status.name(),
            visible(&reason)
        )?;
    }
    Ok(())
}

struct Row {
    wave: String,
    label: String,
    status: Status,
    reason: String,
}

/// The row of `root`, and beneath it one for each listed environment or unit, with its reason if that is another.
fn rows_of(root: &ListedRoot, start: &RepoPath) -> Vec<Row> {
    let reason_of = |listed| first_reason(listed, describe).unwrap_or_default();
    let mut rows = vec![Row {
        wave: root.wave.to_string(),
        label: visible(&root.root.name().relative_to(start)).into_owned(),
        status: root.status,
        reason: reason_of(root),
    }];
    for part in root.parts() {
        let mut reason = reason_of(part);
        if reason == rows[0].reason {
            reason.clear();
        }
        let name = match part.root.unit_dir() {
            Some(dir) => dir.relative_to(root.path()),
            None => format!(":{}", part.root.name().environment_or_default()),
        };
        rows.push(Row {
            // They have waves of their own, which would not compare with those of roots.
            wave: String::new(),
            label: format!("  {}", visible(&name)),
            status: part.status,
            reason,
        });
    }
    rows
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
    let mut target = match &first.unit {
        Some(unit) => unit.to_string(),
        None => first.target.to_string(),
    };
    if let Some(environment) = &first.environment {
        target += &format!(":{environment}");
    }
    if reason.via.iter().skip(1).any(|step| step.is_guess) {
        target += ", which a guess links to the change";
    }
    match first.via {
        Via::Dependency | Via::Depends => format!("depends on {target}"),
        Via::RemoteState if first.is_guess => format!("is guessed to read the state of {target}"),
        Via::RemoteState => format!("reads the state of {target}"),
        Via::NeededBy if first.is_guess => format!("is guessed to be needed by {target}"),
        Via::NeededBy => format!("needed by {target}"),
        Via::Backend => format!("{change}, which holds backend settings"),
        Via::Environment => format!("{change}, which defines its environment"),
        Via::WantedBy => format!("wanted by {target}"),
        Via::Manifest => format!("{change}, from which Atmos may give it values"),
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
