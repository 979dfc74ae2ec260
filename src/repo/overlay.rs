//! Builds directories from a list of paths, laid over those that are there already.

use std::collections::BTreeMap;

use super::tree::{Dir, Entry, Node};

/// What is at a path from the top: a file, a link or a submodule, or `None` where one is deleted.
pub(super) type Leaf = (String, Option<Node>);

/// Gives the entries of a directory.
type Open<'a> = &'a dyn Fn(&'a Node) -> Option<&'a Dir>;

impl Dir {
    pub(super) fn of_files(files: impl IntoIterator<Item = (String, Node)>) -> Self {
        let leaves = files.into_iter().map(|(path, node)| (path, Some(node)));
        Self::overlaid(None, leaves.collect(), &|_| None)
    }

    /// Of two `leaves` with one path, the later wins. The directories that none lies in are not opened, and keep their ids.
    pub(super) fn overlaid<'a>(
        under: Option<&'a Self>,
        mut leaves: Vec<Leaf>,
        open: Open<'a>,
    ) -> Self {
        leaves.sort_by(|one, other| one.0.cmp(&other.0));
        lay_over(under, &leaves, 0, open)
    }
}

/// `leaves` are sorted. All lie in this directory, whose path takes up their first `skipped` bytes.
fn lay_over<'a>(under: Option<&'a Dir>, leaves: &[Leaf], skipped: usize, open: Open<'a>) -> Dir {
    let former = under.into_iter().flat_map(Dir::entries);
    let mut nodes: BTreeMap<&str, Node> = former
        .map(|entry| (&*entry.name, entry.node.clone()))
        .collect();
    let mut rest = leaves;
    while let Some((path, node)) = rest.first() {
        let Some((name, _)) = path[skipped..].split_once('/') else {
            let name = &path[skipped..];
            match node {
                Some(node) => drop(nodes.insert(name, node.clone())),
                None if nodes.get(name).is_some_and(Node::is_dir) => {}
                None => drop(nodes.remove(name)),
            }
            rest = &rest[1..];
            continue;
        };
        let folder = &path[..skipped + name.len() + 1];
        let inside;
        (inside, rest) = rest.split_at(rest.partition_point(|(path, _)| path.starts_with(folder)));
        let former = under.and_then(|dir| dir.get(name)).and_then(open);
        let inner = lay_over(former, inside, folder.len(), open);
        if !inner.entries().is_empty() {
            nodes.insert(name, Node::from_dir(inner));
        } else if nodes.get(name).is_some_and(Node::is_dir) {
            // Git has no empty directories. A file that has taken the name stays.
            nodes.remove(name);
        }
    }
    let entries = nodes.into_iter().map(|(name, node)| Entry {
        name: name.into(),
        node,
    });
    Dir::new(entries.collect())
}
