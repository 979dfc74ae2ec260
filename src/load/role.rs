//! What the name of an argument says about the text in it.

/// Text with a slash may be a path anywhere. A single word is one only where the role is not `Other`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Other,
    /// A file or a directory, such as `filename` or `values_path`.
    Path,
    /// A directory that is taken in whole, even one that holds the root, such as a build `context`.
    Contents,
    /// A command line, or its words.
    Command,
}

const PATH_ENDINGS: [&str; 11] = [
    "file",
    "files",
    "filename",
    "script",
    "scripts",
    "path",
    "paths",
    "dir",
    "directory",
    "folder",
    "chart",
];

/// Names of places that are written to or lie on another machine, and of prose.
const NEVER_READ: [&str; 10] = [
    "output_path",
    "destination",
    "description",
    "error_message",
    "tags",
    "working_directory",
    "trigger_patterns",
    "trigger_prefixes",
    "depends_on",
    "inline",
];

impl Role {
    pub(crate) fn of(name: &str) -> Self {
        match name {
            "command" | "commands" | "cmd" | "program" | "interpreter" | "execute" | "args"
            | "arguments" | "build_command" => Self::Command,
            "context" | "build_context" | "chart" | "source" | "source_dir"
            | "source_directory" | "source_path" | "directory" | "local_path" => Self::Contents,
            _ if has_path_ending(name) && !name.ends_with("profile") => Self::Path,
            _ => Self::Other,
        }
    }

    /// The role of `key` in a map that has this role: in `source_path = [{ path = … }]`, it is still the contents.
    pub(crate) fn within(self, key: &str) -> Self {
        match (self, Self::of(key)) {
            (Self::Contents, Self::Path) => Self::Contents,
            (Self::Contents, Self::Other) => Self::Path,
            (outer, Self::Other) => outer,
            (_, own) => own,
        }
    }
}

fn has_path_ending(name: &str) -> bool {
    // This is asked of every argument and key, and the last letter rules most endings out.
    let last = name.bytes().next_back();
    PATH_ENDINGS
        .iter()
        .any(|ending| ending.bytes().next_back() == last && name.ends_with(ending))
}

pub(super) fn is_never_read(name: &str) -> bool {
    NEVER_READ.contains(&name)
}
