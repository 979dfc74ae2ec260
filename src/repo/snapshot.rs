//! One state of the repository: a commit, the work tree or a plain directory.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use git2::{ObjectType, Oid, Repository};

use super::objects::Objects;
use super::tree::{Content, Dir, Node};
use super::{RepoPath, work_tree};
use crate::limits;

pub(crate) struct Snapshot {
    top: Node,
    objects: Option<Arc<Objects>>,
    disk: Option<Disk>,
    absent: Mutex<BTreeMap<RepoPath, Oid>>,
    /// Stands in for a directory that a partial clone lacks.
    empty: Dir,
}

pub(super) struct Disk {
    pub(super) top: PathBuf,
    /// Knows what git would store for a file, after its line-ending rules.
    pub(super) repository: Option<Mutex<Repository>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Unreadable {
    /// A partial clone lacks the object.
    Absent,
    TooLarge,
    Io(String),
}

/// Reads on from "this file".
impl std::fmt::Display for Unreadable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Absent => f.write_str("is not in this partial clone"),
            Self::TooLarge => write!(
                f,
                "is larger than the limit of {} MiB",
                limits::FILE_BYTES >> 20
            ),
            Self::Io(cause) => write!(f, "cannot be read: {cause}"),
        }
    }
}

/// Where a path leads once links are followed.
#[derive(Debug)]
pub(crate) struct Place<'a> {
    /// `None` when a link leaves the repository or loops.
    pub(crate) path: Option<RepoPath>,
    /// `None` when nothing is there. A path inside a submodule gives the submodule.
    pub(crate) node: Option<&'a Node>,
    /// The links that were followed, in order.
    pub(crate) links: Vec<RepoPath>,
}

impl Snapshot {
    pub(super) fn new(top: Node, objects: Option<Arc<Objects>>, disk: Option<Disk>) -> Self {
        Self {
            top,
            objects,
            disk,
            absent: Mutex::default(),
            empty: Dir::default(),
        }
    }

    pub(crate) fn top(&self) -> &Node {
        &self.top
    }

    /// The entries of `node`, when it is a directory.
    pub(crate) fn open<'a>(&'a self, node: &'a Node) -> Option<&'a Dir> {
        let Node::Dir(subtree) = node else {
            return None;
        };
        if let Some(dir) = subtree.dir.get() {
            return Some(dir);
        }
        let id = subtree.id?;
        match self.objects.as_ref()?.tree(id) {
            Some(dir) => Some(subtree.dir.get_or_init(|| dir)),
            None => {
                self.note_absent(&RepoPath::top(), id);
                Some(&self.empty)
            }
        }
    }

    /// What is at `path`, without following links.
    pub(crate) fn node(&self, path: &RepoPath) -> Option<&Node> {
        path.components()
            .try_fold(&self.top, |node, name| self.open(node)?.get(name))
    }

    pub(crate) fn dir(&self, path: &RepoPath) -> Option<&Dir> {
        self.open(self.node(path)?)
    }

