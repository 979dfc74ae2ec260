//! What differs between two snapshots.

use super::path::RepoPath;
use super::snapshot::Snapshot;
use super::tree::{Content, Node};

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
    let mut changes = diff_under(base, head, &RepoPath::top());
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    changes
}

/// The changed files at or beneath `path`, in no set order.
pub(super) fn diff_under(base: &Snapshot, head: &Snapshot, path: &RepoPath) -> Vec<Change> {
    let mut differ = Differ {
        base,
        head,
        changes: Vec::new(),
    };
    differ.compare(path, base.find(path), head.find(path));
    differ.changes
}

struct Differ<'a> {
    base: &'a Snapshot,
    head: &'a Snapshot,
    changes: Vec<Change>,
}

impl Differ<'_> {
    /// Both steps apply to one path when a file has become a directory, or the reverse.
    fn compare(&mut self, path: &RepoPath, old: Option<&Node>, new: Option<&Node>) {
        self.compare_leaves(path, old, new);
        self.compare_entries(path, old, new);
    }

    fn compare_leaves(&mut self, path: &RepoPath, old: Option<&Node>, new: Option<&Node>) {
        let old = old.filter(|node| !node.is_dir());
        let new = new.filter(|node| !node.is_dir());
        let (kind, differs) = match (old, new) {
            (None, None) => return,
            (Some(_), None) => (ChangeKind::Deleted, Differs::WHOLLY),
            (None, Some(_)) => (ChangeKind::Added, Differs::WHOLLY),
            (Some(old), Some(new)) => match self.modification(path, old, new) {
                Some(differs) => (ChangeKind::Modified, differs),
                None => return,
            },
        };
        self.changes.push(Change {
            path: path.clone(),
            kind,
            differs,
            redirects: old.is_some_and(Node::redirects) || new.is_some_and(Node::redirects),
        });
    }

    fn compare_entries(&mut self, path: &RepoPath, old: Option<&Node>, new: Option<&Node>) {
        let old_dir = old.and_then(|node| self.base.open(node));
        let new_dir = new.and_then(|node| self.head.open(node));
        if let Some(new_dir) = new_dir {
            for entry in new_dir.entries() {
                let old = old_dir.and_then(|dir| dir.get(&entry.name));
                if !old.is_some_and(|old| is_stored_alike(old, &entry.node)) {
                    self.compare(&path.child(&entry.name), old, Some(&entry.node));
                }
            }
        }
        if let Some(old_dir) = old_dir {
            for entry in old_dir.entries() {
                if new_dir.and_then(|dir| dir.get(&entry.name)).is_none() {
                    self.compare(&path.child(&entry.name), Some(&entry.node), None);
                }
            }
        }
    }

    fn modification(&self, path: &RepoPath, old: &Node, new: &Node) -> Option<Differs> {
        match (old, new) {
            (Node::File { .. }, Node::File { .. }) => {
                let content = !self.has_same_id(path, old, new);
                let mode = old.is_executable() != new.is_executable();
                if !content && !mode {
                    return None;
                }
                Some(Differs {
                    existence: false,
                    content,
                    mode,
                })
            }
            (Node::Link(_), Node::Link(_)) | (Node::Submodule(_), Node::Submodule(_))
                if self.has_same_id(path, old, new) =>
            {
                None
            }
            _ => Some(Differs::WHOLLY),
        }
    }

    /// An id that cannot be told counts as different.
    fn has_same_id(&self, path: &RepoPath, old: &Node, new: &Node) -> bool {
        let old_id = self.base.id(path, old);
        old_id.is_some() && old_id == self.head.id(path, new)
    }
}

/// Whether git's ids alone show the two to be equal, which skips whole directories.
fn is_stored_alike(old: &Node, new: &Node) -> bool {
    if let (Node::Dir(old), Node::Dir(new)) = (old, new) {
        return old.id.is_some() && old.id == new.id;
    }
    match (old.file_content(), new.file_content()) {
        (Some(Content::Stored(old_id)), Some(Content::Stored(new_id))) => {
            old_id == new_id && old.is_executable() == new.is_executable()
        }
        _ => false,
    }
}
