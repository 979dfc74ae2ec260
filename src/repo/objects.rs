//! Git's object store, read from any thread.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use git2::{Odb, OdbObject};

use super::id::ObjectId;
use super::tree::{Dir, Entry, Node};
use crate::memo::Memo;

pub(super) struct Objects {
    store: Odb<'static>,
    /// The base and the head share most of their trees.
    trees: Memo<ObjectId, Option<Arc<Dir>>>,
}

impl Objects {
    pub(super) fn open(directory: &Path) -> Result<Self> {
        let store = Odb::new()?;
        let path = directory
            .to_str()
            .with_context(|| format!("{} is not a UTF-8 path", directory.display()))?;
        store.add_disk_alternate(path)?;
        Ok(Self {
            store,
            trees: Memo::default(),
        })
    }

    pub(super) fn read(&self, id: ObjectId) -> Option<OdbObject<'_>> {
        self.store.read(id.into()).ok()
    }

    pub(super) fn tree(&self, id: ObjectId) -> Option<Arc<Dir>> {
        self.trees.get(id, || {
            Some(Arc::new(Dir::new(parse_tree(self.read(id)?.data())?)))
        })
    }
}

#[cfg(test)]
impl Objects {
    pub(super) fn in_memory() -> Self {
        let store = Odb::new().unwrap();
        store.add_new_mempack_backend(1).unwrap();
        Self {
            store,
            trees: Memo::default(),
        }
    }

    pub(super) fn write_blob(&self, content: &[u8]) -> ObjectId {
        let id = self.store.write(git2::ObjectType::Blob, content);
        id.unwrap().into()
    }
}

/// git2's own trees cannot cross threads. An entry is `MODE NAME\0ID`, with the mode in octal.
fn parse_tree(mut data: &[u8]) -> Option<Vec<Entry>> {
    let mut entries = Vec::with_capacity(data.len() / 32);
    while !data.is_empty() {
        let (mode, rest) = data.split_at(memchr::memchr(b' ', data)?);
        let (name, rest) = rest.split_at(memchr::memchr(0, rest)?);
        let (id, rest) = ObjectId::split_from(rest.get(1..)?)?;
        let mode = u32::from_str_radix(std::str::from_utf8(mode).ok()?, 8).ok()?;
        let name = String::from_utf8_lossy(name.get(1..)?).into();
        entries.push(Entry {
            name,
            node: Node::from_git(mode, id),
        });
        data = rest;
    }
    Some(entries)
}
