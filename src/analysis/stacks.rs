//! Which components and deployments of a Terraform stack a change affects.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Comparison;
use crate::graph::{Inputs, Look, RootKind, StackEffect, Via};
use crate::load::{DeploymentOutline, Outline, Piece, Pieces, Role, names};
use crate::repo::{RepoPath, Site};
use crate::select::{ChangeSet, ListedRoot, Report, Selection, Status};
use crate::warning::Code;

impl Comparison<'_> {
    pub(super) fn describe_stacks(&self, report: &mut Report, selection: &Selection) {
        let is_stack = |listed: &ListedRoot| listed.root.kind == RootKind::Stack;
        if !report.roots.iter().any(is_stack) {
            return;
        }
        let affected = report
            .roots
            .iter()
            .filter(|listed| listed.status <= Status::Dependent);
        let affected: FxHashSet<RepoPath> = affected.map(|listed| listed.path().clone()).collect();
        let (graph, is_reported) = (
            &self.head.graph,
            selection.reported(&self.head.graph, &self.head.rules),
        );
        let may_be_affected = |root: &RepoPath| {
            affected.contains(root) || graph.find(root).is_none_or(|root| !is_reported[root])
        };
        report
            .roots
            .par_iter_mut()
            .filter(|listed| is_stack(listed))
            .for_each(|listed| {
                let is_alone = listed.status == Status::Changed
                    && !listed.depends_on.iter().any(may_be_affected);
                listed.stack = Some(self.effect_on(listed, is_alone));
            });
    }

    /// `is_alone` says that nothing but its own inputs selects the stack.
    fn effect_on(&self, listed: &ListedRoot, is_alone: bool) -> StackEffect {
        let new = Outline::of(&self.head.store, listed.path());
        let base = self
            .base
            .as_ref()
            .filter(|_| listed.status <= Status::Assumed);
        let old = base.map(|base| Outline::of(base, listed.path()));
        let is_traceable = is_alone && self.is_traceable(listed, &new, old.as_ref());

        let mut effect = StackEffect {
            removals: new.removals.clone(),
            ..StackEffect::default()
        };
        let (mut components, mut has_all) = (
            FxHashSet::default(),
            !is_traceable || new.deployments.is_empty(),
        );
        for outline in &new.deployments {
            let roles = is_traceable
                .then(|| changed_roles(outline, old.as_ref(), &self.evidence.changes))
                .flatten();
            let roles = roles.unwrap_or(vec![&Role::Everything]);
            effect
                .deployments
                .extend((!roles.is_empty()).then(|| outline.deployment.clone()));
            has_all |= roles.contains(&&Role::Everything);
            components.extend(roles.into_iter().filter_map(|role| {
                if let Role::Component(name) = role {
                    Some(name)
                } else {
                    None
                }
            }));
        }
        effect.components = new
            .components
            .iter()
            .filter(|name| has_all || components.contains(name))
            .cloned()
            .collect();
        let before = old
            .iter()
            .flat_map(|old| &old.deployments)
            .map(|old| &old.deployment.name);
        let kept: FxHashSet<&String> = new
            .deployments
            .iter()
            .map(|new| &new.deployment.name)
            .collect();
        effect.removed_deployments = before
            .filter(|name| !kept.contains(name))
            .cloned()
            .collect();
        effect
    }

    /// Whether each change that reaches the stack can be laid at the door of some of its blocks.
    fn is_traceable(&self, listed: &ListedRoot, new: &Outline, old: Option<&Outline>) -> bool {
        let (root, changes) = (&*listed.root, &self.evidence.changes);
        let watched = self
            .evidence
            .watched(&self.head.rules.watches, &self.head.graph);
        let (hits, traced) = (changes.hits(&root.inputs), seen_from(&root.inputs, changes));
        let index = self.head.graph.find(&root.path);
        let is_watched = index
            .is_some_and(|index| self.evidence.reaches(index, root, &watched).len() > hits.len());
        let traced: FxHashSet<usize> = traced.into_iter().map(|(_, change)| change).collect();
        // A path of which nothing is known may name any file that the stack owns.
        let reads_blindly = root
            .warnings
            .iter()
            .any(|warning| warning.code == Code::UnknownPath);
        let is_explained = |(look, change): &(&Look, usize)| {
            let path = &changes.files[*change].change.path;
            if new.files.contains(path)
                || (path.dir() == root.path && names::is_configuration(path.name()))
            {
                old.is_some()
            } else {
                traced.contains(change) && !(reads_blindly && look.via == Via::Own)
            }
        };
        root.cut_short.is_none() && !is_watched && hits.iter().all(is_explained)
    }
}

