//! `why` for a person: a verdict, then a tree.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::explain::{Cause, Changed, Guess, Link, PreciseFinding, Standing, TreeNode, Why};
use crate::graph::Via;
use crate::output::precise;
use crate::output::text::{change_name, status_style};
use crate::output::tree::{self, Row};
use crate::plain::{line, visible};
use crate::repo::{RepoPath, Site};
use crate::select::Status;

pub(crate) const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const CHANGE: Style = AnsiColor::Yellow.on_default();
const GUESS: Style = AnsiColor::Magenta.on_default();

pub(crate) fn write(out: &mut dyn Write, why: &Why) -> io::Result<()> {
    write_verdict(out, why)?;
    tree::write(out, &rows(why))?;
    if why.name.environment.is_none() && !why.environments.is_empty() {
        let each = why.environments.iter().map(|one| {
            format!(
                "{} is {}",
                visible(&one.environment.name),
                standing(&one.standing)
            )
        });
        writeln!(
            out,
            "{BOLD}environments{BOLD:#}: {}",
            Vec::from_iter(each).join(", ")
        )?;
    }
    if !why.units.is_empty() {
        writeln!(out, "{BOLD}units{BOLD:#}:")?;
    }
    for unit in &why.units {
        let dir = visible(unit.dir.as_str());
        writeln!(out, "  {dir} is {}", standing(&unit.standing))?;
    }
    for finding in &why.findings {
        write_finding(out, finding)?;
    }
    let subject = match why.name.environment {
        Some(_) => "this environment",
        None => "this root",
    };
    for passed in &why.passed_over {
        let cause = match passed.cause {
            Cause::Unread => format!("it counts only when read, and {subject} does not read it"),
            Cause::Cosmetic => "only its comments or layout differ".to_owned(),
            Cause::Immaterial => format!("not in a way that {subject} can see"),
        };
        writeln!(
            out,
            "{BOLD}note{BOLD:#}: {}, but {cause}",
            changed(&passed.change)
        )?;
    }
    for note in &why.notes {
        let text = match (&note.file, note.line) {
            (Some(file), Some(line)) => format!("{file}:{line}: {}", note.message()),
            _ => note.message(),
        };
        writeln!(
            out,
            "{BOLD}note[{}]{BOLD:#}: {}",
            note.code.name(),
            visible(&text)
        )?;
    }
    Ok(())
}

fn write_finding(out: &mut dyn Write, finding: &PreciseFinding) -> io::Result<()> {
    let (heading, text) = precise::outcome(&finding.outcome);
    write!(out, "{BOLD}{heading}{BOLD:#}")?;
    let unit = finding.name.unit.as_ref().map(RepoPath::as_str);
    if let Some(part) = finding.name.environment.as_deref().or(unit) {
        write!(out, " in {}", visible(part))?;
    }
    writeln!(out, ": {}", visible(&text))?;
    for (index, waypoint) in finding.outcome.route().iter().enumerate() {
        let arrow = if index == 0 { " " } else { "→" };
        let position = waypoint.site.as_ref().map(|site| position(Some(site)));
        writeln!(
            out,
            "  {arrow} {}{}",
            visible(&waypoint.name),
            position.unwrap_or_default()
        )?;
    }
    Ok(())
}

fn write_verdict(out: &mut dyn Write, why: &Why) -> io::Result<()> {
    let path = why.name.to_string();
    write!(
        out,
        "{BOLD}{}{BOLD:#} is {}",
        line(&path),
        standing(&why.standing)
    )?;
    if let Some(old) = &why.moved_from {
        write!(out, ", moved from {}", visible(&old.to_string()))?;
    }
    if why.is_excluded {
        write!(out, ", but is excluded and so never listed")?;
    }
    let ending = match why.standing {
        Standing::Present(Status::Unchanged) if !why.findings.is_empty() => {
            ": its plan cannot differ"
        }
        Standing::Present(Status::Unchanged) if why.tree.nodes.is_empty() => {
            ". It depends only on its own files"
        }
        Standing::Present(Status::Unchanged) => ". It depends on its own files, and:",
        Standing::Removed(None) => {
            ". Its resources stay until they are destroyed from the old commit"
        }
        _ => "",
    };
    writeln!(out, "{ending}")
}

fn rows(why: &Why) -> Vec<Row> {
    let mut rows = Vec::new();
    for change in &why.tree.changes {
        rows.push(Row::new(0, changed(change)));
    }
    let mut depths: Vec<usize> = Vec::new();
    for node in &why.tree.nodes {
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
pub(in crate::output) fn link_rows(
    depth: usize,
    link: &Link,
    remark: &str,
    changes: &[Changed],
) -> Vec<Row> {
    let is_target = |change: &Changed| change.file.as_str() == link.target;
    let mut text = match link.via {
        Via::Limit | Via::Unevaluated if link.target == Link::ANY_FILE => {
            "may use any file".to_owned()
        }
        via => format!("{} {}", verb(via), visible(&link.target)),
    };
    if let Some(environment) = &link.environment {
        text += &format!(":{}", visible(environment));
    }
    if let Some(change) = changes.iter().find(|change| is_target(change)) {
        text += &format!(", {CHANGE}{}{CHANGE:#}", change_name(change.kind));
    }
    text += remark;
    text += &position(link.site.as_ref());
    if let Some(guess) = link.guess {
        text += &format!("  {GUESS}[guess: {}]{GUESS:#}", explained(guess, link.via));
    }

    let mut rows = vec![Row::new(depth, text)];
    for change in changes {
        if !is_target(change) {
            rows.push(Row::new(depth + 1, changed(change)));
        }
    }
    rows
}

/// Where a reference is written. Only `--watch` makes one that is in no file.
pub(crate) fn position(site: Option<&Site>) -> String {
    let location = match site {
        Some(site) => site.to_string(),
        None => "--watch".to_owned(),
    };
    format!("  {DIM}({}){DIM:#}", visible(&location))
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
        Via::Read => "reads",
        Via::Search => "searches for",
        Via::Archive => "archives",
        Via::Argument => "names",
        Via::VarFile => "takes variables from",
        Via::Backend => "takes backend settings from",
        Via::Environment => "has its environment defined by",
        Via::Hook => "runs a command with",
        Via::Symlink => "links to",
        Via::Unit => "generates from",
        Via::Component => "has the component",
        Via::Watch => "watches",
        Via::Variable => "declares a variable set in",
        Via::Limit | Via::Unevaluated => "may use",
        Via::Version => "takes a tool's version from",
        Via::Dependency | Via::Depends => "depends on",
        Via::RemoteState => "reads the state of",
        Via::Trigger => "is triggered by",
        Via::After => "runs after",
        Via::WantedBy => "is wanted by",
        Via::Manifest => "may take values from",
        Via::NeededBy => "is needed by",
    }
}

fn explained(guess: Guess, via: Via) -> &'static str {
    match guess {
        Guess::Wildcard if via == Via::RemoteState => "a part of the state's address is unknown",
        Guess::Wildcard => "a part of the path is unknown",
        Guess::StateKey => "no state address fits, and the key names this root's folder",
        Guess::LooseFile if via == Via::Backend => "no root owns this backend file",
        Guess::LooseFile => "no root owns or reads this variable file",
        Guess::Limit => "analysis passed a limit here",
        Guess::Unevaluated => "a path could not be worked out here",
        Guess::Possible => "it may not be used",
    }
}
