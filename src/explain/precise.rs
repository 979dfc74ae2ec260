//! What `--precise` has found about one root.

use super::Impact;
use crate::graph::{DeploymentId, DeploymentName};
use crate::select::{Doubt, Precision, Route, Skipped, Status, Verdict, Waypoint};

pub(crate) struct PreciseFinding {
    pub(crate) name: DeploymentName,
    pub(crate) outcome: Outcome,
}

pub(crate) enum Outcome {
    Differs(Route),
    /// Its plan can differ once this other deployment is applied.
    Inherits(DeploymentName, Route),
    Doubtful(Doubt),
    /// Its plan is the same, and it is the one that checks an edited file.
    ChecksText,
    Skipped(Skipped),
}

impl Outcome {
    pub(crate) fn route(&self) -> &[Waypoint] {
        match self {
            Self::Differs(route) | Self::Inherits(_, route) => route,
            Self::Doubtful(_) | Self::ChecksText | Self::Skipped(_) => &[],
        }
    }
}

/// For the deployment `name`, or for each one of the root when `name` is that of a whole root.
pub(super) fn findings(impact: &Impact<'_>, name: &DeploymentName) -> Vec<PreciseFinding> {
    let Some(precision) = &impact.evidence.precision else {
        return Vec::new();
    };
    let graph = &impact.head.deployments;
    let mut findings = Vec::new();
    for id in graph.of_root(&name.root) {
        let own = graph[id].name();
        if (*name == own || *name == DeploymentName::of_root(&own.root))
            && let Some(outcome) = outcome(impact, precision, id)
        {
            findings.push(PreciseFinding { name: own, outcome });
        }
    }
    findings
}

fn outcome(impact: &Impact<'_>, precision: &Precision, id: DeploymentId) -> Option<Outcome> {
    let graph = &impact.head.deployments;
    let name = graph[id].name();
    if let Some(skipped) = impact
        .skipped
        .iter()
        .find(|skipped| skipped.deployment.name() == name)
    {
        return Some(Outcome::Skipped(skipped.clone()));
    }
    match (&precision.verdicts[id], impact.statuses.get(&name)?) {
        (Some(Verdict::Differs(route)), _) => Some(Outcome::Differs(route.clone())),
        (Some(Verdict::Doubtful(doubt)), _) => Some(Outcome::Doubtful(doubt.clone())),
        (Some(Verdict::Same(_)), Status::Assumed) => Some(Outcome::ChecksText),
        _ => {
            let others = graph.edges_from(id).map(|(other, _)| other);
            let other = others
                .filter(|other| precision.carrying.contains_key(&(id, *other)))
                .min()?;
            let route = precision.carrying.get(&(id, other))?;
            Some(Outcome::Inherits(graph[other].name(), route.clone()))
        }
    }
}
