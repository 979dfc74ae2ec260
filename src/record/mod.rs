//! The record of applies: for each deployment, the commit last applied there, and whether anything has happened since.

mod format;
mod recorder;
mod store;

use std::collections::BTreeMap;

pub(crate) use recorder::{Recorder, Step};
pub(crate) use store::Store;

use crate::graph::DeploymentName;
use crate::repo::ObjectId;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Record {
    pub(crate) entries: BTreeMap<DeploymentName, Entry>,
    /// The head at which each was destroyed, so that a run of an older commit does not create it again.
    pub(crate) destroyed: BTreeMap<DeploymentName, ObjectId>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Entry {
    /// `None` until an apply has succeeded.
    pub(crate) applied: Option<Applied>,
    /// The commit of the latest attempt after that, which has failed or is still running.
    pub(crate) attempt: Option<ObjectId>,
    /// It needs an apply although its commits do not show that, as when an apply of a dependency has started.
    pub(crate) is_pending: bool,
    /// It lives on under this name, and must never be destroyed.
    pub(crate) moved_to: Option<DeploymentName>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Applied {
    pub(crate) commit: ObjectId,
    /// Of its inputs and those of its dependencies. It only saves work: without it, the commit is compared.
    pub(crate) fingerprint: Option<String>,
}

impl Entry {
    pub(crate) fn of_success(applied: Applied) -> Self {
        Self {
            applied: Some(applied),
            ..Self::default()
        }
    }

    /// The one last applied, and then that of the attempt.
    pub(crate) fn commits(&self) -> impl Iterator<Item = ObjectId> + use<> {
        let applied = self.applied.as_ref().map(|applied| applied.commit);
        applied.into_iter().chain(self.attempt)
    }
}
