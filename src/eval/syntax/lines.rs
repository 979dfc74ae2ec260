//! From byte offsets to lines.

pub(super) struct Lines {
    /// The offset of each line feed.
    ends: Vec<usize>,
}

impl Lines {
    pub(super) fn of(text: &str) -> Self {
        Self {
            ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect(),
        }
    }

    /// The line that holds `offset`, counted from 0.
    pub(super) fn at(&self, offset: usize) -> u32 {
        self.ends.partition_point(|end| *end < offset) as u32
    }
}
