//! CircleCI, whose variables name neither a pull request's target nor where a push began.

use crate::ci::event::{Event, EventKind, Variables};

pub(super) fn event(variables: Variables) -> Option<Event> {
    variables("CIRCLECI")?;
    let name = match variables("CIRCLE_PULL_REQUEST") {
        Some(_) => "CircleCI pull request; pass --base if it has another target",
        None => "CircleCI pipeline",
    };
    Some(Event {
        branch: variables("CIRCLE_BRANCH"),
        commit: variables("CIRCLE_SHA1"),
        ..Event::new(name, EventKind::Other)
    })
}
