//! Which workspaces follow this repository. Nothing says what it is called, so their paths must show it.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::workspace::{Repository, Workspace};
use crate::repo::RepoPath;

/// The ways in which workspaces name this repository.
pub(crate) struct ThisRepository<'a>(FxHashSet<Identity<'a>>);

/// Workspaces for which this is equal follow the same repository, whichever deployments declare them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Identity<'a> {
    Named(&'a str),
    Unnamed(&'a RepoPath, &'a Repository),
}

/// The working directories of the workspaces that follow one repository.
#[derive(Default)]
struct WorkingDirectories<'a> {
    here: FxHashSet<&'a RepoPath>,
    elsewhere: FxHashSet<&'a RepoPath>,
}

impl<'a> ThisRepository<'a> {
    /// `declared` has each root's workspaces. `is_here` says whether a working directory is one of this repository's.
    pub(crate) fn new(
        declared: impl Iterator<Item = (&'a RepoPath, &'a [Workspace])>,
        is_here: impl Fn(&Workspace, &RepoPath) -> bool,
    ) -> Self {
        let mut identities = FxHashSet::default();
        let mut named = Vec::new();
        for (identity, dirs) in working_directories(declared, is_here) {
            if dirs.here.is_empty() {
                continue;
            }
            match identity {
                Identity::Named(_) => named.push((identity, dirs.fit())),
                Identity::Unnamed(..) => {
                    identities.insert(identity);
                }
            }
        }

        // Only one name can be this repository's. When two fit equally well, there is no telling which.
        let best = named.iter().map(|(_, fit)| *fit).max();
        named.retain(|(_, fit)| Some(*fit) == best);
        if let [(identity, _)] = named[..] {
            identities.insert(identity);
        }
        Self(identities)
    }

    pub(crate) fn is_followed_by(&self, declarer: &RepoPath, workspace: &Workspace) -> bool {
        self.0.contains(&Identity::of(declarer, workspace))
    }
}

impl<'a> Identity<'a> {
    fn of(declarer: &'a RepoPath, workspace: &'a Workspace) -> Self {
        match &workspace.repository {
            Repository::Named(name) => Self::Named(name),
            other => Self::Unnamed(declarer, other),
        }
    }
}

impl WorkingDirectories<'_> {
    /// Greater for a repository that is more likely this one.
    fn fit(&self) -> (usize, Reverse<usize>) {
        (self.here.len(), Reverse(self.elsewhere.len()))
    }
}

fn working_directories<'a>(
    declared: impl Iterator<Item = (&'a RepoPath, &'a [Workspace])>,
    is_here: impl Fn(&Workspace, &RepoPath) -> bool,
) -> FxHashMap<Identity<'a>, WorkingDirectories<'a>> {
    let mut by_repository = FxHashMap::<_, WorkingDirectories<'_>>::default();
    for (declarer, workspaces) in declared {
        for workspace in workspaces {
            let Some(dir) = &workspace.working_directory else {
                continue;
            };
            let identity = Identity::of(declarer, workspace);
            let dirs = by_repository.entry(identity).or_default();
            if is_here(workspace, dir) {
                dirs.here.insert(dir);
            } else {
                dirs.elsewhere.insert(dir);
            }
        }
    }
    by_repository
}
