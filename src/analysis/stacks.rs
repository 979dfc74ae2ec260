//! Which components and deployments of a Terraform stack a change affects.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Comparison;
use crate::dialect::{DeploymentOutline, Outline, Piece, Pieces, Role};
use crate::eval::Budget;
use crate::graph::{ChangeId, ChangeSet, Hit, Inputs, RootKind, StackEffect, Via};
use crate::load::Store;
use crate::load::view::View;
use crate::names;
use crate::repo::{RepoPath, Site};
use crate::select::{ListedRoot, Report, Selection, Status};

impl Comparison<'_> {
    pub(super) fn describe_stacks(&self, report: &mut Report, selection: &Selection) {
        let is_stack = |listed: &ListedRoot| listed.root.kind == RootKind::Stack;
        if !report.roots.iter().any(is_stack) {
            return;
        }
        let mut affected = FxHashSet::default();
        for listed in &report.roots {
            if listed.status <= Status::Dependent {
                affected.insert(listed.path().clone());
            }
        }
        let graph = &self.head.graph;
        let is_reported = selection.reported(graph, &self.head.rules);
        let may_be_affected = |root: &RepoPath| {
            affected.contains(root) || graph.find(root).is_none_or(|id| !is_reported[id])
        };
        let stacks = report
            .roots
            .par_iter_mut()
            .filter(|listed| is_stack(listed));
        stacks.for_each(|listed| {
            let new = outline(&self.head.store, listed.path());
            let old = match &self.base {
                Some(base) if listed.status <= Status::Assumed => {
                    Some(outline(base, listed.path()))
                }
                _ => None,
            };
            let is_traceable = listed.status == Status::Changed
                && !listed
                    .depends_on
                    .iter()
                    .any(|other| may_be_affected(&other.root))
                && self.is_traceable(listed, &new, old.as_ref());
            let changes = is_traceable.then_some(&self.evidence.changes);
            listed.stack = Some(effect(&new, old.as_ref(), changes));
        });
    }

    /// Whether each change that reaches the stack comes in through some of its blocks.
    fn is_traceable(&self, listed: &ListedRoot, new: &Outline, old: Option<&Outline>) -> bool {
        let stack = &*listed.root;
        let changes = &self.evidence.changes;
        let traced: FxHashSet<ChangeId> = seen_by_blocks(&stack.inputs, changes)
            .into_iter()
            .map(|(_, change)| change)
            .collect();
        let is_explained = |hit: &Hit<'_>| {
            let path = changes[hit.change].path();
            let is_own_file = new.files.contains(path)
                || (path.dir() == stack.path && names::is_configuration(path.name()));
            match hit.input.via {
                via if concerns_whole_stack(via) => false,
                _ if is_own_file => old.is_some(),
                // A path of which nothing is known may name any file that the stack owns.
                Via::Own if !stack.unknown_paths.is_empty() => false,
                _ => traced.contains(&hit.change),
            }
        };
        stack.widenings.is_empty() && self.evidence.hits(stack).iter().all(is_explained)
    }
}

fn outline(store: &Store, dir: &RepoPath) -> Outline {
    Outline::of(&View::new(store, &Budget::default(), dir))
}

fn concerns_whole_stack(via: Via) -> bool {
    matches!(
        via,
        Via::Watch | Via::Version | Via::Limit | Via::Unevaluated
    )
}

/// Without `changes`, there is no telling which parts they reach, and all count.
fn effect(new: &Outline, old: Option<&Outline>, changes: Option<&ChangeSet>) -> StackEffect {
    let mut effect = StackEffect {
        removals: new.removals.clone(),
        ..StackEffect::default()
    };
    let mut components = FxHashSet::default();
    let mut has_all_components = changes.is_none() || new.deployments.is_empty();
    for outline in &new.deployments {
        let roles = changes
            .and_then(|changes| changed_roles(outline, old, changes))
            .unwrap_or(vec![&Role::Everything]);
        if !roles.is_empty() {
            effect.deployments.push(outline.deployment.clone());
        }
        for role in roles {
            match role {
                Role::Everything => has_all_components = true,
                Role::Component(name) => drop(components.insert(name)),
                Role::Ingredient | Role::Setting => {}
            }
        }
    }
    for name in &new.components {
        if has_all_components || components.contains(name) {
            effect.components.push(name.clone());
        }
    }
    for before in old.iter().flat_map(|old| &old.deployments) {
        let name = &before.deployment.name;
        if new.deployment_named(name).is_none() {
            effect.removed_deployments.push(name.clone());
        }
    }
    effect
}

/// Each change that the stack's blocks see, with the place in its files from which they do.
fn seen_by_blocks<'a>(inputs: &'a Inputs, changes: &ChangeSet) -> Vec<(&'a Site, ChangeId)> {
    let chains = inputs.chains();
    let mut seen = Vec::new();
    for hit in changes.hits(inputs.iter()) {
        let first = chains.back_from(hit.input).last().unwrap_or(hit.input);
        if let Some(site) = &first.site
            && first.via != Via::Symlink
            && !concerns_whole_stack(first.via)
        {
            seen.push((site, hit.change));
        }
    }
    seen
}

/// What changes for one deployment; `None` when that cannot be told. Without `old`, the stack's files are as they were.
fn changed_roles<'a>(
    new: &'a DeploymentOutline,
    old: Option<&'a Outline>,
    changes: &ChangeSet,
) -> Option<Vec<&'a Role>> {
    let mut roles = Vec::new();
    let mut old_pieces = None;
    if let Some(old) = old {
        let before = old.deployment_named(&new.deployment.name)?;
        old_pieces = Some(before.pieces.as_ref()?);
        if before.deployment != new.deployment {
            roles.push(&Role::Setting);
        }
    }
    let sites: FxHashSet<&Site> = seen_by_blocks(&new.inputs, changes)
        .into_iter()
        .map(|(site, _)| site)
        .collect();
    for piece in changed_pieces(new.pieces.as_ref()?, old_pieces, &sites) {
        if piece.role != Role::Ingredient {
            roles.push(&piece.role);
        }
    }
    Some(roles)
}

/// Those that were edited, came, went or read a changed file at one of `sites`, and all that take them up.
fn changed_pieces<'a>(
    new: &'a Pieces,
    old: Option<&'a Pieces>,
    sites: &FxHashSet<&Site>,
) -> Vec<&'a Piece> {
    let mut users = FxHashMap::<&str, Vec<&str>>::default();
    let mut pending: Vec<&str> = Vec::new();
    for (name, piece) in new {
        for used in &piece.references {
            users.entry(used).or_default().push(name);
        }
        let is_edited = old.is_some_and(|old| {
            old.get(name)
                .is_none_or(|before| !before.is_written_like(piece))
        });
        if is_edited || sites.iter().any(|site| piece.holds(site)) {
            pending.push(name);
        }
    }
    for name in old.into_iter().flat_map(Pieces::keys) {
        if !new.contains_key(name) {
            pending.push(name);
        }
    }

    let mut changed = FxHashMap::default();
    while let Some(name) = pending.pop() {
        let piece = match (old.and_then(|old| old.get(name)), new.get(name)) {
            (Some(before), Some(now)) if before.has_value_of(now) => continue,
            (_, Some(piece)) | (Some(piece), None) => piece,
            (None, None) => continue,
        };
        if changed.insert(name, piece).is_none() {
            pending.extend(users.get(name).into_iter().flatten());
        }
    }
    changed.into_values().collect()
}
