//! Whether changes reach a deployment by its own inputs, and by which chains.

use super::evidence::Evidence;
use super::report::{ListedRoot, MOST_REASONS, Reason, Status, Step};
use crate::graph::{Chains, Deployment, FileSet, Hit, Input, Via};
use crate::repo::RepoPath;

/// What selects one deployment.
#[derive(Clone, Debug)]
pub(super) struct Selected {
    pub(super) status: Status,
    pub(super) reasons: Vec<Reason>,
    pub(super) more_reasons: usize,
}

impl Selected {
    pub(super) fn of(listed: &ListedRoot) -> Self {
        Self {
            status: listed.status,
            reasons: listed.reasons.clone(),
            more_reasons: listed.more_reasons,
        }
    }

    pub(super) fn without_reason(status: Status) -> Self {
        Self {
            status,
            reasons: Vec::new(),
            more_reasons: 0,
        }
    }

    /// Whether it is only asked to run again, and nothing that it is made of has changed.
    pub(super) fn is_only_triggered(&self) -> bool {
        let is_trigger = |reason: &Reason| reason.via.iter().any(|step| step.via == Via::Trigger);
        !self.reasons.is_empty() && self.more_reasons == 0 && self.reasons.iter().all(is_trigger)
    }

    /// What selects a root whose own inputs do not: the strongest of what selects its listed `deployments`.
    pub(super) fn strongest_of(deployments: &[ListedRoot]) -> Option<Self> {
        let status = deployments.iter().map(|listed| listed.status).min()?;
        let mut strongest = Self::without_reason(status);
        for listed in deployments.iter().filter(|listed| listed.status == status) {
            for reason in &listed.reasons {
                if !strongest
                    .reasons
                    .iter()
                    .any(|earlier| earlier.is_same_route(reason))
                {
                    strongest.reasons.push(reason.clone());
                }
            }
            strongest.more_reasons = strongest.more_reasons.max(listed.more_reasons);
        }
        strongest.more_reasons += strongest.reasons.len().saturating_sub(MOST_REASONS);
        strongest.reasons.truncate(MOST_REASONS);
        Some(strongest)
    }
}

/// `hits` are those of `deployment`. `None` when there are none.
pub(super) fn select(
    evidence: &Evidence,
    deployment: &Deployment,
    hits: &[Hit<'_>],
) -> Option<Selected> {
    if hits.is_empty() {
        return None;
    }
    let chains = deployment.inputs.chains();
    let rank = |hit: &Hit<'_>| {
        let input = hit.input;
        (
            chains.is_guess(input),
            chains.length(input),
            input.is_incidental,
        )
    };
    // Keep the best chain to each changed file, and then put the best files first.
    let mut best = hits.to_vec();
    best.sort_by_key(|hit| (hit.change, rank(hit), chains.position(hit.input)));
    best.dedup_by_key(|hit| hit.change);
    best.sort_by_key(|hit| (rank(hit), hit.change));

    let status = if evidence.history.added.contains(&deployment.name()) {
        Status::Added
    } else if best.iter().all(|hit| chains.is_guess(hit.input)) {
        Status::Assumed
    } else {
        Status::Changed
    };
    let reasons = best.iter().take(MOST_REASONS);
    Some(Selected {
        status,
        reasons: reasons.map(|hit| reason(evidence, &chains, *hit)).collect(),
        more_reasons: best.len().saturating_sub(MOST_REASONS),
    })
}

fn reason<'a>(evidence: &Evidence, chains: &Chains<'a>, hit: Hit<'a>) -> Reason {
    let changed = &evidence.changes[hit.change];
    let mut via: Vec<Step> = chains
        .back_from(hit.input)
        .filter(|input| input.via != Via::Own)
        .map(|input| step(input, changed.path()))
        .collect();
    via.reverse();
    Reason {
        file: changed.path().clone(),
        change: changed.kind,
        via,
        omitted_steps: 0,
    }
}

/// The step for `input`, on a chain that ends in `file`.
fn step(input: &Input, file: &RepoPath) -> Step {
    let is_widened = matches!(input.via, Via::Limit | Via::Unevaluated);
    let target = if is_widened || input.files.is_told_by_its_file() {
        FileSet::File(file.clone())
    } else {
        input.files.clone()
    };
    Step {
        via: input.via,
        site: input.site.clone(),
        target,
        environment: None,
        unit: None,
        is_guess: false,
    }
}
