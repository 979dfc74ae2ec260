//! What a CI system's variables say about the change being built.

use crate::repo::ObjectId;

/// Looks up an environment variable. An empty one counts as unset.
pub(crate) type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Azure Pipelines is the one that does not set `CI`.
pub(crate) fn is_ci(variables: Variables) -> bool {
    variables("CI")
        .or_else(|| variables("TF_BUILD"))
        .is_some_and(|value| value != "false")
}

#[derive(Debug)]
pub(crate) struct Event {
    /// The system and its own word for the event, such as "GitHub pull_request".
    pub(crate) name: String,
    pub(crate) kind: EventKind,
    pub(crate) default_branch: Option<String>,
    /// The branch that the run is for.
    pub(super) branch: Option<String>,
    /// The commit that the run is for. A job may check out another.
    pub(super) commit: Option<String>,
    /// Whether the system keeps a clone between runs and fetches only what it builds, so that other branches go stale.
    pub(super) reuses_clone: bool,
}

#[derive(Debug)]
pub(crate) enum EventKind {
    PullRequest(PullRequest),
    /// The system has worked out the commit to compare with.
    Since {
        commit: String,
        role: &'static str,
    },
    /// The change is built on top of this commit.
    Onto {
        commit: String,
        role: &'static str,
    },
    MergeQueue {
        target: String,
    },
    NewBranch,
    /// A timer or a person started the run, so there need not be a change.
    Requested,
    /// The event says nothing about a base.
    Other,
}

#[derive(Debug, Default)]
pub(crate) struct PullRequest {
    pub(crate) target: String,
    /// The last commit of the proposed branch.
    pub(crate) source: Option<String>,
    /// The commit in which the system merged the two for this run.
    pub(crate) trial_merge: Option<String>,
    /// Whether the system makes that merge on the proposed branch, so that the target is the second parent.
    pub(super) merges_target_into_source: bool,
    /// Once it is merged, a commit of the target from before that.
    pub(crate) merged_onto: Option<String>,
    /// Whether the default checkout is the target and holds none of the proposed change.
    pub(crate) starts_on_target: bool,
    /// The commit of the default checkout, when that is on the default branch and the target is another.
    pub(crate) unrelated_start: Option<String>,
}

impl PullRequest {
    /// The target's commit, if `commit` with these `parents` joins the proposed branch to it.
    pub(super) fn target_merged_by(
        &self,
        commit: ObjectId,
        parents: &[ObjectId],
    ) -> Option<ObjectId> {
        let &[first, second] = parents else {
            return None;
        };
        if self.merges_target_into_source {
            // Bitbucket may abbreviate the id.
            let source = self.source.as_deref()?;
            first.to_string().starts_with(source).then_some(second)
        } else {
            self.is_merged_by(commit, second).then_some(first)
        }
    }

    fn is_merged_by(&self, commit: ObjectId, second_parent: ObjectId) -> bool {
        if self.source == Some(second_parent.to_string()) {
            return true;
        }
        // The proposed branch may itself end in a merge, which some systems then give as the run's commit.
        let commit = Some(commit.to_string());
        self.trial_merge == commit && self.source != commit
    }
}

impl Event {
    pub(super) fn new(name: impl Into<String>, kind: EventKind) -> Self {
        Self {
            name: name.into(),
            kind,
            default_branch: None,
            branch: None,
            commit: None,
            reuses_clone: false,
        }
    }

    pub(crate) fn implies_base(&self) -> bool {
        !matches!(self.kind, EventKind::Other)
    }

    /// The pull request, when the default checkout holds none of it.
    pub(crate) fn request_beside_checkout(&self) -> Option<&PullRequest> {
        match &self.kind {
            EventKind::PullRequest(request) if request.starts_on_target => Some(request),
            _ => None,
        }
    }

    /// Whether the run is for `branch`, and `head` is its commit. `checked_out` serves if the system gives no id.
    pub(super) fn builds(
        &self,
        branch: &str,
        head: ObjectId,
        checked_out: Option<ObjectId>,
    ) -> bool {
        let commit = self.commit.as_deref().and_then(ObjectId::from_hex);
        self.branch.as_deref() == Some(branch) && commit.or(checked_out) == Some(head)
    }
}
