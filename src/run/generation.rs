//! The units of a Terragrunt stack have no directories until Terragrunt generates them.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};

use super::Task;
use super::child::Ending;
use crate::repo::RepoPath;

/// Generates each stack when the first task needs it, and again only for a task of another environment.
#[derive(Default)]
pub(super) struct Generation {
    latest: Mutex<BTreeMap<RepoPath, Generated>>,
}

struct Generated {
    /// A stack's file may read the variables that an environment sets.
    environment: Option<Arc<str>>,
    result: Result<(), String>,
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
            let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
            let environment = task.name.environment.clone();
            let result = match latest.get(stack) {
                Some(generated) if generated.environment == environment => generated.result.clone(),
                _ => generate(stack, task, &mut execute),
            };
            let generated = Generated {
                environment,
                result: result.clone(),
            };
            latest.insert(stack.clone(), generated);
            result?;
        }
        Ok(())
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
