//! Sets of files, which need not exist. [`FileSet::covers`] is the one rule for what a set holds.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::intern;
use crate::names::Owner;
use crate::repo::{Globs, PathPattern, RepoPath};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FileSet {
    /// The files that this directory owns.
    Module(RepoPath),
    PartOfModule(Arc<PartOfModule>),
    /// The files that a root at the top of the repository would own if it lay anywhere else.
    RestOfTop,
    File(RepoPath),
    Glob(Arc<FileGlob>),
    Search(Arc<Search>),
    Watched(Watched),
}

/// The files that a root owns, less those that are only for its other environments.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct PartOfModule {
    pub(crate) dir: RepoPath,
    /// The files and folders that are for any one environment, sorted. All of them share this list.
    pub(crate) claimed: Arc<[RepoPath]>,
    /// Those that are for this one.
    pub(crate) own: Vec<RepoPath>,
}

impl Hash for PartOfModule {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.dir, &self.own).hash(state);
    }
}

impl PartOfModule {
    /// The files and folders that are only for the other environments.
    pub(crate) fn left_out(&self) -> impl Iterator<Item = &RepoPath> {
        self.claimed.iter().filter(|path| self.is_foreign(path))
    }

    pub(crate) fn leaves_out(&self, file: &RepoPath) -> bool {
        file.ancestors()
            .any(|path| self.claimed.binary_search(&path).is_ok() && self.is_foreign(&path))
    }

    /// The claimed files and folders that are not left out.
    pub(super) fn claimed_for_it(&self) -> impl Iterator<Item = RepoPath> {
        let places = self.own.iter().flat_map(RepoPath::ancestors);
        places.filter(|place| self.claimed.binary_search(place).is_ok())
    }

    fn is_foreign(&self, claimed: &RepoPath) -> bool {
        !self.own.iter().any(|own| claimed.contains(own))
    }
}

/// Some or all of the files at or beneath `base`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileGlob {
    pub(crate) base: RepoPath,
    /// What the patterns call `base`: empty, or the name of the link that led here.
    pub(crate) prefix: String,
    pub(crate) include: Option<Arc<PathPattern>>,
    /// A directory that matches one is left out whole.
    pub(crate) excludes: Arc<[PathPattern]>,
}

/// The files or directories with one of `names`, in each directory from `nearest` up to `farthest`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Search {
    pub(crate) names: Arc<[Arc<str>]>,
    pub(crate) nearest: RepoPath,
    pub(crate) farthest: RepoPath,
}

/// The globs of a `watch` block or of `--watch`. Every root that it names shares them.
#[derive(Clone, Debug)]
pub(crate) struct Watched(pub(crate) Arc<Globs>);

/// A file, link or submodule, with all that decides which sets it is in.
#[derive(Clone, Debug)]
pub(crate) struct Leaf {
    pub(crate) path: RepoPath,
    pub(crate) owner: Owner,
    /// It is a link or a submodule, and so stands for every path beneath it.
    pub(crate) redirects: bool,
    /// It may have led to a directory before the change, of which the head shows nothing.
    pub(crate) hides_target: bool,
    /// The highest directory that comes and goes with it.
    pub(crate) outermost_dir: Option<RepoPath>,
}

impl FileSet {
    pub(crate) fn everything() -> Self {
        Self::Glob(Arc::new(FileGlob::all_of(RepoPath::top())))
    }

    /// The file or directory at `path`, which must not be the top.
    pub(crate) fn entry(path: &RepoPath) -> Self {
        let dir = path.dir();
        Self::Search(Arc::new(Search {
            names: Arc::from([intern::shared(path.name())]),
            nearest: dir.clone(),
            farthest: dir,
        }))
    }

    pub(crate) fn covers(&self, leaf: &Leaf) -> bool {
        let is_on_way_to = |place: &RepoPath| leaf.redirects && leaf.path.contains(place);
        match self {
            Self::Module(dir) => leaf.owner.module() == Some(dir) || is_on_way_to(dir),
            Self::PartOfModule(part) => {
                Self::Module(part.dir.clone()).covers(leaf) && !part.leaves_out(&leaf.path)
            }
            Self::RestOfTop => leaf.owner == Owner::Top,
            Self::File(path) => leaf.path == *path || is_on_way_to(path),
            Self::Glob(glob) => {
                glob.contains(&leaf.path)
                    || is_on_way_to(&glob.base)
                    || (leaf.hides_target && glob.may_reach_beneath(&leaf.path))
            }

            Self::Search(search) => search.tried().any(|tried| {
                let makes_it_exist = tried.contains(&leaf.path)
                    && leaf
                        .outermost_dir
                        .as_ref()
                        .is_some_and(|dir| dir.contains(&tried));
                leaf.path == tried || makes_it_exist || is_on_way_to(&tried)
            }),
            Self::Watched(Watched(globs)) => globs.covers(&leaf.path),
        }
    }

