//! The units of a Terragrunt stack have no directories until Terragrunt generates them.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Task;
use super::child::Ending;
use crate::repo::RepoPath;

/// Generates each stack when the first task needs it, and again only when what is on disk may not suit a later one.
#[derive(Default)]
pub(super) struct Generation {
    /// By the directory on this machine, since removed roots run in checkouts of several commits.
    latest: Mutex<BTreeMap<PathBuf, Generated>>,
}

struct Generated {
    for_task: Task,
    result: Result<(), String>,
}

impl Generation {
    /// After a failure the task must not run, since what is on disk may be from an older commit.
    pub(super) fn prepare(
        &self,
        task: &Task,
        mut execute: impl FnMut(Command) -> Ending,
    ) -> Result<(), String> {
        if task.is_whole_stack() {
            // Its command generates it, with its own variables.
            self.latest().remove(&task.dir());
        }
        for stack in &task.stacks {
            let dir = stack.to_host(&task.top);
            // Held throughout, so that no task starts in a stack that is half there.
            let mut latest = self.latest();
            if let Some(generated) = latest.get(&dir)
                && generated.for_task.generates_like(task)
            {
                generated.result.clone()?;
                continue;
            }
            let result = generate(stack, task, &mut execute);
            let generated = Generated {
                for_task: task.clone(),
                result: result.clone(),
            };
            latest.insert(dir, generated);
            result?;
        }
        Ok(())
    }

    fn latest(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Generated>> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn generate(
    stack: &RepoPath,
    task: &Task,
    execute: impl FnOnce(Command) -> Ending,
) -> Result<(), String> {
    let dir = stack.to_host(&task.top);
    let mut command = task.command(OsStr::new("terragrunt"));
    command
        .args(["stack", "generate"])
        .current_dir(&dir)
        .env("PWD", &dir);
    let ending = execute(command);
    match ending.code() {
        Some(0) => Ok(()),
        _ => Err(format!("`terragrunt stack generate` in {stack}: {ending}")),
    }
}
