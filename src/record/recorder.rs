//! Notes each attempt before its command starts, and each success after it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail, ensure};

use super::{Applied, Entry, Record, Store};
use crate::graph::DeploymentName;
use crate::repo::ObjectId;

/// What a command is to do to one deployment.
pub(crate) enum Step {
    Apply {
        fingerprint: Option<String>,
        /// Those that must be applied after it, even if this run never gets to them.
        followers: Vec<DeploymentName>,
    },
    Destroy,
}

pub(crate) struct Recorder {
    pub(crate) store: Mutex<Store>,
    /// The commit that is being applied.
    pub(crate) head: ObjectId,
    /// The recorded commits that may be applied over. Any other comes from a run that has overtaken this one.
    pub(crate) superseded: BTreeSet<ObjectId>,
    pub(crate) steps: BTreeMap<DeploymentName, Step>,
    /// Each deployment that has moved, with its new name.
    pub(crate) moves: Vec<(DeploymentName, DeploymentName)>,
}

impl Recorder {
    pub(crate) fn start(&self, name: &DeploymentName) -> Result<()> {
        self.update(|record| {
            if let Some(commit) = self.overtaker(record, name) {
                bail!("another run has recorded {commit:.10} for it meanwhile. Run again on the newest commit");
            }
            match self.steps.get(name) {
                Some(Step::Apply { followers, .. }) => self.note_attempt(record, name, followers),
                // If its code comes back, it must not pass for applied.
                Some(Step::Destroy) => mark_pending(record, name),
                None => bail!("{name} is not part of this run"),
            }
            Ok(())
        })
    }

    pub(crate) fn finish(&self, name: &DeploymentName) -> Result<()> {
        let overtaker = self.update(|record| {
            let overtaker = self.overtaker(record, name);
            match self.steps.get(name) {
                // Which of the two runs had the last word is not known.
                _ if overtaker.is_some() => mark_pending(record, name),
                Some(Step::Apply { fingerprint, .. }) => {
                    self.note_success(record, name, fingerprint)
                }
                Some(Step::Destroy) => {
                    record.entries.remove(name);
                    record.destroyed.insert(name.clone(), self.head);
                }
                None => bail!("{name} is not part of this run"),
            }
            Ok(overtaker)
        })?;
        ensure!(
            overtaker.is_none(),
            "another run has recorded a commit for it that this one does not contain, so it stays selected"
        );
        Ok(())
    }

    fn update<T>(&self, change: impl Fn(&mut Record) -> Result<T>) -> Result<T> {
        let mut store = self.store.lock().unwrap_or_else(PoisonError::into_inner);
        store.update(change)
    }

    fn overtaker(&self, record: &Record, name: &DeploymentName) -> Option<ObjectId> {
        let entry = record.entries.get(name).cloned().unwrap_or_default();
        // A rollback that has started was allowed to replace what came before.
        if entry.attempt == Some(self.head) {
            return None;
        }
        let mut commits = entry.commits().chain(record.destroyed.get(name).copied());
        commits.find(|commit| *commit != self.head && !self.superseded.contains(commit))
    }

    fn note_attempt(
        &self,
        record: &mut Record,
        name: &DeploymentName,
        followers: &[DeploymentName],
    ) {
        let entry = record.entries.entry(name.clone()).or_default();
        entry.attempt = Some(self.head);
        entry.is_pending = false;
        entry.moved_to = None;
        record.destroyed.remove(name);

        for follower in followers {
            mark_pending(record, follower);
        }
        // The state changes under its new name now, and later edits may hide that it has moved.
        for (old, new) in &self.moves {
            if let Some(entry) = record.entries.get_mut(old) {
                entry.is_pending = true;
                entry.moved_to = Some(new.clone());
            }
        }
        let whole_root = DeploymentName::of_root(&name.root);
        if *name == whole_root {
            // It may have the state of an environment that it has lost, and that may come back.
            for (other, entry) in &mut record.entries {
                if other.root == name.root && other != name {
                    entry.is_pending = true;
                }
            }
        } else {
            // A root that has gained environments lives on in them.
            record.entries.remove(&whole_root);
        }
    }

    fn note_success(
        &self,
        record: &mut Record,
        name: &DeploymentName,
        fingerprint: &Option<String>,
    ) {
        let entry = record.entries.entry(name.clone()).or_default();
        // The attempt cleared the mark, so one that is there now came from a dependency that started later.
        let is_pending = entry.is_pending && entry.attempt == Some(self.head);
        let applied = Applied {
            commit: self.head,
            fingerprint: fingerprint.clone(),
        };
        *entry = Entry {
            is_pending,
            ..Entry::of_success(applied)
        };
    }
}

/// One that has no entry is selected anyway.
fn mark_pending(record: &mut Record, name: &DeploymentName) {
    if let Some(entry) = record.entries.get_mut(name) {
        entry.is_pending = true;
    }
}
