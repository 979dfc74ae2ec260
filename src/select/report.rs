//! The answer. Every format renders this one value.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::direct::Selected;
use super::groups::Groups;
use super::precision::Skipped;
use super::selection::Entries;
use crate::graph::{
    Deployment, DeploymentId, DeploymentName, Environment, FileSet, Graph, Order, RootKind,
    StackEffect, Via,
};
use crate::repo::{ChangeKind, RepoPath, Site};
use crate::warning::Warning;

pub(super) const MOST_REASONS: usize = 10;

#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
    /// What the user wants a line or a job for. See [`Self::in_entries`].
    pub(crate) entries: Entries,
    /// The commit that the changes are measured from.
    pub(crate) base: Option<String>,
    /// `None` for the work tree.
    pub(crate) head: Option<String>,
    /// How many waves of environments are left out before those that it has.
    pub(crate) earlier_waves: u32,
    /// Sorted by wave, then path.
    pub(crate) roots: Vec<ListedRoot>,
    /// Dependents first.
    pub(crate) removed: Vec<RemovedRoot>,
    /// Those of roots that are still there.
    pub(crate) removed_environments: Vec<RemovedEnvironment>,
    /// Sorted by name. `None` unless the answer is a precise one.
    pub(crate) skipped: Option<Vec<Skipped>>,
    pub(crate) unmatched: Vec<RepoPath>,
    /// Sorted, without repeats.
    pub(crate) warnings: Vec<Warning>,
    /// The graph that `roots` are nodes of, with all its others too.
    pub(crate) graph: Arc<Graph>,
    /// The same with each environment on its own.
    pub(crate) environments: Arc<Graph>,
    /// With each unit of a Terragrunt stack on its own too.
    pub(crate) deployments: Arc<Graph>,
}

/// Strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Added,
    Changed,
    /// A guess, which the reason explains.
    Assumed,
    Dependent,
    Dependency,
    Unchanged,
}

impl Status {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Changed => "changed",
            Self::Assumed => "assumed",
            Self::Dependent => "dependent",
            Self::Dependency => "dependency",
            Self::Unchanged => "unchanged",
        }
    }
}

/// A root, or one of its environments.
#[derive(Clone, Debug)]
pub(crate) struct ListedRoot {
    pub(crate) root: Arc<Deployment>,
    pub(crate) status: Status,
    /// See [`super::Groups::name_for`].
    pub(crate) group: String,
    /// From 1.
    pub(crate) wave: u32,
    /// Its direct dependencies, listed or not.
    pub(crate) depends_on: Vec<DeploymentName>,
    /// Those of them that are only a guess.
    pub(crate) guessed_dependencies: Vec<DeploymentName>,
    /// The shortest chain from each changed file, shortest first, up to [`MOST_REASONS`].
    pub(crate) reasons: Vec<Reason>,
    pub(crate) more_reasons: usize,
    /// For a Terraform stack.
    pub(crate) stack: Option<StackEffect>,
    /// The listed ones, sorted by name.
    pub(crate) environments: Vec<Self>,
    /// The listed ones, sorted by directory. `None` for all but a Terragrunt stack whose units can be told apart.
    pub(crate) units: Option<Vec<Self>>,
    /// Worked out only when the selection [asks for it](super::Selection::names_tools).
    pub(crate) tool: Option<Tool>,
}

/// The program that runs a root.
#[derive(Clone, Debug)]
pub(crate) struct Tool {
    pub(crate) program: Program,
    /// As a version file has it.
    pub(crate) version: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(crate) enum Program {
    Terraform,
    Tofu,
    Terragrunt,
}

impl Program {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Terraform => "terraform",
            Self::Tofu => "tofu",
            Self::Terragrunt => "terragrunt",
        }
    }
}

impl ListedRoot {
    /// It has no wave yet.
    pub(super) fn new(
        graph: &Graph,
        id: DeploymentId,
        selected: Selected,
        groups: &Groups<'_>,
    ) -> Self {
        let mut listed = Self {
            root: graph[id].clone(),
            status: selected.status,
            group: groups.name_for(&graph[id].path),
            wave: 0,
            depends_on: Vec::new(),
            guessed_dependencies: Vec::new(),
            reasons: selected.reasons,
            more_reasons: selected.more_reasons,
            stack: None,
            environments: Vec::new(),
            units: None,
            tool: None,
        };
        listed.set_dependencies(graph, id);
        listed
    }

