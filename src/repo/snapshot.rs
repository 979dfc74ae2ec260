//! One state of the repository: a commit, the work tree or a plain directory.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::disk::Disk;
use super::filters::{Filters, ensure_clear};
use super::gitignore::{self, IgnoreFiles};
use super::id::ObjectId;
use super::objects::Objects;
use super::path::RepoPath;
use super::questions::QuestionLog;
use super::remotes::Remotes;
use super::tree::{Content, Dir, Entry, Node};
use crate::limits;

pub(crate) struct Snapshot {
    top: Node,
    /// Holds what is [`Content::Stored`].
    objects: Option<Arc<Objects>>,
    /// Holds what is [`Content::OnDisk`].
    disk: Option<Disk>,
    filters: Option<Arc<Filters>>,
    remotes: Arc<Remotes>,
    ignore_files: IgnoreFiles,
    withheld: Mutex<BTreeMap<RepoPath, Unreadable>>,
    /// Stands in for a directory that cannot be read, until the run ends with an error.
    empty: Dir,
    pub(super) questions: QuestionLog,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unreadable {
    /// A partial clone lacks the object.
    Absent,
    /// Only ciphertext can be had.
    Encrypted,
    /// Only the pointer that Git LFS stores can be had.
    LfsPointer,
    TooLarge,
    Io(String),
}

impl Unreadable {
    /// How to get content that exists and that this clone withholds. `None` for any other cause.
    pub(crate) fn cure(&self) -> Option<&'static str> {
        match self {
            Self::Absent => Some("Pass `--fetch`, or check the commit out in full"),
            Self::Encrypted => {
                Some("Check the commit out and unlock it, as with `git-crypt unlock`")
            }
            Self::LfsPointer => Some("Check the commit out and run `git lfs pull`"),
            Self::TooLarge | Self::Io(_) => None,
        }
    }
}

/// Completes a sentence that starts with "this file".
impl std::fmt::Display for Unreadable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Absent => f.write_str("is not in this partial clone"),
            Self::Encrypted => f.write_str("is encrypted"),
            Self::LfsPointer => f.write_str("is only a Git LFS pointer"),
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
pub(crate) struct Resolved<'a> {
    /// `None` when a link leaves the repository or loops.
    pub(crate) path: Option<RepoPath>,
    /// `None` when nothing is there. A path inside a submodule gives the submodule.
    pub(crate) node: Option<&'a Node>,
    /// The links that were followed, in order.
    pub(crate) links: Vec<RepoPath>,
}

impl Snapshot {
    pub(super) fn new(
        top: Node,
        objects: Option<Arc<Objects>>,
        disk: Option<Disk>,
        remotes: Arc<Remotes>,
    ) -> Self {
        Self {
            top,
            objects,
            disk,
            filters: None,
            remotes,
            ignore_files: IgnoreFiles::default(),
            withheld: Mutex::default(),
            empty: Dir::default(),
            questions: QuestionLog::default(),
        }
    }

    pub(super) fn with_filters(self, filters: Arc<Filters>) -> Self {
        Self {
            filters: Some(filters),
            ..self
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
            Ok(dir) => Some(subtree.dir.get_or_init(|| dir)),
            Err(cause) => {
                self.note_unreadable(&RepoPath::top(), &cause);
                Some(&self.empty)
            }
        }
    }

    /// Says that every directory will be opened, and every file read whose name `is_wanted`. This only saves time.
    pub(crate) fn read_ahead(&self, is_wanted: impl Fn(&str) -> bool) {
        let Some(store) = self.objects.as_ref().map(|objects| &objects.store) else {
            return;
        };
        if !store.reads_ahead() {
            return;
        }
        let mut files = Vec::new();
        let mut level = vec![&self.top];
        while !level.is_empty() {
            let trees: Vec<ObjectId> = level
                .iter()
                .filter_map(|node| node.unopened_tree())
                .collect();
            store.read_ahead(&trees);
            let mut next_level = Vec::new();
            for dir in level.into_iter().filter_map(|node| self.open(node)) {
                for entry in dir.entries() {
                    if entry.node.is_dir() {
                        next_level.push(&entry.node);
                    } else if let Some(Content::Stored(id)) = entry.node.file_content()
                        && is_wanted(&entry.name)
                    {
                        files.push(id);
                    }
                }
            }
            level = next_level;
        }
        store.read_ahead(&files);
    }

