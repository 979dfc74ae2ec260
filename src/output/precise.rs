//! The words for what `--precise` has found, which several formats share. They give names and never values.

use schemars::JsonSchema;
use serde::Serialize;

use super::json::shown;
use super::text::describe;
use crate::explain::Outcome;
use crate::repo::RepoPath;
use crate::select::{self, Doubt, Proof};
use crate::warning::some_of;

/// A root or an environment that the default answer has and this one lacks.
#[derive(Serialize, JsonSchema)]
pub(super) struct Skipped {
    path: String,
    /// The skipped ones. Left out for a root that has none at all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    environments: Vec<String>,
    /// `cosmetic`, `unused` or `unreached`.
    code: &'static str,
    /// What changed and why that cannot matter here, in a sentence.
    reason: String,
    /// The changed files for which the default answer has it.
    files: Vec<String>,
}

impl Skipped {
    /// `of_root` are deployments of one root.
    pub(super) fn new(of_root: &[select::Skipped], start: &RepoPath) -> Option<Self> {
        let first = of_root.first()?;
        let reasons = of_root.iter().flat_map(|skipped| &skipped.reasons);
        let mut files: Vec<String> = reasons.map(|reason| shown(&reason.file, start)).collect();
        files.sort_unstable();
        files.dedup();
        let environments = of_root
            .iter()
            .filter_map(|skipped| skipped.deployment.environment_name());
        Some(Self {
            path: shown(&first.deployment.path, start),
            environments: environments.map(str::to_owned).collect(),
            code: first.proof.name(),
            reason: reason(first),
            files,
        })
    }
}

/// Why the default answer has it, and why that cannot matter.
pub(super) fn reason(skipped: &select::Skipped) -> String {
    let proof = proof(&skipped.proof);
    match skipped.reasons.first() {
        Some(reason) => format!("{}, but {proof}", describe(reason)),
        None => proof,
    }
}

/// A word that programs may match on, and a sentence.
pub(super) fn outcome(outcome: &Outcome) -> (&'static str, String) {
    match outcome {
        Outcome::Differs(_) => ("differs", "its plan can differ by this route".to_owned()),
        Outcome::Inherits(other, route) if route.is_empty() => (
            "inherits",
            format!("its plan can differ when {other} is applied"),
        ),
        Outcome::Inherits(other, _) => (
            "inherits",
            format!("an output of {other} can change, and goes by this route"),
        ),
        Outcome::Doubtful(cause) => ("kept", doubt(cause)),
        Outcome::ChecksText => (
            "kept",
            "no plan differs, and this one checks the text of the edited code".to_owned(),
        ),
        Outcome::Skipped(skipped) => ("skipped", reason(skipped)),
    }
}

fn proof(proof: &Proof) -> String {
    match proof {
        Proof::Cosmetic => "only comments or layout differ".to_owned(),
        Proof::Unused(names) if names.is_empty() => "nothing that its plan uses differs".to_owned(),
        Proof::Unused(names) => {
            let names = some_of(names.iter().map(|waypoint| &waypoint.name));
            format!("the change goes no further than {names}")
        }
        Proof::Unreached => "nothing that it takes from another root can change".to_owned(),
    }
}

fn doubt(doubt: &Doubt) -> String {
    match doubt {
        Doubt::NoBase => "it has no earlier version to compare with".to_owned(),
        Doubt::File(file) => format!("what becomes of {file} cannot be followed"),
        Doubt::Code => "some of its code cannot be compared".to_owned(),
    }
}
