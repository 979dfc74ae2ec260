//! Which components and deployments of a Terraform stack a change affects.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Comparison;
use crate::dialect::{Outline, Touched, component_label};
use crate::eval::Budget;
use crate::eval::syntax::Name;
use crate::graph::{
    ChangeId, ChangeSet, Hit, Input, Inputs, RootKind, StackDeployment, StackEffect, Via,
};
use crate::load::residual::{Describer, Role, Terms};
use crate::load::view::View;
use crate::names;
use crate::repo::RepoPath;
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
            let (dir, budgets) = (
                listed.path().clone(),
                [Budget::default(), Budget::default()],
            );
            let head = View::new(&self.head.store, &budgets[0], &dir);
            let base = match &self.base {
                Some(base) if listed.status <= Status::Assumed => {
                    Some(View::new(base, &budgets[1], &dir))
                }
                _ => None,
            };
            let (new, old) = (Outline::of(&head), base.as_ref().map(Outline::of));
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
    fn is_traceable(
        &self,
        listed: &ListedRoot,
        new: &Outline<'_>,
        old: Option<&Outline<'_>>,
    ) -> bool {
        let stack = &*listed.root;
        let changes = &self.evidence.changes;
        let traced: FxHashSet<ChangeId> = seen_by_blocks(&stack.inputs, changes)
            .into_iter()
            .map(|(_, change)| change)
            .collect();
        let is_explained = |hit: &Hit<'_>| {
            let path = changes[hit.change].path();
            let is_own_file = new.has_file(path)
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

fn concerns_whole_stack(via: Via) -> bool {
    matches!(
        via,
        Via::Watch | Via::Version | Via::Limit | Via::Unevaluated
    )
}

/// What a change touches in one deployment.
enum Reach {
    Nothing,
    /// The deployment, and in it the components at these addresses, which may be none.
    Components(Vec<Name>),
    Everything,
}

/// Without `changes`, there is no telling which parts they reach, and all count.
fn effect(
    new: &Outline<'_>,
    old: Option<&Outline<'_>>,
    changes: Option<&ChangeSet>,
) -> StackEffect {
    let mut effect = StackEffect {
        removals: new.removals(),
        components: new.components(),
        ..StackEffect::default()
    };
    let mut addresses = Vec::new();
    let mut has_all_components = changes.is_none() || new.deployments.is_empty();
    for deployment in &new.deployments {
        let reach = changes.and_then(|changes| reach_in(deployment, new, old, changes));
        match reach.unwrap_or(Reach::Everything) {
            Reach::Nothing => continue,
            Reach::Components(reached) => addresses.extend(reached),
            Reach::Everything => has_all_components = true,
        }
        effect.deployments.push(deployment.clone());
    }
    if !has_all_components {
        let labels: FxHashSet<&str> = addresses.iter().map(|it| component_label(it)).collect();
        effect.components.retain(|label| labels.contains(&**label));
    }
    for before in old.iter().flat_map(|old| &old.deployments) {
        if new.deployment_named(&before.name).is_none() {
            effect.removed_deployments.push(before.name.clone());
        }
    }
    effect
}

/// Each change that the stack's blocks see, with the inputs that lead back from it to the stack's own files.
fn seen_by_blocks<'a>(inputs: &'a Inputs, changes: &ChangeSet) -> Vec<(Vec<&'a Input>, ChangeId)> {
    let chains = inputs.chains();
    let is_in_block = |input: &&Input| {
        input.site.is_some() && input.via != Via::Symlink && !concerns_whole_stack(input.via)
    };
    let mut seen = Vec::new();
    for hit in changes.hits(inputs.iter()) {
        let chain = Vec::from_iter(chains.back_from(hit.input));
        if chain.last().is_some_and(is_in_block) {
            seen.push((chain, hit.change));
        }
    }
    seen
}

/// `None` when that cannot be told. Without `old`, the stack's files are as they were.
fn reach_in(
    deployment: &StackDeployment,
    new: &Outline<'_>,
    old: Option<&Outline<'_>>,
    changes: &ChangeSet,
) -> Option<Reach> {
    let name = &deployment.name;
    let (now, before) = (new.detail_of(name)?, old.unwrap_or(new).detail_of(name)?);

    let terms = Terms::default();
    let mut describers = [Describer::new(&terms), Describer::new(&terms)];
    let mut touched = Touched::default();
    for (chain, _) in seen_by_blocks(&now.inputs()?, changes) {
        let input = chain.last()?;
        match input.via {
            Via::Component => touched.sources.extend(input.site.clone()),
            Via::Read if old.is_some() => {
                for site in chain.iter().filter_map(|input| input.site.clone()) {
                    describers[1].note_changed_data(site);
                }
            }
            // A path in an argument of a remote component or of an unknown function may stand at either.
            _ => {
                touched.sources.extend(input.site.clone());
                touched.calls.extend(input.site.clone());
            }
        }
    }
    before.describe(&Touched::default(), &describers[0]);
    now.describe(&touched, &describers[1]);
    let [before, now] = describers.map(Describer::finish);
    if before.is_incomplete || now.is_incomplete {
        return None;
    }

    let mut is_reached = old.is_some_and(|old| old.deployment_named(name) != Some(deployment))
        || now.changed_hazard(&before).is_some();
    let mut components = Vec::new();
    for (address, named) in now.changed_blocks(&before) {
        is_reached = true;
        match named.role {
            Role::Setting | Role::Anything => return Some(Reach::Everything),
            Role::Resource => components.push(address.clone()),
            _ => {}
        }
    }
    Some(if is_reached {
        Reach::Components(components)
    } else {
        Reach::Nothing
    })
}
