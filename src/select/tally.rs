//! How many plans a change costs, and which of its files cause them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::AddAssign;

use rustc_hash::FxHashSet;

use super::evidence::Evidence;
use super::report::Report;
use crate::graph::{DeploymentId, DeploymentName, Graph, PerDeployment};
use crate::repo::RepoPath;

/// One plan for each environment, each unit of a Terragrunt stack, and each root that has neither.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Plans {
    /// If everything is planned.
    pub(crate) all: usize,
    pub(crate) default: usize,
    pub(crate) precise: usize,
}

/// What a file selects as an input. The dependents of those deployments do not count.
#[derive(Debug, Default)]
pub(crate) struct FileTally {
    /// How many changes to it have selected anything.
    pub(crate) changes: usize,
    pub(crate) roots: BTreeSet<RepoPath>,
    pub(crate) default_plans: usize,
    /// Those of them that the precise answer has too.
    pub(crate) precise_plans: usize,
}

/// For one change, or for the sum of several.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    pub(crate) plans: Plans,
    pub(crate) selecting_files: BTreeMap<RepoPath, FileTally>,
    /// The changed files that reached no root, each with how many times.
    pub(crate) unmatched_files: BTreeMap<RepoPath, usize>,
}

/// The two answers for one change.
#[derive(Clone, Copy)]
pub(crate) struct Answers<'a> {
    pub(crate) default: &'a Report,
    pub(crate) precise: &'a Report,
}

impl Tally {
    /// `graph` has each deployment on its own, and `is_reported` tells which of them the user asks about.
    pub(crate) fn of_change(
        graph: &Graph,
        is_reported: &PerDeployment<bool>,
        evidence: &Evidence,
        answers: Answers<'_>,
    ) -> Self {
        let default = listed_deployments(answers.default);
        let precise = listed_deployments(answers.precise);
        let mut tally = Self::default();
        let reported = |id: &DeploymentId| is_reported[*id];
        for id in is_reported.ids().filter(reported) {
            let deployment = &graph[id];
            let name = deployment.name();
            tally.plans.all += 1;
            if !default.contains(&name) {
                continue;
            }
            let precise_plans = usize::from(precise.contains(&name));
            tally.plans.default += 1;
            tally.plans.precise += precise_plans;

            let hits = evidence.hits(deployment);
            let changes: BTreeSet<_> = hits.iter().map(|hit| hit.change).collect();
            for change in changes {
                let path = evidence.changes[change].path();
                let file = tally.selecting_files.entry(path.clone()).or_default();
                file.changes = 1;
                file.roots.insert(deployment.path.clone());
                file.default_plans += 1;
                file.precise_plans += precise_plans;
            }
        }
        for path in &answers.default.unmatched {
            tally.unmatched_files.insert(path.clone(), 1);
        }
        tally
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.plans.all += other.plans.all;
        self.plans.default += other.plans.default;
        self.plans.precise += other.plans.precise;
        for (path, file) in other.selecting_files {
            let sum = self.selecting_files.entry(path).or_default();
            sum.changes += file.changes;
            sum.roots.extend(file.roots);
            sum.default_plans += file.default_plans;
            sum.precise_plans += file.precise_plans;
        }
        for (path, changes) in other.unmatched_files {
            *self.unmatched_files.entry(path).or_default() += changes;
        }
    }
}

/// The listed roots, with their listed environments and units.
fn listed_deployments(report: &Report) -> FxHashSet<DeploymentName> {
    let mut names = FxHashSet::default();
    for root in &report.roots {
        names.insert(root.root.name());
        for part in root.parts() {
            names.insert(part.root.name());
        }
    }
    names
}
