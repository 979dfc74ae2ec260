//! What differs between two snapshots.

use super::tree::{Dir, Node};
use super::{RepoPath, Snapshot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ChangeKind {
    Added,
    Modified,
    Deleted,
}

/// The ways in which a path differs, or may differ when there is no base to compare with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Differs {
    pub(crate) existence: bool,
    pub(crate) content: bool,
    pub(crate) mode: bool,
}

impl Differs {
    pub(super) const WHOLLY: Self = Self {
        existence: true,
        content: true,
        mode: true,
    };
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Change {
    pub(crate) path: RepoPath,
    pub(crate) kind: ChangeKind,
    pub(crate) differs: Differs,
    /// A link or submodule on either side: everything beneath the path has changed with it.
    pub(crate) redirects: bool,
}

/// The changed files, sorted by path. A rename is a delete and an add.
pub(crate) fn diff(base: &Snapshot, head: &Snapshot) -> Vec<Change> {
    let mut changes = Vec::new();
    Pair { base, head }.compare(
        &RepoPath::top(),
        Some(base.top()),
        Some(head.top()),
        &mut changes,
    );
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    changes
}

pub(super) struct Pair<'a> {
    pub(super) base: &'a Snapshot,
    pub(super) head: &'a Snapshot,
}

impl Pair<'_> {
    pub(super) fn compare(
        &self,
        path: &RepoPath,
        old: Option<&Node>,
        new: Option<&Node>,
        changes: &mut Vec<Change>,
    ) {
        let (old_dir, new_dir) = (
            old.and_then(|node| self.base.open(node)),
            new.and_then(|node| self.head.open(node)),
        );
        let (old, new) = (
            old.filter(|node| !node.is_dir()),
            new.filter(|node| !node.is_dir()),
        );
        let redirects = old.iter().chain(&new).any(|node| node.redirects());
        let change = match (old, new) {
            (None, None) => None,
            (Some(_), None) => Some((ChangeKind::Deleted, Differs::WHOLLY)),
            (None, Some(_)) => Some((ChangeKind::Added, Differs::WHOLLY)),
            (Some(old), Some(new)) => self
                .modification(path, old, new)
                .map(|differs| (ChangeKind::Modified, differs)),
        };
        changes.extend(change.map(|(kind, differs)| Change {
            path: path.clone(),
            kind,
            differs,
            redirects,
        }));

        for entry in new_dir.iter().flat_map(|dir| dir.entries()) {
            let old = old_dir.and_then(|dir| dir.get(&entry.name));
            if !old.is_some_and(|old| is_stored_alike(old, &entry.node)) {
                self.compare(&path.child(&entry.name), old, Some(&entry.node), changes);
            }
        }
        let is_gone = |name: &str| new_dir.and_then(|dir: &Dir| dir.get(name)).is_none();
        for entry in old_dir
            .iter()
            .flat_map(|dir| dir.entries())
            .filter(|entry| is_gone(&entry.name))
        {
            self.compare(&path.child(&entry.name), Some(&entry.node), None, changes);
        }
    }

    fn modification(&self, path: &RepoPath, old: &Node, new: &Node) -> Option<Differs> {
        let same_id = || {
            self.base
                .id(path, old)
                .is_some_and(|id| Some(id) == self.head.id(path, new))
        };
        match (old, new) {
            (
                Node::File {
                    executable: was, ..
                },
                Node::File { executable: is, .. },
            ) => {
                let differs = Differs {
                    existence: false,
                    content: !same_id(),
                    mode: was != is,
                };
                (differs.content || differs.mode).then_some(differs)
            }
            (Node::Link(_), Node::Link(_)) | (Node::Submodule(_), Node::Submodule(_))
                if same_id() =>
            {
                None
            }
            _ => Some(Differs::WHOLLY),
        }
    }
}

/// Whether git's ids alone show the two to be equal, which skips whole directories.
fn is_stored_alike(old: &Node, new: &Node) -> bool {
    match (old, new) {
        (Node::Dir(old), Node::Dir(new)) => old.id.is_some() && old.id == new.id,
        (
            Node::File {
                content: old,
                executable: was,
            },
            Node::File {
                content: new,
                executable: is,
            },
        ) => old == new && was == is && *old != super::Content::OnDisk,
        _ => false,
    }
}
