//! What users tell us, in the configuration file and on the command line.

use super::relation::Effect;
use crate::finding::Fault;
use crate::names::{self, Owner};
use crate::repo::{Globs, RepoPath, Site, Snapshot};

#[derive(Clone, Debug, Default)]
pub(crate) struct Rules {
    /// Roots in addition to those found.
    pub(crate) roots: Globs,
    /// Directories that are never reported.
    pub(crate) exclude: Globs,
    /// Files that count only when read.
    pub(crate) ignore: Globs,
    pub(crate) group_by: Globs,
    pub(crate) watches: Vec<Watch>,
    pub(crate) depends: Vec<Depends>,
    pub(crate) independent: Vec<Independent>,
    /// The `roots` of each `environments` block, with its position. Discovery evaluates the rest of the block.
    pub(crate) environment_roots: Vec<(Globs, Site)>,
    /// What `check` does not report.
    pub(crate) allow: Vec<Fault>,
    /// List a root only when its plan can differ.
    pub(crate) is_precise: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Watch {
    pub(crate) files: Globs,
    /// `None` is every root.
    pub(crate) roots: Option<Globs>,
    /// `None` for `--watch`.
    pub(crate) site: Option<Site>,
}

#[derive(Clone, Debug)]
pub(crate) struct Depends {
    pub(crate) roots: Globs,
    pub(crate) on: Globs,
    pub(crate) effect: Effect,
    pub(crate) site: Site,
}

/// No edge leads from one of `roots` to one of `of`, whatever says otherwise.
#[derive(Clone, Debug)]
pub(crate) struct Independent {
    pub(crate) roots: Globs,
    pub(crate) of: Globs,
    pub(crate) site: Site,
}

impl Rules {
    /// Whether `ignore` holds for `file`. It cannot hide configuration, which is always loaded.
    pub(crate) fn ignores(&self, file: &RepoPath) -> bool {
        self.ignore.covers(file) && !names::is_configuration(file.name())
    }

    pub(crate) fn owner_of(&self, snapshot: &Snapshot, file: &RepoPath) -> Owner {
        if self.ignores(file) {
            return Owner::Nobody;
        }
        Owner::of(snapshot, file)
    }
}

/// The one rule for which roots the globs of `exclude`, `watch`, `depends` and `independent` name.
pub(crate) struct RootMatcher<'a> {
    globs: &'a Globs,
    /// A plain path that is no root itself names the roots beneath it.
    folders: Vec<RepoPath>,
}

impl<'a> RootMatcher<'a> {
    pub(crate) fn new(globs: &'a Globs, is_root: impl Fn(&RepoPath) -> bool) -> Self {
        let folders = globs.plain_paths().filter(|path| !is_root(path)).collect();
        Self { globs, folders }
    }

    /// `dir` may also be a module, or a root that is gone.
    pub(crate) fn matches(&self, dir: &RepoPath) -> bool {
        self.globs.names_dir(dir) || self.folders.iter().any(|folder| folder.contains(dir))
    }
}
