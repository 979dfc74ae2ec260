//! Which roots the user wants to hear of.

use super::evidence::History;
use super::report::{RemovedEnvironment, RemovedRoot, Status};
use crate::graph::{Environment, Graph, PerDeployment, Rules};
use crate::repo::{Globs, RepoPath};

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub(crate) enum Dependents {
    #[default]
    All,
    Direct,
    None,
}

/// What one line, job or run is for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Entries {
    #[default]
    Roots,
    /// Each environment, and each root that has none.
    Environments,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    pub(crate) entries: Entries,
    /// Only roots at or beneath these are reported.
    pub(crate) paths: Vec<RepoPath>,
    /// Only the environments that match are reported. `default` names the roots that have none.
    pub(crate) environments: Option<Globs>,
    pub(crate) dependents: Dependents,
    pub(crate) dependencies: bool,
    /// Lists the roots that nothing selects too, with this status.
    pub(crate) all: Option<Status>,
    /// Says which program runs each root, which takes time. [`Entries::Environments`] always has that.
    pub(crate) names_tools: bool,
}

impl Selection {
    pub(crate) fn covers(&self, dir: &RepoPath) -> bool {
        self.paths.iter().any(|path| path.contains(dir))
    }

    /// `None` stands for a root that has no environments.
    pub(crate) fn covers_environment(&self, name: Option<&str>) -> bool {
        let name = name.unwrap_or(Environment::DEFAULT);
        self.environments
            .as_ref()
            .is_none_or(|globs| globs.matches_name(name))
    }

    /// [`Self::reported`] for a graph that has each environment on its own.
    pub(crate) fn reported_deployments(&self, graph: &Graph, rules: &Rules) -> PerDeployment<bool> {
        let is_reported = self.reported(graph, rules);
        graph.deployments.map(|id, deployment| {
            is_reported[id] && self.covers_environment(deployment.environment_name())
        })
    }

    pub(super) fn removed_roots(&self, history: &History) -> Vec<RemovedRoot> {
        let mut removed = Vec::new();
        for root in history
            .removed
            .iter()
            .filter(|root| self.covers(root.stack.as_ref().unwrap_or(&root.path)))
        {
            let mut root = root.clone();
            let had_environments = !root.environments.is_empty();
            root.environments
                .retain(|environment| self.covers_environment(Some(&environment.name)));
            if !root.environments.is_empty() || (!had_environments && self.covers_environment(None))
            {
                removed.push(root);
            }
        }
        removed
    }

    pub(super) fn removed_environments(
        &self,
        history: &History,
        roots: &Graph,
        rules: &Rules,
    ) -> Vec<RemovedEnvironment> {
        let excluded = roots.matcher(&rules.exclude);
        let is_reported = |removed: &&RemovedEnvironment| {
            self.covers(&removed.root)
                && !excluded.matches(&removed.root)
                && self.covers_environment(Some(&removed.environment.name))
        };
        history
            .removed_environments
            .iter()
            .filter(is_reported)
            .cloned()
            .collect()
    }

    /// For each deployment, whether it may be reported, whatever its environment.
    pub(crate) fn reported(&self, graph: &Graph, rules: &Rules) -> PerDeployment<bool> {
        let exclusion = graph.exclusion(rules);
        graph
            .deployments
            .map(|_, deployment| self.covers(&deployment.path) && !exclusion.covers(deployment))
    }
}