    /// Follows the links on the way to `path` as the operating system would, but never out of the repository.
    pub(crate) fn resolve(&self, path: &RepoPath) -> Place<'_> {
        let mut node = Some(&self.top);
        for name in path.components() {
            match node {
                Some(Node::Link(_) | Node::Submodule(_)) | None => break,
                Some(parent) => node = self.open(parent).and_then(|dir| dir.get(name)),
            }
        }
        match node {
            Some(Node::Link(_)) => self.follow_links(path),
            node => Place {
                path: Some(path.clone()),
                node,
                links: Vec::new(),
            },
        }
    }

    fn follow_links(&self, path: &RepoPath) -> Place<'_> {
        let mut pending: Vec<String> = path.components().rev().map(str::to_owned).collect();
        let (mut here, mut links) = (RepoPath::top(), Vec::new());
        while let Some(name) = pending.pop() {
            let Some(next) = here.join(&name) else {
                return Place {
                    path: None,
                    node: None,
                    links,
                };
            };
            let Some(Node::Link(content)) = self.node(&next) else {
                here = next;
                continue;
            };
            let target = self.read(&next, *content, |bytes| {
                String::from_utf8_lossy(bytes).into_owned()
            });
            links.push(next);
            match target {
                Ok(target) if !target.starts_with('/') && links.len() <= limits::LINKS => {
                    pending.extend(target.rsplit('/').map(str::to_owned));
                }
                _ => {
                    return Place {
                        path: None,
                        node: None,
                        links,
                    };
                }
            }
        }
        Place {
            links,
            ..self.resolve(&here)
        }
    }

    /// Lends the bytes of the file at `path`, or the target of the link there.
    pub(crate) fn read<T>(
        &self,
        path: &RepoPath,
        content: Content,
        take: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Unreadable> {
        let within_limit = |bytes: &[u8]| (bytes.len() <= limits::FILE_BYTES).then(|| take(bytes));
        let taken = match content {
            Content::Stored(id) => {
                let Some(object) = self.objects.as_ref().and_then(|objects| objects.read(id))
                else {
                    self.note_absent(path, id);
                    return Err(Unreadable::Absent);
                };
                within_limit(object.data())
            }
            Content::OnDisk => within_limit(
                &self
                    .read_disk(path)
                    .map_err(|error| Unreadable::Io(error.to_string()))?,
            ),
        };
        taken.ok_or(Unreadable::TooLarge)
    }

    /// At most one byte more than the limit.
    fn read_disk(&self, path: &RepoPath) -> std::io::Result<Vec<u8>> {
        let host = path.to_host(&self.disk.as_ref().ok_or(std::io::ErrorKind::NotFound)?.top);
        if host.is_symlink() {
            return Ok(host
                .read_link()?
                .to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/")
                .into_bytes());
        }
        let mut bytes = Vec::new();
        std::fs::File::open(host)?
            .take(limits::FILE_BYTES as u64 + 1)
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The id that git has, or would give, for the content at `path`. `None` when that cannot be told.
    pub(crate) fn id(&self, path: &RepoPath, node: &Node) -> Option<Oid> {
        match node {
            Node::File {
                content: Content::Stored(id),
                ..
            }
            | Node::Link(Content::Stored(id)) => Some(*id),
            Node::Submodule(id) => *id,
            Node::Dir(subtree) => subtree.id,
            Node::Link(Content::OnDisk) => {
                Oid::hash_object(ObjectType::Blob, &self.read_disk(path).ok()?).ok()
            }
            Node::File {
                content: Content::OnDisk,
                ..
            } => {
                let disk = self.disk.as_ref()?;
                let host = path.to_host(&disk.top);
                let has_crlf = self.read(path, Content::OnDisk, |bytes| {
                    memchr::memmem::find(bytes, b"\r\n").is_some()
                });
                match &disk.repository {
                    Some(repository) if has_crlf == Ok(true) => work_tree::filtered_id(
                        &repository.lock().unwrap_or_else(PoisonError::into_inner),
                        &host,
                    ),
                    _ => Oid::hash_file(ObjectType::Blob, host).ok(),
                }
            }
        }
    }

    /// Calls `visit` for every file, link and submodule at or beneath `path`, in order, without following links.
    pub(crate) fn for_each_leaf<'a>(
        &'a self,
        path: &RepoPath,
        node: &'a Node,
        visit: &mut impl FnMut(RepoPath, &'a Node),
    ) {
        match self.open(node) {
            Some(dir) => dir
                .entries()
                .iter()
                .for_each(|entry| self.for_each_leaf(&path.child(&entry.name), &entry.node, visit)),
            None => visit(path.clone(), node),
        }
    }

    fn note_absent(&self, path: &RepoPath, id: Oid) {
        self.absent
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(path.clone(), id);
    }

    /// The objects that were asked for and that this clone lacks. A missing directory is listed as the top.
    pub(crate) fn absent(&self) -> BTreeMap<RepoPath, Oid> {
        self.absent
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }
}
