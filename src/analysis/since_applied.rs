//! Compares each deployment with the commits that the record has for it.
//!
//! A comparison runs discovery on its base, so there must be far fewer of them than recorded commits. Fingerprints see
//! to that. A deployment that has the head's needs no comparison, and one that has a later commit's can share that one's.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;

use super::{Analysis, Comparison, Cosmetic};
use crate::graph::{Deployment, DeploymentName, Graph, PerDeployment};
use crate::load::Shortcuts;
use crate::record::{Entry, Record};
use crate::repo::{ObjectId, RepoPath, Snapshot, diff};
use crate::select::{Outstanding, Report, Selection, Status};

/// After so many commits in a row whose comparison no other deployment can share, the search for such ends.
const MOST_FRUITLESS_ANALYSES: usize = 3;

/// The recorded commits that the clone has, newest first, and the way to their files.
pub(crate) struct Commits<'a> {
    pub(crate) newest_first: &'a [ObjectId],
    pub(crate) snapshot: &'a mut dyn FnMut(ObjectId) -> Result<Snapshot>,
}

pub(crate) struct SinceApplied {
    pub(crate) report: Report,
    /// The head's deployments, and the removed ones as they were last applied.
    pub(crate) with_removed: Arc<Graph>,
}

/// For each commit, the deployments to compare with it, each with the fingerprint that it was applied with.
type Bases<'r> = BTreeMap<ObjectId, BTreeMap<&'r DeploymentName, Option<&'r str>>>;

impl Analysis {
    pub(crate) fn since_applied(
        &self,
        record: &Record,
        commits: Commits<'_>,
        selection: &Selection,
        cosmetic: Cosmetic,
    ) -> Result<SinceApplied> {
        let mut outstanding = Outstanding::default();
        let mut unrecorded = BTreeSet::new();
        let is_reported = selection.reported_deployments(&self.environments, &self.rules);
        for (id, deployment) in self.environments.deployments.iter() {
            let entry = record.entries.get(&deployment.name());
            if is_reported[id]
                && let Some(status) = status_by_record(entry, commits.newest_first)
            {
                outstanding.insist_on(deployment.name(), status);
                if status == Status::Added {
                    unrecorded.insert(&deployment.path);
                }
            }
        }

        let mut bases = self.bases(record, selection, &is_reported);
        let mut gone = Vec::new();
        let mut fruitless = 0;
        for &commit in commits.newest_first {
            let Some(own) = bases.remove(&commit) else {
                continue;
            };
            let snapshot = Arc::new((commits.snapshot)(commit)?);
            let mut names: BTreeSet<DeploymentName> = own.into_keys().cloned().collect();
            if fruitless < MOST_FRUITLESS_ANALYSES {
                let joining = self.take_equivalent(&snapshot, &mut bases);
                fruitless = if joining.is_empty() { fruitless + 1 } else { 0 };
                names.extend(joining);
            }
            tracing::debug!("comparing {} deployments with {commit:.10}", names.len());

            let changes = diff(&snapshot, &self.store.snapshot);
            let mut comparison = Comparison::new(self, Some(snapshot), changes, cosmetic);
            // What this commit shows of other roots has been applied since. A root that has moved is not recorded yet.
            let roots: BTreeSet<&RepoPath> = names.iter().map(|name| &name.root).collect();
            comparison
                .root_warnings
                .retain(|(root, _)| roots.contains(root) || unrecorded.contains(root));
            let vacated = comparison.evidence.history.vacated.values().iter();
            gone.extend(vacated.filter(|old| names.contains(&old.name())).cloned());
            let affected = Selection {
                all: None,
                dependencies: false,
                ..selection.clone()
            };
            outstanding.add(comparison.report(&affected), &names);
        }

        for (name, entry) in self.recorded_in(record, selection) {
            if let Some(new) = &entry.moved_to {
                outstanding.note_move(name, new);
            }
            // Discovery may no longer find it at its own commit, if the rule that made it a root has gone with it.
            if self.store.snapshot.node(&name.root).is_none() {
                outstanding.note_absence(name, entry.moved_to.as_ref());
            }
        }
        let with_removed = self.with_removed(gone);
        let mut report = outstanding.into_report(&self.graphs(), &self.rules, selection);
        report.order_removed(&with_removed);
        self.name_tools(&mut report);
        Ok(SinceApplied {
            report,
            with_removed,
        })
    }

