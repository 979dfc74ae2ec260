//! What to compare with, and why: the choice that `--base` or a CI event makes, before any history is searched.

use std::fmt;

use anyhow::{Context, Result, bail};

use super::default_branch::DefaultBranch;
use super::event::{Event, EventKind, PullRequest, is_ci, variable};
use super::search::Fetching;
use crate::repo::{Git, ObjectId};

pub(crate) struct Baseline {
    pub(super) anchor: Anchor,
    /// Whether the anchor is itself the base. Otherwise the base is where it and the head part.
    pub(super) is_exact: bool,
    /// What the anchor is to the user, such as "the target branch".
    pub(super) role: String,
    /// Whether someone asked for this base, so that it is no mistake when it equals the head.
    pub(crate) is_named: bool,
    /// Whether the clone's copy of the anchor may be from an earlier run.
    pub(super) may_be_stale: bool,
}

/// What the choice of a base depends on.
#[derive(Clone, Copy)]
pub(crate) struct Situation<'a> {
    pub(crate) git: &'a Git,
    pub(crate) head: ObjectId,
    pub(crate) fetching: Fetching,
}

pub(super) enum Anchor {
    /// Anything that git understands.
    Revision(String),
    Commit(ObjectId),
    /// A branch as the remote has it.
    Branch(String),
    /// The remote's `HEAD`, when nothing tells which branch that is.
    RemoteHead,
}

impl Baseline {
    pub(super) fn merge_base(anchor: Anchor, role: &str) -> Self {
        Self {
            anchor,
            is_exact: false,
            role: role.to_owned(),
            is_named: true,
            may_be_stale: false,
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

    /// The base when nothing names one, and there is no event.
    pub(crate) fn unnamed(situation: Situation) -> Result<Self> {
        let Situation {
            git,
            head,
            fetching,
        } = situation;
        let branch = DefaultBranch::find(None, git, fetching);
        // If the clone's copy is at the head, there may still be changes on disk to compare.
        if let Some(branch) = &branch
            && is_ci(&variable)
            && git.head() == Some(head)
            && git.current_branch().as_ref() == Some(&branch.name)
            && git.default_base().and_then(|copy| git.find_commit(&copy)) != Some(head)
        {
            bail!(no_base_on(&branch.name, "an unknown CI system"));
        }
        Ok(Self {
            is_named: false,
            ..Self::of_default_branch(branch)
        })
    }

    fn of_default_branch(branch: Option<DefaultBranch>) -> Self {
        match branch {
            Some(branch) => Self::merge_base(branch.anchor, &branch.role),
            None => Self::merge_base(Anchor::RemoteHead, "the default branch"),
        }
    }

    /// The base that `--base` names.
    pub(crate) fn named(revision: &str) -> Self {
        Self::merge_base(Anchor::Revision(revision.to_owned()), "named by --base")
    }

    /// When `--base` names the pull request's own target, the event may know the commit, which saves a fetch.
    pub(crate) fn named_in_event(revision: &str, event: &Event, situation: Situation) -> Self {
        let branch = revision.strip_prefix("origin/").unwrap_or(revision);
        if let EventKind::PullRequest(request) = &event.kind
            && request.target == branch
            && let Ok(baseline) = Self::of_event(event, situation)
            && matches!(baseline.anchor, Anchor::Commit(_))
        {
            return baseline;
        }
        Self::named(revision)
    }

    pub(crate) fn of_event(event: &Event, situation: Situation) -> Result<Self> {
        let baseline = match &event.kind {
            EventKind::PullRequest(request) => Self::of_pull_request(request, situation)?,
            EventKind::Since { commit, role } => Self::commit(commit_id(commit)?, role),
            EventKind::Onto { commit, role } => {
                Self::merge_base(Anchor::Commit(commit_id(commit)?), role)
            }
            EventKind::MergeQueue { target } => {
                Self::merge_base(Anchor::Branch(target.clone()), "the target branch")
            }
            EventKind::NewBranch | EventKind::Requested | EventKind::Other => {
                Self::without_base_in(event, situation)?
            }
        };
        Ok(Self {
            role: format!("{} ({})", baseline.role, event.name),
            may_be_stale: event.reuses_clone,
            ..baseline
        })
    }

    /// The default branch, unless the run is for that branch itself: the clone's copy of it says nothing about the change.
    fn without_base_in(event: &Event, situation: Situation) -> Result<Self> {
        let Situation {
            git,
            head,
            fetching,
        } = situation;
        let branch = DefaultBranch::find(Some(event), git, fetching);
        if let Some(DefaultBranch { name, .. }) = &branch
            && event.builds(name, head, git.head())
        {
            match event.kind {
                EventKind::Requested => {
                    let role = format!("the head itself, on the default branch `{name}`");
                    return Ok(Self::commit(head, &role));
                }
                EventKind::NewBranch => bail!(
                    "this push created the default branch, so there is nothing to compare with. \
                 Name a --base"
                ),
                _ => bail!(no_base_on(name, &event.name)),
            }
        }
        Ok(Self {
            is_named: event.implies_base(),
            ..Self::of_default_branch(branch)
        })
    }

    fn of_pull_request(request: &PullRequest, situation: Situation) -> Result<Self> {
        let parents = situation.git.recorded_parents(situation.head);
        if let Some(target) = request.target_merged_by(situation.head, &parents) {
            let which = if parents.first() == Some(&target) {
                "first"
            } else {
                "second"
            };
            return Ok(Self::commit(
                target,
                &format!("the {which} parent of the merge commit"),
            ));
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

fn no_base_on(default_branch: &str, source: &str) -> String {
    format!(
        "this run is on the default branch `{default_branch}`, and no base can be had from the event ({source}). \
         Name an earlier commit with `--base`, such as `--base HEAD~1`"
    )
}

/// Only a whole id will do, since git would take other text for a ref or an option.
pub(super) fn commit_id(text: &str) -> Result<ObjectId> {
    ObjectId::from_hex(text).with_context(|| format!("{text:?} is not a commit id"))
}

impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.anchor, self.is_exact) {
            (Anchor::Commit(_), true) => write!(f, "{}", self.role),
            (Anchor::Commit(_), false) => {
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
            Self::RemoteHead => write!(f, "the remote's HEAD"),
        }
    }
}
