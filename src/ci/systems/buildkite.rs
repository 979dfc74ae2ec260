//! Buildkite.

use super::short_branch;
use crate::ci::event::{Event, EventKind, PullRequest, Variables};

pub(super) fn event(variables: Variables) -> Option<Event> {
    let event = if let Some(target) = variables("BUILDKITE_MERGE_QUEUE_BASE_BRANCH") {
        let target = short_branch(target);
        Event::new("Buildkite merge queue", EventKind::MergeQueue { target })
    } else if let Some(target) = variables("BUILDKITE_PULL_REQUEST_BASE_BRANCH") {
        let request = PullRequest {
            target,
            ..PullRequest::default()
        };
        Event::new("Buildkite pull request", EventKind::PullRequest(request))
    } else if variables("BUILDKITE").is_some() {
        Event::new("Buildkite build", EventKind::Other)
    } else {
        return None;
    };
    Some(Event {
        default_branch: variables("BUILDKITE_PIPELINE_DEFAULT_BRANCH"),
        branch: variables("BUILDKITE_BRANCH"),
        commit: variables("BUILDKITE_COMMIT"),
        reuses_clone: true,
        ..event
    })
}
