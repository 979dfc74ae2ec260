//! What tfaffected says about a change.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::pipeline::{self, Deployment};
use super::tree::Tree;
use crate::support::Repo;

const LAST_COMMIT: [&str; 4] = ["--base", "HEAD~1", "--head", "HEAD"];

pub struct Answers {
    report: Report,
    precise_report: Report,
    pub by_default: BTreeSet<Deployment>,
    pub precise: BTreeSet<Deployment>,
}

#[derive(Deserialize)]
struct Report {
    roots: Vec<Root>,
    removed: Vec<Root>,
}

#[derive(Deserialize)]
struct Root {
    path: String,
    #[serde(default)]
    status: String,
    #[serde(default)]
    depends_on: Vec<String>,
    #[serde(default)]
    environments: Vec<Environment>,
    #[serde(default)]
    reasons: Vec<Reason>,
}

#[derive(Deserialize)]
struct Environment {
    name: String,
}

#[derive(Deserialize)]
struct Reason {
    via: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    kind: String,
}

impl Answers {
    /// Turns `before` into `after` and commits. The answer must be the same before the commit and after it.
    pub fn to_change(repo: &Repo, before: &Tree, after: &Tree) -> Self {
        let mut deployments = pipeline::deployments(before);
        deployments.extend(pipeline::deployments(after));

        after.write_over(before, repo);
        let on_disk = Report::of(repo, &["--base", "HEAD"]).listed(&deployments);
        repo.commit();
        let report = Report::of(repo, &LAST_COMMIT);
        let by_default = report.listed(&deployments);
        let precise_report = Report::of(repo, &[&LAST_COMMIT[..], &["--precise"]].concat());
        let precise = precise_report.listed(&deployments);

        assert_eq!(on_disk, by_default, "{}", repo.git(&["show"]));
        assert!(precise.is_subset(&by_default), "{}", repo.git(&["show"]));
        Self {
            report,
            precise_report,
            by_default,
            precise,
        }
    }

    /// Whether a tfaffected that followed no edge of this kind would lose `root`.
    pub fn rests_on(&self, root: &str, kind: &str) -> bool {
        let has_step = |reason: &Reason| reason.via.iter().any(|step| step.kind == kind);
        self.report.roots.iter().any(|listed| {
            listed.path == root && !listed.reasons.is_empty() && listed.reasons.iter().all(has_step)
        })
    }

    /// Whether `--precise` lists `root` only as a dependent, and `other` is among its direct dependencies.
    pub fn is_dependent_of(&self, root: &str, other: &str) -> bool {
        self.precise_report.roots.iter().any(|listed| {
            listed.path == root
                && listed.status == "dependent"
                && listed.depends_on.iter().any(|path| path == other)
        })
    }

    pub fn edge_kinds(&self) -> impl Iterator<Item = &str> {
        self.report
            .roots
            .iter()
            .flat_map(|root| &root.reasons)
            .flat_map(|reason| &reason.via)
            .map(|step| step.kind.as_str())
    }
}

impl Report {
    fn of(repo: &Repo, arguments: &[&str]) -> Self {
        let outcome = repo.run(&[&["--format", "json"], arguments].concat());
        serde_json::from_value(outcome.ok().json()).unwrap()
    }

    /// Those of `deployments` that a pipeline would run for this answer. A directory that is no root counts too.
    fn listed(&self, deployments: &BTreeSet<Deployment>) -> BTreeSet<Deployment> {
        let mut listed = BTreeSet::new();
        for root in self.roots.iter().chain(&self.removed) {
            let of_root: Vec<_> = deployments
                .iter()
                .filter(|it| it.root == root.path)
                .collect();
            if of_root.is_empty() {
                listed.insert(Deployment {
                    root: root.path.clone(),
                    environment: None,
                });
            }
            listed.extend(of_root.into_iter().filter(|it| root.covers(it)).cloned());
        }
        listed
    }
}

impl Root {
    fn covers(&self, deployment: &Deployment) -> bool {
        let Some(name) = &deployment.environment else {
            return true;
        };
        self.environments.is_empty() || self.environments.iter().any(|listed| listed.name == *name)
    }
}

/// The reason that `why --precise` gives for listing `deployment` after the last commit.
pub fn why_listed(repo: &Repo, deployment: &Deployment) -> String {
    let name = deployment.to_string();
    let arguments = [
        &["why", &name, "--precise", "--format", "json"],
        &LAST_COMMIT[..],
    ]
    .concat();
    let outcome = repo.run(&arguments);
    if outcome.code != Some(0) {
        return outcome.stderr;
    }
    let json = outcome.json();
    // tfaffected may guess at environments that the pipeline does not have.
    let mut verdicts = json["precise"].as_array().into_iter().flatten();
    let Some(verdict) = verdicts.find(|verdict| verdict["outcome"] != "skipped") else {
        return "no deployment of it differs".to_owned();
    };
    let mut reason = verdict["reason"].as_str().unwrap_or_default().to_owned();
    for step in verdict["route"].as_array().into_iter().flatten() {
        reason += &format!(" → {}", step["name"].as_str().unwrap());
    }
    reason
}
