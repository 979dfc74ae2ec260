//! GitLab CI/CD.

use super::push;
use crate::ci::event::{Event, EventKind, PullRequest, Variables};

pub(super) fn event(variables: Variables) -> Option<Event> {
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
    } else if let Some(commit) = variables("CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_SHA") {
        EventKind::Onto {
            commit,
            role: "the target branch",
        }
    } else if let Some(target) = variables("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
        .or_else(|| variables("CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME"))
    {
        EventKind::PullRequest(PullRequest {
            target,
            ..PullRequest::default()
        })
    } else {
        let before = variables("CI_COMMIT_BEFORE_SHA")?;

        // Pipelines that no push started have an id of zeros too, as a new branch has.
        match (push(before), source.as_deref()) {
            (EventKind::NewBranch, Some("schedule" | "web")) => EventKind::Requested,
            (EventKind::NewBranch, Some(source)) if source != "push" => EventKind::Other,
            (kind, _) => kind,
        }
    };
    let name = format!("GitLab {}", source.as_deref().unwrap_or("pipeline"));
    Some(Event {
        default_branch: variables("CI_DEFAULT_BRANCH"),
        branch: variables("CI_COMMIT_BRANCH"),
        commit: variables("CI_COMMIT_SHA"),
        ..Event::new(name, kind)
    })
}
