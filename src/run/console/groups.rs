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
        self.write(
            id,
            format!("::group::{}\n", title.replace('%', "%25")).as_bytes(),
        );
    }

    pub(super) fn write(&mut self, id: usize, bytes: &[u8]) {
        let Some((place, group)) = self
            .open
            .iter_mut()
            .enumerate()
            .find(|(_, group)| group.id == id)
        else {
            return;
        };
        group.mid_line = !bytes.ends_with(b"\n");
        // With no room on disk, output in the wrong group is better than none.
        if place == 0 || group.held.write_all(bytes).is_err() {
            self.log
                .write_all(bytes)
                .and_then(|()| self.log.flush())
                .ok();
        }
    }

    pub(super) fn close(&mut self, id: usize) {
        let Some(place) = self.open.iter().position(|group| group.id == id) else {
            return;
        };
        self.write(
            id,
            if self.open[place].mid_line {
                b"\n::endgroup::\n"
            } else {
                b"::endgroup::\n"
            },
        );
        let Some(mut group) = self.open.remove(place) else {
            return;
        };
        if place == 0 {
            for held in [&mut self.closed]
                .into_iter()
                .chain(self.open.front_mut().map(|next| &mut next.held))
            {
                pour(held, &mut self.log).ok();
                *held = SpooledTempFile::new(HELD_BYTES);
            }
        } else if pour(&mut group.held, &mut self.closed).is_err() {
            pour(&mut group.held, &mut self.log).ok();
        }
    }
}

fn pour(held: &mut SpooledTempFile, into: &mut impl Write) -> io::Result<()> {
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
