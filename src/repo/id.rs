//! The name that git gives to a commit, a tree or the content of a file.

use std::fmt;
use std::io::{self, Read};

use sha1::Sha1;
use sha2::{Digest, Sha256};

const SHA1_BYTES: usize = 20;
const SHA256_BYTES: usize = 32;

/// The hash function of a repository.
#[derive(Clone, Copy)]
pub(super) enum IdFormat {
    Sha1,
    Sha256,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ObjectId {
    /// A shorter id is followed by zeros.
    bytes: [u8; SHA256_BYTES],
    length: u8,
}

impl ObjectId {
    pub(super) fn from_bytes(id: &[u8]) -> Self {
        let length = id.len().min(SHA256_BYTES);
        let mut bytes = [0; SHA256_BYTES];
        bytes[..length].copy_from_slice(&id[..length]);
        Self {
            bytes,
            length: length as u8,
        }
    }

    /// Reads a whole id in hexadecimal. An abbreviated id is a revision, which only a repository can resolve.
    pub(crate) fn from_hex(text: &str) -> Option<Self> {
        if ![2 * SHA1_BYTES, 2 * SHA256_BYTES].contains(&text.len()) {
            return None;
        }
        let mut bytes = [0; SHA256_BYTES];
        for (position, digit) in text.chars().enumerate() {
            let byte = &mut bytes[position / 2];
            *byte = (*byte << 4) | digit.to_digit(16)? as u8;
        }
        Some(Self::from_bytes(&bytes[..text.len() / 2]))
    }

    /// The id that git gives to a file with this content.
    pub(super) fn of_blob(format: IdFormat, content: &[u8]) -> Option<Self> {
        Self::of_stream(format, content.len() as u64, content).ok()
    }

    /// [`Self::of_blob`] for `size` bytes that need not fit in memory.
    pub(super) fn of_stream(format: IdFormat, size: u64, content: impl Read) -> io::Result<Self> {
        let header = format!("blob {size}\0");
        let object = header.as_bytes().chain(content);
        match format {
            IdFormat::Sha1 => Self::digest::<Sha1>(object),
            IdFormat::Sha256 => Self::digest::<Sha256>(object),
        }
    }

    /// The plain hash of `content`, without the header that git puts before an object.
    pub(super) fn digest<D: Digest>(mut content: impl Read) -> io::Result<Self> {
        let mut hasher = D::new();
        let mut buffer = [0; 8192];
        loop {
            match content.read(&mut buffer)? {
                0 => return Ok(Self::from_bytes(&hasher.finalize())),
                count => hasher.update(&buffer[..count]),
            }
        }
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.length)]
    }

    /// Git writes an id of zeros where there is no object, as for a ref that does not exist yet.
    pub(crate) fn is_zero(&self) -> bool {
        self.bytes.iter().all(|byte| *byte == 0)
    }
}

/// In hexadecimal. A precision abbreviates it: `{id:.10}`.
impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const DIGITS: &[u8; 16] = b"0123456789abcdef";
        let mut hex = String::with_capacity(2 * SHA256_BYTES);
        for byte in self.as_bytes() {
            hex.push(DIGITS[usize::from(byte >> 4)].into());
            hex.push(DIGITS[usize::from(byte & 0xf)].into());
        }
        f.pad(&hex)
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
    const EMPTY_BLOB_SHA256: &str =
        "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813";

    #[test]
    fn an_id_is_read_and_written_as_git_does() {
        for (format, hex) in [
            (IdFormat::Sha1, EMPTY_BLOB),
            (IdFormat::Sha256, EMPTY_BLOB_SHA256),
        ] {
            let id = ObjectId::of_blob(format, b"").unwrap();
            assert_eq!(ObjectId::from_hex(hex), Some(id));
            assert_eq!(id.to_string(), hex);
            assert_eq!(format!("{id:.10}"), hex[..10]);
        }
    }

    #[test]
    fn only_a_whole_id_is_an_id() {
        assert_eq!(ObjectId::from_hex(&EMPTY_BLOB[..39]), None);
        assert_eq!(ObjectId::from_hex(&"g".repeat(40)), None);
    }
}
