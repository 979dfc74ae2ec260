//! The shape of a snapshot: directories and what they hold, without the files' bytes.

use std::sync::{Arc, OnceLock};

use super::id::ObjectId;

// The kinds of entry, in the high bits of a git mode.
const KIND_BITS: u32 = 0o170_000;
const DIRECTORY: u32 = 0o040_000;
const FILE: u32 = 0o100_000;
const LINK: u32 = 0o120_000;
const SUBMODULE: u32 = 0o160_000;

pub(super) const EXECUTABLE_BIT: u32 = 0o100;

pub(super) fn is_submodule_mode(mode: u32) -> bool {
    mode & KIND_BITS == SUBMODULE
}

pub(super) fn is_file_mode(mode: u32) -> bool {
    mode & KIND_BITS == FILE
}

/// What the tools download or generate is no part of the repository, even when somebody commits it.
pub(super) fn is_cache(name: &str) -> bool {
    matches!(
        name,
        ".terraform" | ".terragrunt-cache" | ".terragrunt-stack" | ".git"
    )
}

/// Whether a path, as git writes it, is a cache or lies in one.
pub(super) fn is_in_cache(path: &[u8]) -> bool {
    let mut names = path.split(|byte| *byte == b'/');
    names.any(|name| std::str::from_utf8(name).is_ok_and(is_cache))
}

/// Where the bytes of a file or link are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Content {
    Stored(ObjectId),
    OnDisk,
}

#[derive(Clone, Debug)]
pub(crate) enum Node {
    File {
        content: Content,
        executable: bool,
    },
    Link(Content),
    /// The commit that it points at, or `None` when its checkout holds something else.
    Submodule(Option<ObjectId>),
    Dir(Subtree),
}

impl Node {
    /// An entry of a git tree or of the index.
    pub(super) fn from_git(mode: u32, id: ObjectId) -> Self {
        match mode & KIND_BITS {
            DIRECTORY => Self::from_tree(id),
            SUBMODULE => Self::Submodule(Some(id)),
            _ => Self::file_or_link(mode, Content::Stored(id)),
        }
    }

    /// An entry of the work tree that differs from what git has stored.
    pub(super) fn on_disk(mode: u32) -> Self {
        match mode & KIND_BITS {
            SUBMODULE => Self::Submodule(None),
            _ => Self::file_or_link(mode, Content::OnDisk),
        }
    }

    fn file_or_link(mode: u32, content: Content) -> Self {
        match mode & KIND_BITS {
            LINK => Self::Link(content),
            _ => Self::File {
                content,
                executable: mode & EXECUTABLE_BIT != 0,
            },
        }
    }

    /// A directory that git has stored. It is read when first entered.
    pub(super) fn from_tree(id: ObjectId) -> Self {
        Self::Dir(Subtree {
            id: Some(id),
            dir: OnceLock::new(),
        })
    }

    pub(super) fn from_dir(dir: Dir) -> Self {
        Self::Dir(Subtree {
            id: None,
            dir: OnceLock::from(Arc::new(dir)),
        })
    }

    pub(crate) fn file_content(&self) -> Option<Content> {
        if let Self::File { content, .. } = self {
            Some(*content)
        } else {
            None
        }
    }

    /// The id of a directory that git has stored, and that has not been read yet.
    pub(super) fn unopened_tree(&self) -> Option<ObjectId> {
        match self {
            Self::Dir(subtree) if subtree.dir.get().is_none() => subtree.id,
            _ => None,
        }
    }

    pub(crate) fn is_executable(&self) -> bool {
        matches!(self, Self::File { executable, .. } if *executable)
    }

    pub(crate) fn is_dir(&self) -> bool {
        matches!(self, Self::Dir(_))
    }

    /// Whether paths beneath this one lead somewhere that the snapshot does not hold in place.
    pub(crate) fn redirects(&self) -> bool {
        matches!(self, Self::Link(_) | Self::Submodule(_))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Subtree {
    pub(super) id: Option<ObjectId>,
    pub(super) dir: OnceLock<Arc<Dir>>,
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) name: Box<str>,
    pub(crate) node: Node,
}

#[derive(Debug, Default)]
pub(crate) struct Dir {
    entries: Box<[Entry]>,
    /// The first eight bytes of each name, as a number that sorts as the name does. They speed up [`Self::get`].
    starts: Box<[u64]>,
    /// Filled in by [`crate::names::holds_configuration`], which is asked once for each file beneath the directory.
    pub(crate) holds_configuration: OnceLock<bool>,
}

impl Dir {
    pub(super) fn new(mut entries: Vec<Entry>) -> Self {
        entries.retain(|entry| !is_cache(&entry.name));
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Self {
            starts: entries.iter().map(|entry| start_of(&entry.name)).collect(),
            entries: entries.into(),
            holds_configuration: OnceLock::new(),
        }
    }

    /// Sorted by name.
    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Node> {
        let start = start_of(name);
        let first = self.starts.partition_point(|other| *other < start);
        if self.starts.get(first) != Some(&start) {
            return None;
        }
        if &*self.entries[first].name == name {
            return Some(&self.entries[first].node);
        }
        let count = self.starts[first..].partition_point(|other| *other == start);
        let candidates = &self.entries[first..first + count];
        let index = candidates
            .binary_search_by(|entry| (*entry.name).cmp(name))
            .ok()?;
        Some(&candidates[index].node)
    }
}

fn start_of(name: &str) -> u64 {
    if let Some(start) = name.as_bytes().first_chunk() {
        return u64::from_be_bytes(*start);
    }
    let shifts = (0..u64::BITS).step_by(8).rev();
    name.bytes()
        .zip(shifts)
        .map(|(byte, shift)| u64::from(byte) << shift)
        .sum()
}
