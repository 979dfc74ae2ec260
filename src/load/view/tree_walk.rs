//! Walks a directory as a glob or an archive does: through links.

use crate::graph::FileGlob;
use crate::limits;
use crate::repo::{Node, RepoPath, Snapshot};

#[derive(Debug, Default)]
pub(super) struct Walked {
    /// The names of the files that match the pattern, sorted. Without a pattern, none are kept.
    pub(super) files: Vec<String>,
    pub(super) redirects: Vec<Redirect>,
    /// Links multiplied the directory past [`limits::FOLLOWED_LINKS`].
    pub(super) has_passed_limit: bool,
}

/// A link or submodule that the walk came upon.
#[derive(Debug)]
pub(super) struct Redirect {
    pub(super) name: String,
    /// The link and any that it leads through, or the submodule.
    pub(super) links: Vec<RepoPath>,
    /// Where it leads, unless that is out of the repository.
    pub(super) target: Option<RepoPath>,
    pub(super) leads_to: LeadsTo,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LeadsTo {
    File,
    /// Or a submodule.
    Directory,
    Nothing,
}

/// A directory that is still to be walked.
struct Pending {
    dir: RepoPath,
    /// What the pattern calls it, with a slash at the end.
    prefix: String,
    depth_left: usize,
    /// The directories in which links were taken on the way here.
    linked_from: Vec<RepoPath>,
}

pub(super) fn walk(snapshot: &Snapshot, glob: &FileGlob) -> Walked {
    let pattern = glob.include.as_deref();
    let mut walked = Walked::default();
    let mut pending = vec![Pending {
        dir: glob.base.clone(),
        prefix: String::new(),
        depth_left: glob.depth(),
        linked_from: Vec::new(),
    }];
    while let Some(here) = pending.pop() {
        for entry in snapshot.dir(&here.dir).iter().flat_map(|dir| dir.entries()) {
            if pattern.is_none() && matches!(entry.node, Node::File { .. }) {
                continue;
            }
            let name = [&here.prefix, &*entry.name].concat();
            if glob.excludes_name(&name) || (here.depth_left == 0 && !glob.includes_name(&name)) {
                continue;
            }
            let mut linked_from = here.linked_from.clone();
            let mut node = Some(&entry.node);
            let mut target = None;
            if entry.node.redirects() {
                let link = here.dir.child(&entry.name);
                let resolved = snapshot.resolve(&link);
                linked_from.push(here.dir.clone());
                let is_loop =
                    |target: &RepoPath| linked_from.iter().any(|earlier| target.contains(earlier));
                if resolved
                    .path
                    .as_ref()
                    .is_some_and(|target| !is_loop(target))
                {
                    node = resolved.node;
                    target.clone_from(&resolved.path);
                }
                walked.redirects.push(Redirect {
                    name: name.clone(),
                    links: if resolved.links.is_empty() {
                        vec![link]
                    } else {
                        resolved.links
                    },
                    target: resolved.path,
                    leads_to: match resolved.node {
                        Some(Node::File { .. }) => LeadsTo::File,
                        Some(_) => LeadsTo::Directory,
                        None => LeadsTo::Nothing,
                    },
                });
            }
            match node {
                Some(Node::File { .. })
                    if pattern.is_some_and(|pattern| pattern.matches(&name)) =>
                {
                    walked.files.push(name);
                }
                Some(Node::Dir(_)) if here.depth_left > 0 => pending.push(Pending {
                    dir: target.unwrap_or_else(|| here.dir.child(&entry.name)),
                    prefix: name + "/",
                    depth_left: here.depth_left - 1,
                    linked_from,
                }),
                _ => {}
            }
        }
        if walked.redirects.len() > limits::FOLLOWED_LINKS {
            walked.has_passed_limit = true;
            break;
        }
    }
    walked.files.sort_unstable();
    walked
}
