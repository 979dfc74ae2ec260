//! One unit of a Terragrunt stack, as a deployment of its own.

use std::sync::Arc;

use crate::repo::RepoPath;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Unit {
    /// Where it is generated.
    pub(crate) dir: RepoPath,
    pub(crate) template: Template,
    /// What the stack's files say of it. The rest of these files is for other units.
    pub(crate) excerpts: Vec<Excerpt>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Template {
    Seen,
    /// It comes from another repository, and may hold further units that we cannot name.
    Unseen,
}

/// The blocks and locals of one file that make a unit what it is, as they are written.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Excerpt {
    /// The label of the `unit` or `stack` block.
    pub(crate) block: Arc<str>,
    pub(crate) file: RepoPath,
    pub(crate) texts: Arc<[String]>,
}

impl Unit {
    /// Whether blocks of the same names generate the two.
    pub(crate) fn is_named_like(&self, other: &Self) -> bool {
        let ours = self.excerpts.iter().map(|excerpt| &excerpt.block);
        ours.eq(other.excerpts.iter().map(|excerpt| &excerpt.block))
    }
    pub(crate) fn excerpts_of(&self, file: &RepoPath) -> Vec<&Excerpt> {
        let excerpts = self.excerpts.iter();
        excerpts.filter(|excerpt| excerpt.file == *file).collect()
    }
}
