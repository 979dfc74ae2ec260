//! GitHub Actions.

use std::fs;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{branch_in, push, short_branch};
use crate::ci::event::{Event, EventKind, PullRequest, Variables};

pub(super) fn event(name: &str, variables: Variables) -> Result<Event> {
    let payload = &match variables("GITHUB_EVENT_PATH") {
        Some(path) => read_payload(&path).with_context(|| {
            format!("cannot read GitHub's event from {path} (pass --base to do without it)")
        })?,
        None => Value::Null,
    };
    let required = |pointer: &str| {
        text_at(payload, pointer).with_context(|| {
            format!("GitHub's {name} event has no {pointer} (pass --base to do without it)")
        })
    };
    let kind = match name {
        "push" => push(required("/before")?),
        "merge_group" => EventKind::MergeQueue {
            target: short_branch(required("/merge_group/base_ref")?),
        },
        "schedule" | "workflow_dispatch" => EventKind::Requested,
        _ => match pull_request(name, payload, variables) {
            Some(request) => EventKind::PullRequest(request),
            None => EventKind::Other,
        },
    };
    let mut default_branch = text_at(payload, "/repository/default_branch");
    // A schedule always runs on the default branch, and its payload may not name the repository.
    if default_branch.is_none() && name == "schedule" {
        default_branch = branch_in("GITHUB_REF", variables);
    }
    Ok(Event {
        default_branch,
        branch: branch_in("GITHUB_REF", variables),
        commit: variables("GITHUB_SHA"),
        ..Event::new(format!("GitHub {name}"), kind)
    })
}

fn pull_request(name: &str, payload: &Value, variables: Variables) -> Option<PullRequest> {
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
    } else if branch_in("GITHUB_REF", variables).is_some_and(|branch| branch != request.target) {
        request.unrelated_start = variables("GITHUB_SHA");
    }
    if payload.pointer("/pull_request/merged") == Some(&Value::Bool(true)) {
        request.merged_onto = text_at(payload, "/pull_request/base/sha");
    }
    Some(request)
}

fn read_payload(path: &str) -> Result<Value> {
    let text = fs::read_to_string(path)?;
    Ok(serde_json::from_str(text.trim_start_matches('\u{feff}'))?)
}

fn text_at(payload: &Value, pointer: &str) -> Option<String> {
    payload.pointer(pointer)?.as_str().map(str::to_owned)
}
