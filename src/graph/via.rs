//! The kinds of step that lead from a root to a file.

/// The kind of a step in a chain. Programs match on the names of these, so a name never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Via {
    /// The root's own directory. Chains leave this step out.
    Own,
    Module,
    Source,
    Include,
    Read,
    Search,
    Archive,
    Argument,
    VarFile,
    /// A file that is passed as `-backend-config`.
    Backend,
    /// A file that gives an environment its name or settings.
    Environment,
    Hook,
    Symlink,
    Unit,
    Component,
    Watch,
    /// A file that asks Terramate to run a stack again.
    Trigger,
    /// A file of Atmos that may give a component its values.
    Manifest,
    /// A loose variable file sets a variable that the root declares.
    Variable,
    /// Analysis stopped short, so any change may matter.
    Limit,
    /// A path could not be worked out, so any file that it could have named may matter.
    Unevaluated,
    /// A file that chooses the version of Terraform, OpenTofu or Terragrunt.
    Version,
    Dependency,
    RemoteState,
    /// The `depends` block of the configuration file.
    Depends,
    /// An order that selects nothing.
    After,
    /// Terramate's `wants` and `wanted_by`.
    WantedBy,
    /// The reverse of a dependency, for `--dependencies`.
    NeededBy,
}

impl Via {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Own => "own",
            Self::Module => "module",
            Self::Source => "source",
            Self::Include => "include",
            Self::Read => "read",
            Self::Search => "search",
            Self::Archive => "archive",
            Self::Argument => "argument",
            Self::VarFile => "var-file",
            Self::Backend => "backend",
            Self::Environment => "environment",
            Self::Hook => "hook",
            Self::Symlink => "symlink",
            Self::Unit => "unit",
            Self::Component => "component",
            Self::Watch => "watch",
            Self::Trigger => "trigger",
            Self::Manifest => "manifest",
            Self::Variable => "variable",
            Self::Limit => "limit",
            Self::Unevaluated => "unevaluated",
            Self::Version => "version",
            Self::Dependency => "dependency",
            Self::RemoteState => "remote-state",
            Self::Depends => "depends",
            Self::After => "after",
            Self::WantedBy => "wanted-by",
            Self::NeededBy => "needed-by",
        }
    }
}
