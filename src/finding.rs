//! A fault that `check` reports.

use crate::repo::Site;

/// Users allow these by name, so a name never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Fault {
    TriggerEmpty,
    TriggerGap,
    TriggerDead,
    ArchiveMode,
    ArchiveStray,
    UndeclaredDependency,
    SharedState,
    Unparsable,
    Dangling,
    Cycle,
    Limit,
    Unevaluated,
    UnusedModule,
    UnknownPath,
    UnmatchedState,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Severity {
    /// It goes wrong as it stands.
    Error,
    /// It can go wrong.
    Warning,
    /// It never fails the check.
    Note,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Finding {
    pub(crate) site: Site,
    pub(crate) fault: Fault,
    pub(crate) cause: String,
    pub(crate) cure: String,
}

impl Fault {
    pub(crate) const ALL: [Self; 15] = [
        Self::TriggerEmpty,
        Self::TriggerGap,
        Self::TriggerDead,
        Self::ArchiveMode,
        Self::ArchiveStray,
        Self::UndeclaredDependency,
        Self::SharedState,
        Self::Unparsable,
        Self::Dangling,
        Self::Cycle,
        Self::Limit,
        Self::Unevaluated,
        Self::UnusedModule,
        Self::UnknownPath,
        Self::UnmatchedState,
    ];

    fn definition(self) -> (&'static str, Severity, &'static str) {
        use Severity::{Error, Note, Warning};
        match self {
            Self::TriggerEmpty => (
                "trigger-empty",
                Warning,
                "A workspace has file triggers on and nothing to match",
            ),
            Self::TriggerGap => (
                "trigger-gap",
                Error,
                "A workspace's triggers miss an input of its root",
            ),
            Self::TriggerDead => (
                "trigger-dead",
                Warning,
                "A trigger or working directory matches nothing",
            ),
            Self::ArchiveMode => ("archive-mode", Note, "The umask changes an archive's hash"),
            Self::ArchiveStray => (
                "archive-stray",
                Warning,
                "An archive packs a file that git does not track",
            ),
            Self::UndeclaredDependency => (
                "undeclared-dependency",
                Warning,
                "A unit reads another's state without depending on it",
            ),
            Self::SharedState => ("shared-state", Error, "Two roots write the same state"),
            Self::Unparsable => ("unparsable", Error, "A file is not valid HCL"),
            Self::Dangling => (
                "dangling",
                Error,
                "A call, include or dependency points at nothing",
            ),
            Self::Cycle => ("cycle", Error, "Roots depend on each other"),
            Self::Limit => (
                "limit",
                Note,
                "Analysis stopped short, so every change selects the root",
            ),
            Self::Unevaluated => (
                "unevaluated",
                Note,
                "A path could not be worked out, so more changes select the root",
            ),
            Self::UnmatchedState => (
                "unmatched-state",
                Note,
                "No root is known to write a state that one reads",
            ),
            Self::UnusedModule => ("unused-module", Note, "Nothing calls a module"),
            Self::UnknownPath => ("unknown-path", Note, "No part of a path is known"),
        }
    }

    pub(crate) fn code(self) -> &'static str {
        self.definition().0
    }

    pub(crate) fn severity(self) -> Severity {
        self.definition().1
    }

    pub(crate) fn summary(self) -> &'static str {
        self.definition().2
    }

    pub(crate) fn from_code(code: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|fault| fault.code() == code)
    }
}

impl clap::ValueEnum for Fault {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(clap::builder::PossibleValue::new(self.code()).help(self.summary()))
    }
}

impl Severity {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

impl Finding {
    pub(crate) fn new(
        fault: Fault,
        site: &Site,
        cause: impl Into<String>,
        cure: impl Into<String>,
    ) -> Self {
        Self {
            site: site.clone(),
            fault,
            cause: cause.into(),
            cure: cure.into(),
        }
    }

    /// The cause and the cure, for a format with one place for both.
    pub(crate) fn message(&self) -> String {
        format!("{}. {}", self.cause, self.cure)
    }
}
