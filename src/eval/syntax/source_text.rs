//! A part of a file's text, which is not copied out of it.

use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

#[derive(Clone, Default)]
pub(crate) struct SourceText {
    whole: Arc<str>,
    /// No file or value is as long as 4 GiB.
    range: Range<u32>,
}

impl SourceText {
    /// `range` counts from the start of this text.
    pub(super) fn part(&self, range: Range<usize>) -> Self {
        let start = self.range.start;
        Self {
            whole: self.whole.clone(),
            range: start + range.start as u32..start + range.end as u32,
        }
    }
}

impl From<&str> for SourceText {
    fn from(text: &str) -> Self {
        Self {
            whole: text.into(),
            range: 0..text.len() as u32,
        }
    }
}

impl Deref for SourceText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.whole[self.range.start as usize..self.range.end as usize]
    }
}

impl PartialEq for SourceText {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for SourceText {}

impl fmt::Debug for SourceText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
