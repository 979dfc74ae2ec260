//! The answer of `why`.

use anyhow::Result;

use super::tree::Tree;
use super::{Impact, PassedOver, Standing, not_a_root, passed_over};
use crate::graph::{RootKind, Widening};
use crate::repo::RepoPath;
use crate::warning::Warning;

pub(crate) struct Why {
    pub(crate) path: RepoPath,
    pub(crate) kind: RootKind,
    pub(crate) standing: Standing,
    pub(crate) moved_from: Option<RepoPath>,
    pub(crate) is_excluded: bool,
    pub(crate) tree: Tree,
    /// Empty unless the root is unchanged.
    pub(crate) passed_over: Vec<PassedOver>,
    /// Its `unknown-path` notes.
    pub(crate) notes: Vec<Warning>,
    /// What else loading it found.
    pub(crate) warnings: Vec<Warning>,
}

impl Why {
    /// Fails when `path` is no root and was none, saying what it is. `here` is where the user is.
    pub(crate) fn new(impact: &Impact<'_>, path: &RepoPath, here: &RepoPath) -> Result<Self> {
        let Some(id) = impact.find(path) else {
            return Err(not_a_root::error(impact, path, here));
        };
        let deployment = impact.deployment(id);
        let standing = impact.standing(id);
        let passed_over = if standing.is_unchanged() {
            passed_over::near(impact, deployment)
        } else {
            Vec::new()
        };
        let mut warnings = deployment.warnings.clone();
        warnings.extend(deployment.widenings.iter().map(Widening::warning));
        let graph = &impact.head.graph;
        let unmatched_reads = graph.unmatched_reads(|other| graph[other].path == *path);
        Ok(Self {
            path: path.clone(),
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
