//! A step from a root towards a file or another root, as `why` and `graph` both show it.

use std::sync::Arc;

use crate::graph::{Dependency, Deployment, FileSet, Input, Reference, Referent, Via};
use crate::repo::Site;

/// One reference, from a root or from something that the root has opened.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Link {
    /// `None` for `--watch`.
    pub(crate) site: Option<Site>,
    pub(crate) via: Via,
    /// A file, directory or pattern.
    pub(crate) target: String,
    /// For a link to another root, which of its environments.
    pub(crate) environment: Option<Arc<str>>,
    pub(crate) guess: Option<Guess>,
}

/// Why a link may not be real.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Guess {
    /// A part of the path or address is unknown.
    Wildcard,
    LooseFile,
    Limit,
    Unevaluated,
    /// The path is known, but not whether it is used.
    Possible,
    /// No state address fits what is read, and only the key suggests this root.
    StateKey,
}

impl Link {
    /// The target of a link that takes in the whole repository.
    pub(crate) const ANY_FILE: &str = "**";

    pub(super) fn of_input(input: &Input) -> Self {
        let target = match input.via {
            Via::Limit => Self::ANY_FILE.to_owned(),
            Via::Unevaluated if input.files == FileSet::everything() => Self::ANY_FILE.to_owned(),
            _ => input.files.to_string(),
        };
        Self {
            site: input.site.clone(),
            via: input.via,
            target,
            environment: None,
            guess: Guess::of_input(input),
        }
    }

    pub(super) fn of_dependency(
        from: &Deployment,
        dependency: &Dependency,
        to: &Deployment,
    ) -> Self {
        let references: Vec<&Reference> = from
            .references
            .iter()
            .filter(|reference| reference.site == dependency.site)
            .collect();
        // A `depends` block makes no reference, and is never a guess.
        let is_certain = references.is_empty()
            || references
                .iter()
                .any(|reference| names_exactly(reference, to));
        Self {
            site: Some(dependency.site.clone()),
            via: dependency.via,
            target: to.dir().to_string(),
            environment: to.name().environment,
            guess: if dependency.is_guess {
                Some(Guess::StateKey)
            } else if is_certain {
                None
            } else {
                Some(Guess::Wildcard)
            },
        }
    }

    /// Whether this is only the search for a file that one of `others` then opens.
    pub(super) fn is_search_for_any<'a>(&self, mut others: impl Iterator<Item = &'a Self>) -> bool {
        self.via == Via::Search
            && others.any(|other| other.via != Via::Search && other.target == self.target)
    }
}

fn names_exactly(reference: &Reference, to: &Deployment) -> bool {
    match &reference.to {
        Referent::Directory(_) | Referent::Labelled { .. } => true,
        Referent::Directories(glob) => glob.include.is_none(),
        Referent::State(address) => {
            address.is_exact() && to.states.iter().any(|state| state.address.is_exact())
        }
    }
}

impl Guess {
    fn of_input(input: &Input) -> Option<Self> {
        match input.via {
            _ if input.is_loose() => Some(Self::LooseFile),
            Via::Limit => Some(Self::Limit),
            Via::Unevaluated => Some(Self::Unevaluated),
            _ if input.files.has_unknown_part() => Some(Self::Wildcard),
            _ if input.files == FileSet::RestOfTop => Some(Self::Wildcard),
            _ if input.is_guess => Some(Self::Possible),
            _ => None,
        }
    }

    /// Programs match on these, so a name never changes.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Wildcard => "wildcard",
            Self::LooseFile => "loose-file",
            Self::Limit => "limit",
            Self::Unevaluated => "unevaluated",
            Self::Possible => "possible",
            Self::StateKey => "state-key",
        }
    }
}
