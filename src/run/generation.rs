//! The units of a Terragrunt stack have no directories until Terragrunt generates them.

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use super::Task;
use super::child::Ending;
use crate::repo::RepoPath;

/// Generates each stack once, when the first task needs it.
#[derive(Default)]
pub(super) struct Generation {
    results: Mutex<BTreeMap<RepoPath, Result<(), String>>>,
}

impl Generation {
    /// After a failure the task must not run, since what is on disk may be from an older commit.
    pub(super) fn prepare(
        &self,
        task: &Task,
        mut execute: impl FnMut(Command) -> Ending,
    ) -> Result<(), String> {
        for stack in &task.stacks {
            // Held throughout, so that no task starts in a stack that is half there.
            let mut results = self.results.lock().unwrap_or_else(PoisonError::into_inner);
            let result = results.entry(stack.clone()).or_insert_with(|| {
                let dir = stack.to_host(&task.top);
                let mut command = Command::new("terragrunt");
                command
                    .args(["stack", "generate"])
                    .current_dir(&dir)
                    .env("PWD", &dir);
                let ending = execute(command);
                match ending.code() {
                    Some(0) => Ok(()),
                    _ => Err(format!("`terragrunt stack generate` in {stack}: {ending}")),
                }
            });
            result.clone()?;
        }
        Ok(())
    }
}
