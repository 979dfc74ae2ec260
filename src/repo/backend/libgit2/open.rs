//! Opening a repository as git itself would, or saying why only git can.

use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Once;

use git2::{ErrorCode, Index, Repository, RepositoryOpenFlags};

use crate::repo::backend::{NeedsProgram, other_owner_message, variable};

/// These move a part of the repository elsewhere, and libgit2 would look in the usual place.
const UNFOLLOWED_VARIABLES: [&str; 5] = [
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_REPLACE_REF_BASE",
    "GIT_GRAFT_FILE",
];

/// `None` when no repository holds `start`.
pub(super) fn if_understood(start: &Path) -> Result<Option<Repository>, NeedsProgram> {
    for name in UNFOLLOWED_VARIABLES {
        if variable(name).is_some() {
            return Err(NeedsProgram(format!("{name} is set")));
        }
    }
    configure_libgit2();
    let repository = match repository(start) {
        Ok(repository) => repository,
        Err(error) if error.code() == ErrorCode::NotFound && variable("GIT_DIR").is_none() => {
            return Ok(None);
        }
        Err(error) => return Err(NeedsProgram(explain(&error))),
    };
    if has_replace_refs(&repository) {
        return Err(NeedsProgram("this repository has replace refs".to_owned()));
    }
    Ok(Some(repository))
}

fn has_replace_refs(repository: &Repository) -> bool {
    repository
        .references_glob("refs/replace/*")
        .is_ok_and(|mut references| references.next().is_some())
}

fn explain(error: &git2::Error) -> String {
    let message = error.message();
    if message.contains("refstorage") {
        return "this repository keeps its refs in a reftable".to_owned();
    }
    if message.contains("sha256") {
        return "this repository uses SHA-256 ids".to_owned();
    }
    // libgit2 quotes the path that it refused. It knows fewer ways to trust one than git does.
    if error.code() == ErrorCode::Owner
        && let Some(path) = message.split('\'').nth(1)
    {
        let message = other_owner_message(path);
        return format!("{message}, or else trust it by a pattern or a variable");
    }
    format!("libgit2 cannot open this repository: {message}")
}

fn configure_libgit2() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // Git does not hash what it reads either; doing so doubles the time.
        git2::opts::strict_hash_verification(false);
        // SAFETY: this runs once, before any repository is opened on any thread.
        unsafe {
            git2::opts::set_extensions(&["partialclone"]).ok();
            // Each tree is read once, and kept in our own form.
            git2::opts::set_cache_object_limit(git2::ObjectType::Tree, 0).ok();
        }
    });
}

/// libgit2 resolves `GIT_DIR` and `GIT_WORK_TREE` against other directories than git does, so they are applied here.
pub(super) fn repository(start: &Path) -> Result<Repository, git2::Error> {
    let current = env::current_dir().unwrap_or_else(|_| start.to_owned());
    let git_dir = variable("GIT_DIR");
    let repository = match &git_dir {
        Some(dir) => {
            let no_ceilings: [&OsStr; 0] = [];
            Repository::open_ext(
                current.join(dir),
                RepositoryOpenFlags::NO_SEARCH,
                no_ceilings,
            )?
        }
        None => {
            let ceilings = variable("GIT_CEILING_DIRECTORIES").unwrap_or_default();
            Repository::open_ext(
                start,
                RepositoryOpenFlags::CROSS_FS,
                env::split_paths(&ceilings),
            )?
        }
    };

    let update_gitlink = false;
    if let Some(top) = variable("GIT_WORK_TREE") {
        repository.set_workdir(&current.join(top), update_gitlink)?;
    } else if git_dir.is_some()
        && !repository.is_bare()
        && !is_in_own_work_tree(&repository, &current)
        && repository.config()?.get_entry("core.worktree").is_err()
    {
        // With `GIT_DIR` alone, git takes the current directory for the top.
        repository.set_workdir(&current, update_gitlink)?;
    }

    // A commit hook may be given an index of its own.
    if let Some(path) = variable("GIT_INDEX_FILE")
        && let Some(top) = repository.workdir()
    {
        repository.set_index(&mut Index::open(&top.join(path))?)?;
    }
    Ok(repository)
}

/// Git sets `GIT_DIR` for hooks, and one that has moved into a subdirectory still means the whole work tree.
fn is_in_own_work_tree(repository: &Repository, dir: &Path) -> bool {
    let Some(top) = repository.workdir() else {
        return false;
    };
    match (top.canonicalize(), dir.canonicalize()) {
        (Ok(top), Ok(dir)) => dir.starts_with(&top) && top.join(".git").exists(),
        _ => false,
    }
}