    /// Each leaf that the set covers lies at, beneath or above one of these.
    pub(crate) fn places(&self) -> Vec<RepoPath> {
        match self {
            Self::Module(path) | Self::File(path) => vec![path.clone()],
            Self::PartOfModule(part) => vec![part.dir.clone()],
            Self::Glob(glob) => vec![glob.base.clone()],
            Self::Search(search) => search.tried().collect(),
            Self::RestOfTop | Self::Watched(_) => vec![RepoPath::top()],
        }
    }

    pub(crate) fn module(&self) -> Option<&RepoPath> {
        match self {
            Self::Module(dir) => Some(dir),
            Self::PartOfModule(part) => Some(&part.dir),
            _ => None,
        }
    }

    /// Whether a part of the path was not known and stands as a wildcard.
    pub(crate) fn has_unknown_part(&self) -> bool {
        let Self::Glob(glob) = self else {
            return false;
        };
        glob.include
            .as_ref()
            .is_some_and(|include| include.text().contains(PathPattern::ANYTHING))
    }

    /// Whether a reason says more by naming the changed file than by naming this set.
    pub(crate) fn is_told_by_its_file(&self) -> bool {
        matches!(self, Self::Search(_) | Self::Watched(_) | Self::RestOfTop)
    }
}

/// An unknown part is shown as `**`.
impl fmt::Display for FileSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Module(path) | Self::File(path) => path.fmt(f),
            Self::PartOfModule(part) => part.dir.fmt(f),
            Self::RestOfTop => f.write_str("**"),
            Self::Search(search) => search.last_tried().fmt(f),
            Self::Watched(Watched(globs)) => f.write_str(&globs.texts().join(", ")),
            Self::Glob(glob) => match &glob.include {
                Some(include) if glob.prefix.is_empty() => {
                    let pattern = include.text().replace(PathPattern::ANYTHING, "**");
                    glob.base.child(&pattern).fmt(f)
                }
                _ => glob.base.fmt(f),
            },
        }
    }
}

impl FileGlob {
    pub(crate) fn all_of(base: RepoPath) -> Self {
        Self {
            base,
            prefix: String::new(),
            include: None,
            excludes: Arc::new([]),
        }
    }

    pub(crate) fn matching(base: RepoPath, include: Arc<PathPattern>) -> Self {
        Self {
            include: Some(include),
            ..Self::all_of(base)
        }
    }

    /// The same patterns, for the files beneath `base`.
    pub(crate) fn at(&self, base: &RepoPath) -> Self {
        Self {
            base: base.clone(),
            ..self.clone()
        }
    }

    /// What the patterns call `path`; `None` when it lies elsewhere or is excluded.
    pub(crate) fn name_of<'p>(&self, path: &'p RepoPath) -> Option<Cow<'p, str>> {
        let name: Cow<'p, str> = match (&*self.prefix, self.base.strip_from(path)?) {
            ("", rest) => rest.into(),
            (prefix, "") => prefix.to_owned().into(),
            (prefix, rest) => format!("{prefix}/{rest}").into(),
        };
        (!self.excludes_name(&name)).then_some(name)
    }

    pub(crate) fn excludes_name(&self, name: &str) -> bool {
        if self.excludes.is_empty() {
            return false;
        }
        let folders = name.match_indices('/').map(|(at, _)| &name[..at]);
        folders
            .chain([name])
            .any(|name| self.excludes.iter().any(|exclude| exclude.matches(name)))
    }

    pub(crate) fn includes_name(&self, name: &str) -> bool {
        self.include
            .as_ref()
            .is_none_or(|include| include.matches(name))
    }

    pub(crate) fn contains(&self, path: &RepoPath) -> bool {
        self.name_of(path)
            .is_some_and(|name| self.includes_name(&name))
    }

    /// How many directories below the base a match can lie.
    pub(crate) fn depth(&self) -> usize {
        self.include
            .as_ref()
            .map_or(usize::MAX, |include| include.depth())
    }

    fn may_reach_beneath(&self, dir: &RepoPath) -> bool {
        self.depth() > 0 && self.name_of(dir).is_some()
    }
}

impl Search {
    /// Each path that was tried, nearest first.
    pub(crate) fn tried(&self) -> impl Iterator<Item = RepoPath> {
        self.nearest
            .ancestors()
            .take_while(|dir| self.farthest.contains(dir))
            .flat_map(|dir| self.names.iter().filter_map(move |name| dir.join(name)))
    }

    /// Where the search for the first name ended.
    pub(crate) fn last_tried(&self) -> RepoPath {
        let name = self.names.first().map_or("", |name| name);
        self.farthest.join(name).unwrap_or_default()
    }
}

impl PartialEq for Watched {
    fn eq(&self, other: &Self) -> bool {
        self.0.texts() == other.0.texts()
    }
}

impl Eq for Watched {}

impl Hash for Watched {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.texts().hash(state);
    }
}
