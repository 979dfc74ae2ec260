//! Where the command starts, and the only place where host paths become repository paths.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use crate::repo::{Git, OpenError, RepoPath, Snapshot};
use crate::suggest;

pub(super) struct Place {
    /// The current directory, or that of `-C`. Absolute and free of links.
    pub(super) start: PathBuf,
    /// The top of the work tree; `start` where there is none.
    pub(super) top: PathBuf,
}

impl Place {
    pub(super) fn find(directory: Option<&Path>) -> Result<Self> {
        let given = directory.unwrap_or(Path::new("."));
        let start = given.canonicalize().ok().filter(|start| start.is_dir());
        let start = start.with_context(|| {
            format!(
                "cannot start in {}: there is no such directory",
                given.display()
            )
        })?;
        let top = match Git::open(&start) {
            Ok(git) => git.top().map(Path::to_owned),
            // `--changed-files` still works in a repository that cannot be opened.
            Err(OpenError::Unusable(_)) => start
                .ancestors()
                .find(|dir| dir.join(".git").exists())
                .map(Path::to_owned),
            Err(OpenError::Outside) => None,
        };
        Ok(Self {
            top: top.unwrap_or_else(|| start.clone()),
            start,
        })
    }

    pub(super) fn git(&self) -> Result<Git> {
        Git::open(&self.start).map_err(|error| match error {
            OpenError::Unusable(error) => error,
            OpenError::Outside => anyhow!(
                "{} is not in a git repository. Start in one, name one with `-C DIR`, or list the changes with `--changed-files FILE`",
                self.start.display()
            ),
        })
    }

    /// The current directory; the top when it lies outside the work tree, as it may under `GIT_WORK_TREE`.
    pub(super) fn here(&self) -> RepoPath {
        RepoPath::from_host(&self.top, &self.start).unwrap_or_default()
    }

    /// A path that the user typed. It need not exist on disk, since a commit may be read without a checkout.
    pub(super) fn repo_path(&self, typed: &Path) -> Result<RepoPath> {
        let host = self.here().to_host(&self.top).join(typed);
        let existing = host
            .ancestors()
            .find_map(|above| Some((above.canonicalize().ok()?, host.strip_prefix(above).ok()?)));
        let path = existing.and_then(|(real, rest)| {
            rest.components()
                .try_fold(
                    RepoPath::from_host(&self.top, &real)?,
                    |path, part| match part {
                        Component::Normal(_) | Component::ParentDir => {
                            path.join(&part.as_os_str().to_string_lossy())
                        }
                        _ => Some(path),
                    },
                )
        });
        path.with_context(|| {
            format!(
                "{} lies outside the repository at {}. Name a directory inside it",
                typed.display(),
                self.top.display()
            )
        })
    }

    /// A directory that is there in one of the `snapshots`, of which the first is the head.
    pub(super) fn directory(&self, typed: &Path, snapshots: &[&Snapshot]) -> Result<RepoPath> {
        let path = self.repo_path(typed)?;
        let found = snapshots
            .iter()
            .map(|snapshot| snapshot.resolve(&path))
            .find(|place| place.node.is_some());
        match found.and_then(|place| place.path.zip(place.node)) {
            Some((dir, node)) if node.is_dir() => Ok(dir),
            Some((_, node)) if node.redirects() => {
                bail!("{} is a submodule. Run in it with `-C`", typed.display())
            }
            Some(_) => bail!(
                "{} is a file. PATH takes the directories whose roots are wanted",
                typed.display()
            ),
            None if path.to_host(&self.top).is_dir() => {
                bail!(
                    "git has no file under {path}: it is empty, ignored or not in this commit. Name a directory that holds roots"
                )
            }
            None => {
                let nearest = snapshots
                    .first()
                    .and_then(|head| nearest_directory(head, &path));
                let cure = nearest.map_or("Check its spelling".to_owned(), |dir| {
                    format!("Did you mean {}?", dir.relative_to(&self.here()))
                });
                bail!("there is no directory {}. {cure}", typed.display())
            }
        }
    }
}

/// Corrects each name on the way. Failing that, the path may be one from the top, typed further down.
fn nearest_directory(snapshot: &Snapshot, path: &RepoPath) -> Option<RepoPath> {
    let corrected = path.components().try_fold(RepoPath::top(), |dir, typed| {
        let names = snapshot
            .dir(&dir)?
            .entries()
            .iter()
            .filter(|entry| entry.node.is_dir())
            .map(|entry| &*entry.name);
        Some(dir.child(suggest::nearest(typed, names)?))
    });
    let mut ends = path
        .ancestors()
        .filter_map(|above| RepoPath::parse(above.strip_from(path)?))
        .filter(|end| !end.is_top());
    corrected.or_else(|| ends.find(|end| snapshot.dir(end).is_some()))
}
