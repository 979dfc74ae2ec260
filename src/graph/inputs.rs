//! The record of every look that a root takes at the repository. If none of them differs, the root is unaffected.

use std::fmt;
use std::sync::Arc;

use crate::repo::{PathPattern, RepoPath, Site};

/// What a look is taken from: the root itself, or a module instance, include or template that an earlier look opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Holder(pub(crate) u32);

impl Holder {
    pub(crate) const ROOT: Self = Self(0);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The kind of a step in a chain. Programs match on the names of these, so a name never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Via {
    /// The root's own directory. Chains leave this step out.
    Own,
    Module,
    Source,
    Include,
    Read,
    Search,
    Archive,
    Argument,
    VarFile,
    Hook,
    Symlink,
    Unit,
    Component,
    Watch,
    /// A loose variable file sets a variable that the root declares.
    Variable,
    /// Analysis stopped short, so any change may matter.
    Limit,
    Dependency,
    RemoteState,
    /// The `depends` block of the configuration file.
    Depends,
    /// The reverse of a dependency, for `--dependencies`.
    NeededBy,
}

impl Via {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Own => "own",
            Self::Module => "module",
            Self::Source => "source",
            Self::Include => "include",
            Self::Read => "read",
            Self::Search => "search",
            Self::Archive => "archive",
            Self::Argument => "argument",
            Self::VarFile => "var-file",
            Self::Hook => "hook",
            Self::Symlink => "symlink",
            Self::Unit => "unit",
            Self::Component => "component",
            Self::Watch => "watch",
            Self::Variable => "variable",
            Self::Limit => "limit",
            Self::Dependency => "dependency",
            Self::RemoteState => "remote-state",
            Self::Depends => "depends",
            Self::NeededBy => "needed-by",
        }
    }
}

/// Which differences in a file count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sense {
    Existence,
    /// Its content, but under `--ignore-cosmetic` not its comments or layout.
    Parsed,
    Bytes,
    BytesAndMode,
}

/// A place that was looked at, whether or not anything was there. Links on the way have looks of their own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    /// The files that this directory owns.
    Module(RepoPath),
    File(RepoPath),
    Files(Arc<Files>),
    /// `name` in each directory from `nearest` up to `farthest`.
    Upward {
        name: Arc<str>,
        nearest: RepoPath,
        farthest: RepoPath,
    },
}

/// Some or all of the files at or beneath `base`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Files {
    pub(crate) base: RepoPath,
    /// What the patterns call `base`: empty, or the name of the link that led here.
    pub(crate) prefix: String,
    pub(crate) include: Option<Arc<PathPattern>>,
    /// A directory that matches one is left out whole.
    pub(crate) excludes: Arc<[PathPattern]>,
}

impl Files {
    pub(crate) fn all_of(base: RepoPath) -> Self {
        Self {
            base,
            prefix: String::new(),
            include: None,
            excludes: Arc::new([]),
        }
    }

    /// What the patterns call `path`; `None` when it lies elsewhere or is excluded.
    pub(crate) fn name_of(&self, path: &RepoPath) -> Option<String> {
        let rest = self.base.strip_from(path)?;
        let name = [
            self.prefix.as_str(),
            if self.prefix.is_empty() || rest.is_empty() {
                ""
            } else {
                "/"
            },
            rest,
        ]
        .concat();
        (!self.excludes_name(&name)).then_some(name)
    }

    pub(crate) fn excludes_name(&self, name: &str) -> bool {
        let mut ancestors = name
            .match_indices('/')
            .map(|(at, _)| &name[..at])
            .chain([name]);
        !self.excludes.is_empty()
            && ancestors.any(|name| self.excludes.iter().any(|exclude| exclude.matches(name)))
    }

    pub(crate) fn contains(&self, path: &RepoPath) -> bool {
        self.name_of(path).is_some_and(|name| {
            self.include
                .as_ref()
                .is_none_or(|include| include.matches(&name))
        })
    }
}

impl Target {
    /// Each path that an upward search tried.
    pub(crate) fn tried<'a>(
        name: &'a str,
        nearest: &RepoPath,
        farthest: &'a RepoPath,
    ) -> impl Iterator<Item = RepoPath> + 'a {
        nearest
            .ancestors()
            .take_while(|dir| farthest.contains(dir))
            .filter_map(|dir| dir.join(name))
    }

    /// Whether a part of the path was not known and stands as a wildcard.
    pub(crate) fn has_unknown_part(&self) -> bool {
        let include = if let Self::Files(files) = self {
            files.include.as_ref()
        } else {
            None
        };
        include.is_some_and(|include| include.text().contains(PathPattern::ANYTHING))
    }
}

/// An unknown part is shown as `**`.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Module(path) | Self::File(path) => path.fmt(f),
            Self::Upward { name, farthest, .. } => farthest.join(name).unwrap_or_default().fmt(f),
            Self::Files(files) => {
                match files.include.as_ref().filter(|_| files.prefix.is_empty()) {
                    Some(include) => files
                        .base
                        .child(&include.text().replace(PathPattern::ANYTHING, "**"))
                        .fmt(f),
                    None => files.base.fmt(f),
                }
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Look {
    pub(crate) within: Holder,
    /// Several looks may open one holder, when they call a module in the same way.
    pub(crate) opens: Option<Holder>,
    pub(crate) via: Via,
    /// `None` only for [`Via::Own`].
    pub(crate) site: Option<Site>,
    pub(crate) target: Target,
    pub(crate) sense: Sense,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Inputs {
    pub(crate) looks: Vec<Look>,
    /// How many holders there are besides the root.
    pub(crate) opened: u32,
}

impl Inputs {
    /// For each holder, the looks that open it.
    pub(crate) fn openers(&self) -> Vec<Vec<&Look>> {
        let mut openers = vec![Vec::new(); self.opened as usize + 1];
        for look in &self.looks {
            if let Some(holder) = look.opens {
                openers[holder.index()].push(look);
            }
        }
        openers
    }

    /// For each holder, its distance from the root and the last look on a shortest way to it.
    pub(crate) fn shortest_ways(&self) -> Vec<(usize, Option<&Look>)> {
        let mut opening: Vec<&Look> = self
            .looks
            .iter()
            .filter(|look| look.opens.is_some())
            .collect();
        opening.sort_by_key(|look| look.within.0);
        let mut ways = vec![(0, None); self.opened as usize + 1];
        let mut queue = std::collections::VecDeque::from([Holder::ROOT]);
        while let Some(holder) = queue.pop_front() {
            let first = opening.partition_point(|look| look.within.0 < holder.0);
            for look in opening[first..]
                .iter()
                .take_while(|look| look.within == holder)
            {
                if let Some(next) = look
                    .opens
                    .filter(|next| *next != Holder::ROOT && ways[next.index()].1.is_none())
                {
                    ways[next.index()] = (ways[holder.index()].0 + 1, Some(*look));
                    queue.push_back(next);
                }
            }
        }
        ways
    }
}
