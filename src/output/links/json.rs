//! For a program.

use serde::Serialize;

use crate::explain::{self, Changed, Guess};
use crate::output::text::change_name;

#[derive(Serialize)]
pub(in crate::output) struct Environment<'a> {
    name: &'a str,
    source: &'static str,
    /// Null when no change was looked at.
    pub(in crate::output) status: Option<&'static str>,
    /// Its new name.
    moved_to: Option<&'a str>,
}

#[derive(Serialize)]
pub(in crate::output) struct Link<'a> {
    kind: &'static str,
    file: Option<&'a str>,
    line: Option<u32>,
    target: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    environment: Option<&'a str>,
    guess: Option<&'static str>,
}

#[derive(Serialize)]
pub(in crate::output) struct Change<'a> {
    file: &'a str,
    change: &'static str,
}

impl<'a> Environment<'a> {
    pub(in crate::output) fn new(one: &'a explain::EnvironmentStanding) -> Self {
        Self {
            name: &one.environment.name,
            source: one.environment.source.name(),
            status: Some(one.standing.name()),
            moved_to: one
                .standing
                .moved_to()
                .and_then(|new| new.environment.as_deref()),
        }
    }
}

impl<'a> Link<'a> {
    pub(in crate::output) fn new(link: &'a explain::Link) -> Self {
        Self {
            kind: link.via.name(),
            file: link.site.as_ref().map(|site| site.file.as_str()),
            line: link.site.as_ref().map(|site| site.line),
            target: &link.target,
            environment: link.environment.as_deref(),
            guess: link.guess.map(Guess::name),
        }
    }
}

impl<'a> Change<'a> {
    pub(in crate::output) fn new(changed: &'a Changed) -> Self {
        Self {
            file: changed.file.as_str(),
            change: change_name(changed.kind),
        }
    }
}
