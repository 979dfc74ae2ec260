//! The changed files, indexed so that each look of each root costs little.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Files, Inputs, Look, Sense, Target};
use crate::repo::{Change, ChangeKind, RepoPath};

/// A change, with what the loaders know of it.
#[derive(Clone, Debug)]
pub(crate) struct Touched {
    pub(crate) change: Change,
    /// The directory for which it counts without being read.
    pub(crate) owner: Option<RepoPath>,
    /// Only comments or layout differ, and the user has asked to ignore that.
    pub(crate) is_cosmetic: bool,
    /// The highest directory that came or went with it.
    pub(crate) new_or_gone_dir: Option<RepoPath>,
}

/// Changes are named by their index in `files`.
#[derive(Default)]
pub(crate) struct ChangeSet {
    /// Sorted by path.
    pub(crate) files: Vec<Touched>,
    by_owner: FxHashMap<RepoPath, Vec<usize>>,
    redirects: FxHashMap<RepoPath, usize>,
    /// Every name in the path of a file that came or went.
    new_or_gone_names: FxHashSet<Box<str>>,
}

impl ChangeSet {
    pub(crate) fn new(mut files: Vec<Touched>) -> Self {
        files.sort_by(|a, b| a.change.path.cmp(&b.change.path));
        let mut set = Self::default();
        for (index, Touched { change, owner, .. }) in files.iter().enumerate() {
            owner
                .iter()
                .for_each(|owner| set.by_owner.entry(owner.clone()).or_default().push(index));
            set.redirects
                .extend(change.redirects.then(|| (change.path.clone(), index)));
            set.new_or_gone_names.extend(
                change
                    .path
                    .components()
                    .filter(|_| change.differs.existence)
                    .map(Into::into),
            );
        }
        Self { files, ..set }
    }

    /// Each look that sees a change, with that change.
    pub(crate) fn hits<'a>(&self, inputs: &'a Inputs) -> Vec<(&'a Look, usize)> {
        let mut hits = Vec::new();
        for look in inputs.looks.iter().filter(|_| !self.files.is_empty()) {
            self.seen_by(look, &mut |change| hits.push((look, change)));
        }
        hits
    }

    fn seen_by(&self, look: &Look, hit: &mut impl FnMut(usize)) {
        let counts = |index: &usize| {
            let Touched {
                change: Change { differs, .. },
                is_cosmetic,
                ..
            } = &self.files[*index];
            differs.existence
                || match look.sense {
                    Sense::Existence => false,
                    Sense::Parsed => {
                        (differs.content && !is_cosmetic)
                            || (differs.mode && matches!(look.target, Target::Module(_)))
                    }
                    Sense::Bytes => differs.content,
                    Sense::BytesAndMode => differs.content || differs.mode,
                }
        };
        match &look.target {
            Target::Module(dir) => {
                let owned = self
                    .by_owner
                    .get(dir)
                    .into_iter()
                    .flatten()
                    .copied()
                    .filter(counts);
                owned.chain(self.redirects_at_or_above(dir)).for_each(hit);
            }
            Target::File(path) => {
                let own = self
                    .at(path)
                    .filter(counts)
                    .filter(|index| !self.files[*index].change.redirects);
                own.into_iter()
                    .chain(self.redirects_at_or_above(path))
                    .for_each(hit);
            }
            Target::Files(files) => {
                let within = self
                    .at(&files.base)
                    .filter(|index| !self.files[*index].change.redirects)
                    .into_iter()
                    .chain(self.beneath(&files.base));
                let seen = within
                    .filter(counts)
                    .filter(|index| is_among(files, &self.files[*index].change));
                seen.chain(self.redirects_at_or_above(&files.base))
                    .for_each(hit);
            }
            Target::Upward {
                name,
                nearest,
                farthest,
            } if self.new_or_gone_names.contains(&**name) => {
                for tried in Target::tried(name, nearest, farthest) {
                    let came_or_went = |index: &usize| {
                        self.files[*index]
                            .new_or_gone_dir
                            .as_ref()
                            .is_some_and(|dir| dir.contains(&tried))
                    };
                    self.at(&tried)
                        .filter(counts)
                        .into_iter()
                        .chain(self.beneath(&tried).filter(came_or_went))
                        .for_each(&mut *hit);
                }
            }
            Target::Upward { .. } => {}
        }
    }

    pub(crate) fn at(&self, path: &RepoPath) -> Option<usize> {
        self.files
            .binary_search_by(|touched| touched.change.path.cmp(path))
            .ok()
    }

    pub(crate) fn beneath(&self, dir: &RepoPath) -> std::ops::Range<usize> {
        let prefix = [dir.as_str(), if dir.is_top() { "" } else { "/" }].concat();
        let start = self
            .files
            .partition_point(|touched| touched.change.path.as_str() < prefix.as_str());
        start
            ..start
                + self.files[start..]
                    .partition_point(|touched| touched.change.path.as_str().starts_with(&prefix))
    }

    fn redirects_at_or_above(&self, path: &RepoPath) -> impl Iterator<Item = usize> {
        let text = if self.redirects.is_empty() {
            ""
        } else {
            path.as_str()
        };
        let paths = text
            .match_indices('/')
            .map(|(at, _)| &text[..at])
            .chain([text]);
        paths.filter_map(|path| self.redirects.get(path).copied())
    }
}

/// A link or submodule that is gone may have held matches, and nothing is left to tell.
fn is_among(files: &Files, change: &Change) -> bool {
    let may_have_held_some = change.redirects
        && files
            .include
            .as_ref()
            .is_some_and(|include| include.depth() > 0);
    files.contains(&change.path)
        || (may_have_held_some
            && change.kind == ChangeKind::Deleted
            && files.name_of(&change.path).is_some())
}
