//! What the real tools plan for one deployment. It starts from no cache, and nothing needs the network.

use std::process::Command;

use serde::{Deserialize, Serialize};

use super::pipeline::{self, Deployment, Pipeline};
use super::tree::Tree;
use crate::support::{Outcome, Repo, Run, Tool, path_with};

/// `apply` makes a plan and prints it before it acts, so one command does both.
const APPLY: [&str; 3] = ["apply", "-auto-approve", "-lock=false"];

#[derive(Debug, Deserialize, PartialEq, Serialize)]
pub enum Plan {
    Empty,
    /// It changes a resource or an output.
    Changes,
    Failed(String),
}

#[derive(Clone, Copy)]
pub struct Setup {
    pub engine: Tool,
    pub terragrunt: Option<Tool>,
    pub pipeline: Pipeline,
}

impl Setup {
    const TOOLS: [(Tool, Option<Tool>); 5] = [
        (Tool::Terraform, None),
        (Tool::OpenTofu, Some(Tool::Terragrunt10)),
        (Tool::OpenTofu, None),
        (Tool::Terraform, Some(Tool::Terragrunt085)),
        (Tool::Terraform, Some(Tool::Terragrunt067)),
    ];
    pub const COUNT: u64 = Self::TOOLS.len() as u64;

    pub fn of(seed: u64, pipeline: Pipeline) -> Self {
        let (engine, terragrunt) = Self::TOOLS[(seed % Self::COUNT) as usize];
        Self {
            engine,
            terragrunt,
            pipeline,
        }
    }

    pub fn plan_and_apply(self, repo: &Repo, tree: &Tree, deployment: &Deployment) -> Plan {
        let outcome = match self.terragrunt {
            Some(terragrunt) => self.run_terragrunt(terragrunt, repo, deployment),
            None => self.run_engine(repo, tree, deployment),
        };
        if outcome.code.expect("a tool was killed") != 0 {
            return Plan::Failed(outcome.stderr);
        }
        assert!(outcome.stdout.contains("Apply complete!"), "{outcome:?}");
        if outcome.stdout.contains("No changes. ") {
            Plan::Empty
        } else {
            Plan::Changes
        }
    }

    fn run_terragrunt(self, terragrunt: Tool, repo: &Repo, deployment: &Deployment) -> Outcome {
        let raw = if terragrunt == Tool::Terragrunt067 {
            "TERRAGRUNT_FORWARD_TF_STDOUT"
        } else {
            "TG_TF_FORWARD_STDOUT"
        };
        let mut apply = self.command(repo, deployment, "terragrunt", &APPLY);
        if let Some(environment) = &deployment.environment {
            apply.env("STAGE", environment);
        }
        apply.env(raw, "true").run()
    }

    fn run_engine(self, repo: &Repo, tree: &Tree, deployment: &Deployment) -> Outcome {
        let engine = if self.engine == Tool::OpenTofu {
            "tofu"
        } else {
            "terraform"
        };
        let mut init = self.command(repo, deployment, engine, &["init"]);
        init.arg("-plugin-dir")
            .arg(Tool::ArchiveProvider.prefix().join("plugins"));
        let mut apply = self.command(repo, deployment, engine, &APPLY);
        if self.pipeline == Pipeline::Unstated {
            apply.envs(pipeline::HIDDEN_VARIABLES);
        }
        if let Some(environment) = &deployment.environment {
            init.arg(format!("-backend-config=env/{environment}.tfbackend"));
            apply.args(pipeline::variable_options(tree, environment));
        }
        let initialised = init.run();
        if initialised.code == Some(0) {
            apply.run()
        } else {
            initialised
        }
    }

    fn command(
        self,
        repo: &Repo,
        deployment: &Deployment,
        program: &str,
        arguments: &[&str],
    ) -> Command {
        let tools: Vec<Tool> = self.terragrunt.into_iter().chain([self.engine]).collect();
        let mut command = repo.command(program);
        command
            .args(arguments)
            .args(["-no-color", "-input=false"])
            .current_dir(repo.top().join(&deployment.root))
            .env("PATH", path_with(&tools));
        // These runs are too short to gain from collecting garbage.
        command.env("GOGC", "off");
        command
    }
}
