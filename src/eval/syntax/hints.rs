//! Tests on raw text that show which parts of a file cannot look at the repository, and so need no parsing.
//!
//! They may say yes too often, never too seldom.

use memchr::{memchr, memchr_iter};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Hints {
    /// May call a function that looks at files.
    pub(crate) reads: bool,
    /// May make a path: it holds a relative one, or asks where it is.
    pub(crate) makes_path: bool,
}

impl Hints {
    pub(crate) fn of(text: &str) -> Self {
        let (bytes, mut hints) = (text.as_bytes(), Self::default());
        for at in memchr_iter(b'(', bytes) {
            let (name, after_comment) = name_before(&bytes[..at]);
            hints.reads |= after_comment || is_reader(name);
            hints.makes_path |= after_comment || is_path_maker(name);
        }
        hints.makes_path = hints.makes_path
            || memchr_iter(b'.', bytes).any(|at| {
                let (before, after) = (&bytes[..at], bytes.get(at + 1));
                matches!(after, Some(b'/' | b'\\'))
                    || (after == Some(&b'"') && matches!(before.last(), Some(b'.' | b'"')))
                    || (before.ends_with(b".") && after == Some(&b'$'))
                    || matches!(name_before(before).0, b"path" | b"local_file" | b"local_sensitive_file")
            })
            || // The mark of the checkout's place, in generated text.
 memchr(1, bytes).is_some();
        hints
    }

    pub(crate) fn any(self) -> bool {
        self.reads || self.makes_path
    }
}

/// The identifier that ends `text`, and whether a comment stands in its place and may hide it.
fn name_before(text: &[u8]) -> (&[u8], bool) {
    let text = text.trim_ascii_end();
    let start = text
        .iter()
        .rposition(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_')
        .map_or(0, |at| at + 1);
    (&text[start..], text.ends_with(b"*/"))
}

/// Names are compared by their ends, since an escape such as `\n` may run into their start.
fn is_reader(name: &[u8]) -> bool {
    const ENDINGS: [&[u8]; 6] = [
        b"_as_read",
        b"run_cmd",
        b"terragrunt_config",
        b"parent_folders",
        b"templatestring",
        b"file",
    ];
    ENDINGS.iter().any(|ending| name.ends_with(ending))
        || name.windows(4).any(|part| part == b"file")
}

fn is_path_maker(name: &[u8]) -> bool {
    const ENDINGS: [&[u8]; 6] = [
        b"abspath",
        b"dirname",
        b"_dir",
        b"repo_root",
        b"_include",
        b"parent_folders",
    ];
    ENDINGS.iter().any(|ending| name.ends_with(ending))
}
