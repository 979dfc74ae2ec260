//! The directory that the command starts in, and the repository around it.
//!
//! This is the only place where a path that the user typed becomes a repository path.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::repo::{Git, OpenError, RepoPath, Snapshot};
use crate::suggest;

pub(super) struct WorkingDir {
    /// The current directory, or that of `-C`. Absolute and free of links.
    pub(super) start: PathBuf,
    /// The top of the work tree; `start` where there is none.
    pub(super) top: PathBuf,
    /// The error is kept for later, because not every command needs git.
    git: Result<Git, OpenError>,
}

impl WorkingDir {
    pub(super) fn open(typed: &Path) -> Result<Self> {
        let start = match typed.canonicalize() {
            Ok(start) if start.is_dir() => start,
            _ => bail!(
                "cannot start in {}: there is no such directory",
                typed.display()
            ),
        };
        let git = Git::open(&start);
        let top = match &git {
            Ok(git) => git.top(),
            // `--changed-files` still works in a repository that cannot be opened.
            Err(OpenError::Unusable(_)) => start.ancestors().find(|dir| dir.join(".git").exists()),
            Err(OpenError::Outside) => None,
        };
        let top = top.unwrap_or(&start).to_owned();
        Ok(Self { start, top, git })
    }

    pub(super) fn git(&mut self) -> Result<&mut Git> {
        match &mut self.git {
            Ok(git) => Ok(git),
            Err(OpenError::Unusable(error)) => bail!("{error:#}"),
            Err(OpenError::Outside) => bail!(
                "{} is not in a git repository. Start in one, or name one with `-C DIR`",
                self.start.display()
            ),
        }
    }

    /// The current directory; the top when it lies outside the work tree, as it may under `GIT_WORK_TREE`.
    pub(super) fn here(&self) -> RepoPath {
        RepoPath::from_host(&self.top, &self.start).unwrap_or_default()
    }

    /// A path that the user typed. It need not exist on disk, since a commit may be read without a checkout.
    pub(super) fn repo_path(&self, typed: &Path) -> Result<RepoPath> {
        let host = self.here().to_host(&self.top).join(typed);
        self.locate(&host).with_context(|| {
            format!(
                "{} lies outside the repository at {}. Name a directory inside it",
                typed.display(),
                self.top.display()
            )
        })
    }

    /// Follows links in the part of `host` that exists, and takes the rest as text.
    fn locate(&self, host: &Path) -> Option<RepoPath> {
        let (existing, real) = host
            .ancestors()
            .find_map(|above| Some((above, above.canonicalize().ok()?)))?;
        let mut path = RepoPath::from_host(&self.top, &real)?;
        for part in host.strip_prefix(existing).ok()?.components() {
            if matches!(part, Component::Normal(_) | Component::ParentDir) {
                path = path.join(&part.as_os_str().to_string_lossy())?;
            }
        }
        Some(path)
    }

    /// A directory that the user typed, which must be there in the head or in the base.
    pub(super) fn directory(
        &self,
        typed: &Path,
        head: &Snapshot,
        base: Option<&Snapshot>,
    ) -> Result<RepoPath> {
        let path = self.repo_path(typed)?;
        let typed = typed.display();
        for snapshot in [head].into_iter().chain(base) {
            let resolved = snapshot.resolve(&path);
            let (Some(dir), Some(node)) = (resolved.path, resolved.node) else {
                continue;
            };
            if node.is_dir() {
                return Ok(dir);
            }
            if node.redirects() {
                bail!("{typed} is a submodule. Run in it with `-C`");
            }
            bail!("{typed} is a file. PATH takes the directories whose roots are wanted");
        }
        if path.to_host(&self.top).is_dir() {
            bail!(
                "git has no file under {path}: it is empty, ignored or not in this commit. Name a directory that holds roots"
            );
        }
        if let Some((root, environment)) = path.as_str().rsplit_once(':')
            && let Some(root) = RepoPath::parse(root).filter(|root| head.dir(root).is_some())
        {
            bail!(
                "there is no directory {typed}. PATH takes {}, without the environment {environment:?}",
                root.relative_to(&self.here())
            );
        }
        match respelled(head, &path).or_else(|| existing_suffix(head, &path)) {
            Some(dir) => bail!(
                "there is no directory {typed}. Did you mean {}?",
                dir.relative_to(&self.here())
            ),
            None => bail!("there is no directory {typed}. Check its spelling"),
        }
    }
}

/// The directory that is reached by correcting each name of `path`.
fn respelled(snapshot: &Snapshot, path: &RepoPath) -> Option<RepoPath> {
    let mut dir = RepoPath::top();
    for typed in path.components() {
        let entries = snapshot.dir(&dir)?.entries().iter();
        let names = entries
            .filter(|entry| entry.node.is_dir())
            .map(|entry| &*entry.name);
        dir = dir.child(suggest::nearest(typed, names)?);
    }
    Some(dir)
}

/// The user may have typed a path from the top while in a subdirectory, so that `live/app` became `live/live/app`.
fn existing_suffix(snapshot: &Snapshot, path: &RepoPath) -> Option<RepoPath> {
    path.ancestors()
        .filter_map(|above| RepoPath::parse(above.strip_from(path)?))
        .find(|suffix| !suffix.is_top() && snapshot.dir(suffix).is_some())
}
