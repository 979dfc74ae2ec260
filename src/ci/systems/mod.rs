//! Each CI system's variables, read as its own documentation describes them.

mod azure;
mod bitbucket;
mod buildkite;
mod circleci;
mod github;
mod gitlab;
mod jenkins;

use anyhow::Result;

use super::event::{Event, EventKind, Variables};

impl Event {
    /// `None` outside the systems that we know.
    pub(crate) fn detect(variables: Variables) -> Result<Option<Self>> {
        if let Some(name) = variables("GITHUB_EVENT_NAME") {
            return github::event(&name, variables).map(Some);
        }
        let systems = [
            gitlab::event,
            azure::event,
            buildkite::event,
            bitbucket::event,
            circleci::event,
            jenkins::event,
        ];
        Ok(systems.iter().find_map(|event| event(variables)))
    }
}

fn push(before: String) -> EventKind {
    if before.bytes().all(|digit| digit == b'0') {
        EventKind::NewBranch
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

/// The branch in a variable that holds a full ref. `None` for a tag or a pull request's merge.
fn branch_in(variable: &str, variables: Variables) -> Option<String> {
    let name = variables(variable)?;
    name.strip_prefix("refs/heads/").map(str::to_owned)
}
