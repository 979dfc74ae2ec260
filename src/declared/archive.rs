//! The `archive_file` blocks that pack files from disk.

use super::blocks::{self, BlockInstance, Declared, is_unset};
use crate::eval::Value;
use crate::graph::{Aspect, FileSet};
use crate::load::Loaded;
use crate::load::location::Location;
use crate::load::module::Definition;
use crate::load::walk::Observer;
use crate::load::walk::archive_sources;
use crate::repo::{RepoPath, Site};

/// One instance of an `archive_file`.
pub(crate) struct Archive {
    /// Within its module, such as `data.archive_file.lambda["api"]`.
    pub(crate) address: String,
    /// The address without the instance's key.
    pub(crate) block_address: String,
    pub(crate) site: Site,
    /// What it may pack, less its `excludes`. The links on the way are among them.
    pub(crate) sources: Vec<FileSet>,
    pub(crate) file_mode: FileMode,
    /// Where it is written, when that is one known place in the repository.
    pub(crate) output: Option<RepoPath>,
    /// It packs one known `source_dir`, and all of its `excludes` are known.
    pub(crate) packs_known_dir: bool,
}

/// Which modes the files have in the archive.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FileMode {
    /// The one that `output_file_mode` gives.
    Fixed,
    /// Those that they have on disk.
    FromDisk,
    Unknown,
}

pub(crate) fn archives(loaded: &Loaded, evaluate: impl FnOnce(&dyn Observer)) -> Vec<Archive> {
    blocks::find(loaded, evaluate)
}

impl Archive {
    /// Which differences in its sources change it.
    pub(crate) fn aspect(&self) -> Aspect {
        match self.file_mode {
            FileMode::Fixed => Aspect::Content,
            FileMode::FromDisk | FileMode::Unknown => Aspect::ContentAndMode,
        }
    }
}

impl Declared for Archive {
    fn has_header(kind: &str, label: &str) -> bool {
        matches!(kind, "data" | "resource" | "ephemeral") && label == "archive_file"
    }

    fn has_arguments(definition: &Definition<'_>) -> bool {
        definition.attribute("source_dir").is_some()
            || definition.attribute("source_file").is_some()
    }

    fn of(block: &BlockInstance<'_>) -> Option<Self> {
        let source_dir = block.argument("source_dir");
        if source_dir == Value::Null && block.argument("source_file") == Value::Null {
            return None;
        }
        Some(Self {
            address: block.address(),
            block_address: block.block_address(),
            site: block.definition.base.site(0),
            sources: archive_sources(block.module, block.definition, block.bindings),
            file_mode: file_mode(block),
            output: output(block),
            packs_known_dir: source_dir.as_exact().is_some()
                && block.argument("excludes").is_known()
                && !block.is_broken(),
        })
    }
}

fn file_mode(block: &BlockInstance<'_>) -> FileMode {
    let mode = block.argument("output_file_mode");
    let modes = mode.alternatives();
    let is_set = |mode: &Value| !is_unset(mode) && !mode.is_opaque();
    if modes.iter().all(is_set) {
        FileMode::Fixed
    } else if modes.iter().all(is_unset) && !block.is_broken() {
        FileMode::FromDisk
    } else {
        FileMode::Unknown
    }
}

fn output(block: &BlockInstance<'_>) -> Option<RepoPath> {
    let path = block.argument("output_path");
    match Location::of_text(block.module.run.dir, path.as_exact()?) {
        Location::Exact(path) => Some(path),
        _ => None,
    }
}
