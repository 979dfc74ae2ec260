//! The changed files, indexed so that matching them against each input of each deployment costs little.

use std::ops::Index;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::file_set::{FileSet, Leaf, PartOfModule, Search};
use super::inputs::{Aspect, Input};
use crate::memo::Memo;
use crate::names::Owner;
use crate::repo::{Change, ChangeKind, Differs, Endings, RepoPath};

/// A change's place in its [`ChangeSet`]. Ids sort as the paths do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ChangeId(usize);

/// A change, with what the two snapshots tell about it.
#[derive(Clone, Debug)]
pub(crate) struct ChangedFile {
    pub(crate) leaf: Leaf,
    pub(crate) kind: ChangeKind,
    pub(crate) differs: Differs,
    /// Only comments or layout differ, and the user has asked to ignore that.
    pub(crate) is_cosmetic: bool,
    /// For a variable or version file, the keys whose values differ. `None` when any may.
    pub(crate) changed_keys: Option<Vec<Arc<str>>>,
}

impl ChangedFile {
    pub(crate) fn new(change: Change, owner: Owner) -> Self {
        Self {
            leaf: Leaf {
                path: change.path,
                owner,
                redirects: change.redirects,
                hides_target: change.redirects && change.kind != ChangeKind::Added,
                outermost_dir: None,
            },
            kind: change.kind,
            differs: change.differs,
            is_cosmetic: false,
            changed_keys: None,
        }
    }

    /// An edit to the content of `path`, for asking which inputs would see one.
    pub(crate) fn edit(path: RepoPath, owner: Owner) -> Self {
        let change = Change {
            path,
            kind: ChangeKind::Modified,
            differs: Differs {
                existence: false,
                content: true,
                mode: false,
            },
            redirects: false,
        };
        Self::new(change, owner)
    }

    pub(crate) fn path(&self) -> &RepoPath {
        &self.leaf.path
    }

    /// Whether the difference counts for `input`, given that its files cover this one.
    fn counts_for(&self, input: &Input) -> bool {
        let Differs {
            existence,
            content,
            mode,
        } = self.differs;
        match &input.aspect {
            _ if self.leaf.redirects => true,
            Aspect::Route => false,
            Aspect::Keys(keys) => match &self.changed_keys {
                Some(changed) => changed.iter().any(|key| keys.contains(key)),
                None => existence || content,
            },
            Aspect::Existence => existence,
            _ if mode && input.aspect.sees_mode(&input.files) => true,
            Aspect::Syntax => existence || (content && !self.is_cosmetic),
            Aspect::Content | Aspect::ContentAndMode => existence || content,
        }
    }
}

/// An input that sees a change.
#[derive(Clone, Copy)]
pub(crate) struct Hit<'a> {
    pub(crate) input: &'a Input,
    pub(crate) change: ChangeId,
}

#[derive(Default)]
pub(crate) struct ChangeSet {
    /// Sorted by path.
    files: Vec<ChangedFile>,
    by_owner: FxHashMap<RepoPath, Vec<ChangeId>>,
    redirects: FxHashMap<RepoPath, ChangeId>,
    /// For every component of every changed path, the directories in which it stands.
    holders_of_name: FxHashMap<Box<str>, FxHashSet<RepoPath>>,
    /// For the patterns that start at the top, and so may match anywhere.
    endings: OnceLock<Endings>,
    /// For the sets that thousands of deployments may share: a watch, what lies anywhere, and the files of a root that
    /// are for all its environments.
    shared: Memo<FileSet, Vec<ChangeId>>,
}

impl ChangeSet {
    pub(crate) fn new(mut files: Vec<ChangedFile>) -> Self {
        files.sort_by(|a, b| a.path().cmp(b.path()));
        let mut set = Self::default();
        for (index, file) in files.iter().enumerate() {
            let id = ChangeId(index);
            if let Some(owner) = file.leaf.owner.module() {
                set.by_owner.entry(owner.clone()).or_default().push(id);
            }
            if file.leaf.redirects {
                set.redirects.insert(file.path().clone(), id);
            }
            for path in file.path().ancestors().take_while(|path| !path.is_top()) {
                let holders = set.holders_of_name.entry(path.name().into()).or_default();
                // The directories above it have been added with it.
                if !holders.insert(path.dir()) {
                    break;
                }
            }
        }
        Self { files, ..set }
    }

