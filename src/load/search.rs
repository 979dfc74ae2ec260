//! Walks a directory as a glob or an archive does: through links.

use crate::limits;
use crate::repo::{Node, PathPattern, RepoPath, Snapshot};

#[derive(Debug, Default)]
pub(super) struct Found {
    /// The names of the files that match the pattern. Without a pattern, none are kept.
    pub(super) files: Vec<String>,
    /// The same for directories.
    pub(super) dirs: Vec<String>,
    pub(super) detours: Vec<Detour>,
    /// Links multiplied the directory past [`limits::FOLLOWED_LINKS`].
    pub(super) is_cut_short: bool,
}

/// A link or submodule that the walk came upon.
#[derive(Debug)]
pub(super) struct Detour {
    pub(super) name: String,
    /// The link and any that it leads through, or the submodule.
    pub(super) links: Vec<RepoPath>,
    /// Where it leads, unless that is out of the repository.
    pub(super) target: Option<RepoPath>,
}

pub(super) fn search(snapshot: &Snapshot, base: &RepoPath, pattern: Option<&PathPattern>) -> Found {
    let mut found = Found::default();
    let matches = |name: &str| pattern.is_some_and(|pattern| pattern.matches(name));
    // Each directory comes with its name, the depth left, and the directories in which links were taken to it.
    let mut pending = vec![(
        base.clone(),
        String::new(),
        pattern.map_or(usize::MAX, PathPattern::depth),
        Vec::<RepoPath>::new(),
    )];
    while let Some((dir, prefix, depth, taken)) = pending.pop() {
        for entry in snapshot.dir(&dir).iter().flat_map(|dir| dir.entries()) {
            if pattern.is_none() && matches!(entry.node, Node::File { .. }) {
                continue;
            }
            let name = [&prefix, &*entry.name].concat();
            let (mut path, mut node, mut taken) = (
                Some(dir.child(&entry.name)),
                Some(&entry.node),
                taken.clone(),
            );
            if let Some(link) = path.clone().filter(|_| entry.node.redirects()) {
                let place = snapshot.resolve(&link);
                let is_dir = place
                    .node
                    .is_some_and(|node| !matches!(node, Node::File { .. }));
                if pattern.is_none() || matches(&name) || (is_dir && depth > 0) {
                    let links = if place.links.is_empty() {
                        vec![link]
                    } else {
                        place.links
                    };
                    found.detours.push(Detour {
                        name: name.clone(),
                        links,
                        target: place.path.clone(),
                    });
                }
                taken.push(dir.clone());
                let is_loop = place
                    .path
                    .as_ref()
                    .is_some_and(|target| taken.iter().any(|earlier| target.contains(earlier)));
                (path, node) = (place.path.filter(|_| !is_loop), place.node);
            }
            match node {
                Some(Node::File { .. }) if matches(&name) => found.files.push(name),
                Some(Node::Dir(_)) => {
                    found.dirs.extend(matches(&name).then(|| name.clone()));
                    pending.extend(
                        path.filter(|_| depth > 0)
                            .map(|path| (path, name + "/", depth - 1, taken)),
                    );
                }
                _ => {}
            }
        }
        if found.detours.len() > limits::FOLLOWED_LINKS {
            found.is_cut_short = true;
            break;
        }
    }
    found.files.sort_unstable();
    found.dirs.sort_unstable();
    found
}
