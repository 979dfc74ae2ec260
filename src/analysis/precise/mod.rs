//! `--precise`: compares what each selected deployment hands to Terraform at the base and at the head.
//!
//! It only ever takes deployments away, and only on proof. `coverage` decides whether the descriptions see all that
//! has changed, `difference` compares them, and `dependents` follows the outputs that can change.

mod coverage;
mod dependents;
mod difference;
mod edits;
mod effects;
mod moved;
mod route;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use self::coverage::Coverage;
use self::dependents::Intake;
use self::edits::Edits;
use self::effects::{Effects, Flow};
use super::Analysis;
use super::base::Base;
use crate::graph::{ChangeId, DeploymentId, Hit};
use crate::load::Store;
use crate::load::residual::{Dependents, Describer, Terms, describe_difference};
use crate::repo::RepoPath;
use crate::select::{Doubt, Evidence, Precision, Proof, Verdict};

pub(super) struct Refiner<'a> {
    pub(super) head: &'a Analysis,
    pub(super) base: &'a Base,
    /// Holds the base's snapshot.
    pub(super) base_store: &'a Store,
    pub(super) evidence: &'a Evidence,
}

/// What the change does to one deployment through its own inputs.
#[derive(Default)]
struct Finding {
    verdict: Option<Verdict>,
    /// Left empty when they decide nothing.
    effects: Effects,
    /// Worked out once one of its dependencies is affected, unless that cannot be done.
    intake: Option<Intake>,
    seen: Vec<ChangeId>,
    edited_code: Vec<ChangeId>,
}

impl Refiner<'_> {
    pub(super) fn refine(&self) -> Precision {
        let graph = &self.head.deployments;
        let edits = Edits::new(self.base_store, &self.head.store, &self.evidence.changes);
        let mut findings = graph
            .deployments
            .par_map(|id, _| self.examine(id, &edits, Dependents::None));

        // What a difference does to the outputs is worked out only where that decides something.
        let dependents = dependents::undecided(graph, &findings);
        for id in self.only_moved(&dependents) {
            findings[id].effects = Effects::default();
        }
        let mut with_effects = graph.deployments.par_map(|id, _| {
            let matters = findings[id].differs() && dependents[id] == Dependents::Some;
            matters.then(|| self.examine(id, &edits, Dependents::Some))
        });
        for id in with_effects.ids() {
            if let Some(finding) = with_effects[id].take() {
                findings[id] = finding;
            }
        }
        let carrying = dependents::follow(self, &dependents, &mut findings);

        let mut loaders: Vec<(ChangeId, DeploymentId)> = Vec::new();
        for (id, finding) in findings.iter() {
            loaders.extend(finding.edited_code.iter().map(|change| (*change, id)));
        }
        loaders.sort_unstable();
        let of_each_file = loaders.chunk_by(|one, next| one.0 == next.0);

        Precision {
            loaders_of_edits: of_each_file
                .map(|of_file| of_file.iter().map(|(_, id)| *id).collect())
                .collect(),
            whole_roots: self.whole_roots(|id| &findings[id].seen),
            verdicts: graph.deployments.map(|id, _| findings[id].verdict.take()),
            carrying,
        }
    }

    fn examine(&self, id: DeploymentId, edits: &Edits, dependents: Dependents) -> Finding {
        let deployment = &self.head.deployments[id];
        let mut hits = self.evidence.hits(deployment);
        if hits.is_empty() {
            return Finding::default();
        }
        let seen = hits.iter().map(|hit| hit.change).collect();
        let edited_code = edits.of_code_among(&hits);
        hits.retain(|hit| !edits.is_cosmetic_for(hit));

        let finding = if self.evidence.history.added.contains(&deployment.name()) {
            Finding::doubtful(Doubt::NoBase)
        } else if hits.is_empty() {
            Finding {
                verdict: Some(Verdict::Same(Proof::Cosmetic)),
                ..Finding::default()
            }
        } else {
            self.compare(id, &hits, edits, dependents)
                .unwrap_or_else(Finding::doubtful)
        };
        Finding {
            seen,
            edited_code,
            ..finding
        }
    }

    fn compare(
        &self,
        id: DeploymentId,
        hits: &[Hit<'_>],
        edits: &Edits,
        dependents: Dependents,
    ) -> Result<Finding, Doubt> {
        let graph = &self.head.deployments;
        let deployment = &graph[id];
        let coverage = Coverage::new(deployment, &self.evidence.changes, edits, hits)?;
        let setup = self.base.setup(&deployment.path).ok_or(Doubt::NoBase)?;

        let terms = Terms::default();
        let describe_base = |describer: &Describer<'_>| {
            setup.describe(self.base_store, &self.head.rules, deployment, describer);
        };
        let [old, new] = describe_difference(
            [coverage.describer(&terms), coverage.describer(&terms)],
            [&describe_base, &|describer| {
                self.describe_head(id, describer)
            }],
            dependents,
        );
        if old.is_incomplete || new.is_incomplete {
            return Err(Doubt::Code);
        }

        let verdict = difference::verdict(
            &old,
            &new,
            &self.evidence.changes,
            [self.base_store, &self.head.store],
        );
        let differs = matches!(verdict, Verdict::Differs(_));
        // One difference is proof enough that it stays, so the descriptions may end there.
        if !differs || dependents == Dependents::Some {
            coverage.check_against(&old, &new)?;
        }
        let mut finding = Finding {
            verdict: Some(verdict),
            ..Finding::default()
        };
        if differs && dependents == Dependents::Some {
            finding.effects = difference::effects(&old, &Flow::new(&terms, &new));
        }
        Ok(finding)
    }

    fn describe_head(&self, id: DeploymentId, describer: &Describer<'_>) {
        let (head, deployment) = (self.head, &self.head.deployments[id]);
        match head.graph.find(&deployment.path) {
            Some(root) => {
                head.setups[root].describe(&head.store, &head.rules, deployment, describer)
            }
            None => drop(describer.give_up()),
        }
    }

    /// A root may be run in other ways than its environments, so a change that none of them sees still counts for it.
    fn whole_roots<'f>(
        &self,
        seen_by: impl Fn(DeploymentId) -> &'f [ChangeId],
    ) -> FxHashSet<RepoPath> {
        let head = self.head;
        let mut roots = FxHashSet::default();
        for (id, root) in head.graph.deployments.iter() {
            if matches!(head.loaded[id].deployments(), [only] if Arc::ptr_eq(&only.deployment, root))
            {
                continue;
            }
            let seen: FxHashSet<&ChangeId> = head
                .deployments
                .of_root(&root.path)
                .flat_map(&seen_by)
                .collect();
            if self
                .evidence
                .hits(root)
                .iter()
                .any(|hit| !seen.contains(&hit.change))
            {
                roots.insert(root.path.clone());
            }
        }
        roots
    }
}

impl Finding {
    fn differs(&self) -> bool {
        matches!(self.verdict, Some(Verdict::Differs(_)))
    }

    /// Whether it is listed for its own inputs, or for a dependency that is gone.
    fn is_affected(&self) -> bool {
        let is_kept = matches!(
            self.verdict,
            Some(Verdict::Differs(_) | Verdict::Doubtful(_))
        );
        is_kept || self.effects != Effects::default()
    }

    fn doubtful(doubt: Doubt) -> Self {
        Self {
            verdict: Some(Verdict::Doubtful(doubt)),
            effects: Effects::any(),
            ..Self::default()
        }
    }
}
