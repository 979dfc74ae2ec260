//! Which program plans a root, and how it is asked to.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::{fmt, fs};

use super::lock_file::LOCK_FILE;
use crate::graph::{Deployment, RootKind};
use crate::run::Task;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(crate) enum Tool {
    Terraform,
    Tofu,
    Terragrunt,
}

impl Tool {
    pub(crate) fn program(self) -> &'static str {
        match self {
            Self::Terraform => "terraform",
            Self::Tofu => "tofu",
            Self::Terragrunt => "terragrunt",
        }
    }

    /// The tool for a root with no Terragrunt and no `.tofu` file.
    fn for_plain(dir: &Path) -> Self {
        let lock = fs::read(dir.join(LOCK_FILE)).unwrap_or_default();
        let locked_by_tofu = memchr::memmem::find(&lock, b"\"registry.opentofu.org/").is_some();
        let installed = |tool: Self| which::which(tool.program()).is_ok();
        if locked_by_tofu || (!installed(Self::Terraform) && installed(Self::Tofu)) {
            Self::Tofu
        } else {
            Self::Terraform
        }
    }
}

/// How a root is planned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Planner {
    Single(Tool),
    /// Every unit of a `terragrunt.stack.hcl`.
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
    /// The planner for the root in `dir`, or why there is none. `tool` is the user's choice.
    pub(super) fn choose(
        root: &Deployment,
        dir: &Path,
        tool: Option<Tool>,
    ) -> Result<Self, &'static str> {
        if root.kind == RootKind::Stack
            || matches!(root.backend.as_deref(), Some("cloud" | "remote"))
        {
            return Err("its plans run remotely");
        }
        if root.kind == RootKind::TerragruntStack {
            return match tool {
                None | Some(Tool::Terragrunt) => Ok(Self::TerragruntStack),
                Some(Tool::Terraform | Tool::Tofu) => Err("only Terragrunt can plan its units"),
            };
        }
        let tool = match tool {
            Some(tool) => tool,
            None if root.kind == RootKind::Terragrunt => Tool::Terragrunt,
            None if root.has_tofu_files => Tool::Tofu,
            None => Tool::for_plain(dir),
        };
        Ok(Self::Single(tool))
    }

    pub(super) fn tool(self) -> Tool {
        match self {
            Self::Single(tool) => tool,
            Self::TerragruntStack => Tool::Terragrunt,
        }
    }

    pub(super) fn command(self, task: &Task, step: Step) -> Command {
        let mut command = task.command(OsStr::new(self.tool().program()));
        if self == Self::TerragruntStack {
            // One unit at a time, so that their messages cannot mix within a line.
            command.args(["stack", "run", "--parallelism=1", "--"]);
        }
        if self.tool() == Tool::Terragrunt {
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
