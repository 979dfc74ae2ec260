//! Where state is kept, and which deployment writes the state that another reads.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::deployment::Deployment;
use super::id::{DeploymentId, PerDeployment};
use crate::eval::{HOLE, may_be_equal};
use crate::repo::Endings;

/// The parts may hold holes. They come from users' values, so no report shows them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    /// The backend's type. `cloud` and `remote` are both `remote`.
    pub(crate) family: Arc<str>,
    /// What tells two servers of one family apart; empty for the default one.
    ///
    /// A reader may reach the same server by another name, so matching ignores it.
    pub(crate) server: Arc<str>,
    /// The bucket, organization or the like.
    pub(crate) store: Arc<str>,
    pub(crate) key: Arc<str>,
    /// For a writer whose other workspaces have other keys, the pattern of those.
    pub(crate) workspace_keys: Option<Arc<str>>,
    /// The workspace, when it is known and the key does not show it.
    pub(crate) workspace: Option<Arc<str>>,
    /// The holes are parts that we lost, so every reader that fits may mean this state.
    pub(crate) is_lost: bool,
}

/// How a writer's state fits what a reader asks for.
#[derive(Clone, Copy, PartialEq)]
enum Fit {
    Certain,
    Possible,
}

impl Address {
    pub(crate) fn is_exact(&self) -> bool {
        !self.store.contains(HOLE) && !self.key.contains(HOLE)
    }

    /// Whether enough is known to match on.
    pub(crate) fn is_distinctive(&self) -> bool {
        self.is_lost || self.key_names_something()
    }

    /// Whether the key has a known word in it. That of an empty `backend` block would match every root.
    pub(crate) fn key_names_something(&self) -> bool {
        if !self.key.contains(HOLE) {
            return true;
        }
        let stem = self
            .key
            .trim_end_matches(".tfstate")
            .trim_end_matches("terraform");
        let is_in_known_store = !self.store.contains(HOLE) && stem.len() < self.key.len();
        stem.contains(char::is_alphanumeric) || is_in_known_store
    }

    /// Whether the two may be the same place.
    pub(crate) fn may_equal(&self, other: &Self) -> bool {
        let workspaces_agree = match (&self.workspace_keys, &other.workspace_keys) {
            // Each has one hole for the workspace's name. With a further one, nothing can be told.
            (Some(ours), Some(theirs)) => {
                ours == theirs || ours.matches(HOLE).count() + theirs.matches(HOLE).count() > 2
            }
            _ => true,
        };
        may_be_equal(&self.family, &other.family)
            && may_be_equal(&self.store, &other.store)
            && may_be_equal(&self.key, &other.key)
            && workspaces_agree
            && self.may_share_workspace(other)
    }

    fn may_share_workspace(&self, other: &Self) -> bool {
        match (&self.workspace, &other.workspace) {
            (Some(ours), Some(theirs)) => may_be_equal(ours, theirs),
            _ => true,
        }
    }

    fn fit(&self, reader: &Self) -> Option<Fit> {
        if !may_be_equal(&self.family, &reader.family)
            || !may_be_equal(&self.store, &reader.store)
            || !self.may_share_workspace(reader)
        {
            return None;
        }
        if may_be_equal(&self.key, &reader.key) {
            return Some(if self.is_exact() {
                Fit::Certain
            } else {
                Fit::Possible
            });
        }
        // A workspace's name holds no slash.
        let depth = |key: &str| key.matches('/').count();
        let keys = self.workspace_keys.as_ref()?;
        (may_be_equal(keys, &reader.key) && depth(keys) == depth(&reader.key))
            .then_some(Fit::Possible)
    }
}

type Writer<'a> = (&'a Address, DeploymentId);

/// Finds writers by the state that they hold.
pub(super) struct Writers<'a> {
    by_key: FxHashMap<&'a str, Vec<Writer<'a>>>,
    /// The keys of `by_key`, for a reader of whose key only the end is known.
    keys: OnceCell<(Vec<&'a str>, Endings)>,
    /// Those that no key can look up.
    others: Vec<Writer<'a>>,
}

impl<'a> Writers<'a> {
    pub(super) fn among(deployments: &'a PerDeployment<Arc<Deployment>>) -> Self {
        Self::new(deployments.iter().flat_map(|(id, deployment)| {
            deployment
                .states
                .iter()
                .map(move |state| (&state.address, id))
        }))
    }

    fn new(writers: impl IntoIterator<Item = Writer<'a>>) -> Self {
        let mut by_key = FxHashMap::<_, Vec<_>>::default();
        let mut others = Vec::new();
        for (address, id) in writers {
            if !address.is_distinctive() {
                continue;
            }
            // Only keys that workspaces extend at the front can be looked up by their end.
            let ends_in_key = address
                .workspace_keys
                .as_ref()
                .is_none_or(|keys| keys.ends_with(&*address.key));
            if ends_in_key && !address.key.contains(HOLE) {
                by_key.entry(&*address.key).or_default().push((address, id));
            } else {
                others.push((address, id));
            }
        }
        Self {
            by_key,
            keys: OnceCell::new(),
            others,
        }
    }

    /// Those that may write what `reader` reads. A certain match of a known address rules out the rest.
    pub(super) fn of(&self, reader: &Address) -> Vec<DeploymentId> {
        if !reader.is_distinctive() {
            return Vec::new();
        }
        let fitting = |(writer, id): &Writer<'_>| Some((writer.fit(reader)?, *id));
        let mut found: Vec<(Fit, DeploymentId)> = Vec::new();
        for writers in self.indexed_for(&reader.key) {
            found.extend(writers.iter().filter_map(fitting));
        }
        if reader.is_exact() && found.iter().any(|(fit, _)| *fit == Fit::Certain) {
            found.retain(|(fit, _)| *fit == Fit::Certain);
        } else {
            found.extend(self.others.iter().filter_map(fitting));
        }
        let mut ids: Vec<DeploymentId> = found.into_iter().map(|(_, id)| id).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// A writer's key either ends the known end of `key`, with a workspace in front, or ends in it.
    fn indexed_for(&self, key: &str) -> Vec<&Vec<Writer<'a>>> {
        let known_end = key.rsplit(HOLE).next().unwrap_or(key);
        let slashes = known_end.match_indices('/');
        let mut keys: Vec<&str> = slashes.map(|(at, _)| &known_end[at + 1..]).collect();
        if key.contains(HOLE) {
            let (all, endings) = self.keys.get_or_init(|| {
                let all: Vec<&str> = self.by_key.keys().copied().collect();
                let endings = Endings::new(all.len(), |at| all[at]);
                (all, endings)
            });
            keys.extend(
                endings
                    .find(known_end, |at| all[at])
                    .iter()
                    .map(|at| all[*at]),
            );
        } else {
            keys.push(key);
        }
        keys.into_iter()
            .filter_map(|key| self.by_key.get(key))
            .collect()
    }
}
