//! Something that the user should know about an answer.

use crate::repo::{RepoPath, Site};

/// Programs match on the names of these, so a name never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Code {
    Unparsable,
    Unreadable,
    Limit,
    Dangling,
    Cycle,
    StateChanged,
    Unreached,
    Narrowed,
    NoBase,
    NoLongerRoot,
    NoGroups,
    NoRange,
    NoRoots,
    NotAUnit,
    NotAProject,
    NotGenerated,
    Excluded,
    SplitsInShell,
    Unevaluated,
    EnvironmentRemoved,
    /// Reported by `why` and `check`, never by `list`.
    UnknownPath,
    /// Also reported only by `why` and `check`.
    UnmatchedState,
}

impl Code {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Unparsable => "unparsable",
            Self::Unreadable => "unreadable",
            Self::Limit => "limit",
            Self::Dangling => "dangling",
            Self::Cycle => "cycle",
            Self::StateChanged => "state-changed",
            Self::Unreached => "unreached",
            Self::Narrowed => "narrowed",
            Self::NoBase => "no-base",
            Self::NoLongerRoot => "no-longer-root",
            Self::NoGroups => "no-groups",
            Self::NoRange => "no-range",
            Self::NoRoots => "no-roots",
            Self::NotAUnit => "not-a-unit",
            Self::NotAProject => "not-a-project",
            Self::Excluded => "excluded",
            Self::NotGenerated => "not-generated",
            Self::SplitsInShell => "splits-in-shell",
            Self::Unevaluated => "unevaluated",
            Self::EnvironmentRemoved => "environment-removed",
            Self::UnmatchedState => "unmatched-state",
            Self::UnknownPath => "unknown-path",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Warning {
    pub(crate) code: Code,
    pub(crate) file: Option<RepoPath>,
    pub(crate) line: Option<u32>,
    /// Never holds a variable's value or a file's content.
    pub(crate) cause: String,
    /// What to do about it, when that is known.
    pub(crate) cure: Option<String>,
}

impl Warning {
    pub(crate) fn new(code: Code, cause: impl Into<String>) -> Self {
        Self {
            code,
            file: None,
            line: None,
            cause: cause.into(),
            cure: None,
        }
    }

    pub(crate) fn with_cure(self, cure: impl Into<String>) -> Self {
        Self {
            cure: Some(cure.into()),
            ..self
        }
    }

    /// The cause and the cure, for a format with one place for both.
    pub(crate) fn message(&self) -> String {
        match &self.cure {
            Some(cure) => format!("{}. {cure}", self.cause),
            None => self.cause.clone(),
        }
    }

    /// The message, after its file and line if it has them.
    pub(crate) fn message_with_place(&self) -> String {
        let message = self.message();
        match (&self.file, self.line) {
            (Some(file), Some(line)) => format!("{file}:{line}: {message}"),
            (Some(file), None) => format!("{file}: {message}"),
            (None, _) => message,
        }
    }

    pub(crate) fn in_file(self, file: &RepoPath) -> Self {
        Self {
            file: Some(file.clone()),
            ..self
        }
    }

    pub(crate) fn at(self, site: &Site) -> Self {
        Self {
            line: Some(site.line),
            ..self.in_file(&site.file)
        }
    }
}

/// Names the first few of `items` and counts the rest, so that a message stays one readable line.
pub(crate) fn some_of<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    const NAMED: usize = 10;
    let mut items = items.into_iter();
    let named: Vec<String> = items
        .by_ref()
        .take(NAMED)
        .map(|item| item.to_string())
        .collect();
    match items.count() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
