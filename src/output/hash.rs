//! The digests of roots and their archives, as `hash` prints them.

use std::io::{self, Write};

use serde::Serialize;

use super::json::Warning;
use super::text::entry_line;
use crate::graph::DeploymentName;
use crate::repo::RepoPath;
use crate::select::Entries;

/// One line of the text format.
pub(crate) struct Line {
    pub(crate) name: DeploymentName,
    pub(crate) digest: String,
}

/// As `sha256sum` writes it, with paths relative to `start`.
pub(crate) fn write_text(
    out: &mut dyn Write,
    lines: &[Line],
    entries: Entries,
    start: &RepoPath,
) -> io::Result<()> {
    for Line { name, digest } in lines {
        writeln!(out, "{digest}  {}", entry_line(name, entries, start))?;
    }
    Ok(())
}

/// The JSON format. Paths are relative to the top of the repository.
#[derive(Serialize)]
pub(crate) struct Digests {
    pub(crate) schema: u32,
    /// The commit that was read; null for the work tree.
    pub(crate) head: Option<String>,
    /// Sorted by path.
    pub(crate) roots: Vec<Root>,
    pub(crate) warnings: Vec<Warning>,
}

#[derive(Serialize)]
pub(crate) struct Root {
    pub(crate) path: String,
    /// Only for one environment of the root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) environment: Option<String>,
    pub(crate) kind: &'static str,
    pub(crate) digest: String,
    pub(crate) archives: Vec<Archive>,
}

#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Archive {
    /// Where its block is written.
    pub(crate) file: String,
    pub(crate) line: u32,
    /// Within its module, such as `data.archive_file.lambda["api"]`.
    pub(crate) address: String,
    /// The directories, files and patterns that it packs.
    pub(crate) sources: Vec<String>,
    pub(crate) digest: String,
}
