//! What the pipeline of a generated repository runs, and with which settings. tfaffected has no part in this.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::tree::{Entry, Tree};

pub const CONFIGURATION: &str = ".tfaffected.hcl";
/// The environments of a root that has any.
pub const STAGES: [&str; 2] = ["dev", "prod"];
/// The directory of all states. It is hidden, so Terragrunt does not copy it.
pub const STATES: &str = ".state";
pub const SHARED_VALUES: &str = "vars/shared.tfvars";

/// How much the repository says of what its pipeline passes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pipeline {
    /// Something passes each variable file, those files set the feature switches, and nothing else is passed.
    Stated,
    /// Some variable files are passed to nothing, and the pipeline sets [`HIDDEN_VARIABLES`]. No analysis can know
    /// either, so many of the plans that must be listed here are empty.
    Unstated,
}

/// What an unstated pipeline sets for a Terraform root. It wins over a default, and loses to a variable file.
pub const HIDDEN_VARIABLES: [(&str, &str); 6] = [
    ("TF_VAR_image", "hidden-image"),
    ("TF_VAR_owner", "hidden-owner"),
    ("TF_VAR_domain", "hidden-domain"),
    ("TF_VAR_tier", "hidden-tier"),
    ("TF_VAR_audit", "true"),
    ("TF_VAR_canary", "false"),
];

/// A root reads only the states of those that sort before it.
#[derive(Clone, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Deployment {
    pub root: String,
    pub environment: Option<String>,
}

impl fmt::Display for Deployment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.environment {
            Some(environment) => write!(out, "{}:{environment}", self.root),
            None => write!(out, "{}", self.root),
        }
    }
}

/// The directories that hold a unit or a backend.
pub fn roots(tree: &Tree) -> BTreeSet<&str> {
    let mut roots = BTreeSet::new();
    for (path, entry) in &tree.0 {
        let (Some((dir, name)), Entry::File { text, .. }) = (path.rsplit_once('/'), entry) else {
            continue;
        };
        if name == "terragrunt.hcl" || (name.ends_with(".tf") && text.contains("backend \"local\""))
        {
            roots.insert(dir);
        }
    }
    roots
}

pub fn deployments(tree: &Tree) -> BTreeSet<Deployment> {
    let mut deployments = BTreeSet::new();
    for root in roots(tree) {
        // A Terraform root has its own files for each environment, and units share theirs.
        let has_environments = [root, "vars"]
            .iter()
            .any(|dir| tree.0.contains_key(&format!("{dir}/env/dev.tfvars")));
        let environments = if has_environments {
            STAGES.map(|stage| Some(stage.to_owned())).into()
        } else {
            vec![None]
        };
        deployments.extend(environments.into_iter().map(|environment| Deployment {
            root: root.to_owned(),
            environment,
        }));
    }
    deployments
}

/// Whether the pipeline goes by this file's name. To delete or rename it would take a change to the pipeline too.
pub fn is_passed_by_pipeline(path: &str) -> bool {
    path == SHARED_VALUES || (path.contains("/env/") && !path.starts_with("data/"))
}

/// The `-var-file` options for an environment of a Terraform root.
pub fn variable_options(tree: &Tree, environment: &str) -> [String; 2] {
    let layer = if tree.0.contains_key(SHARED_VALUES) {
        format!("../../{SHARED_VALUES}")
    } else {
        "env/common.tfvars".to_owned()
    };
    [layer, format!("env/{environment}.tfvars")].map(|file| format!("-var-file={file}"))
}
