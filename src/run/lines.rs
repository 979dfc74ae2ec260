//! Cuts a stream of bytes into lines, in bounded memory.

/// A longer line is passed on in pieces.
const LINE_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Lines {
    unfinished: Vec<u8>,
}

impl Lines {
    /// Calls `each` with every line that `bytes` completes, without its newline.
    pub(super) fn feed(&mut self, bytes: &[u8], mut each: impl FnMut(&[u8])) {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', bytes) {
            self.unfinished.extend_from_slice(&bytes[start..end]);
            each(&self.unfinished);
            self.unfinished.clear();
            start = end + 1;
        }
        self.unfinished.extend_from_slice(&bytes[start..]);

        while self.unfinished.len() > LINE_BYTES {
            // A UTF-8 character has up to three bytes after its first, each of the form 10xxxxxx.
            let starts_character = |&at: &usize| self.unfinished[at] & 0xC0 != 0x80;
            let cut = (LINE_BYTES - 3..=LINE_BYTES)
                .rev()
                .find(starts_character)
                .unwrap_or(LINE_BYTES);
            each(&self.unfinished[..cut]);
            self.unfinished.drain(..cut);
        }
    }

    /// Calls `each` with the last line, if it had no newline.
    pub(super) fn finish(&mut self, each: impl FnOnce(&[u8])) {
        if !self.unfinished.is_empty() {
            each(&std::mem::take(&mut self.unfinished));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines_of(text: &str, chunk: usize) -> Vec<String> {
        let mut lines = Lines::default();
        let mut found = Vec::new();
        let mut keep = |line: &[u8]| found.push(String::from_utf8(line.to_vec()).unwrap());
        for bytes in text.as_bytes().chunks(chunk) {
            lines.feed(bytes, &mut keep);
        }
        lines.finish(keep);
        found
    }

    #[test]
    fn lines_do_not_depend_on_how_the_bytes_arrive() {
        for chunk in 1..12 {
            assert_eq!(
                lines_of("één\n\ntwo\r\nlast", chunk),
                ["één", "", "two\r", "last"]
            );
        }
    }

    #[test]
    fn an_endless_line_is_cut_between_characters() {
        let text = "€".repeat(LINE_BYTES);
        let pieces = lines_of(&text, 4096);
        assert!(pieces.iter().all(|piece| piece.len() <= LINE_BYTES));
        assert_eq!(pieces.concat(), text);
    }
}
