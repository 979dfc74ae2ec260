//! The words that `why` and `graph` share.

use crate::graph::{Dependency, Look, Root, Target, Via, Wanted};
use crate::repo::{ChangeKind, RepoPath, Site};
use crate::select::{Status, Step};

/// One reference, from a root or from something that the root has opened.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Link {
    /// `None` for `--watch`.
    pub(crate) site: Option<Site>,
    pub(crate) via: Via,
    /// A file, directory or pattern.
    pub(crate) target: String,
    pub(crate) guess: Option<Guess>,
}

/// Why a link may not be real.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Guess {
    Wildcard,
    LooseFile,
    Limit,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Changed {
    pub(crate) file: RepoPath,
    pub(crate) kind: ChangeKind,
}

/// What a change means for a root.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Standing {
    Present(Status),
    /// With the root that it has moved to, if it has.
    Removed(Option<RepoPath>),
}

impl Link {
    /// `look` must be one of `root`'s.
    pub(super) fn of_look(look: &Look, root: &Root) -> Self {
        // The modules that a partly unknown source leads to have exact paths. The search for them has the wildcard.
        let is_search_for_it = |other: &Look| {
            other.site == look.site && other.via == look.via && other.target.has_unknown_part()
        };
        let is_guess = match look.target {
            Target::Module(_) => root.inputs.looks.iter().any(is_search_for_it),
            _ => look.target.has_unknown_part(),
        };
        let guess = is_guess.then_some(Guess::Wildcard);
        Self {
            site: look.site.clone(),
            via: look.via,
            target: look.target.to_string(),
            guess,
        }
    }

    /// For a rule or a guess that leads straight to a file.
    pub(super) fn of_step(step: &Step) -> Self {
        let (target, guess) = match step.via {
            Via::Limit => ("**".to_owned(), Some(Guess::Limit)),
            Via::Variable => (step.target.to_string(), Some(Guess::LooseFile)),
            _ => (step.target.to_string(), None),
        };
        Self {
            site: step.site.clone(),
            via: step.via,
            target,
            guess,
        }
    }

    pub(super) fn of_dependency(from: &Root, dependency: &Dependency, to: &Root) -> Self {
        let needs = from
            .needs
            .iter()
            .filter(|need| need.site == dependency.site);
        let is_certain = needs.map(|need| &need.wanted).map(|wanted| match wanted {
            Wanted::Dir(_) => true,
            Wanted::Dirs(_) => false,
            Wanted::State(address) => {
                address.is_exact() && to.states.iter().any(|state| state.address.is_exact())
            }
        });
        let guess = (is_certain.max() == Some(false)).then_some(Guess::Wildcard);
        Self {
            site: Some(dependency.site.clone()),
            via: dependency.via,
            target: to.path.to_string(),
            guess,
        }
    }
}

impl Guess {
    /// Programs match on these, so a name never changes.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Wildcard => "wildcard",
            Self::LooseFile => "loose-file",
            Self::Limit => "limit",
        }
    }
}

impl Standing {
    pub(super) const UNCHANGED: Self = Self::Present(Status::Unchanged);

    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Present(status) => status.name(),
            Self::Removed(_) => "removed",
        }
    }

    pub(crate) fn moved_to(&self) -> Option<&RepoPath> {
        if let Self::Removed(moved_to) = self {
            moved_to.as_ref()
        } else {
            None
        }
    }
}
