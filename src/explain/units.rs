//! The units of a Terragrunt stack, with what a change does to each.

use super::{Impact, Standing};
use crate::repo::RepoPath;

pub(crate) struct UnitStanding {
    /// Where it is generated.
    pub(crate) dir: RepoPath,
    pub(crate) standing: Standing,
}

/// Those of the stack at `path`, with the removed ones, sorted by directory.
pub(super) fn of_stack(impact: &Impact<'_>, path: &RepoPath) -> Vec<UnitStanding> {
    let graph = &impact.head.deployments;
    let present = graph.of_root(path).map(|id| &graph[id]);
    let vacated = impact.evidence.history.vacated.values().iter();
    let mut units = Vec::new();
    for deployment in present.chain(vacated.filter(|old| old.path == *path)) {
        if let Some(dir) = deployment.unit_dir() {
            units.push(UnitStanding {
                dir: dir.clone(),
                standing: impact.standing_of(&deployment.name()),
            });
        }
    }
    units.sort_by(|a, b| a.dir.cmp(&b.dir));
    units
}
