//! Plans and applies every deployment in order, so that each reads the new outputs of those before it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::pipeline::{self, Deployment, STATES};
use super::plan::{Plan, Setup};
use super::tree::Tree;
use crate::support::Repo;

/// The default is that of a repository in which nothing has been applied.
#[derive(Default, Deserialize, Serialize)]
pub struct Rollout {
    /// git's id of the tree that was applied.
    tree: String,
    pub plans: Vec<(Deployment, Plan)>,
    states: States,
}

/// The text of each state file, by its name.
#[derive(Default, Deserialize, Serialize)]
struct States(BTreeMap<String, String>);

impl Rollout {
    /// Starts from this rollout's states, and applies the commit that is checked out. That holds `tree`, in which the
    /// `changed` paths are all that may differ.
    pub fn next(&self, repo: &Repo, setup: Setup, tree: &Tree, changed: &BTreeSet<&str>) -> Self {
        let id = repo.git(&["rev-parse", "HEAD^{tree}"]);
        // Plans do not depend on tfaffected, so a later run can reuse them.
        let saved = super::kept_in().map(|dir| dir.join(format!("{}-{id}.json", self.tree)));
        if let Some(file) = &saved
            && let Ok(bytes) = fs::read(file)
        {
            return serde_json::from_slice(&bytes).unwrap();
        }
        self.states.write(repo);
        let rollout = Self {
            tree: id,
            plans: self.apply_each(repo, setup, tree, changed),
            states: States::read(repo),
        };
        repo.delete(STATES);
        if let Some(file) = saved {
            fs::write(file, serde_json::to_vec(&rollout).unwrap()).unwrap();
        }
        rollout
    }

    /// The generator lets no root read a file in the directory of another. So a deployment is not run when all changes
    /// lie in other roots, and none of those has failed or changed an output.
    fn apply_each(
        &self,
        repo: &Repo,
        setup: Setup,
        tree: &Tree,
        changed: &BTreeSet<&str>,
    ) -> Vec<(Deployment, Plan)> {
        let roots = pipeline::roots(tree);
        let mut plans = Vec::new();
        let mut is_disturbed = false;
        for deployment in pipeline::deployments(tree) {
            let is_in_another_root = |path: &&str| {
                let mut others = roots.iter().filter(|root| **root != deployment.root);
                others.any(|root| path.starts_with(&format!("{root}/")))
            };
            let plan = if !is_disturbed && changed.iter().all(is_in_another_root) {
                Plan::Empty
            } else {
                let plan = setup.plan_and_apply(repo, tree, &deployment);
                repo.git(&["clean", "-qffdx", "--exclude", STATES]);
                plan
            };
            is_disturbed |= matches!(plan, Plan::Failed(_))
                || States::read(repo).outputs() != self.states.outputs();
            plans.push((deployment, plan));
        }
        plans
    }

    pub fn deployments(&self) -> BTreeSet<Deployment> {
        let deployments = self.plans.iter().map(|(deployment, _)| deployment);
        deployments.cloned().collect()
    }

    pub fn has_failure(&self) -> bool {
        let mut plans = self.plans.iter();
        plans.any(|(_, plan)| matches!(plan, Plan::Failed(_)))
    }
}

impl States {
    fn write(&self, repo: &Repo) {
        fs::create_dir(repo.top().join(STATES)).unwrap();
        for (name, text) in &self.0 {
            repo.write(&format!("{STATES}/{name}"), text);
        }
    }

    fn read(repo: &Repo) -> Self {
        let mut states = BTreeMap::new();
        for entry in fs::read_dir(repo.top().join(STATES)).unwrap() {
            let entry = entry.unwrap();
            let name = entry.file_name().into_string().unwrap();
            let text = fs::read_to_string(entry.path()).unwrap();
            if name.ends_with(".tfstate") && !text.is_empty() {
                states.insert(name, text);
            }
        }
        Self(states)
    }

    fn outputs(&self) -> BTreeMap<&String, Value> {
        let outputs_in = |text| serde_json::from_str::<Value>(text).unwrap()["outputs"].take();
        let states = self.0.iter();
        states
            .map(|(name, text)| (name, outputs_in(text)))
            .collect()
    }
}
