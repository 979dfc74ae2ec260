//! What the real tools plan. Every root starts from no state and no cache, and nothing needs the network.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::tree::Tree;
use crate::support::{Outcome, Repo, Run, Tool, path_with};

#[derive(Clone, Copy)]
pub struct Setup {
    pub engine: Tool,
    pub terragrunt: Option<Tool>,
}

impl Setup {
    const ALL: [Self; 5] = [
        Self {
            engine: Tool::Terraform,
            terragrunt: None,
        },
        Self {
            engine: Tool::OpenTofu,
            terragrunt: Some(Tool::Terragrunt10),
        },
        Self {
            engine: Tool::OpenTofu,
            terragrunt: None,
        },
        Self {
            engine: Tool::Terraform,
            terragrunt: Some(Tool::Terragrunt085),
        },
        Self {
            engine: Tool::Terraform,
            terragrunt: Some(Tool::Terragrunt067),
        },
    ];
    pub const COUNT: u64 = Self::ALL.len() as u64;

    pub fn of(seed: u64) -> Self {
        Self::ALL[(seed % Self::COUNT) as usize]
    }

    fn command(self, repo: &Repo, root: &str, program: &str, arguments: &[&str]) -> Command {
        let tools: Vec<Tool> = self.terragrunt.into_iter().chain([self.engine]).collect();
        let mut command = repo.command(program);
        command
            .args(arguments)
            .args(["-no-color", "-input=false"])
            .current_dir(repo.top().join(root));
        command.env("PATH", path_with(&tools));
        command
    }

    fn plan(self, repo: &Repo, root: &str) -> Outcome {
        let plan = ["plan", "-lock=false"];
        if let Some(terragrunt) = self.terragrunt {
            let raw = if terragrunt == Tool::Terragrunt067 {
                "TERRAGRUNT_FORWARD_TF_STDOUT"
            } else {
                "TG_TF_FORWARD_STDOUT"
            };
            return self
                .command(repo, root, "terragrunt", &plan)
                .env(raw, "true")
                .run();
        }
        let engine = if self.engine == Tool::OpenTofu {
            "tofu"
        } else {
            "terraform"
        };
        let plugins = Tool::ArchiveProvider.prefix().join("plugins");
        let init = self
            .command(
                repo,
                root,
                engine,
                &["init", "-plugin-dir", plugins.to_str().unwrap()],
            )
            .run();
        if init.code == Some(0) {
            self.command(repo, root, engine, &plan).run()
        } else {
            init
        }
    }
}

/// Each root's planned actions, or why it has none.
#[derive(Deserialize, Serialize)]
pub struct Plans(BTreeMap<String, Result<String, String>>);

impl Plans {
    /// Plans the commit that is checked out, which holds `tree`.
    pub fn of(repo: &Repo, setup: Setup, tree: &Tree) -> Self {
        let saved = saved_at(repo, setup);
        if let Some(plans) = saved
            .as_ref()
            .and_then(|file| serde_json::from_slice(&fs::read(file).ok()?).ok())
        {
            return plans;
        }
        let roots = tree.holders(if setup.terragrunt.is_some() {
            "terragrunt.hcl"
        } else {
            "backend.tf"
        });
        let plans = Self(BTreeMap::from_iter(roots.map(|root| {
            let outcome = setup.plan(repo, root);
            repo.git(&["clean", "-qffdx"]);
            (root.to_owned(), actions(outcome))
        })));
        if let Some(file) = saved {
            fs::write(file, serde_json::to_vec(&plans).unwrap()).unwrap();
        }
        plans
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn failure(&self) -> Option<String> {
        self.0
            .iter()
            .find_map(|(root, plan)| Some(format!("{root}: {}", plan.as_ref().err()?)))
    }

    /// The roots whose plan changes, starts or stops failing, appears or disappears.
    pub fn differing(&self, after: &Self) -> BTreeSet<String> {
        self.0
            .keys()
            .chain(after.0.keys())
            .filter(|root| self.0.get(*root) != after.0.get(*root))
            .cloned()
            .collect()
    }
}

/// The plan without the progress lines above it, which hold timings.
fn actions(outcome: Outcome) -> Result<String, String> {
    match outcome.code.expect("a tool was killed") {
        0 => Ok(outcome
            .stdout
            .split_once("the following actions:")
            .expect("every root has a resource")
            .1
            .to_owned()),
        _ => Err(outcome.stderr),
    }
}

/// Plans do not depend on tfaffected, so a later run can reuse them.
fn saved_at(repo: &Repo, setup: Setup) -> Option<PathBuf> {
    let dir = super::kept_in()?;
    let tool = setup.terragrunt.unwrap_or(setup.engine);
    let tree = repo.git(&["rev-parse", "HEAD^{tree}"]);
    Some(dir.join(format!("{tool:?}-{tree}.json")))
}
