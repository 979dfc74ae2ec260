//! Jenkins: multibranch projects, and other jobs that use its git plugin.

use super::short_branch;
use crate::ci::event::{Event, EventKind, PullRequest, Variables};

pub(super) fn event(variables: Variables) -> Option<Event> {
    let branch = variables("BRANCH_NAME").or_else(|| {
        let name = variables("GIT_BRANCH")?;
        let name = name.strip_prefix("refs/remotes/").unwrap_or(&name);
        Some(short_branch(
            name.strip_prefix("origin/").unwrap_or(name).to_owned(),
        ))
    });
    // People also set the server's address on their own machines, for its command line.
    let is_build = variables("JENKINS_URL")
        .or_else(|| variables("JENKINS_HOME"))
        .is_some()
        && (variables("BUILD_NUMBER").is_some() || branch.is_some());

    let mut event = if let Some(target) = variables("CHANGE_TARGET") {
        // Jenkins may have merged the target in. Then the merge base is the commit that it merged.
        let request = PullRequest {
            target,
            ..PullRequest::default()
        };
        Event::new("Jenkins change request", EventKind::PullRequest(request))
    } else if is_build {
        Event::new("Jenkins build", EventKind::Other)
    } else {
        return None;
    };
    if variables("BRANCH_IS_PRIMARY").as_deref() == Some("true") {
        event.default_branch = branch.clone();
    }
    Some(Event {
        branch,
        commit: variables("GIT_COMMIT"),
        reuses_clone: true,
        ..event
    })
}
