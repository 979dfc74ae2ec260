//! What the directories of a repository do with each other.

use rustc_hash::FxHashSet;

use super::loaded::Loaded;
use super::module::Module;
use super::record::Use;
use crate::graph::{Referent, Relation};
use crate::repo::RepoPath;

/// What a directory does with itself is left out.
#[derive(Default)]
pub(crate) struct Uses<'a> {
    dirs: FxHashSet<(&'a RepoPath, Use)>,
    linked_files: FxHashSet<&'a RepoPath>,
    quoted_files: FxHashSet<&'a RepoPath>,
    dependencies: FxHashSet<&'a RepoPath>,
}

impl<'a> Uses<'a> {
    pub(crate) fn add(&mut self, user: &'a Loaded) {
        let own = &user.deployment.path;
        for (dir, how) in &user.usage.uses {
            if dir != own {
                self.dirs.insert((dir, *how));
            }
        }
        let is_elsewhere = |file: &&RepoPath| file.dir() != *own;
        self.linked_files
            .extend(user.usage.linked_files.iter().filter(is_elsewhere));
        self.quoted_files
            .extend(user.usage.quoted_files.iter().filter(is_elsewhere));
        for reference in &user.deployment.references {
            if let Referent::Directory(dir) = &reference.to
                && reference.relation == Relation::Needs
            {
                self.dependencies.insert(dir);
            }
        }
    }

    pub(crate) fn add_call(&mut self, dir: &'a RepoPath) {
        self.dirs.insert((dir, Use::Called));
    }

    /// Whether `dir` is used in any of the `ways`.
    pub(crate) fn has(&self, dir: &RepoPath, ways: &[Use]) -> bool {
        ways.iter().any(|way| self.dirs.contains(&(dir, *way)))
    }

    pub(crate) fn is_linked(&self, file: &RepoPath) -> bool {
        self.linked_files.contains(file)
    }

    pub(crate) fn is_quoted(&self, file: &RepoPath) -> bool {
        self.quoted_files.contains(file)
    }

    pub(crate) fn is_depended_on(&self, dir: &RepoPath) -> bool {
        self.dependencies.contains(dir)
    }

    /// Whether a file of `module` that serves nobody else has something to plan.
    pub(crate) fn has_work_of_its_own(&self, module: &Module) -> bool {
        module.parts().any(|part| {
            matches!(part.item.kind(), "resource" | "module") && !self.is_linked(&part.file.path)
        })
    }
}
