//! Bitbucket Pipelines.

use crate::ci::event::{Event, EventKind, PullRequest, Variables};

pub(super) fn event(variables: Variables) -> Option<Event> {
    let commit = variables("BITBUCKET_COMMIT");
    let event = if let Some(target) = variables("BITBUCKET_PR_DESTINATION_BRANCH") {
        let request = PullRequest {
            target,
            source: commit.clone(),
            merges_target_into_source: true,
            ..PullRequest::default()
        };
        Event::new("Bitbucket pull request", EventKind::PullRequest(request))
    } else if variables("BITBUCKET_BUILD_NUMBER").is_some() {
        Event::new("Bitbucket pipeline", EventKind::Other)
    } else {
        return None;
    };
    Some(Event {
        branch: variables("BITBUCKET_BRANCH"),
        commit,
        ..event
    })
}
