//! What users tell us, in the configuration file and on the command line.

use super::deployment::Deployment;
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

/// The one rule for which roots and units the globs of `exclude`, `watch`, `depends` and `independent` name.
pub(crate) struct RootMatcher {
    globs: Globs,
    /// A plain path that is no root or unit itself names those beneath it.
    folders: Vec<RepoPath>,
}

impl RootMatcher {
    pub(crate) fn new(globs: &Globs, is_root: impl Fn(&RepoPath) -> bool) -> Self {
        Self {
            folders: globs.plain_paths().filter(|path| !is_root(path)).collect(),
            globs: globs.clone(),
        }
    }

    /// The positions in `sorted` of the deployments that it [names any of](Self::names_any_of), in order.
    pub(crate) fn among<T>(
        &self,
        sorted: &[T],
        deployment_of: impl Fn(&T) -> &Deployment,
    ) -> Vec<usize> {
        let mut positions = self
            .globs
            .candidates(sorted, |one| &deployment_of(one).path);
        positions.retain(|at| self.names_any_of(deployment_of(&sorted[*at])));
        positions
    }

    /// `dir` may also be a module, or a root that is gone.
    pub(crate) fn matches(&self, dir: &RepoPath) -> bool {
        self.globs.names_dir(dir) || self.folders.iter().any(|folder| folder.contains(dir))
    }

    /// A unit goes by its own directory, and by that of its stack.
    pub(crate) fn names_all_of(&self, deployment: &Deployment) -> bool {
        self.matches(&deployment.path) || deployment.unit_dir().is_some_and(|dir| self.matches(dir))
    }

    /// A stack that is taken as a whole also stands for each of its units.
    pub(crate) fn names_any_of(&self, deployment: &Deployment) -> bool {
        self.names_all_of(deployment)
            || (deployment.is_whole_stack() && deployment.units.iter().any(|dir| self.matches(dir)))
    }
}

/// The roots and units that `exclude` keeps from being reported.
pub(crate) struct Exclusion {
    pub(super) globs: Vec<RootMatcher>,
}

impl Exclusion {
    pub(crate) fn covers(&self, deployment: &Deployment) -> bool {
        let root = &deployment.path;
        // A glob such as `**/.terragrunt-stack/**` is there to hide generated copies, and must not hide every plan.
        let is_for_any_unit =
            |glob: &RootMatcher| glob.matches(&root.child(Deployment::GENERATED).child("*"));
        self.globs.iter().any(|glob| {
            glob.matches(root) || (glob.names_all_of(deployment) && !is_for_any_unit(glob))
        })
    }
}
