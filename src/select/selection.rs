//! Which roots the user wants to hear of.

use super::report::Status;
use crate::graph::{Graph, PerDeployment, Rules};
use crate::repo::RepoPath;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub(crate) enum Dependents {
    #[default]
    All,
    Direct,
    None,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    /// Only roots at or beneath these are reported.
    pub(crate) paths: Vec<RepoPath>,
    pub(crate) dependents: Dependents,
    pub(crate) dependencies: bool,
    /// Lists the roots that nothing selects too, with this status.
    pub(crate) all: Option<Status>,
}

impl Selection {
    pub(crate) fn covers(&self, dir: &RepoPath) -> bool {
        self.paths.iter().any(|path| path.contains(dir))
    }

    /// For each deployment, whether it may be reported.
    pub(crate) fn reported(&self, graph: &Graph, rules: &Rules) -> PerDeployment<bool> {
        let excluded = graph.matcher(&rules.exclude);
        graph.deployments.map(|_, deployment| {
            self.covers(&deployment.path) && !excluded.matches(&deployment.path)
        })
    }
}
