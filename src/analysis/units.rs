//! The difference between a Terragrunt stack's units at the base and at the head.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Aspect, ChangeId, ChangeSet, Deployment, FileSet, Template, Unit};
use crate::load::Loaded;
use crate::repo::RepoPath;
use crate::select::History;

/// A unit on one side of the change.
#[derive(Clone, Copy)]
struct Side<'a> {
    deployment: &'a Arc<Deployment>,
    unit: &'a Unit,
}

/// What has become of the units of a stack that is still there.
#[derive(Default)]
pub(super) struct Fates<'a> {
    /// Each as it was, and as it is.
    pub(super) kept: Vec<(&'a Deployment, &'a Deployment)>,
    pub(super) gone: Vec<&'a Arc<Deployment>>,
    /// For each of `gone` whose block now has another `path`, by its old directory, what it is now.
    pub(super) moved: FxHashMap<&'a RepoPath, &'a Deployment>,
}

fn sides(units: &[Arc<Loaded>]) -> impl Iterator<Item = Side<'_>> {
    units.iter().filter_map(|loaded| {
        Some(Side {
            deployment: &loaded.deployment,
            unit: loaded.deployment.unit.as_ref()?,
        })
    })
}

/// Notes in `history` which units are added, and which edits to the stack's files are only for other units.
pub(super) fn compare<'a>(
    old: &'a [Arc<Loaded>],
    new: &'a [Arc<Loaded>],
    changes: &ChangeSet,
    history: &mut History,
) -> Fates<'a> {
    let mut unpaired: FxHashMap<&RepoPath, Side<'_>> = sides(old)
        .map(|before| (&before.unit.dir, before))
        .collect();
    let mut fates = Fates::default();
    let mut accounted_for = FxHashSet::default();
    let mut foreign = Vec::new();
    let mut added = Vec::new();
    for now in sides(new) {
        let Some(before) = unpaired.remove(&now.unit.dir) else {
            added.push(now);
            history.added.insert(now.deployment.name());
            accounted_for.extend(edited_files(now.unit, changes));
            continue;
        };
        fates.kept.push((before.deployment, now.deployment));
        for change in edited_files(now.unit, changes) {
            let file = changes[change].path();
            if before.unit.excerpts_of(file) != now.unit.excerpts_of(file) {
                accounted_for.insert(change);
            } else if files_asked_for(before.deployment) == files_asked_for(now.deployment) {
                foreign.push((now.deployment.name(), change));
            }
        }
    }
    for before in sides(old).filter(|before| unpaired.contains_key(&before.unit.dir)) {
        accounted_for.extend(edited_files(before.unit, changes));
        if sides(new).any(|now| may_still_hold(now.unit, before.unit)) {
            continue;
        }
        fates.gone.push(before.deployment);
        if let Some(at) = added
            .iter()
            .position(|now| now.unit.is_named_like(before.unit))
        {
            let now = added.remove(at).deployment;
            fates.moved.insert(&before.unit.dir, now);
            fates.kept.push((before.deployment, now));
        }
    }
    // An edit that is for no unit in particular, such as a comment, is for all.
    foreign.retain(|(_, change)| accounted_for.contains(change));
    history.foreign_edits.extend(foreign);
    fates
}

/// The changes to the files that `unit` has excerpts of.
fn edited_files(unit: &Unit, changes: &ChangeSet) -> Vec<ChangeId> {
    let excerpts = unit.excerpts.iter();
    excerpts
        .filter_map(|excerpt| changes.at(&excerpt.file))
        .collect()
}

/// A unit that reads another's files gets different ones when that unit's `source` is edited.
fn files_asked_for(unit: &Deployment) -> FxHashSet<(&FileSet, &Aspect)> {
    let inputs = unit.inputs.iter();
    inputs.map(|input| (&input.files, &input.aspect)).collect()
}

/// What a template from another repository holds cannot be told, on either side.
fn may_still_hold(now: &Unit, before: &Unit) -> bool {
    (now.template == Template::Unseen && now.dir.contains(&before.dir))
        || (before.template == Template::Unseen && before.dir.contains(&now.dir))
}
