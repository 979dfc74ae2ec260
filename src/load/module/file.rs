//! One file of a module.

use std::sync::Arc;

use super::code::Code;
use crate::eval::Loss;
use crate::eval::syntax::Document;
use crate::names;
use crate::repo::RepoPath;

#[derive(Clone)]
pub(crate) struct ModuleFile {
    pub(crate) name: Box<str>,
    /// Where its text is written: behind any link, or in the file that generates it.
    pub(crate) path: RepoPath,
    pub(crate) generated: Option<Generated>,
    pub(crate) code: Arc<Code>,
}

/// How a file that is not in the repository comes about.
#[derive(Clone)]
pub(crate) struct Generated {
    /// The line of the block that generates it. The file's own lines mean nothing to the user.
    pub(crate) line: u32,
    /// Set when the holes in its text are parts that we lost.
    pub(crate) loss: Option<Loss>,
}

impl ModuleFile {
    pub(crate) fn document(&self) -> &Document {
        &self.code.document
    }

    pub(crate) fn is_tofu(&self) -> bool {
        names::is_tofu_file(&self.name)
    }

    pub(crate) fn is_override(&self) -> bool {
        names::is_override_file(&self.name)
    }
}
