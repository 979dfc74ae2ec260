//! Matches what each root needs to the root that provides it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::state::Writers;
use super::{Address, Need, Root, RootKind, Via, Wanted};
use crate::repo::{RepoPath, Site};

/// An edge from a root to one that it depends on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Dependency {
    pub(crate) via: Via,
    pub(crate) site: Site,
}

impl Need {
    pub(crate) fn dependency(&self) -> Dependency {
        let via = if matches!(self.wanted, Wanted::State(_)) {
            Via::RemoteState
        } else {
            Via::Dependency
        };
        Dependency {
            via,
            site: self.site.clone(),
        }
    }
}

/// Answers with indexes into the roots that it was made from.
pub(crate) struct Providers<'a> {
    roots: &'a [Arc<Root>],
    by_path: FxHashMap<&'a RepoPath, usize>,
    writers: Option<Writers<'a, usize>>,
    /// Many roots read one state, and a key with a hole costs a pass over all writers.
    answered: FxHashMap<Address, Vec<usize>>,
}

impl<'a> Providers<'a> {
    pub(crate) fn new(roots: &'a [Arc<Root>]) -> Self {
        let dirs = roots
            .iter()
            .enumerate()
            .flat_map(|(index, root)| root.units.iter().map(move |unit| (unit, index)));
        let by_path = dirs
            .chain(
                roots
                    .iter()
                    .enumerate()
                    .map(|(index, root)| (&root.path, index)),
            )
            .collect();
        Self {
            roots,
            by_path,
            writers: None,
            answered: FxHashMap::default(),
        }
    }

    pub(crate) fn of(&mut self, wanted: &Wanted) -> Vec<usize> {
        let roots = self.roots;
        match wanted {
            Wanted::Dir(dir) => self
                .by_path
                .get(dir)
                .copied()
                .or_else(|| self.generator_of(dir))
                .into_iter()
                .collect(),
            Wanted::Dirs(dirs) => {
                let matches = |root: &Root| {
                    root.units
                        .iter()
                        .chain([&root.path])
                        .any(|path| dirs.contains(path))
                };
                (0..roots.len())
                    .filter(|index| matches(&roots[*index]))
                    .collect()
            }
            Wanted::State(address) => {
                let states = roots.iter().enumerate().flat_map(|(index, root)| {
                    root.states.iter().map(move |state| (&state.address, index))
                });
                let writers = self.writers.get_or_insert_with(|| Writers::new(states));
                self.answered
                    .entry(address.clone())
                    .or_insert_with(|| writers.of(address))
                    .clone()
            }
        }
    }

    /// The stack whose generated directory holds `dir`.
    fn generator_of(&self, dir: &RepoPath) -> Option<usize> {
        let stack = dir.first_names(dir.components().position(|name| name == Root::GENERATED)?);
        self.by_path
            .get(&stack)
            .copied()
            .filter(|index| self.roots[*index].kind == RootKind::TerragruntStack)
    }
}
