//! GitHub's folding groups, which cannot interleave. The oldest root writes as it goes; the others wait their turn.

use std::collections::VecDeque;
use std::io::{self, Seek, Write};

use tempfile::SpooledTempFile;

/// What is held for one root beyond this goes to a temporary file.
const HELD_BYTES: usize = 256 << 10;

pub(super) struct Groups<W> {
    log: W,
    /// The open groups, oldest first. Nothing is held for the first.
    open: VecDeque<Group>,
    /// Whole groups that closed while an older one was open.
    closed: SpooledTempFile,
}

struct Group {
    id: usize,
    held: SpooledTempFile,
    /// The last byte written was not a newline.
    mid_line: bool,
}

impl<W: Write> Groups<W> {
    pub(super) fn new(log: W) -> Self {
        Self {
            log,
            open: VecDeque::new(),
            closed: SpooledTempFile::new(HELD_BYTES),
        }
    }

    /// `title` must hold no line break.
    pub(super) fn open(&mut self, id: usize, title: &str) {
        self.open.push_back(Group {
            id,
            held: SpooledTempFile::new(HELD_BYTES),
            mid_line: false,
        });
        let opening = format!("::group::{}\n", title.replace('%', "%25"));
        self.write(id, opening.as_bytes());
    }

    pub(super) fn write(&mut self, id: usize, bytes: &[u8]) {
        let Some(position) = self.position(id) else {
            return;
        };
        let group = &mut self.open[position];
        group.mid_line = !bytes.ends_with(b"\n");
        // With no room on disk, output in the wrong group is better than none.
        if position == 0 || group.held.write_all(bytes).is_err() {
            self.log
                .write_all(bytes)
                .and_then(|()| self.log.flush())
                .ok();
        }
    }

    pub(super) fn close(&mut self, id: usize) {
        let Some(position) = self.position(id) else {
            return;
        };
        if self.open[position].mid_line {
            self.write(id, b"\n");
        }
        self.write(id, b"::endgroup::\n");
        let Some(mut group) = self.open.remove(position) else {
            return;
        };
        if position == 0 {
            // The log is free: first for the groups that are whole, then for the next oldest.
            release(&mut self.closed, &mut self.log);
            if let Some(next) = self.open.front_mut() {
                release(&mut next.held, &mut self.log);
            }
        } else if copy_held(&mut group.held, &mut self.closed).is_err() {
            release(&mut group.held, &mut self.log);
        }
    }

    fn position(&self, id: usize) -> Option<usize> {
        self.open.iter().position(|group| group.id == id)
    }
}

/// Moves what is held to the log.
fn release(held: &mut SpooledTempFile, log: &mut impl Write) {
    copy_held(held, log).ok();
    *held = SpooledTempFile::new(HELD_BYTES);
}

fn copy_held(held: &mut SpooledTempFile, into: &mut impl Write) -> io::Result<()> {
    held.rewind()?;
    io::copy(held, into)?;
    into.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_never_interleave_and_the_oldest_is_live() {
        let mut groups = Groups::new(Vec::new());
        let shown = |groups: &mut Groups<Vec<u8>>| {
            String::from_utf8(std::mem::take(&mut groups.log)).unwrap()
        };
        for (id, title) in [(1, "a"), (2, "b%0A"), (3, "c")] {
            groups.open(id, title);
            groups.write(id, format!("from {id}").as_bytes());
        }
        groups.close(3);
        assert_eq!(shown(&mut groups), "::group::a\nfrom 1");

        groups.close(1);
        assert_eq!(
            shown(&mut groups),
            "\n::endgroup::\n::group::c\nfrom 3\n::endgroup::\n::group::b%250A\nfrom 2"
        );

        groups.write(2, b" again\n");
        groups.close(2);
        assert_eq!(shown(&mut groups), " again\n::endgroup::\n");
    }
}
