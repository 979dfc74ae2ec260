//! Git's object store, read from any thread.

use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow};
use bstr::ByteSlice;

use super::backend::ObjectStore;
use super::config::Config;
use super::id::ObjectId;
use super::snapshot::Unreadable;
use super::tree::{Dir, Entry, Node};
use crate::memo::Memo;

pub(super) struct Objects {
    pub(super) store: Box<dyn ObjectStore>,
    /// Only in a partial clone may an object be missing from a sound repository.
    is_partial_clone: bool,
    /// The base and the head share most of their trees.
    trees: Memo<ObjectId, Result<Arc<Dir>, Unreadable>>,
    /// The first sign that the repository is damaged. Readers go on without the object, and the run ends afterwards.
    damage: OnceLock<String>,
}

/// What a commit object says, whatever a shallow clone lacks.
pub(super) struct Commit {
    pub(super) tree: ObjectId,
    pub(super) parents: Vec<ObjectId>,
    /// When it was committed, in seconds since 1970.
    pub(super) time: i64,
}

impl Objects {
    pub(super) fn new(store: Box<dyn ObjectStore>, config: &Config) -> Self {
        Self {
            store,
            is_partial_clone: config.is_partial_clone(),
            trees: Memo::default(),
            damage: OnceLock::new(),
        }
    }

    pub(super) fn read(&self, id: ObjectId) -> Result<Vec<u8>, Unreadable> {
        match self.store.read(id) {
            Ok(Some(object)) => Ok(object),
            Ok(None) if self.is_partial_clone => Err(Unreadable::Absent),
            Ok(None) => Err(self.damaged(format!("the object {id} is missing"))),
            Err(cause) => Err(self.damaged(format!("the object {id} is corrupt ({cause})"))),
        }
    }

    pub(super) fn tree(&self, id: ObjectId) -> Result<Arc<Dir>, Unreadable> {
        self.trees.get(id, || {
            match parse_tree(&self.read(id)?, id.as_bytes().len()) {
                Some(entries) => Ok(Arc::new(Dir::new(entries))),
                None => Err(self.damaged(format!("the object {id} is not a tree"))),
            }
        })
    }

    pub(super) fn commit(&self, id: ObjectId) -> Result<Commit> {
        let object = self.read(id).ok();
        object.as_deref().and_then(parse_commit).ok_or_else(|| {
            self.damaged(format!("the commit {id} cannot be read"));
            self.damage_error()
        })
    }

    /// `tip`, its first parent, and so on as far as the clone has them.
    pub(super) fn first_parents(&self, tip: ObjectId) -> impl Iterator<Item = ObjectId> {
        std::iter::successors(Some(tip), |commit| {
            // In a shallow clone a missing commit is no damage.
            let object = self.store.read(*commit).ok()??;
            parse_commit(&object)?.parents.first().copied()
        })
    }

    /// Notes that the repository is damaged.
    pub(super) fn damaged(&self, cause: String) -> Unreadable {
        self.damage.get_or_init(|| cause.clone());
        Unreadable::Io(cause)
    }

    /// Fails if anything that was asked for so far has shown damage.
    pub(super) fn ensure_sound(&self) -> Result<()> {
        match self.damage.get() {
            Some(_) => Err(self.damage_error()),
            None => Ok(()),
        }
    }

    fn damage_error(&self) -> anyhow::Error {
        let cause = self.damage.get().map_or("", String::as_str);
        anyhow!("this repository is damaged: {cause}. Run `git fsck`, or clone it again")
    }
}

/// An entry is `MODE NAME\0ID`, with the mode in octal and the id in binary.
fn parse_tree(mut data: &[u8], id_length: usize) -> Option<Vec<Entry>> {
    let mut entries = Vec::with_capacity(data.len() / 32);
    while !data.is_empty() {
        let (mode, rest) = data.split_at(memchr::memchr(b' ', data)?);
        let (name, rest) = rest.split_at(memchr::memchr(0, rest)?);
        let (id, rest) = rest.get(1..)?.split_at_checked(id_length)?;
        let mode = u32::from_str_radix(std::str::from_utf8(mode).ok()?, 8).ok()?;
        let name = String::from_utf8_lossy(name.get(1..)?).into();
        entries.push(Entry {
            name,
            node: Node::from_git(mode, ObjectId::from_bytes(id)),
        });
        data = rest;
    }
    Some(entries)
}

/// The header is lines of `KEY VALUE`, up to the first empty one.
fn parse_commit(data: &[u8]) -> Option<Commit> {
    let text = data.to_str_lossy();
    let mut header = text.lines().take_while(|line| !line.is_empty());
    let mut commit = Commit {
        tree: ObjectId::from_hex(header.next()?.strip_prefix("tree ")?)?,
        parents: Vec::new(),
        time: 0,
    };
    for line in header {
        if let Some(parent) = line.strip_prefix("parent ") {
            commit.parents.push(ObjectId::from_hex(parent)?);
        } else if line.starts_with("committer ") {
            // The line ends in the time and the zone.
            let time = line.rsplit(' ').nth(1).unwrap_or_default();
            commit.time = time.parse().unwrap_or(0);
        }
    }
    Some(commit)
}
