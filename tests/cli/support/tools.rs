use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// A real program that `.ci/install-tools` provides. Tests that use one are `#[ignore]`d.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Terraform,
    OpenTofu,
    Terragrunt067,
    Terragrunt085,
    Terragrunt10,
    ArchiveProvider,
    LocalProvider,
    /// `act` and `actionlint`.
    Actions,
    ShellCheck,
    PreCommit,
    CheckJsonSchema,
    GitLfs,
    Zsh,
}

impl Tool {
    /// The conda prefix that holds the tool.
    pub fn prefix(self) -> PathBuf {
        let tools = env::var_os("TFAFFECTED_TOOLS")
            .expect("set TFAFFECTED_TOOLS to what .ci/install-tools prints");
        let prefix = Path::new(&tools).join(match self {
            Self::Terraform => "terraform",
            Self::OpenTofu => "opentofu",
            Self::Terragrunt067 => "terragrunt-0.67",
            Self::Terragrunt085 => "terragrunt-0.85",
            Self::Terragrunt10 => "terragrunt-1.0",
            Self::ArchiveProvider => "archive-provider",
            Self::LocalProvider => "local-provider",
            Self::Actions => "actions",
            Self::ShellCheck => "shellcheck",
            Self::GitLfs => "git-lfs",
            Self::Zsh => "zsh",
            Self::PreCommit => "pre-commit",
            Self::CheckJsonSchema => "check-jsonschema",
        });
        assert!(
            prefix.is_dir(),
            "{} is missing: run .ci/install-tools",
            prefix.display()
        );
        prefix
    }
}

/// A `PATH` with the binary under test, then `tools`, then the system's programs.
pub fn path_with(tools: &[Tool]) -> OsString {
    let own = Path::new(env!("CARGO_BIN_EXE_tfaffected"))
        .parent()
        .unwrap()
        .to_owned();
    let system = env::var_os("PATH").unwrap_or_default();
    let tools = tools.iter().map(|tool| tool.prefix().join("bin"));
    env::join_paths(
        [own]
            .into_iter()
            .chain(tools)
            .chain(env::split_paths(&system)),
    )
    .unwrap()
}
