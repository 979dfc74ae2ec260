//! The changed files that a person would expect to select a root, and that do not.

use std::collections::BTreeMap;

use super::{Changed, Impact};
use crate::graph::{Aspect, Deployment};
use crate::names;

pub(crate) struct PassedOver {
    pub(crate) change: Changed,
    pub(crate) cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    /// It lies in a module's directory, but is a document, a test or the like.
    Unread,
    Cosmetic,
    /// The root asks only whether it exists, or only its mode differs.
    Immaterial,
}

impl Cause {
    /// Programs match on these, so a name never changes.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Unread => "unread",
            Self::Cosmetic => "cosmetic",
            Self::Immaterial => "immaterial",
        }
    }
}

/// `deployment` must be one that no change reaches.
pub(super) fn near(impact: &Impact<'_>, deployment: &Deployment) -> Vec<PassedOver> {
    let changes = &impact.evidence.changes;
    let snapshot = &impact.head.store.snapshot;
    let mut causes = BTreeMap::new();
    for input in deployment.inputs.iter() {
        // The root only passes by such a path, and has no interest in a file there.
        if input.aspect == Aspect::Route {
            continue;
        }
        for change in changes.covered_by(&input.files) {
            let cause = if changes[change].is_cosmetic {
                Cause::Cosmetic
            } else {
                Cause::Immaterial
            };
            causes.insert(change, cause);
        }
        let Some(dir) = input.files.module() else {
            continue;
        };
        for change in changes.beneath(dir) {
            if names::nearest_module(snapshot, changes[change].path()).as_ref() == Some(dir) {
                causes.entry(change).or_insert(Cause::Unread);
            }
        }
    }
    causes
        .into_iter()
        .map(|(change, cause)| PassedOver {
            change: impact.changed(change),
            cause,
        })
        .collect()
}
