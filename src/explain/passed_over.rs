//! The changed files that a person would expect to select a root, and that do not.

use std::collections::BTreeMap;

use super::{Changed, Findings};
use crate::graph::{Root, Target};
use crate::load::names;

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

/// No change may reach `root`.
pub(super) fn near(findings: &Findings<'_>, root: &Root) -> Vec<PassedOver> {
    let (changes, snapshot) = (&findings.evidence.changes, &findings.head.store.snapshot);
    let path = |change: &usize| &changes.files[*change].change.path;
    let mut causes = BTreeMap::new();
    for look in &root.inputs.looks {
        let near: Vec<usize> = match &look.target {
            Target::Module(dir) => {
                let is_its_own = |change: &usize| {
                    names::nearest_module(snapshot, path(change)).as_ref() == Some(dir)
                };
                changes.beneath(dir).filter(is_its_own).collect()
            }
            Target::File(file) => changes.at(file).into_iter().collect(),
            Target::Files(files) => changes
                .beneath(&files.base)
                .filter(|change| files.contains(path(change)))
                .collect(),
            Target::Upward { .. } => Vec::new(),
        };
        for change in near {
            let touched = &changes.files[change];
            let cause = match look.target {
                Target::Module(_) if touched.owner.is_none() => Cause::Unread,
                _ if touched.is_cosmetic => Cause::Cosmetic,
                _ => Cause::Immaterial,
            };
            causes.insert(change, cause);
        }
    }
    causes
        .into_iter()
        .map(|(change, cause)| PassedOver {
            change: findings.changed(change),
            cause,
        })
        .collect()
}
