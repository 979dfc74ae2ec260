//! Directories that a tool puts together before Terraform runs in them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::eval::Value;
use crate::repo::RepoPath;

#[derive(Clone, Debug)]
pub(crate) enum Mount {
    /// Each directory is a copy of one of those that it maps to.
    Copies(Arc<FxHashMap<RepoPath, Vec<RepoPath>>>),
    /// The files of `from` are laid over those of `at`.
    Overlay { at: RepoPath, from: RepoPath },
    /// We evaluate the module at `dir`, but Terraform runs in a copy of it at `copy`.
    Cached { dir: RepoPath, copy: RepoPath },
    /// A file is written with this text.
    Generated { path: RepoPath, text: Value },
}

impl Mount {
    pub(crate) fn copy(at: &RepoPath, from: &RepoPath) -> Self {
        Self::Copies(Arc::new(FxHashMap::from_iter([(
            at.clone(),
            vec![from.clone()],
        )])))
    }

    fn sources_of(&self, path: RepoPath) -> Vec<RepoPath> {
        let moved = |at: &RepoPath, from: &RepoPath| from.join(at.strip_from(&path)?);
        match self {
            Self::Copies(copies) => {
                match path.ancestors().find_map(|dir| copies.get_key_value(&dir)) {
                    Some((at, originals)) => originals
                        .iter()
                        .filter_map(|from| moved(at, from))
                        .collect(),
                    None => vec![path],
                }
            }
            Self::Overlay { at, from } => {
                moved(at, from).into_iter().chain([path.clone()]).collect()
            }
            Self::Cached { .. } | Self::Generated { .. } => vec![path],
        }
    }
}

/// Later mounts lie over earlier ones.
#[derive(Clone, Default)]
pub(super) struct Mounts(pub(super) Vec<Mount>);

impl Mounts {
    /// The places in the repository that may supply `path`, the one that wins first.
    pub(super) fn sources_of(&self, path: &RepoPath) -> Vec<RepoPath> {
        let mut paths = vec![path.clone()];
        let moving = self
            .0
            .iter()
            .filter(|mount| matches!(mount, Mount::Copies(_) | Mount::Overlay { .. }));
        for mount in moving.rev() {
            paths = paths
                .into_iter()
                .flat_map(|path| mount.sources_of(path))
                .collect();
        }
        paths
    }

    /// Each generated file, with its text.
    pub(super) fn generated(&self) -> impl Iterator<Item = (&RepoPath, &Value)> {
        self.0.iter().filter_map(|mount| match mount {
            Mount::Generated { path, text } => Some((path, text)),
            _ => None,
        })
    }

    /// Where Terraform really runs when we evaluate it in `start`.
    pub(super) fn cached_copy_of(&self, start: &RepoPath) -> Option<RepoPath> {
        self.0.iter().rev().find_map(|mount| match mount {
            Mount::Cached { dir, copy } if dir == start => Some(copy.clone()),
            _ => None,
        })
    }
}
