//! A root that has only moved. It is listed as added, but its dependents notice nothing.

use rayon::prelude::*;

use super::Refiner;
use crate::graph::{Deployment, DeploymentId, FileSet, Hit, PerDeployment};
use crate::load::residual::{Dependents, Describer, Terms, describe_difference};
use crate::repo::{Node, ObjectId, RepoPath, Snapshot};

impl Refiner<'_> {
    /// The deployments that have only moved, among those on which another's fate hangs.
    pub(super) fn only_moved(&self, dependents: &PerDeployment<Dependents>) -> Vec<DeploymentId> {
        let mut moves = Vec::new();
        for old in &self.evidence.history.removed {
            let ids = old
                .moved_to
                .iter()
                .flat_map(|dir| self.head.deployments.of_root(dir));
            moves.extend(
                ids.filter(|id| dependents[*id] == Dependents::Some)
                    .map(|id| (id, &old.path)),
            );
        }
        let moves = moves.into_par_iter();
        let unchanged = moves.filter(|(id, old_dir)| self.has_only_moved(*id, old_dir));
        unchanged.map(|(id, _)| id).collect()
    }

    /// Whether the deployment `id` has the state, the files and the description that it had in `old_dir`.
    fn has_only_moved(&self, id: DeploymentId, old_dir: &RepoPath) -> bool {
        let new = &*self.head.deployments[id];
        let (Some(root), Some(setup)) = (self.base.root(old_dir), self.base.setup(old_dir)) else {
            return false;
        };
        let mut former = root
            .environments_or_whole()
            .iter()
            .map(|loaded| &*loaded.deployment);
        let Some(old) = former.find(|old| old.environment_name() == new.environment_name()) else {
            return false;
        };
        let is_own = |hit: &Hit<'_>| new.path.contains(self.evidence.changes[hit.change].path());
        let old_files = files_beneath(&self.base_store.snapshot, old_dir);
        let is_alike = new.unit.is_none()
            && has_same_state(old, new)
            && self.base.root(&new.path).is_none()
            && self.evidence.hits(new).iter().all(is_own)
            && outer_inputs(old).eq(outer_inputs(new))
            && old_files.is_some()
            && old_files == files_beneath(&self.head.store.snapshot, &new.path);
        if !is_alike {
            return false;
        }

        // The code may still make something of its directory's name.
        let terms = Terms::default();
        let [before, after] = describe_difference(
            [Describer::new(&terms), Describer::new(&terms)],
            [
                &|describer| setup.describe(self.base_store, &self.head.rules, old, describer),
                &|describer| self.describe_head(id, describer),
            ],
            Dependents::Some,
        );
        !before.is_incomplete
            && !after.is_incomplete
            && after.changed_blocks(&before).is_empty()
            && after.changed_hazard(&before).is_none()
    }
}

fn has_same_state(old: &Deployment, new: &Deployment) -> bool {
    match (&old.states[..], &new.states[..]) {
        ([old], [new]) => old.address == new.address && new.address.is_exact(),
        _ => false,
    }
}

/// What its relative paths lead to. A search is left out, since the file that it finds is an input too.
fn outer_inputs(deployment: &Deployment) -> impl Iterator<Item = &FileSet> {
    let is_within = |files: &FileSet| {
        let places = files.places();
        places.iter().all(|place| deployment.path.contains(place))
    };
    let all = deployment.inputs.iter().map(|input| &input.files);
    all.filter(move |files| !matches!(files, FileSet::Search(_)) && !is_within(files))
}

/// Each file's path from `dir`, its id, and whether it is executable. `None` when an id cannot be told.
fn files_beneath(snapshot: &Snapshot, dir: &RepoPath) -> Option<Vec<(String, ObjectId, bool)>> {
    let mut files = Vec::new();
    snapshot.for_each_leaf(dir, snapshot.node(dir)?, &mut |path, node| {
        let is_executable = matches!(
            node,
            Node::File {
                executable: true,
                ..
            }
        );
        let id = snapshot.id(&path, node);
        files.push(id.map(|id| (path.relative_to(dir), id, is_executable)));
    });
    files.into_iter().collect()
}
