//! Which program plans a root, and how it is asked to.

use std::ffi::OsStr;
use std::fmt;
use std::process::Command;

use crate::graph::RootKind;
use crate::names::UNIT_STACK_FILE;
use crate::run::Task;
use crate::select::{ListedRoot, Program};

/// How a root is planned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Planner {
    Single(Program),
    /// Every unit of a `terragrunt.stack.hcl`, or one that it has generated.
    TerragruntStack,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step {
    Init,
    Plan,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Init => "init",
            Self::Plan => "plan",
        })
    }
}

/// Without a person to ask, Terragrunt says yes to creating or updating the state's bucket, so that is forbidden.
/// These are variables because each version refuses the others' flags but ignores their variables.
const TERRAGRUNT_SETTINGS: [(&str, &str); 9] = [
    ("TG_NON_INTERACTIVE", "true"),
    ("TG_NO_COLOR", "true"),
    ("TG_BACKEND_BOOTSTRAP", "false"),
    ("TG_BACKEND_REQUIRE_BOOTSTRAP", "true"),
    ("TG_DISABLE_BUCKET_UPDATE", "true"),
    ("TERRAGRUNT_NON_INTERACTIVE", "true"),
    ("TERRAGRUNT_NO_COLOR", "true"),
    ("TERRAGRUNT_FAIL_ON_STATE_BUCKET_CREATION", "true"),
    ("TERRAGRUNT_DISABLE_BUCKET_UPDATE", "true"),
];

impl Planner {
    /// The planner for `listed`, or why there is none. `tool` is the user's choice.
    pub(super) fn choose(listed: &ListedRoot, tool: Option<Program>) -> Result<Self, &'static str> {
        let root = &listed.root;
        if root.kind == RootKind::Stack
            || matches!(root.backend.as_deref(), Some("cloud" | "remote"))
        {
            return Err("its plans run remotely");
        }
        if root.kind == RootKind::TerragruntStack {
            return match tool {
                None | Some(Program::Terragrunt) => Ok(Self::TerragruntStack),
                Some(Program::Terraform | Program::Tofu) => {
                    Err("only Terragrunt can plan its units")
                }
            };
        }
        let asked_for = listed.tool.as_ref().map(|tool| tool.program);
        let is_installed = |program: Program| which::which(program.name()).is_ok();
        Ok(Self::Single(match (tool, asked_for) {
            (Some(tool), _) | (None, Some(tool @ (Program::Tofu | Program::Terragrunt))) => tool,
            // OpenTofu can plan what is written for Terraform.
            _ if !is_installed(Program::Terraform) && is_installed(Program::Tofu) => Program::Tofu,
            _ => Program::Terraform,
        }))
    }

    pub(super) fn tool(self) -> Program {
        match self {
            Self::Single(tool) => tool,
            Self::TerragruntStack => Program::Terragrunt,
        }
    }

    pub(super) fn command(self, task: &Task, step: Step) -> Command {
        let mut command = task.command(OsStr::new(self.tool().name()));
        // Only once a template from another repository is generated does it show whether it is a unit or a stack.
        if self == Self::TerragruntStack && task.dir().join(UNIT_STACK_FILE).exists() {
            // One unit at a time, so that their messages cannot mix within a line.
            command.args(["stack", "run", "--parallelism=1", "--"]);
        }
        if self.tool() == Program::Terragrunt {
            command.envs(TERRAGRUNT_SETTINGS);
        }
        command.env("TF_IN_AUTOMATION", "1").env("TF_INPUT", "0");
        command
            .arg(step.to_string())
            .args(["-input=false", "-lock=false", "-no-color"]);
        if step == Step::Plan {
            command.args(["-json", "-detailed-exitcode"]);
        }
        command
    }
}
