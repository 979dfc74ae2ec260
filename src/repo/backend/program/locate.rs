//! Asks git where a repository is. This is also where git decides whether to trust it.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::anyhow;
use bstr::ByteSlice;

use super::command::{complaint, restrain, run};
use crate::repo::backend::{Location, OpenError, other_owner_message, variable};
use crate::repo::id::IdFormat;

/// The repository around `start`, or the one that `GIT_DIR` and `GIT_WORK_TREE` name from the current directory.
pub(super) fn around(start: &Path) -> Result<Location, OpenError> {
    let current = env::current_dir().unwrap_or_else(|_| start.to_owned());
    let mut git = Command::new("git");
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    let work_tree = variable("GIT_WORK_TREE");
    if let Some(top) = &work_tree {
        git.env("GIT_WORK_TREE", current.join(top));
    }
    let Some(git_dir) = variable("GIT_DIR") else {
        return ask(git, start);
    };
    let named = ask(with_git_dir(git, &current.join(git_dir)), &current)?;
    if work_tree.is_none() {
        // Git sets `GIT_DIR` for hooks, and one that has moved into a subdirectory still means the whole work tree.
        let mut git = Command::new("git");
        git.env_remove("GIT_DIR");
        if let Ok(found) = ask(git, &current)
            && found.git_dir == named.git_dir
        {
            return Ok(found);
        }
    }
    Ok(named)
}

fn with_git_dir(mut git: Command, git_dir: &Path) -> Command {
    git.env("GIT_DIR", git_dir);
    git
}

/// The submodule that is checked out in `top`. It shares the trust of the repository around it, as it does for git.
pub(super) fn submodule(top: &Path, id_format: IdFormat) -> Location {
    let git_dir = top.join(".git");
    // Only its commit and its status are asked for, and git finds the other parts itself.
    Location {
        common_dir: git_dir.clone(),
        objects_dir: git_dir.join("objects"),
        git_dir,
        top: Some(top.to_owned()),
        id_format,
        is_submodule: true,
    }
}

fn ask(mut git: Command, dir: &Path) -> Result<Location, OpenError> {
    restrain(&mut git);
    git.current_dir(dir)
        .args(["rev-parse", "--absolute-git-dir", "--git-common-dir"])
        .args(["--git-path", "objects", "--show-object-format"])
        // This fails where there is no work tree, so it comes last.
        .arg("--show-toplevel");
    let output = run(&mut git, b"").map_err(OpenError::Unusable)?;
    let lines: Vec<&[u8]> = output.stdout.lines().collect();
    let [git_dir, common_dir, objects_dir, format, ref top @ ..] = lines[..] else {
        return Err(explain(&complaint(&output), dir));
    };
    let path = |line: &[u8]| -> PathBuf { dir.join(line.to_path_lossy()) };
    Ok(Location {
        git_dir: path(git_dir),
        common_dir: path(common_dir),
        objects_dir: path(objects_dir),
        top: top.first().and_then(|top| path(top).canonicalize().ok()),
        id_format: match format {
            b"sha256" => IdFormat::Sha256,
            _ => IdFormat::Sha1,
        },
        is_submodule: false,
    })
}

fn explain(complaint: &str, dir: &Path) -> OpenError {
    if complaint.contains("not a git repository (or any") {
        return OpenError::Outside;
    }
    // Git quotes the path that it refused.
    if complaint.contains("safe.directory")
        && let Some(path) = complaint.split('\'').nth(1)
    {
        return OpenError::Unusable(anyhow!(other_owner_message(path)));
    }
    OpenError::Unusable(anyhow!(
        "cannot open the git repository at {}: {complaint}",
        dir.display()
    ))
}
