//! Walks a directory as a glob or an archive does: through links.

use std::sync::Arc;

use crate::graph::FileGlob;
use crate::limits;
use crate::repo::{Endings, Node, PathPattern, RepoPath, Snapshot};

#[derive(Debug, Default)]
pub(super) struct Walked {
    /// The names of the files that match the pattern, sorted. Without a pattern, none are kept.
    pub(super) files: Vec<String>,
    pub(super) redirects: Arc<[Redirect]>,
    /// Links multiplied the directory past [`limits::FOLLOWED_LINKS`].
    pub(super) has_passed_limit: bool,
}

/// Every file beneath a directory. It spares a walk for each pattern that goes to any depth, of which each root may
/// have its own, all starting at the top.
pub(super) struct Inventory {
    all: Walked,
    endings: Endings,
}

impl Inventory {
    /// `glob` says where to start and what to leave out.
    pub(super) fn new(snapshot: &Snapshot, glob: &FileGlob) -> Self {
        let all = walk_keeping(snapshot, glob, Some(&|_| true));
        Self {
            endings: Endings::new(all.files.len(), |at| &all.files[at]),
            all,
        }
    }

    pub(super) fn matching(&self, pattern: &PathPattern) -> Walked {
        let name_at = |at: usize| self.all.files[at].as_str();
        let candidates = self
            .endings
            .find(pattern.ending(), name_at)
            .iter()
            .map(|at| name_at(*at));
        let mut files: Vec<String> = candidates
            .filter(|name| pattern.matches(name))
            .map(str::to_owned)
            .collect();
        files.sort_unstable();
        Walked {
            files,
            redirects: self.all.redirects.clone(),
            has_passed_limit: self.all.has_passed_limit,
        }
    }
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
    match &glob.include {
        Some(pattern) => walk_keeping(snapshot, glob, Some(&|name| pattern.matches(name))),
        None => walk_keeping(snapshot, glob, None),
    }
}

/// Without `is_kept`, only the links are wanted.
fn walk_keeping(
    snapshot: &Snapshot,
    glob: &FileGlob,
    is_kept: Option<&dyn Fn(&str) -> bool>,
) -> Walked {
    let mut walked = Walked::default();
    let mut redirects = Vec::new();
    let mut pending = vec![Pending {
        dir: glob.base.clone(),
        prefix: String::new(),
        depth_left: glob.depth(),
        linked_from: Vec::new(),
    }];
    while let Some(here) = pending.pop() {
        for entry in snapshot.dir(&here.dir).iter().flat_map(|dir| dir.entries()) {
            if is_kept.is_none() && matches!(entry.node, Node::File { .. }) {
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
                redirects.push(Redirect {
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
                Some(Node::File { .. }) if is_kept.is_some_and(|is_kept| is_kept(&name)) => {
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
        if redirects.len() > limits::FOLLOWED_LINKS {
            walked.has_passed_limit = true;
            break;
        }
    }
    walked.files.sort_unstable();
    walked.redirects = redirects.into();
    walked
}