    /// Takes its dependencies from another graph, if that has it.
    pub(super) fn set_dependencies_in(&mut self, graph: &Graph) {
        if let Some(id) = graph.find_named(&self.root.name()) {
            self.set_dependencies(graph, id);
        }
    }

    fn set_dependencies(&mut self, graph: &Graph, id: DeploymentId) {
        let mut is_guess = BTreeMap::new();
        for (other, dependency) in graph.dependencies_of(id) {
            *is_guess.entry(other).or_insert(true) &= dependency.is_guess;
        }
        self.depends_on = is_guess.keys().map(|other| graph[*other].name()).collect();
        is_guess.retain(|_, is_guess| *is_guess);
        self.guessed_dependencies = is_guess.keys().map(|other| graph[*other].name()).collect();
    }

    pub(crate) fn path(&self) -> &RepoPath {
        &self.root.path
    }

    /// Its listed environments and units.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Self> {
        self.environments.iter().chain(self.units.iter().flatten())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reason {
    pub(crate) file: RepoPath,
    pub(crate) change: ChangeKind,
    /// From the root towards the file. Empty for a file of the root's own.
    pub(crate) via: Vec<Step>,
    /// How many steps of a long chain of dependencies are left out, after the first.
    pub(crate) omitted_steps: usize,
}

impl Reason {
    /// Whether the two differ in nothing but the environments that they pass through.
    pub(super) fn is_same_route(&self, other: &Self) -> bool {
        let is_same_step = |(one, other): (&Step, &Step)| {
            (one.via, &one.site, &one.target) == (other.via, &other.site, &other.target)
        };
        self.file == other.file
            && self.via.len() == other.via.len()
            && self.via.iter().zip(&other.via).all(is_same_step)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step {
    pub(crate) via: Via,
    /// `None` for `--watch`.
    pub(crate) site: Option<Site>,
    pub(crate) target: FileSet,
    /// For a step to another root, which of its environments.
    pub(crate) environment: Option<Arc<str>>,
    /// For a step to a Terragrunt stack, which of its units.
    pub(crate) unit: Option<RepoPath>,
    /// It is a dependency that is only a guess.
    pub(crate) is_guess: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RemovedRoot {
    pub(crate) path: RepoPath,
    pub(crate) kind: RootKind,
    pub(crate) moved_to: Option<RepoPath>,
    /// For a unit that has left a Terragrunt stack, that stack.
    pub(crate) stack: Option<RepoPath>,
    /// Those that it had.
    pub(crate) environments: Vec<Arc<Environment>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RemovedEnvironment {
    pub(crate) root: RepoPath,
    /// As it was at the base.
    pub(crate) environment: Arc<Environment>,
    /// The added environment of the same root that has its state.
    pub(crate) moved_to: Option<Arc<str>>,
}

impl RemovedRoot {
    /// Each of its environments, or the root itself if it had none.
    pub(crate) fn deployments(&self) -> Vec<DeploymentName> {
        let name = |environment| DeploymentName {
            root: self.path.clone(),
            environment,
            unit: None,
        };
        if self.environments.is_empty() {
            return vec![name(None)];
        }
        self.environments
            .iter()
            .map(|one| name(Some(one.name.clone())))
            .collect()
    }
}

impl RemovedEnvironment {
    pub(crate) fn name(&self) -> DeploymentName {
        DeploymentName {
            root: self.root.clone(),
            environment: Some(self.environment.name.clone()),
            unit: None,
        }
    }

    /// What it is called now, if it has only been renamed.
    pub(crate) fn successor(&self) -> Option<DeploymentName> {
        Some(DeploymentName {
            root: self.root.clone(),
            environment: Some(self.moved_to.clone()?),
            unit: None,
        })
    }
}

/// Each root of `listed` once, in the place of its first environment.
pub(crate) fn distinct_roots<'a>(
    listed: impl IntoIterator<Item = &'a ListedRoot>,
) -> Vec<&'a ListedRoot> {
    let mut seen = FxHashSet::default();
    listed
        .into_iter()
        .filter(|root| seen.insert(root.path()))
        .collect()
}

impl Report {
    /// Whether any root is affected or removed.
    pub(crate) fn has_effect(&self) -> bool {
        !self.removed.is_empty()
            || !self.removed_environments.is_empty()
            || self
                .roots
                .iter()
                .any(|root| root.status != Status::Unchanged)
    }

    /// The deployments that are gone and have not moved, so that their resources are left with no code.
    pub(crate) fn orphans(&self) -> Vec<DeploymentName> {
        let mut names = Vec::new();
        for root in self.removed.iter().filter(|root| root.moved_to.is_none()) {
            names.extend(root.deployments());
        }
        for removed in &self.removed_environments {
            if removed.moved_to.is_none() {
                names.push(removed.name());
            }
        }
        names
    }

    /// Whether the root at `path` has any, listed or not.
    pub(crate) fn has_environments(&self, path: &RepoPath) -> bool {
        let first = self.environments.find(path);
        first.is_some_and(|id| self.environments[id].environment.is_some())
    }

    /// The answer for a format that has a flat list.
    pub(crate) fn in_entries(&self) -> Cow<'_, Self> {
        match self.entries {
            Entries::Roots => Cow::Borrowed(self),
            Entries::Environments => Cow::Owned(self.clone().by_environment()),
        }
    }

    /// The same answer with each environment as an entry of its own, in the place of its root.
    pub(crate) fn by_environment(mut self) -> Self {
        for mut root in std::mem::take(&mut self.roots) {
            if let Some(id) = self.environments.find_named(&root.root.name()) {
                root.set_dependencies(&self.environments, id);
                self.roots.push(root);
            } else {
                self.roots.append(&mut root.environments);
            }
        }
        self.graph = self.environments.clone();
        self.put_in_order();
        for entry in &mut self.roots {
            entry.wave += self.earlier_waves;
        }
        self
    }

    /// Gives each root and each environment its wave, and sorts the roots.
    pub(super) fn put_in_order(&mut self) {
        assign_waves(&self.graph, self.roots.iter_mut().collect(), &[]);
        if self.roots.iter().any(|root| !root.environments.is_empty()) {
            let roots: Vec<DeploymentName> =
                self.roots.iter().map(|root| root.root.name()).collect();
            let environments = self
                .roots
                .iter_mut()
                .flat_map(|root| &mut root.environments);
            assign_waves(&self.environments, environments.collect(), &roots);
        }
        self.roots
            .sort_by_cached_key(|root| (root.wave, root.root.name()));
    }

    pub(crate) fn add_warnings(&mut self, warnings: impl IntoIterator<Item = Warning>) {
        self.warnings.extend(warnings);
        self.warnings.sort_unstable();
        self.warnings.dedup();
    }

    /// For each of `roots`, the indexes of the nearest ones that it must follow, also through roots that are not listed.
    ///
    /// Those come earlier in `roots`, except that the members of a cycle follow each other in a ring.
    pub(crate) fn predecessors(&self) -> Vec<Vec<usize>> {
        let mut positions = self.graph.deployments.map(|_, _| None);
        for (position, root) in self.roots.iter().enumerate() {
            if let Some(id) = self.graph.find_named(&root.root.name()) {
                positions[id] = Some(position);
            }
        }
        let before = Order::new(&self.graph).predecessors(|id| positions[id].is_some());
        let mut predecessors = vec![Vec::new(); self.roots.len()];
        for (id, position) in positions.iter() {
            if let Some(position) = position {
                predecessors[*position] = before[id]
                    .iter()
                    .filter_map(|other| positions[*other])
                    .collect();
            }
        }
        predecessors
    }
}

/// Gives each of `listed` its wave in `graph`. `others` take their waves too.
fn assign_waves(graph: &Graph, listed: Vec<&mut ListedRoot>, others: &[DeploymentName]) {
    let names = listed.iter().map(|listed| listed.root.name());
    let mut is_listed = graph.deployments.map(|_, _| false);
    for name in names.chain(others.iter().cloned()) {
        if let Some(id) = graph.find_named(&name) {
            is_listed[id] = true;
        }
    }
    let waves = Order::new(graph).waves(|id| is_listed[id]);
    for listed in listed {
        listed.wave = graph
            .find_named(&listed.root.name())
            .map_or(1, |id| waves[id]);
    }
}
