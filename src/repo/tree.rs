//! The shape of a snapshot: directories and what they hold, without the files' bytes.

use std::sync::{Arc, OnceLock};

use super::id::ObjectId;

/// What the tools download or generate is no part of the repository, even when somebody commits it.
pub(super) fn is_cache(name: &str) -> bool {
    matches!(
        name,
        ".terraform" | ".terragrunt-cache" | ".terragrunt-stack" | ".git"
    )
}

/// Where the bytes of a file or link are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Content {
    Stored(ObjectId),
    OnDisk,
}

#[derive(Debug)]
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
    /// A git tree or index entry. Directories are read when first entered.
    pub(super) fn from_git(mode: u32, id: ObjectId) -> Self {
        match mode & 0o170_000 {
            0o040_000 => Self::Dir(Subtree {
                id: Some(id),
                dir: OnceLock::new(),
            }),
            0o160_000 => Self::Submodule(Some(id)),
            _ => Self::from_mode(mode, Content::Stored(id)),
        }
    }

    pub(super) fn from_mode(mode: u32, content: Content) -> Self {
        match mode & 0o170_000 {
            0o120_000 => Self::Link(content),
            _ => Self::File {
                content,
                executable: mode & 0o100 != 0,
            },
        }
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

    pub(crate) fn is_dir(&self) -> bool {
        matches!(self, Self::Dir(_))
    }

    /// Whether paths beneath this one lead somewhere that the snapshot does not hold in place.
    pub(crate) fn redirects(&self) -> bool {
        matches!(self, Self::Link(_) | Self::Submodule(_))
    }
}

#[derive(Debug)]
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
    /// The start of each name as a number that sorts alike. Most steps of a search need no more.
    starts: Box<[u64]>,
}

impl Dir {
    pub(super) fn new(mut entries: Vec<Entry>) -> Self {
        entries.retain(|entry| !is_cache(&entry.name));
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Self {
            starts: entries.iter().map(|entry| start_of(&entry.name)).collect(),
            entries: entries.into(),
        }
    }

    /// Builds the directories above `files`, whose paths must be sorted as git's index sorts them: by their bytes.
    pub(super) fn from_sorted_files(files: impl IntoIterator<Item = (String, Node)>) -> Self {
        fn close(open: &mut Vec<(Box<str>, Vec<Entry>)>, top: &mut Vec<Entry>, depth: usize) {
            while open.len() > depth
                && let Some((name, entries)) = open.pop()
            {
                let entry = Entry {
                    name,
                    node: Node::from_dir(Dir::new(entries)),
                };
                open.last_mut()
                    .map_or(&mut *top, |(_, entries)| entries)
                    .push(entry);
            }
        }

        let (mut top, mut open) = (Vec::new(), Vec::<(Box<str>, Vec<Entry>)>::new());
        for (path, node) in files {
            let (dirs, name) = path.rsplit_once('/').unwrap_or(("", &path));
            let dirs = dirs.split_terminator('/');
            if dirs.clone().any(is_cache) {
                continue;
            }
            let shared = dirs
                .clone()
                .zip(&open)
                .take_while(|(dir, (name, _))| *dir == &**name)
                .count();
            close(&mut open, &mut top, shared);
            open.extend(dirs.skip(shared).map(|dir| (dir.into(), Vec::new())));
            open.last_mut()
                .map_or(&mut top, |(_, entries)| entries)
                .push(Entry {
                    name: name.into(),
                    node,
                });
        }
        close(&mut open, &mut top, 0);
        Self::new(top)
    }

    /// Sorted by name.
    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Node> {
        let start = start_of(name);
        let first = self.starts.partition_point(|other| *other < start);
        let alike = &self.entries
            [first..first + self.starts[first..].partition_point(|other| *other == start)];
        Some(
            &alike[alike
                .binary_search_by(|entry| (*entry.name).cmp(name))
                .ok()?]
            .node,
        )
    }
}

fn start_of(name: &str) -> u64 {
    let bytes = name.as_bytes();
    match bytes.first_chunk() {
        Some(start) => u64::from_be_bytes(*start),
        None => (0..8).fold(0, |start, at| {
            start << 8 | u64::from(*bytes.get(at).unwrap_or(&0))
        }),
    }
}