    pub(crate) fn files(&self) -> &[ChangedFile] {
        &self.files
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = ChangeId> + use<> {
        (0..self.files.len()).map(ChangeId)
    }

    /// Each of `inputs` that sees a change, with that change.
    pub(crate) fn hits<'a>(&self, inputs: impl IntoIterator<Item = &'a Input>) -> Vec<Hit<'a>> {
        let mut hits = Vec::new();
        if self.files.is_empty() {
            return hits;
        }
        for input in inputs {
            for change in self.covered_by(&input.files) {
                if self[change].counts_for(input) {
                    hits.push(Hit { input, change });
                }
            }
        }
        hits
    }

    /// The changes to `files`, whatever differs in them.
    pub(crate) fn covered_by(&self, files: &FileSet) -> Vec<ChangeId> {
        let find = || {
            let mut candidates = self.candidates_for(files);
            candidates.retain(|id| files.covers(&self[*id].leaf));
            candidates.sort_unstable();
            candidates.dedup();
            candidates
        };
        let is_shared = match files {
            FileSet::Watched(_) => true,
            FileSet::PartOfModule(part) => part.own.is_empty(),
            FileSet::Glob(glob) => glob.base.is_top(),
            _ => false,
        };
        if is_shared {
            self.shared.get(files.clone(), find)
        } else {
            find()
        }
    }

    /// At least the changes that `files` covers, found without going through all of them.
    fn candidates_for(&self, files: &FileSet) -> Vec<ChangeId> {
        let mut candidates = Vec::new();
        match files {
            FileSet::PartOfModule(part) if !part.own.is_empty() => {
                let of_none = Arc::new(PartOfModule {
                    dir: part.dir.clone(),
                    claimed: part.claimed.clone(),
                    own: Vec::new(),
                });
                candidates = self.covered_by(&FileSet::PartOfModule(of_none));
                for place in part.claimed_for_it() {
                    candidates.extend(self.at(&place));
                    candidates.extend(self.beneath(&place));
                }
            }
            FileSet::Watched(watched) => {
                let positions = watched.0.candidates(&self.files, ChangedFile::path);
                candidates.extend(positions.into_iter().map(ChangeId));
            }
            _ if let Some(dir) = files.module() => {
                candidates.extend(self.by_owner.get(dir).into_iter().flatten());
                candidates.extend(self.redirects_at_or_above(dir));
            }
            FileSet::File(path) => {
                candidates.extend(self.at(path));
                candidates.extend(self.redirects_at_or_above(path));
            }
            FileSet::Search(search) if !self.may_have_tried(search) => {
                candidates.extend(self.redirects_at_or_above(&search.nearest));
            }
            FileSet::Glob(glob)
                if glob.base.is_top()
                    && glob.prefix.is_empty()
                    && let Some(include) = &glob.include =>
            {
                let path_at = |at: usize| self.files[at].path().as_str();
                let endings = self
                    .endings
                    .get_or_init(|| Endings::new(self.files.len(), path_at));
                candidates.extend(
                    endings
                        .find(include.ending(), path_at)
                        .iter()
                        .copied()
                        .map(ChangeId),
                );
                candidates.extend(self.redirects.values());
            }
            _ => {
                for place in files.places() {
                    candidates.extend(self.at(&place));
                    candidates.extend(self.beneath(&place));
                    candidates.extend(self.redirects_at_or_above(&place));
                }
            }
        }
        candidates
    }

    /// Whether a changed path goes through one of the places that `search` tried. This spares making their paths.
    fn may_have_tried(&self, search: &Search) -> bool {
        let nearest = search.nearest.as_str();
        search.names.iter().any(|name| {
            let first = name.split(['/']).next().unwrap_or_default();
            let Some(holders) = self.holders_of_name.get(first) else {
                return false;
            };
            let above = nearest.match_indices(['/']).map(|(at, _)| &nearest[..at]);
            above.chain(["", nearest]).any(|dir| holders.contains(dir))
        })
    }

    pub(crate) fn at(&self, path: &RepoPath) -> Option<ChangeId> {
        let found = self.files.binary_search_by(|file| file.path().cmp(path));
        found.ok().map(ChangeId)
    }

    pub(crate) fn beneath(&self, dir: &RepoPath) -> impl Iterator<Item = ChangeId> + use<> {
        let prefix = if dir.is_top() {
            String::new()
        } else {
            [dir.as_str(), "/"].concat()
        };
        let start = self
            .files
            .partition_point(|file| file.path().as_str() < prefix.as_str());
        let count =
            self.files[start..].partition_point(|file| file.path().as_str().starts_with(&prefix));
        (start..start + count).map(ChangeId)
    }

    fn redirects_at_or_above(&self, path: &RepoPath) -> Vec<ChangeId> {
        if self.redirects.is_empty() {
            return Vec::new();
        }
        let text = path.as_str();
        let folders = text.match_indices('/').map(|(at, _)| &text[..at]);
        folders
            .chain([text])
            .filter_map(|path| self.redirects.get(path).copied())
            .collect()
    }
}

impl Index<ChangeId> for ChangeSet {
    type Output = ChangedFile;

    fn index(&self, id: ChangeId) -> &ChangedFile {
        &self.files[id.0]
    }
}
