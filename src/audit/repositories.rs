//! Which workspaces follow this repository. Nothing says what it is called, so their paths must show it.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Subject;
use crate::declared::{Filter, Repository, Workspace};
use crate::graph::DeploymentId;
use crate::repo::{RepoPath, Snapshot};

/// The ways in which workspaces name this repository.
pub(super) struct ThisRepository<'a>(FxHashSet<Identity<'a>>);

/// Workspaces for which this is equal follow the same repository, whichever deployments declare them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Identity<'a> {
    Named(&'a str),
    Unnamed(DeploymentId, &'a Repository),
}

/// The working directories of the workspaces that follow one repository.
#[derive(Default)]
struct WorkingDirectories<'a> {
    here: FxHashSet<&'a RepoPath>,
    elsewhere: FxHashSet<&'a RepoPath>,
}

impl<'a> ThisRepository<'a> {
    pub(super) fn new(subject: &'a Subject<'_>) -> Self {
        let mut identities = FxHashSet::default();
        let mut named = Vec::new();
        for (identity, dirs) in working_directories(subject) {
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

    pub(super) fn is_followed_by(&self, declarer: DeploymentId, workspace: &Workspace) -> bool {
        self.0.contains(&Identity::of(declarer, workspace))
    }
}

impl<'a> Identity<'a> {
    fn of(declarer: DeploymentId, workspace: &'a Workspace) -> Self {
        match &workspace.repository {
            Repository::Named(name) => Self::Named(name),
            written @ Repository::Written { .. } => Self::Unnamed(declarer, written),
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
    subject: &'a Subject<'_>,
) -> FxHashMap<Identity<'a>, WorkingDirectories<'a>> {
    let snapshot = &subject.analysis.store.snapshot;
    let configured: FxHashSet<&RepoPath> = subject.analysis.layout.dirs.iter().collect();
    let mut by_repository = FxHashMap::<_, WorkingDirectories<'_>>::default();
    for (declarer, workspaces) in subject.workspaces.iter() {
        for workspace in workspaces {
            let Some(dir) = &workspace.working_directory else {
                continue;
            };
            // Every repository has a top, so there the triggers must name something that is here.
            let is_here = configured.contains(dir)
                && (!dir.is_top() || names_a_folder(&workspace.filter, snapshot));
            let identity = Identity::of(declarer, workspace);
            let dirs = by_repository.entry(identity).or_default();
            if is_here {
                dirs.here.insert(dir);
            } else {
                dirs.elsewhere.insert(dir);
            }
        }
    }
    by_repository
}

/// Whether a pattern or prefix starts with a folder at the top of `snapshot`.
fn names_a_folder(filter: &Filter, snapshot: &Snapshot) -> bool {
    let (Filter::Patterns(texts) | Filter::Prefixes(texts)) = filter else {
        return false;
    };
    texts
        .iter()
        .filter_map(|text| text.split('/').find(|name| !matches!(*name, "" | ".")))
        .any(|first| snapshot.dir(&RepoPath::top().child(first)).is_some())
}
