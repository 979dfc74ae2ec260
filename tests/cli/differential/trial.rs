//! One edit, with the answers and the plans that followed it.

use std::collections::{BTreeMap, BTreeSet};

use super::answer::{Answers, why_listed};
use super::edit::Edit;
use super::pipeline::Deployment;
use super::plan::Plan;
use super::rollout::Rollout;
use crate::support::Repo;

pub struct Trial {
    seed: u64,
    number: usize,
    pub edit: Edit,
    pub answers: Answers,
    /// The answers to undoing an edit that broke a plan or removed a root. They must list what the edit had to.
    pub repair: Option<Answers>,
    /// The deployments whose plan has changes or fails.
    pub differing: BTreeSet<Deployment>,
    pub failing: BTreeSet<Deployment>,
    /// They must be listed, whatever their plan.
    added_or_removed: BTreeSet<Deployment>,
    /// Those that `--precise` lists although their plan is empty, each with its reason.
    pub empty: BTreeMap<Deployment, String>,
    /// How many others it lists only to check a text.
    pub text_checks: usize,
    /// How many others it lists as dependents of a plan that failed. With nothing applied, their plans say nothing.
    pub blocked: usize,
}

impl Trial {
    pub fn new(
        seed: u64,
        number: usize,
        edit: Edit,
        answers: Answers,
        before: &Rollout,
        after: &Rollout,
    ) -> Self {
        let added_or_removed = &before.deployments() ^ &after.deployments();
        let mut differing = BTreeSet::new();
        let mut failing = BTreeSet::new();
        for (deployment, plan) in &after.plans {
            if *plan != Plan::Empty && !added_or_removed.contains(deployment) {
                differing.insert(deployment.clone());
                if matches!(plan, Plan::Failed(_)) {
                    failing.insert(deployment.clone());
                }
            }
        }
        Self {
            seed,
            number,
            edit,
            answers,
            repair: None,
            differing,
            failing,
            added_or_removed,
            empty: BTreeMap::new(),
            text_checks: 0,
            blocked: 0,
        }
    }

    /// The edit must be the last commit of `repo`.
    pub fn explain_empty_plans(&mut self, repo: &Repo) {
        for deployment in self.empty_among(&self.answers.precise) {
            let reason = why_listed(repo, &deployment);
            if reason.contains("checks the text") {
                self.text_checks += 1;
            } else if self.is_blocked(&deployment) {
                self.blocked += 1;
            } else {
                self.empty.insert(deployment, reason);
            }
        }
    }

    fn is_blocked(&self, deployment: &Deployment) -> bool {
        let mut failing = self.failing.iter();
        failing.any(|failed| self.answers.is_dependent_of(&deployment.root, &failed.root))
    }

    fn required(&self) -> BTreeSet<Deployment> {
        &self.differing | &self.added_or_removed
    }

    pub fn missing_from(&self, listed: &BTreeSet<Deployment>) -> BTreeSet<Deployment> {
        &self.required() - listed
    }

    pub fn empty_among(&self, listed: &BTreeSet<Deployment>) -> BTreeSet<Deployment> {
        listed - &self.required()
    }

    pub fn misses(&self) -> Vec<String> {
        let mut lists = vec![
            ("by default", &self.answers.by_default),
            ("with --precise", &self.answers.precise),
        ];
        if let Some(repair) = &self.repair {
            lists.push(("by default, once undone", &repair.by_default));
            lists.push(("with --precise, once undone", &repair.precise));
        }
        let mut misses = Vec::new();
        for (how, listed) in lists {
            for deployment in self.missing_from(listed) {
                misses.push(format!("{}: missed {deployment} {how}", self.title()));
            }
        }
        misses
    }

    pub fn title(&self) -> String {
        let Edit { kind, detail } = &self.edit;
        format!("seed {}, edit {}, {kind} {detail}", self.seed, self.number)
    }
}
