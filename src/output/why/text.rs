//! `why` for a person: a verdict, then a tree.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::explain::{Cause, Changed, Guess, Link, Standing, TreeNode, Why};
use crate::graph::Via;
use crate::output::text::{change_name, status_style};
use crate::plain::{line, visible};
use crate::repo::Site;
use crate::select::Status;

/// Deeper levels are numbered instead of indented, so that the output grows only as a chain does.
const MOST_INDENTS: usize = 20;

pub(crate) const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const CHANGE: Style = AnsiColor::Yellow.on_default();
const GUESS: Style = AnsiColor::Magenta.on_default();

pub(crate) fn write(out: &mut dyn Write, why: &Why) -> io::Result<()> {
    let moved = why
        .moved_from
        .as_ref()
        .map(|old| format!(", moved from {}", visible(&old.to_string())));
    write!(
        out,
        "{BOLD}{}{BOLD:#} is {}{}",
        line(&why.path.to_string()),
        standing(&why.standing),
        moved.unwrap_or_default()
    )?;
    if why.is_excluded {
        write!(out, ", but is excluded and so never listed")?;
    }
    writeln!(
        out,
        "{}",
        match why.standing {
            Standing::Present(Status::Unchanged) if why.nodes.is_empty() =>
                ". It depends only on its own files",
            Standing::Present(Status::Unchanged) => ". It depends on its own files, and:",
            Standing::Removed(None) =>
                ". Its resources stay until they are destroyed from the old commit",
            _ => "",
        }
    )?;
    tree(out, &rows(why))?;
    for passed in &why.passed_over {
        let cause = match passed.cause {
            Cause::Unread => "it counts only when read, and this root does not read it",
            Cause::Cosmetic => "only its comments or layout differ",
            Cause::Immaterial => "not in a way that this root can see",
        };
        writeln!(
            out,
            "{BOLD}note{BOLD:#}: {}, but {cause}",
            changed(&passed.change)
        )?;
    }
    for note in &why.notes {
        let place = note
            .file
            .clone()
            .zip(note.line)
            .map(|(file, line)| format!("{}: ", Site { file, line }));
        let text = format!("{}{}", place.unwrap_or_default(), note.message);
        writeln!(
            out,
            "{BOLD}note[{}]{BOLD:#}: {}",
            note.code.name(),
            visible(&text)
        )?;
    }
    Ok(())
}

/// Each line of the tree with its depth, from 0.
fn rows(why: &Why) -> Vec<(usize, String)> {
    let mut rows: Vec<(usize, String)> = why
        .changes
        .iter()
        .map(|change| (0, changed(change)))
        .collect();
    let mut depths: Vec<usize> = Vec::new();
    for node in &why.nodes {
        let depth = node
            .parent
            .and_then(|parent| depths.get(parent))
            .map_or(0, |depth| depth + 1);
        depths.push(depth);
        rows.extend(link_rows(depth, &node.link, &remark(node), &node.changes));
    }
    rows
}

fn remark(node: &TreeNode) -> String {
    let state = match &node.standing {
        Some(_) if node.has_state_moved => ", whose state has moved".to_owned(),
        Some(other) => format!(", which is {}", standing(other)),
        None => String::new(),
    };
    if node.same_as.is_some() {
        format!("{state}, shown above")
    } else {
        state
    }
}

/// A link, and beneath it the changes that it sees. A change to its very target goes on the same line.
pub(crate) fn link_rows(
    depth: usize,
    link: &Link,
    remark: &str,
    changes: &[Changed],
) -> Vec<(usize, String)> {
    let (itself, others): (Vec<_>, Vec<_>) = changes
        .iter()
        .partition(|change| change.file.as_str() == link.target);
    let itself = itself
        .first()
        .map(|change| format!(", {CHANGE}{}{CHANGE:#}", change_name(change.kind)));
    let guess = link
        .guess
        .map(|guess| format!("  {GUESS}[guess: {}]{GUESS:#}", explained(guess, link.via)));
    let what = match link.via {
        Via::Limit => "may use any file".to_owned(),
        via => format!("{} {}", verb(via), visible(&link.target)),
    };
    let (itself, guess) = (itself.unwrap_or_default(), guess.unwrap_or_default());
    let first = (
        depth,
        format!(
            "{what}{itself}{remark}{}{guess}",
            position(link.site.as_ref())
        ),
    );
    [first]
        .into_iter()
        .chain(
            others
                .into_iter()
                .map(|change| (depth + 1, changed(change))),
        )
        .collect()
}

pub(crate) fn position(site: Option<&Site>) -> String {
    format!(
        "  {DIM}({}){DIM:#}",
        site.map_or("--watch".to_owned(), |site| visible(&site.to_string())
            .into_owned())
    )
}

pub(crate) fn changed(change: &Changed) -> String {
    format!(
        "{} is {CHANGE}{}{CHANGE:#}",
        visible(change.file.as_str()),
        change_name(change.kind)
    )
}

pub(crate) fn standing(standing: &Standing) -> String {
    let (style, text) = match standing {
        Standing::Present(status) => (status_style(*status), status.name().to_owned()),
        Standing::Removed(None) => (AnsiColor::Red.on_default(), "removed".to_owned()),
        Standing::Removed(Some(new)) => (
            AnsiColor::Red.on_default(),
            format!("moved to {}", visible(&new.to_string())),
        ),
    };
    format!("{style}{text}{style:#}")
}

pub(crate) fn verb(via: Via) -> &'static str {
    match via {
        Via::Own => "owns",
        Via::Module => "calls",
        Via::Source => "runs",
        Via::Include => "includes",
        Via::Read | Via::Limit => "reads",
        Via::Search => "searches for",
        Via::Archive => "archives",
        Via::Argument => "names",
        Via::VarFile => "takes variables from",
        Via::Hook => "runs a command with",
        Via::Symlink => "links to",
        Via::Unit => "generates from",
        Via::Component => "has the component",
        Via::Watch => "watches",
        Via::Variable => "declares a variable set in",
        Via::Dependency | Via::Depends => "depends on",
        Via::RemoteState => "reads the state of",
        Via::NeededBy => "is needed by",
    }
}

fn explained(guess: Guess, via: Via) -> &'static str {
    match guess {
        Guess::Wildcard if via == Via::RemoteState => "a part of the state's address is unknown",
        Guess::Wildcard => "a part of the path is unknown",
        Guess::LooseFile => "no root owns or reads this variable file",
        Guess::Limit => "analysis passed a limit here",
    }
}

/// Draws rows, each of which is at most one level deeper than the one before.
pub(crate) fn tree(out: &mut dyn Write, rows: &[(usize, String)]) -> io::Result<()> {
    let (mut has_later_sibling, mut later) = (vec![false; rows.len()], Vec::new());
    for ((depth, _), has_one) in rows.iter().zip(&mut has_later_sibling).rev() {
        later.resize(depth + 1, false);
        *has_one = std::mem::replace(&mut later[*depth], true);
    }
    let mut margins: Vec<&str> = Vec::new();
    for ((depth, text), has_one) in rows.iter().zip(has_later_sibling) {
        margins.truncate(*depth);
        let margin: String = margins.iter().take(MOST_INDENTS).copied().collect();
        let level = if *depth > MOST_INDENTS {
            format!("[level {}] ", depth + 1)
        } else {
            String::new()
        };
        writeln!(
            out,
            "{DIM}{margin}{} {level}{DIM:#}{text}",
            if has_one { "├─" } else { "└─" }
        )?;
        margins.push(if has_one { "│  " } else { "   " });
    }
    Ok(())
}
