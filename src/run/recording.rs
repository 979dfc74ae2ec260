//! Writes a run's attempts and successes to the record, where all the units of a stack share one entry.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};

use super::Task;
use crate::graph::DeploymentName;
use crate::record::Recorder;

pub(super) struct Recording<'a> {
    recorder: &'a Recorder,
    entries: BTreeMap<DeploymentName, Mutex<Progress>>,
}

/// How far the tasks of one entry have come.
#[derive(Default)]
struct Progress {
    is_attempt_noted: bool,
    /// How many of them have yet to succeed.
    awaited: usize,
}

impl<'a> Recording<'a> {
    pub(super) fn new(recorder: &'a Recorder, tasks: &[Task]) -> Self {
        let mut entries = BTreeMap::<DeploymentName, Progress>::new();
        for task in tasks {
            entries.entry(task.recorded_name()).or_default().awaited += 1;
        }
        let entries = entries.into_iter();
        Self {
            recorder,
            entries: entries
                .map(|(name, progress)| (name, Mutex::new(progress)))
                .collect(),
        }
    }

    /// Once this has succeeded, the attempt is in the record.
    pub(super) fn start(&self, task: &Task) -> Result<()> {
        let name = task.recorded_name();
        let mut progress = self.progress_of(&name)?;
        // A second note would clear the mark that a dependency has left since the first.
        if !progress.is_attempt_noted {
            self.recorder.start(&name)?;
            progress.is_attempt_noted = true;
        }
        Ok(())
    }

    /// Notes the entry's success if `task` is the last of its tasks to succeed.
    pub(super) fn finish(&self, task: &Task) -> Result<()> {
        let name = task.recorded_name();
        let mut progress = self.progress_of(&name)?;
        progress.awaited -= 1;
        if progress.awaited == 0 {
            self.recorder.finish(&name)?;
        }
        Ok(())
    }

    fn progress_of(&self, name: &DeploymentName) -> Result<MutexGuard<'_, Progress>> {
        let progress = self.entries.get(name);
        let progress = progress.with_context(|| format!("{name} is not part of this run"))?;
        Ok(progress.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
