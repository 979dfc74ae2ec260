//! Azure Pipelines.

use super::{branch_in, short_branch};
use crate::ci::event::{Event, EventKind, PullRequest, Variables};

pub(super) fn event(variables: Variables) -> Option<Event> {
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
    let name = format!("Azure {}", reason.as_deref().unwrap_or("pipeline"));
    Some(Event {
        branch: branch_in("BUILD_SOURCEBRANCH", variables),
        commit: variables("BUILD_SOURCEVERSION"),
        ..Event::new(name, kind)
    })
}
