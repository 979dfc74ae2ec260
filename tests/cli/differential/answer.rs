//! What tfaffected says about a change.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::tree::Tree;
use crate::support::Repo;

#[derive(Deserialize)]
pub struct Answer {
    roots: Vec<Root>,
    removed: Vec<Root>,
    /// What `--precise` lists for the same change.
    #[serde(skip)]
    precise: BTreeSet<String>,
}

#[derive(Deserialize)]
struct Root {
    path: String,
    #[serde(default)]
    reasons: Vec<Reason>,
}

#[derive(Deserialize)]
struct Reason {
    via: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    kind: String,
}

impl Answer {
    /// Turns `before` into `after` and commits. The answer must be the same before the commit and after it.
    pub fn to_change(repo: &Repo, before: &Tree, after: &Tree) -> Self {
        let ask = |range: &[&str]| -> Self {
            serde_json::from_value(
                repo.run(&[&["--format", "json"], range].concat())
                    .ok()
                    .json(),
            )
            .unwrap()
        };
        after.write_over(before, repo);
        let on_disk = ask(&["--base", "HEAD"]);
        repo.commit();
        let committed = ask(&["--base", "HEAD~1", "--head", "HEAD"]);
        assert_eq!(
            on_disk.listed(),
            committed.listed(),
            "{}",
            repo.git(&["show", "--stat"])
        );
        let precise = ask(&["--base", "HEAD~1", "--head", "HEAD", "--precise"]);
        assert!(
            precise.listed().is_subset(&committed.listed()),
            "{}",
            repo.git(&["show", "--stat"])
        );
        Self {
            precise: precise.listed().into_iter().map(str::to_owned).collect(),
            ..committed
        }
    }

    pub fn listed_precisely(&self) -> BTreeSet<&str> {
        self.precise.iter().map(String::as_str).collect()
    }

    pub fn listed(&self) -> BTreeSet<&str> {
        self.listed_if(|_| true)
    }

    /// What a tfaffected that followed no edge of this kind would list.
    pub fn listed_without(&self, kind: &str) -> BTreeSet<&str> {
        let avoids = |reason: &Reason| reason.via.iter().all(|step| step.kind != kind);
        self.listed_if(|root| root.reasons.is_empty() || root.reasons.iter().any(avoids))
    }

    pub fn edge_kinds(&self) -> impl Iterator<Item = &str> {
        self.roots
            .iter()
            .flat_map(|root| &root.reasons)
            .flat_map(|reason| &reason.via)
            .map(|step| step.kind.as_str())
    }

    fn listed_if(&self, keep: impl Fn(&Root) -> bool) -> BTreeSet<&str> {
        self.roots
            .iter()
            .chain(&self.removed)
            .filter(|root| keep(root))
            .map(|root| root.path.as_str())
            .collect()
    }
}
