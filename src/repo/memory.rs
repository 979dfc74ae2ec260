//! Snapshots that tests build in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::objects::Objects;
use super::questions::{Question, QuestionLog};
use super::snapshot::Snapshot;
use super::tree::{Content, Dir, Node};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum MemoryFile {
    File(Vec<u8>),
    Executable(Vec<u8>),
    /// A symbolic link, with its target.
    Link(String),
}

impl Snapshot {
    /// The snapshot of a commit that holds `files`, which are keyed by their clean paths from the top.
    pub(crate) fn in_memory(files: &BTreeMap<String, MemoryFile>) -> Self {
        let objects = Objects::in_memory();
        let mut nodes = Vec::new();
        for (path, file) in files {
            let node = match file {
                MemoryFile::File(bytes) | MemoryFile::Executable(bytes) => Node::File {
                    content: Content::Stored(objects.write_blob(bytes)),
                    executable: matches!(file, MemoryFile::Executable(_)),
                },
                MemoryFile::Link(target) => {
                    Node::Link(Content::Stored(objects.write_blob(target.as_bytes())))
                }
            };
            nodes.push((path.clone(), node));
        }
        let top = Node::from_dir(Dir::from_sorted_files(nodes));
        let mut snapshot = Self::new(top, Some(Arc::new(objects)), None, Arc::default());
        snapshot.questions = QuestionLog::keeping();
        snapshot
    }

    /// What this snapshot was asked since the last call, in order. Only one made in memory keeps a log.
    pub(crate) fn take_questions(&self) -> Vec<Question> {
        self.questions.take()
    }
}
