//! The answer of `why`.

use anyhow::Result;

use super::impact::RootId;
use super::precise::{self, PreciseFinding};
use super::tree::Tree;
use super::{
    EnvironmentStanding, Impact, PassedOver, Standing, UnitStanding, environments, not_a_root,
    passed_over, units,
};
use crate::graph::{DeploymentName, RootKind, Widening};
use crate::repo::RepoPath;
use crate::warning::Warning;

pub(crate) struct Why {
    pub(crate) name: DeploymentName,
    /// All those of the root.
    pub(crate) environments: Vec<EnvironmentStanding>,
    /// Empty unless it is a Terragrunt stack whose units can be told apart.
    pub(crate) units: Vec<UnitStanding>,
    pub(crate) kind: RootKind,
    pub(crate) standing: Standing,
    pub(crate) moved_from: Option<RepoPath>,
    pub(crate) is_excluded: bool,
    pub(crate) tree: Tree,
    /// What `--precise` has found, for each of the root's deployments that the default answer has.
    pub(crate) findings: Vec<PreciseFinding>,
    /// Empty unless the root is unchanged.
    pub(crate) passed_over: Vec<PassedOver>,
    /// Its `unknown-path` notes.
    pub(crate) notes: Vec<Warning>,
    /// What else loading it found.
    pub(crate) warnings: Vec<Warning>,
}

impl Why {
    /// Fails when `path` is no root and was none, saying what it is. `here` is where the user is.
    ///
    /// `impact` must be over the graph of environments when `environment` is given, and over that of units when `path`
    /// is a unit's.
    pub(crate) fn new(
        impact: &Impact<'_>,
        path: &RepoPath,
        environment: Option<&str>,
        here: &RepoPath,
    ) -> Result<Self> {
        let Some(mut id) = impact.find(path).or_else(|| impact.find_unit(path)) else {
            return Err(not_a_root::error(impact, path, here));
        };
        let environments = environments::of_root(impact, path);
        if let Some(name) = environment {
            id = impact.find_environment(path, name).ok_or_else(|| {
                environments::unknown(&path.relative_to(here), name, &environments)
            })?;
        }
        let deployment = impact.deployment(id);
        let standing = impact.standing(id);
        let name = impact.name(id);
        let findings = precise::findings(impact, &name);
        let passed_over = if standing.is_unchanged() && findings.is_empty() {
            passed_over::near(impact, deployment)
        } else {
            Vec::new()
        };
        let mut warnings = deployment.warnings.clone();
        warnings.extend(deployment.widenings.iter().map(Widening::warning));
        let unmatched_reads = impact
            .graph
            .unmatched_reads(|other| RootId::Present(other) == id);
        Ok(Self {
            name,
            findings,
            environments,
            units: units::of_stack(impact, path),
            kind: deployment.kind,
            standing,
            moved_from: impact.moved_from(path),
            is_excluded: impact.is_excluded(id),
            tree: Tree::of(impact, id),
            passed_over,
            notes: deployment
                .unknown_path_notes()
                .chain(unmatched_reads)
                .collect(),
            warnings,
        })
    }
}
