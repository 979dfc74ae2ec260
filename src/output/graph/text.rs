//! `graph` for a person: each root, then each module, with its edges beneath it.

use std::io::{self, Write};

use crate::explain::{Call, Map, Node, Standing};
use crate::output::links::text::{BOLD, changed, link_rows, position, standing, verb};
use crate::output::tree::{self, Row};
use crate::plain::{line, visible};
use crate::repo::RepoPath;
use crate::select::Status;

pub(crate) fn write(out: &mut dyn Write, map: &Map) -> io::Result<()> {
    let (roots, modules): (Vec<_>, Vec<_>) =
        map.nodes.iter().partition(|(_, node)| node.root.is_some());
    for (index, (path, node)) in roots.into_iter().chain(modules).enumerate() {
        let what = match &node.root {
            Some((kind, Standing::Present(Status::Unchanged))) => format!("{} root", kind.name()),
            Some((kind, other)) => format!("{} root, {}", kind.name(), standing(other)),
            None if node.changes.is_empty() => "module".to_owned(),
            None => format!("module, {}", standing(&Standing::Present(Status::Changed))),
        };
        let gap = if index == 0 { "" } else { "\n" };
        writeln!(
            out,
            "{gap}{BOLD}{}{BOLD:#}: {what}",
            line(&path.to_string())
        )?;
        tree::write(out, &rows(node))?;
    }
    Ok(())
}

fn rows(node: &Node) -> Vec<Row> {
    let mut rows = Vec::new();
    for change in &node.changes {
        rows.push(Row::new(0, changed(change)));
    }
    for one in &node.environments {
        let mut text = format!("has the environment {}", visible(&one.environment.name));
        if one.standing != Standing::Present(Status::Unchanged) {
            text += &format!(", {}", standing(&one.standing));
        }
        rows.push(Row::new(0, text + &position(Some(&one.environment.site))));
    }
    for call in &node.calls {
        rows.push(Row::new(0, describe_call(call)));
    }
    for read in &node.reads {
        if !node.is_told_by_another(read) {
            rows.extend(link_rows(0, &read.link, "", &read.changes));
        }
    }
    for dependency in &node.dependencies {
        rows.extend(link_rows(0, &dependency.link, "", &[]));
    }
    rows
}

fn describe_call(call: &Call) -> String {
    let mut target = if call.targets.is_empty() {
        remote_name(call)
    } else {
        let dirs: Vec<String> = call.targets.iter().map(RepoPath::to_string).collect();
        dirs.join(" or ")
    };
    if let Some(name) = &call.name {
        target += &format!(" as {name}");
    }
    format!(
        "{} {}{}",
        verb(call.via),
        visible(&target),
        position(Some(&call.site))
    )
}

pub(super) fn remote_name(call: &Call) -> String {
    let source = call.source.as_deref().unwrap_or("a computed source");
    match &call.version {
        Some(version) => format!("{source} {version}"),
        None => source.to_owned(),
    }
}
