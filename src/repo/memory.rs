//! Snapshots that tests build in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;

use super::backend::ObjectStore;
use super::config::Config;
use super::id::{IdFormat, ObjectId};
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

#[derive(Default)]
struct Blobs(BTreeMap<ObjectId, Vec<u8>>);

impl Blobs {
    fn write(&mut self, content: &[u8]) -> ObjectId {
        let id = ObjectId::of_blob(IdFormat::Sha1, content).unwrap();
        self.0.insert(id, content.to_vec());
        id
    }
}

impl ObjectStore for Blobs {
    fn read(&self, id: ObjectId) -> Result<Option<Vec<u8>>> {
        Ok(self.0.get(&id).cloned())
    }
}

impl Snapshot {
    /// The snapshot of a commit that holds `files`, which are keyed by their clean paths from the top.
    pub(crate) fn in_memory(files: &BTreeMap<String, MemoryFile>) -> Self {
        let mut blobs = Blobs::default();
        let mut nodes = Vec::new();
        for (path, file) in files {
            let node = match file {
                MemoryFile::File(bytes) | MemoryFile::Executable(bytes) => Node::File {
                    content: Content::Stored(blobs.write(bytes)),
                    executable: matches!(file, MemoryFile::Executable(_)),
                },
                MemoryFile::Link(target) => {
                    Node::Link(Content::Stored(blobs.write(target.as_bytes())))
                }
            };
            nodes.push((path.clone(), node));
        }
        let top = Node::from_dir(Dir::of_files(nodes));
        let objects = Objects::new(Box::new(blobs), &Config::default());
        let mut snapshot = Self::new(top, Some(Arc::new(objects)), None, Arc::default());
        snapshot.questions = QuestionLog::keeping();
        snapshot
    }

    /// What this snapshot was asked since the last call, in order. Only one made in memory keeps a log.
    pub(crate) fn take_questions(&self) -> Vec<Question> {
        self.questions.take()
    }
}
