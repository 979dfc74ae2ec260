//! `graph` for a person: each root, then each module, with its edges beneath it.

use std::io::{self, Write};

use crate::explain::{Call, Map, Node, Standing};
use crate::output::why::text::{BOLD, changed, link_rows, position, standing, tree, verb};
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
        tree(out, &rows(node))?;
    }
    Ok(())
}

fn rows(node: &Node) -> Vec<(usize, String)> {
    let own = node
        .changes
        .iter()
        .map(changed)
        .chain(node.calls.iter().map(call))
        .map(|text| (0, text));
    let reads = node
        .reads
        .iter()
        .filter(|read| !node.is_told_by_another(read));
    let reads = reads.flat_map(|read| link_rows(0, &read.link, "", &read.changes));
    let dependencies = node
        .dependencies
        .iter()
        .flat_map(|dependence| link_rows(0, &dependence.link, "", &[]));
    own.chain(reads).chain(dependencies).collect()
}

fn call(call: &Call) -> String {
    let name = call
        .name
        .as_ref()
        .map(|name| format!(" as {name}"))
        .unwrap_or_default();
    let target = match call.targets.is_empty() {
        true => remote_name(call),
        false => call
            .targets
            .iter()
            .map(RepoPath::to_string)
            .collect::<Vec<_>>()
            .join(" or "),
    };
    format!(
        "{} {}{}",
        verb(call.via),
        visible(&format!("{target}{name}")),
        position(Some(&call.site))
    )
}

pub(super) fn remote_name(call: &Call) -> String {
    let source = call.source.as_deref().unwrap_or("a computed source");
    call.version
        .as_ref()
        .map_or(source.to_owned(), |version| format!("{source} {version}"))
}
