//! `why` for a person: a verdict, then a tree.

use std::io::{self, Write};

use crate::explain::{Cause, PreciseFinding, Standing, TreeNode, Why};
use crate::output::links::text::{BOLD, changed, link_rows, position, standing};
use crate::output::precise;
use crate::output::tree::{self, Row};
use crate::plain::{line, visible};
use crate::repo::RepoPath;
use crate::select::Status;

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
        writeln!(
            out,
            "{BOLD}note[{}]{BOLD:#}: {}",
            note.code.name(),
            visible(&note.message_with_place())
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