    /// The entries that `selection` is about, also those whose code is gone.
    pub(crate) fn recorded_in<'r>(
        &self,
        record: &'r Record,
        selection: &Selection,
    ) -> Vec<(&'r DeploymentName, &'r Entry)> {
        let excluded = self.graph.matcher(&self.rules.exclude);
        let is_covered = |name: &DeploymentName| {
            selection.covers(&name.root)
                && selection.covers_environment(name.environment.as_deref())
                && !excluded.matches(&name.root)
        };
        record
            .entries
            .iter()
            .filter(|(name, _)| is_covered(name))
            .collect()
    }

    fn bases<'r>(
        &self,
        record: &'r Record,
        selection: &Selection,
        is_reported: &PerDeployment<bool>,
    ) -> Bases<'r> {
        let at_head = self.fingerprints();
        let mut bases = Bases::new();
        for (name, entry) in self.recorded_in(record, selection) {
            let Some(id) = self.environments.find_named(name) else {
                let has_gained_environments =
                    name.environment.is_none() && self.graph.find(&name.root).is_some();
                if !has_gained_environments && let Some(commit) = entry.commits().next() {
                    bases.entry(commit).or_default().insert(name, None);
                }
                continue;
            };
            if !is_reported[id] {
                continue;
            }
            if let Some(commit) = entry.attempt {
                bases.entry(commit).or_default().insert(name, None);
            }
            if let Some(applied) = &entry.applied {
                let fingerprint = match self.store.shortcuts {
                    Shortcuts::On => applied.fingerprint.as_deref(),
                    Shortcuts::Off => None,
                };
                if fingerprint.is_none() || fingerprint != at_head[id].as_deref() {
                    bases
                        .entry(applied.commit)
                        .or_default()
                        .insert(name, fingerprint);
                }
            }
        }
        bases
    }

    /// Takes out of `bases` the deployments that were applied with just the inputs that they have in `snapshot`.
    fn take_equivalent(
        &self,
        snapshot: &Arc<Snapshot>,
        bases: &mut Bases<'_>,
    ) -> Vec<DeploymentName> {
        let mut taken = Vec::new();
        if !bases
            .values()
            .flat_map(BTreeMap::values)
            .any(Option::is_some)
        {
            return taken;
        }
        let Ok(then) = Self::new(self.store.beside(snapshot.clone()), self.rules.clone()) else {
            return taken;
        };
        let fingerprints = then.fingerprints();
        for group in bases.values_mut() {
            let equivalent = group.extract_if(.., |name, recorded| {
                let id = then.environments.find_named(name);
                recorded.is_some() && *recorded == id.and_then(|id| fingerprints[id].as_deref())
            });
            taken.extend(equivalent.map(|(name, _)| name.clone()));
        }
        bases.retain(|_, group| !group.is_empty());
        taken
    }

    fn with_removed(&self, gone: Vec<Arc<Deployment>>) -> Arc<Graph> {
        if gone.is_empty() {
            return self.environments.clone();
        }
        // Of two with one name, as after a move of its state, the graph keeps the first.
        let all = [self.environments.deployments.values(), &gone].concat();
        Arc::new(Graph::new(all, &self.rules))
    }
}

/// Why a deployment needs an apply whatever a comparison says, if it does.
fn status_by_record(entry: Option<&Entry>, available: &[ObjectId]) -> Option<Status> {
    let Some(entry) = entry else {
        return Some(Status::Added);
    };
    match &entry.applied {
        None => Some(Status::Added),
        Some(_) if entry.attempt.is_some() => Some(Status::Changed),
        Some(applied) if !available.contains(&applied.commit) => Some(Status::Assumed),
        Some(_) if entry.is_pending => Some(Status::Dependent),
        Some(_) => None,
    }
}