/// Each change that the stack's blocks see, with the place in its files from which they do.
fn seen_from<'a>(inputs: &'a Inputs, changes: &ChangeSet) -> Vec<(&'a Site, usize)> {
    let ways = inputs.shortest_ways();
    let seen = changes
        .hits(inputs)
        .into_iter()
        .filter_map(|(look, change)| {
            let first =
                std::iter::successors(Some(look), |look| ways[look.within.index()].1).last()?;
            Some((
                first.site.as_ref().filter(|_| first.via != Via::Symlink)?,
                change,
            ))
        });
    seen.collect()
}

/// What changes for one deployment; `None` when that cannot be told. Without `old`, the stack's files are as they were.
fn changed_roles<'a>(
    new: &'a DeploymentOutline,
    old: Option<&'a Outline>,
    changes: &ChangeSet,
) -> Option<Vec<&'a Role>> {
    let before = match old {
        Some(old) => Some(
            old.deployments
                .iter()
                .find(|old| old.deployment.name == new.deployment.name)?,
        ),
        None => None,
    };
    let old_pieces = match before {
        Some(before) => Some(before.pieces.as_ref()?),
        None => None,
    };
    let sites: FxHashSet<&Site> = seen_from(&new.inputs, changes)
        .into_iter()
        .map(|(site, _)| site)
        .collect();
    let changed = changed_pieces(new.pieces.as_ref()?, old_pieces, &sites);
    let mut roles: Vec<&Role> = changed
        .map(|piece| &piece.role)
        .filter(|role| **role != Role::Ingredient)
        .collect();
    roles.extend(
        before
            .is_some_and(|before| before.deployment != new.deployment)
            .then_some(&Role::Setting),
    );
    Some(roles)
}

/// Those that were edited, came, went or read a changed file, and all that take them up.
fn changed_pieces<'a>(
    new: &'a Pieces,
    old: Option<&'a Pieces>,
    sites: &FxHashSet<&Site>,
) -> impl Iterator<Item = &'a Piece> + use<'a> {
    let mut users = FxHashMap::<&str, Vec<&str>>::default();
    for (name, piece) in new {
        piece
            .references
            .iter()
            .for_each(|used| users.entry(used).or_default().push(name));
    }
    let is_touched = |(name, piece): &(&String, &Piece)| {
        old.is_some_and(|old| old.get(*name).is_none_or(|old| !old.is_written_like(piece)))
            || sites.iter().any(|site| piece.holds(site))
    };
    let gone = old
        .into_iter()
        .flatten()
        .filter(|(name, _)| !new.contains_key(*name));
    let mut pending: Vec<&str> = new
        .iter()
        .filter(is_touched)
        .chain(gone)
        .map(|(name, _)| name.as_str())
        .collect();
    let mut changed = FxHashMap::default();
    while let Some(name) = pending.pop() {
        let (before, now) = (old.and_then(|old| old.get(name)), new.get(name));
        let is_same = before
            .zip(now)
            .is_some_and(|(before, now)| before.has_value_of(now));
        if let Some(piece) = now.or(before).filter(|_| !is_same)
            && changed.insert(name, piece).is_none()
        {
            pending.extend(users.get(name).into_iter().flatten());
        }
    }
    changed.into_values()
}
