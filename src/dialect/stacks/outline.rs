//! A stack's components and deployments, worked out only for the stacks that a report lists.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::approval;
use super::components::load_blocks;
use super::describe::{Stack, Touched};
use super::files::{StackFiles, calls_module, component_address};
use super::scope::{Given, StackScope};
use crate::eval::Budget;
use crate::eval::syntax::Name;
use crate::graph::{Inputs, Removal, RootKind, ScopeId, StackDeployment};
use crate::load::module::Part;
use crate::load::residual::{Describer, Terms};
use crate::load::view::View;
use crate::repo::RepoPath;

/// Each is evaluated apart, so past this many a stack is affected as a whole.
const MOST_DEPLOYMENTS: usize = 100;

pub(crate) struct Outline<'a> {
    view: &'a View<'a>,
    files: StackFiles,
    pub(crate) deployments: Vec<StackDeployment>,
}

/// One deployment of a stack whose files all parse.
pub(crate) struct DeploymentOutline<'a> {
    outline: &'a Outline<'a>,
    part: Part<'a>,
}

/// The name that a report gives the component at `address`, such as `app` for `component.app`.
pub(crate) fn component_label(address: &str) -> &str {
    address.split_once('.').map_or(address, |(_, label)| label)
}

impl<'a> Outline<'a> {
    /// The stack in the directory that `view` is for.
    pub(crate) fn of(view: &'a View<'a>) -> Self {
        let files = StackFiles::read(view, &view.own_module(), ScopeId::ROOT);
        let deployments = {
            let stack = StackScope::new(view, &files, ScopeId::ROOT, Given::AnyDeployment);
            let blocks = files.deployment_blocks();
            blocks
                .map(|part| approval::describe(&stack, part).0)
                .collect()
        };
        Self {
            view,
            files,
            deployments,
        }
    }

    /// Whether one of its files is written at `path`, behind any links.
    pub(crate) fn has_file(&self, path: &RepoPath) -> bool {
        self.files.all().any(|file| file.path == *path)
    }

    pub(crate) fn deployment_named(&self, name: &str) -> Option<&StackDeployment> {
        let mut deployments = self.deployments.iter();
        deployments.find(|deployment| deployment.name == name)
    }

    /// `None` when there is no such deployment, a file cannot be read or parsed, or a limit was passed.
    pub(crate) fn detail_of(&self, name: &str) -> Option<DeploymentOutline<'_>> {
        let parses = self
            .files
            .all()
            .all(|file| file.document().fault().is_none());
        if !parses || self.view.has_widened() || self.deployments.len() > MOST_DEPLOYMENTS {
            return None;
        }
        let mut blocks = self.files.deployment_blocks();
        Some(DeploymentOutline {
            outline: self,
            part: blocks.find(|part| part.item.label() == name)?,
        })
    }

    pub(crate) fn removals(&self) -> BTreeMap<String, Removal> {
        let blocks_of = |kind| self.files.components.parts_of(kind).filter_map(Part::block);
        let kept: FxHashSet<String> = blocks_of("component").map(component_address).collect();
        let removed = blocks_of("removed").map(|block| {
            let address = component_address(block);
            let removal = if kept.contains(&address) {
                Removal::Instances
            } else {
                Removal::Whole
            };
            (component_label(&address).to_owned(), removal)
        });
        removed.collect()
    }

    /// Each after those that it refers to, and otherwise as written. A cycle is cut where it closes.
    pub(crate) fn components(&self) -> Vec<String> {
        let (terms, untouched) = (Terms::default(), Touched::default());
        let describer = Describer::new(&terms);
        let budget = Budget::default();
        let view = self.view.afresh(&budget);
        Stack::new(&view, &self.files, &describer, &untouched, None).describe_components();
        let names = describer.finish().names;

        let blocks = self.files.components.parts().filter_map(Part::block);
        let addresses: Vec<Name> = blocks
            .filter(|block| calls_module(&block.kind))
            .map(|block| component_address(block).into())
            .collect();
        let is_component: FxHashSet<&Name> = addresses.iter().collect();

        // A walk that leaves each name after all that it refers to.
        let mut pending: Vec<_> = addresses.iter().rev().map(|name| (name, false)).collect();
        let (mut entered, mut order) = (FxHashSet::default(), Vec::new());
        while let Some((name, is_leaving)) = pending.pop() {
            if !is_leaving && entered.insert(name) {
                pending.push((name, true));
                let mut uses = Vec::from_iter(names.get(name).into_iter().flat_map(|it| &it.uses));
                uses.sort_by_key(|used| names.get(*used).map(|named| &named.site));
                pending.extend(uses.into_iter().rev().map(|used| (used, false)));
            } else if is_leaving && is_component.contains(name) {
                order.push(component_label(name).to_owned());
            }
        }
        order
    }
}

impl DeploymentOutline<'_> {
    /// What the stack's blocks look at, given this deployment's inputs. `None` when that has widened.
    pub(crate) fn inputs(&self) -> Option<Inputs> {
        let budget = Budget::default();
        let view = self.outline.view.afresh(&budget);
        let given = Given::Deployment(self.part);
        load_blocks(
            &StackScope::new(&view, &self.outline.files, ScopeId::ROOT, given),
            None,
        );
        view.check_budget(|| self.part.site(0));
        if view.has_widened() {
            return None;
        }
        Some(view.finish(RootKind::Stack).deployment.inputs.clone())
    }

    pub(crate) fn describe(&self, touched: &Touched, describer: &Describer<'_>) {
        let files = &self.outline.files;
        let budget = Budget::default();
        let view = self.outline.view.afresh(&budget);
        let scope = StackScope::new(&view, files, ScopeId::ROOT, Given::AnyDeployment);
        let (_, checks) = approval::describe(&scope, self.part);

        let stack = Stack::new(&view, files, describer, touched, Some(self.part));
        stack.describe_deployment(self.part, &checks);
        stack.describe_components();
        if budget.exceeded().is_some() {
            describer.give_up();
        }
    }
}
