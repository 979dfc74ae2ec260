//! The values of each command's `--format`. Their comments are the text of `--help`.

use clap::ValueEnum;

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(super) enum ListFormat {
    /// One path a line; on a terminal, a table with status and reason
    #[default]
    Text,
    /// The whole report, with reasons
    Json,
    /// A JSON array of paths on one line
    Targets,
    /// Flags that make Terragrunt run exactly the listed units
    Terragrunt,
    /// A GitHub job matrix on one line, with an entry for each root, group or shard
    Matrix,
    /// A pull-request comment
    Markdown,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(super) enum WhyFormat {
    /// A tree
    #[default]
    Text,
    /// The tree's steps, each naming its parent
    Json,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(super) enum ReplayFormat {
    /// A line for each commit, the sum, and the files that stand out
    #[default]
    Text,
    /// The same, with all files and each commit's warnings
    Json,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(super) enum GraphFormat {
    /// Each root and module, with its edges beneath it
    #[default]
    Text,
    /// The same, with each call's name, source and position
    Json,
    /// A picture for Graphviz
    Dot,
    /// A picture for Mermaid
    Mermaid,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(super) enum EnvironmentsFormat {
    /// A table
    #[default]
    Text,
    /// With all settings
    Json,
    /// Blocks to add to .tfaffected.hcl
    Hcl,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(super) enum HashFormat {
    /// `DIGEST  path`, one root a line
    #[default]
    Text,
    /// Also a digest of each archive's sources
    Json,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(super) enum CheckFormat {
    /// As a compiler shows them, with the source line and the fix
    #[default]
    Text,
    /// For programs
    Json,
    /// Workflow commands, which GitHub shows as annotations
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(super) enum TriggersFormat {
    /// For programs
    #[default]
    Json,
    /// HCP Terraform's `trigger_patterns`, as a variable file
    Hcp,
    /// The `filters` of dorny/paths-filter, by root or group
    PathsFilter,
    /// A whole atlantis.yaml
    Atlantis,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(super) enum RunFormat {
    /// A table on stderr
    #[default]
    Text,
    /// Also JSON on stdout. The commands' output then goes to stderr
    Json,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(super) enum ResultFormat {
    /// A table, with each plan's changes
    #[default]
    Text,
    /// For programs, and for `--join`
    Json,
    /// A pull-request comment
    Markdown,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(super) enum RecordFormat {
    /// A table
    #[default]
    Text,
    /// As it is stored
    Json,
}
