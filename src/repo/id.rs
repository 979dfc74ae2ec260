//! The name that git gives to a commit, a tree or the content of a file.

use std::fmt;

use git2::{ObjectType, Oid};

const SHA1_BYTES: usize = 20;

/// Only this file knows how long an id is, so that SHA-256 ids can be added here alone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ObjectId([u8; SHA1_BYTES]);

impl ObjectId {
    /// Reads a whole id in hexadecimal. An abbreviated id is a revision, which only a repository can resolve.
    pub(crate) fn from_hex(text: &str) -> Option<Self> {
        // libgit2 would complete a short id with zeros.
        if text.len() != 2 * SHA1_BYTES {
            return None;
        }
        Oid::from_str(text).ok().map(Self::from)
    }

    /// Takes an id in binary, as a tree object holds it, from the front of `bytes`, and returns the rest too.
    pub(super) fn split_from(bytes: &[u8]) -> Option<(Self, &[u8])> {
        let (id, rest) = bytes.split_first_chunk()?;
        Some((Self(*id), rest))
    }

    /// The id that git gives to a file with this content.
    pub(super) fn of_blob(content: &[u8]) -> Option<Self> {
        let id = Oid::hash_object(ObjectType::Blob, content).ok()?;
        Some(id.into())
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Git writes an id of zeros where there is no object, as for a ref that does not exist yet.
    pub(crate) fn is_zero(&self) -> bool {
        self.0.iter().all(|byte| *byte == 0)
    }
}

// libgit2 is built with SHA-1 alone, so the lengths agree. If they did not, the result would name no object.

impl From<Oid> for ObjectId {
    fn from(id: Oid) -> Self {
        Self(id.as_bytes().try_into().unwrap_or_default())
    }
}

impl From<ObjectId> for Oid {
    fn from(id: ObjectId) -> Self {
        Self::from_bytes(id.as_bytes()).unwrap_or(Self::ZERO_SHA1)
    }
}

/// In hexadecimal. A precision abbreviates it: `{id:.10}`.
impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&Oid::from(*self).to_string())
    }
}

impl fmt::Debug for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EMPTY_BLOB: &str = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

    #[test]
    fn an_id_is_read_and_written_as_git_does() {
        let id = ObjectId::of_blob(b"").unwrap();
        assert_eq!(ObjectId::from_hex(EMPTY_BLOB), Some(id));
        assert_eq!(id.to_string(), EMPTY_BLOB);
        assert_eq!(format!("{id:.10}"), "e69de29bb2");
    }

    #[test]
    fn only_a_whole_id_is_an_id() {
        assert_eq!(ObjectId::from_hex(&EMPTY_BLOB[..39]), None);
        assert_eq!(ObjectId::from_hex(&"g".repeat(40)), None);
    }
}
