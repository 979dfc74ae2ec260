//! What to compare with, and why: the choice that `--base` or a CI event makes, before any history is searched.

use std::fmt;

use anyhow::{Context, Result, bail};

use super::event::{Event, EventKind, PullRequest};
use crate::repo::{Git, ObjectId};

pub(crate) struct Baseline {
    pub(super) anchor: Anchor,
    /// Whether the anchor is itself the base. Otherwise the base is where it and the head part.
    pub(super) is_exact: bool,
    /// What the anchor is to the user, such as "the target branch".
    pub(super) role: String,
    /// Whether someone asked for this base, so that it is no mistake when it equals the head.
    pub(crate) is_named: bool,
}

pub(super) enum Anchor {
    /// Anything that git understands.
    Revision(String),
    Commit(ObjectId),
    /// A branch as the remote has it.
    Branch(String),
    DefaultBranch,
}

impl Baseline {
    fn merge_base(anchor: Anchor, role: &str) -> Self {
        Self {
            anchor,
            is_exact: false,
            role: role.to_owned(),
            is_named: true,
        }
    }

    pub(super) fn commit(commit: ObjectId, role: &str) -> Self {
        Self::merge_base(Anchor::Commit(commit), role).exact()
    }

    /// Makes the anchor itself the base.
    pub(crate) fn exact(self) -> Self {
        Self {
            is_exact: true,
            ..self
        }
    }

    /// A note for the log on why `commit` is the base.
    pub(crate) fn explain(&self, commit: ObjectId) -> String {
        format!("the base is {commit:.10}: {self}")
    }

    /// The base when nothing names one.
    pub(crate) fn unnamed() -> Self {
        Self {
            is_named: false,
            ..Self::merge_base(Anchor::DefaultBranch, "the default branch")
        }
    }

    /// The base that `--base` names.
    pub(crate) fn named(revision: &str) -> Self {
        Self::merge_base(Anchor::Revision(revision.to_owned()), "named by --base")
    }

    /// When `--base` names the pull request's own target, the event may know the commit, which saves a fetch.
    pub(crate) fn named_in_event(revision: &str, event: &Event, git: &Git, head: ObjectId) -> Self {
        let branch = revision.strip_prefix("origin/").unwrap_or(revision);
        if let EventKind::PullRequest(request) = &event.kind
            && request.target == branch
            && let Ok(baseline) = Self::of_event(event, git, head)
            && matches!(baseline.anchor, Anchor::Commit(_))
        {
            return baseline;
        }
        Self::named(revision)
    }

    pub(crate) fn of_event(event: &Event, git: &Git, head: ObjectId) -> Result<Self> {
        let default_branch = || {
            let anchor = event
                .default_branch
                .clone()
                .map_or(Anchor::DefaultBranch, Anchor::Branch);
            Self::merge_base(anchor, "the default branch")
        };
        let baseline = match &event.kind {
            EventKind::PullRequest(request) => Self::of_pull_request(request, git, head)?,
            EventKind::Since { commit, role } => Self::commit(commit_id(commit)?, role),
            EventKind::Onto { commit, role } => {
                Self::merge_base(Anchor::Commit(commit_id(commit)?), role)
            }
            EventKind::MergeQueue { target } => {
                Self::merge_base(Anchor::Branch(target.clone()), "the target branch")
            }
            EventKind::NewBranch { branch }
                if branch.is_some() && *branch == event.default_branch =>
            {
                bail!(
                    "this push created the default branch, so there is nothing to compare with. \
                 Name a --base, or list every root with --fallback-all"
                )
            }
            EventKind::NewBranch { .. } | EventKind::Requested => default_branch(),
            EventKind::Other => Self {
                is_named: false,
                ..default_branch()
            },
        };
        Ok(Self {
            role: format!("{} ({})", baseline.role, event.name),
            ..baseline
        })
    }

    fn of_pull_request(request: &PullRequest, git: &Git, head: ObjectId) -> Result<Self> {
        if let [target, source] = git.recorded_parents(head)[..]
            && request.is_merged_by(head, source)
        {
            return Ok(Self::commit(target, "the first parent of the merge commit"));
        }
        Ok(match &request.merged_onto {
            // The target now holds the change, and a rebase leaves no sign of how many commits that took.
            Some(commit) => Self::merge_base(
                Anchor::Commit(commit_id(commit)?),
                "the target branch before the merge",
            ),
            None => Self {
                is_named: !request.starts_on_target,
                ..Self::merge_base(Anchor::Branch(request.target.clone()), "the target branch")
            },
        })
    }
}

/// Only a whole id will do, since git would take other text for a ref or an option.
pub(super) fn commit_id(text: &str) -> Result<ObjectId> {
    ObjectId::from_hex(text).with_context(|| format!("{text:?} is not a commit id"))
}

impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.anchor, self.is_exact) {
            (Anchor::Commit(_) | Anchor::DefaultBranch, true) => write!(f, "{}", self.role),
            (Anchor::Commit(_) | Anchor::DefaultBranch, false) => {
                write!(f, "the merge base with {}", self.role)
            }
            (anchor, true) => write!(f, "{anchor}, {}", self.role),
            (anchor, false) => write!(f, "the merge base with {anchor}, {}", self.role),
        }
    }
}

impl fmt::Display for Anchor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Revision(name) | Self::Branch(name) => write!(f, "`{name}`"),
            Self::Commit(commit) => write!(f, "commit {commit:.10}"),
            Self::DefaultBranch => write!(f, "the remote's HEAD"),
        }
    }
}