    pub(crate) fn remotes(&self) -> &Remotes {
        &self.remotes
    }

    /// What is at `path`, without following links.
    pub(crate) fn node(&self, path: &RepoPath) -> Option<&Node> {
        self.questions.entry(path);
        self.find(path)
    }

    /// The entries of the directory at `path`, without following links.
    pub(crate) fn dir(&self, path: &RepoPath) -> Option<&Dir> {
        self.questions.listing(path);
        self.open(self.find(path)?)
    }

    /// The entries of the top, and of each directory from there down to `path`. `None` unless all are directories.
    pub(crate) fn listings_down_to(&self, path: &RepoPath) -> Option<Vec<&Dir>> {
        self.questions.listing(path);
        let mut dir = self.open(&self.top)?;
        let mut listings = Vec::with_capacity(8);
        listings.push(dir);
        for name in path.components() {
            dir = self.open(dir.get(name)?)?;
            listings.push(dir);
        }
        Some(listings)
    }

    /// Follows the links on the way to `path` as the operating system would, but never out of the repository.
    pub(crate) fn resolve(&self, path: &RepoPath) -> Resolved<'_> {
        self.questions.entry(path);
        let mut links = Vec::new();
        let node = self.find_until_redirect(path);
        if !matches!(node, Some(Node::Link(_))) {
            let path = Some(path.clone());
            return Resolved { path, node, links };
        }
        let path = self.follow_links(path, &mut links);
        let node = path
            .as_ref()
            .and_then(|path| self.find_until_redirect(path));
        Resolved { path, node, links }
    }

    /// Lends the bytes of the file at `path`, or the target of the link there.
    pub(crate) fn read<T>(
        &self,
        path: &RepoPath,
        content: Content,
        take: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Unreadable> {
        self.questions.content(path);
        self.with_bytes(path, content, take)
    }

    /// Whether git would ignore a file or a directory at `path`, which need not exist.
    ///
    /// Only the snapshot's own `.gitignore` files count, so that a commit and a work tree agree.
    /// The tools' cache directories are always ignored.
    pub(crate) fn ignores(&self, path: &RepoPath) -> bool {
        let mut holders = Vec::new();
        let mut next = self.open(&self.top);
        for (depth, name) in path.components().enumerate() {
            let Some(dir) = next else { break };
            if dir.get(gitignore::FILE_NAME).is_some() {
                holders.push(path.first_names(depth));
            }
            next = dir.get(name).and_then(|node| self.open(node));
        }
        self.ignore_files.ignores(path, &holders, |file| {
            let content = self.find(file)?.file_content()?;
            self.with_bytes(file, content, <[u8]>::to_vec).ok()
        })
    }

    /// [`Self::node`] as a step of other work, which the log of questions leaves out.
    pub(super) fn find(&self, path: &RepoPath) -> Option<&Node> {
        let mut node = &self.top;
        for name in path.components() {
            node = self.open(node)?.get(name)?;
        }
        Some(node)
    }

    /// What is at `path`, or else the first link or submodule on the way there.
    fn find_until_redirect(&self, path: &RepoPath) -> Option<&Node> {
        let mut node = &self.top;
        for name in path.components() {
            if node.redirects() {
                break;
            }
            node = self.open(node)?.get(name)?;
        }
        Some(node)
    }

    /// The same place as `path`, with no link on the way. Adds each link that it follows to `links`.
    fn follow_links(&self, path: &RepoPath, links: &mut Vec<RepoPath>) -> Option<RepoPath> {
        // A stack, with the next name to enter on top.
        let mut pending: Vec<String> = path.components().rev().map(str::to_owned).collect();
        let mut here = RepoPath::top();
        while let Some(name) = pending.pop() {
            let next = here.join(&name)?;
            let Some(Node::Link(content)) = self.find(&next) else {
                here = next;
                continue;
            };
            links.push(next.clone());
            let target = self.with_bytes(&next, *content, <[u8]>::to_vec).ok()?;
            let target = String::from_utf8_lossy(&target);
            if target.starts_with('/') || links.len() > limits::LINKS {
                return None;
            }
            pending.extend(target.rsplit('/').map(str::to_owned));
        }
        Some(here)
    }

    fn with_bytes<T>(
        &self,
        path: &RepoPath,
        content: Content,
        take: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Unreadable> {
        match self.clear_bytes(path, content) {
            Ok(bytes) => Ok(take(&bytes)),
            Err(cause) => {
                self.note_unreadable(path, &cause);
                Err(cause)
            }
        }
    }

    fn clear_bytes(&self, path: &RepoPath, content: Content) -> Result<Vec<u8>, Unreadable> {
        let bytes = match (content, &self.filters) {
            (Content::Stored(id), Some(filters)) => filters.read(path, id)?,
            (Content::Stored(id), None) => {
                self.objects.as_ref().ok_or(Unreadable::Absent)?.read(id)?
            }
            (Content::OnDisk, _) => {
                let disk = self.disk.as_ref().ok_or(Unreadable::Absent)?;
                disk.read(path)
                    .map_err(|error| Unreadable::Io(error.to_string()))?
            }
        };
        if bytes.len() > limits::FILE_BYTES {
            return Err(Unreadable::TooLarge);
        }
        ensure_clear(&bytes)?;
        Ok(bytes)
    }

    /// The id that git has, or would give, for the content at `path`. `None` when that cannot be told.
    pub(crate) fn id(&self, path: &RepoPath, node: &Node) -> Option<ObjectId> {
        match node {
            Node::File { content, .. } => match content {
                Content::Stored(id) => Some(*id),
                Content::OnDisk => {
                    let filtered = self
                        .filters
                        .as_ref()
                        .and_then(|filters| filters.stored_id(path));
                    filtered.or_else(|| self.disk.as_ref()?.file_id(path))
                }
            },
            Node::Link(Content::Stored(id)) => Some(*id),
            Node::Link(Content::OnDisk) => self.disk.as_ref()?.link_id(path),
            Node::Submodule(id) => *id,
            Node::Dir(subtree) => subtree.id,
        }
    }

    /// Calls `visit` for every file, link and submodule at or beneath `path`, in order, without following links.
    pub(crate) fn for_each_leaf<'a>(
        &'a self,
        path: &RepoPath,
        node: &'a Node,
        visit: &mut impl FnMut(RepoPath, &'a Node),
    ) {
        let Some(dir) = self.open(node) else {
            visit(path.clone(), node);
            return;
        };
        for entry in dir.entries() {
            self.for_each_leaf(&path.child(&entry.name), &entry.node, visit);
        }
    }

    /// The paths of all entries that are wanted, in order. This opens every directory, on all cores.
    pub(super) fn find_everywhere(
        &self,
        is_wanted: &(impl Fn(&Entry) -> bool + Sync),
    ) -> Vec<RepoPath> {
        self.find_beneath(&RepoPath::top(), &self.top, is_wanted)
    }

    fn find_beneath(
        &self,
        path: &RepoPath,
        node: &Node,
        is_wanted: &(impl Fn(&Entry) -> bool + Sync),
    ) -> Vec<RepoPath> {
        let entries = self.open(node).map_or(&[][..], Dir::entries);
        let wanted = entries.iter().filter(|entry| is_wanted(entry));
        let mut found: Vec<RepoPath> = wanted.map(|entry| path.child(&entry.name)).collect();
        let dirs: Vec<&Entry> = entries.iter().filter(|entry| entry.node.is_dir()).collect();
        found.par_extend(
            dirs.into_par_iter().flat_map_iter(|dir| {
                self.find_beneath(&path.child(&dir.name), &dir.node, is_wanted)
            }),
        );
        found
    }

    /// Also for a reader that remembers the failure from another snapshot, and so does not ask this one.
    pub(crate) fn note_unreadable(&self, path: &RepoPath, cause: &Unreadable) {
        if cause.cure().is_some() {
            let mut withheld = self.withheld.lock().unwrap_or_else(PoisonError::into_inner);
            withheld.insert(path.clone(), cause.clone());
        }
    }

    /// The files that were asked for and whose content this clone lacks or holds in another form.
    ///
    /// A missing directory is listed as the top.
    pub(crate) fn withheld(&self) -> BTreeMap<RepoPath, Unreadable> {
        self.withheld
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    /// Fails if an object that was asked for so far is corrupt or lost. What was worked out without it is worthless.
    pub(crate) fn ensure_sound(&self) -> anyhow::Result<()> {
        match &self.objects {
            Some(objects) => objects.ensure_sound(),
            None => Ok(()),
        }
    }
}
