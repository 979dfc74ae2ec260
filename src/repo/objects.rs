//! Git's object store, read from any thread.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use git2::{Odb, OdbObject, Oid};

use super::tree::{Dir, Entry, Node};
use crate::memo::Memo;

pub(super) struct Objects {
    store: Odb<'static>,
    /// The base and the head share most of their trees.
    trees: Memo<Oid, Option<Arc<Dir>>>,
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

    pub(super) fn read(&self, id: Oid) -> Option<OdbObject<'_>> {
        self.store.read(id).ok()
    }

    pub(super) fn tree(&self, id: Oid) -> Option<Arc<Dir>> {
        self.trees.get(id, || {
            Some(Arc::new(Dir::new(parse_tree(self.read(id)?.data())?)))
        })
    }
}

/// git2's own trees cannot cross threads. An entry is `MODE NAME\0ID`, with the mode in octal.
fn parse_tree(mut data: &[u8]) -> Option<Vec<Entry>> {
    let mut entries = Vec::with_capacity(data.len() / 32);
    while !data.is_empty() {
        let (mode, rest) = data.split_at(memchr::memchr(b' ', data)?);
        let (name, rest) = rest.split_at(memchr::memchr(0, rest)?);
        let (id, rest) = rest.get(1..)?.split_at_checked(20)?;
        let mode = u32::from_str_radix(std::str::from_utf8(mode).ok()?, 8).ok()?;
        let name = String::from_utf8_lossy(name.get(1..)?).into();
        entries.push(Entry {
            name,
            node: Node::from_git(mode, Oid::from_bytes(id).ok()?),
        });
        data = rest;
    }
    Some(entries)
}
