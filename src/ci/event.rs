//! What a CI system's variables say about the change being built.

use std::fs;

use anyhow::{Context, Result};
use serde_json::Value;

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
    NewBranch {
        branch: Option<String>,
    },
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
    /// Once it is merged, a commit of the target from before that.
    pub(crate) merged_onto: Option<String>,
    /// Whether the default checkout is the target and holds none of the proposed change.
    pub(crate) starts_on_target: bool,
    /// The commit of the default checkout, when that is on the default branch and the target is another.
    pub(crate) unrelated_start: Option<String>,
}

impl PullRequest {
    /// Whether the merge commit `commit` is the one that joins the proposed branch to the target.
    pub(super) fn is_merged_by(&self, commit: ObjectId, second_parent: ObjectId) -> bool {
        if self.source == Some(second_parent.to_string()) {
            return true;
        }
        // The proposed branch may itself end in a merge, which some systems then give as the run's commit.
        let commit = Some(commit.to_string());
        self.trial_merge == commit && self.source != commit
    }
}

impl Event {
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

    pub(crate) fn detect(variables: Variables) -> Result<Option<Self>> {
        if let Some(name) = variables("GITHUB_EVENT_NAME") {
            let payload = match variables("GITHUB_EVENT_PATH") {
                Some(path) => read_payload(&path).with_context(|| {
                    format!("cannot read GitHub's event from {path} (pass --base to do without it)")
                })?,
                None => Value::Null,
            };
            return github(&name, &payload, variables).map(Some);
        }
        Ok(gitlab(variables).or_else(|| azure(variables)))
    }
}

fn read_payload(path: &str) -> Result<Value> {
    let text = fs::read_to_string(path)?;
    Ok(serde_json::from_str(text.trim_start_matches('\u{feff}'))?)
}

fn text_at(payload: &Value, pointer: &str) -> Option<String> {
    payload.pointer(pointer)?.as_str().map(str::to_owned)
}

fn github(name: &str, payload: &Value, variables: Variables) -> Result<Event> {
    let required = |pointer: &str| {
        text_at(payload, pointer).with_context(|| {
            format!("GitHub's {name} event has no {pointer} (pass --base to do without it)")
        })
    };
    let kind = match name {
        "push" => push(required("/before")?, github_branch(variables)),
        "merge_group" => EventKind::MergeQueue {
            target: short_branch(required("/merge_group/base_ref")?),
        },
        "schedule" | "workflow_dispatch" => EventKind::Requested,
        _ => match github_pull_request(name, payload, variables) {
            Some(request) => EventKind::PullRequest(request),
            None => EventKind::Other,
        },
    };
    let mut default_branch = text_at(payload, "/repository/default_branch");
    // A schedule always runs on the default branch, and its payload may not name the repository.
    if default_branch.is_none() && name == "schedule" {
        default_branch = github_branch(variables);
    }
    Ok(Event {
        name: format!("GitHub {name}"),
        kind,
        default_branch,
    })
}

fn github_pull_request(name: &str, payload: &Value, variables: Variables) -> Option<PullRequest> {
    let target =
        variables("GITHUB_BASE_REF").or_else(|| text_at(payload, "/pull_request/base/ref"))?;
    let mut request = PullRequest {
        target,
        source: text_at(payload, "/pull_request/head/sha"),
        starts_on_target: name == "pull_request_target",
        ..PullRequest::default()
    };
    if !request.starts_on_target {
        request.trial_merge = variables("GITHUB_SHA");
    } else if github_branch(variables).is_some_and(|branch| branch != request.target) {
        request.unrelated_start = variables("GITHUB_SHA");
    }
    if payload.pointer("/pull_request/merged") == Some(&Value::Bool(true)) {
        request.merged_onto = text_at(payload, "/pull_request/base/sha");
    }
    Some(request)
}

/// The branch that the workflow runs on. `None` for a tag or a pull request's merge.
fn github_branch(variables: Variables) -> Option<String> {
    let name = variables("GITHUB_REF")?;
    name.strip_prefix("refs/heads/").map(str::to_owned)
}

fn gitlab(variables: Variables) -> Option<Event> {
    let source = variables("CI_PIPELINE_SOURCE");
    // Only a merged-results pipeline has the target's commit. There the diff's base is too old: it would add
    // whatever else the target has gained.
    let kind = if let Some(commit) = variables("CI_MERGE_REQUEST_TARGET_BRANCH_SHA") {
        EventKind::Onto {
            commit,
            role: "the target branch",
        }
    } else if let Some(commit) = variables("CI_MERGE_REQUEST_DIFF_BASE_SHA") {
        EventKind::Since {
            commit,
            role: "the base of the merge request's diff",
        }
    } else if let Some(target) = variables("CI_MERGE_REQUEST_TARGET_BRANCH_NAME") {
        EventKind::PullRequest(PullRequest {
            target,
            ..PullRequest::default()
        })
    } else {
        let before = variables("CI_COMMIT_BEFORE_SHA")?;
        let as_push = push(before, variables("CI_COMMIT_BRANCH"));
        // Pipelines that no push started have an id of zeros too, as a new branch has.
        match (as_push, source.as_deref()) {
            (EventKind::NewBranch { .. }, Some("schedule" | "web")) => EventKind::Requested,
            (EventKind::NewBranch { .. }, Some(source)) if source != "push" => EventKind::Other,
            (kind, _) => kind,
        }
    };
    let name = format!("GitLab {}", source.as_deref().unwrap_or("pipeline"));
    Some(Event {
        name,
        kind,
        default_branch: variables("CI_DEFAULT_BRANCH"),
    })
}

fn azure(variables: Variables) -> Option<Event> {
    let reason = variables("BUILD_REASON");
    let kind = if let Some(target) = variables("SYSTEM_PULLREQUEST_TARGETBRANCH") {
        EventKind::PullRequest(PullRequest {
            target: short_branch(target),
            source: variables("SYSTEM_PULLREQUEST_SOURCECOMMITID"),
            trial_merge: variables("BUILD_SOURCEVERSION"),
            ..PullRequest::default()
        })
    } else if variables("TF_BUILD").is_none() {
        return None;
    } else if matches!(reason.as_deref(), Some("Schedule" | "Manual")) {
        EventKind::Requested
    } else {
        EventKind::Other
    };
    Some(Event {
        name: format!("Azure {}", reason.as_deref().unwrap_or("pipeline")),
        kind,
        default_branch: None,
    })
}

fn push(before: String, branch: Option<String>) -> EventKind {
    if before.bytes().all(|digit| digit == b'0') {
        EventKind::NewBranch { branch }
    } else {
        EventKind::Since {
            commit: before,
            role: "the branch before the push",
        }
    }
}

fn short_branch(name: String) -> String {
    name.strip_prefix("refs/heads/")
        .map(str::to_owned)
        .unwrap_or(name)
}
