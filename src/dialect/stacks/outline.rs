//! A stack's components and deployments, worked out only for the stacks that a report lists.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::approval;
use super::components::load_blocks;
use super::files::StackFiles;
use super::pieces::{self, Pieces, Role};
use super::scope::{Given, StackScope};
use crate::eval::Budget;
use crate::graph::{Inputs, Removal, RootKind, ScopeId, StackDeployment};

use crate::load::module::Part;
use crate::load::view::View;
use crate::repo::RepoPath;

/// Each is evaluated apart, so past this many a stack is affected as a whole.
const MOST_DEPLOYMENTS: usize = 100;

pub(crate) struct Outline {
    /// Where its files are written, behind any links.
    pub(crate) files: Vec<RepoPath>,
    /// Each after those that it refers to, and otherwise as written.
    pub(crate) components: Vec<String>,
    pub(crate) removals: BTreeMap<String, Removal>,
    pub(crate) deployments: Vec<DeploymentOutline>,
}

pub(crate) struct DeploymentOutline {
    pub(crate) deployment: StackDeployment,
    /// `None` when a file cannot be read or parsed, or a limit was passed.
    pub(crate) pieces: Option<Pieces>,
    /// What the stack's blocks look at, given this deployment's inputs.
    pub(crate) inputs: Inputs,
}

impl Outline {
    pub(crate) fn deployment_named(&self, name: &str) -> Option<&DeploymentOutline> {
        let mut outlines = self.deployments.iter();
        outlines.find(|outline| outline.deployment.name == name)
    }
    /// The stack in the directory that `view` is for.
    pub(crate) fn of(view: &View<'_>) -> Self {
        let files = StackFiles::read(view, &view.own_module(), ScopeId::ROOT);
        let all = || {
            files
                .components
                .files
                .iter()
                .chain(&files.deployments.files)
        };
        let is_whole = !view.has_widened() && all().all(|file| file.document().fault().is_none());
        let is_detailed = is_whole && files.deployment_blocks().count() <= MOST_DEPLOYMENTS;
        let stack = StackScope::new(view, &files, ScopeId::ROOT, Given::AnyDeployment);
        let deployments = files.deployment_blocks().map(|part| {
            let (deployment, in_checks) = approval::describe(&stack, part);
            let detail = is_detailed.then(|| evaluate_for(view, &files, part, in_checks));
            let (pieces, inputs) = detail.unwrap_or_default();
            DeploymentOutline {
                deployment,
                pieces,
                inputs,
            }
        });
        let deployments = deployments.collect();
        Self {
            components: in_order(&pieces::cut(&stack, "", Vec::new())),
            removals: removals(&files),
            files: all().map(|file| file.path.clone()).collect(),
            deployments,
        }
    }
}

fn removals(files: &StackFiles) -> BTreeMap<String, Removal> {
    let blocks = || files.components.parts().filter_map(|part| part.block());
    let kept: FxHashSet<&str> = blocks()
        .filter(|block| &*block.kind == "component")
        .map(|block| block.label())
        .collect();
    let removed = blocks()
        .filter(|block| &*block.kind == "removed")
        .map(|block| {
            let (_, label) = pieces::component_name(block, String::new());
            let removal = if kept.contains(&*label) {
                Removal::Instances
            } else {
                Removal::Whole
            };
            (label, removal)
        });
    removed.collect()
}

fn evaluate_for(
    outer: &View<'_>,
    files: &StackFiles,
    part: Part<'_>,
    in_checks: Vec<String>,
) -> (Option<Pieces>, Inputs) {
    let budget = Budget::default();
    let view = outer.afresh(&budget);
    let stack = StackScope::new(&view, files, ScopeId::ROOT, Given::Deployment(part));
    load_blocks(&stack, None);
    let pieces = pieces::cut(&stack, part.item.label(), in_checks);
    view.check_budget(|| part.site(0));
    let is_complete = !view.has_widened();
    let inputs = view.finish(RootKind::Stack).deployment.inputs.clone();
    (is_complete.then_some(pieces), inputs)
}

/// A walk that leaves each piece after all that it refers to. A cycle is cut where it closes.
fn in_order(pieces: &Pieces) -> Vec<String> {
    let last_first = |names: &mut dyn Iterator<Item = &String>| {
        let mut found: Vec<_> = names
            .filter_map(|name| pieces.get_key_value(name))
            .collect();
        found.sort_by_key(|(_, piece)| std::cmp::Reverse(piece.position()));
        found.into_iter().map(|(name, piece)| (name, piece, false))
    };
    let mut components = pieces
        .iter()
        .filter(|(_, piece)| matches!(piece.role, Role::Component(_)))
        .map(|it| it.0);
    let mut pending: Vec<_> = last_first(&mut components).collect();
    let (mut entered, mut order) = (FxHashSet::default(), Vec::new());
    while let Some((name, piece, is_leaving)) = pending.pop() {
        if !is_leaving && entered.insert(name) {
            pending.push((name, piece, true));
            pending.extend(last_first(&mut piece.references.iter()));
        } else if let (true, Role::Component(label)) = (is_leaving, &piece.role) {
            order.push(label.clone());
        }
    }
    order
}
