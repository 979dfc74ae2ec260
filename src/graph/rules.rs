//! What users tell us, in the configuration file and on the command line.

use crate::finding::Fault;
use crate::repo::{Globs, Site};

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
    /// What `check` does not report.
    pub(crate) allow: Vec<Fault>,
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
    pub(crate) site: Site,
}
