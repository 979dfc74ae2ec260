//! The one type for a place in the repository.

use crate::intern;
use std::borrow::Borrow;
use std::fmt;
use std::iter::Chain;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// A clean, forward-slashed path from the top of the repository. It never leaves the repository.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RepoPath(Arc<str>);

impl RepoPath {
    pub(crate) fn top() -> Self {
        Self::of("")
    }

    fn of(clean: &str) -> Self {
        Self(intern::shared(clean))
    }

    /// Cleans `text` as text, without following links. `None` when it climbs above the top.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        Self::top().join(text)
    }

    /// The place of `path` under the host directory `top`. Both must be absolute and free of links.
    pub(crate) fn from_host(top: &Path, path: &Path) -> Option<Self> {
        let mut result = Self::top();
        for part in path.strip_prefix(top).ok()?.components() {
            let Component::Normal(name) = part else {
                return None;
            };
            result = result.child(&name.to_string_lossy());
        }
        Some(result)
    }

    pub(crate) fn to_host(&self, top: &Path) -> PathBuf {
        let mut path = top.to_owned();
        path.extend(self.components());
        path
    }

    /// The path's text, which is empty for the top. `Display` gives `.` there.
    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn is_top(&self) -> bool {
        self.0.is_empty()
    }

    /// `name` must be one plain component.
    pub(crate) fn child(&self, name: &str) -> Self {
        if self.is_top() {
            Self::of(name)
        } else {
            Self::of(&[&self.0, "/", name].concat())
        }
    }

    /// Appends a relative path and cleans it as text. `None` when it climbs above the top.
    pub(crate) fn join(&self, relative: &str) -> Option<Self> {
        let mut text = String::with_capacity(self.0.len() + relative.len() + 1);
        text.push_str(&self.0);
        for part in names_in(relative) {
            match part {
                "." => {}
                ".." if text.is_empty() => return None,
                ".." => text.truncate(last_slash(&text).unwrap_or(0)),
                name => {
                    if !text.is_empty() {
                        text.push('/');
                    }
                    text.push_str(name);
                }
            }
        }
        Some(Self::of(&text))
    }

    pub(crate) fn parent(&self) -> Option<Self> {
        if self.is_top() {
            None
        } else {
            Some(self.dir())
        }
    }

    /// The directory that holds this path; the top holds itself.
    pub(crate) fn dir(&self) -> Self {
        Self::of(&self.0[..last_slash(&self.0).unwrap_or(0)])
    }

    /// The directory that the first `count` components name.
    pub(crate) fn first_names(&self, count: usize) -> Self {
        let length: usize = self
            .components()
            .take(count)
            .map(|name| name.len() + 1)
            .sum();
        if length > self.0.len() {
            self.clone()
        } else {
            Self::of(&self.0[..length.saturating_sub(1)])
        }
    }

    /// The last component, which is empty for the top.
    pub(crate) fn name(&self) -> &str {
        &self.0[last_slash(&self.0).map_or(0, |at| at + 1)..]
    }

    pub(crate) fn components(&self) -> impl DoubleEndedIterator<Item = &str> {
        names_in(&self.0)
    }

    /// This path, then each directory above it, up to the top.
    pub(crate) fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), Self::parent)
    }

    /// The rest of `other` when it is this path or lies beneath it.
    pub(crate) fn strip_from<'a>(&self, other: &'a Self) -> Option<&'a str> {
        match other.0.strip_prefix(&*self.0)? {
            rest if rest.is_empty() || self.is_top() => Some(rest),
            rest => rest.strip_prefix('/'),
        }
    }

    /// Whether `other` is this path or lies beneath it: `app` does not contain `app2`.
    pub(crate) fn contains(&self, other: &Self) -> bool {
        self.strip_from(other).is_some()
    }

    /// The positions in `sorted` of the paths that this one contains, in order.
    pub(crate) fn positions_within<T>(
        &self,
        sorted: &[T],
        path_of: impl Fn(&T) -> &Self,
    ) -> Chain<Range<usize>, Range<usize>> {
        if self.is_top() {
            return (0..0).chain(0..sorted.len());
        }
        // `app-2` sorts between `app` and `app/dev`, and `0` is the character after the slash.
        let start_of = |suffix: &str| {
            let first = [&self.0, suffix].concat();
            sorted.partition_point(|one| *path_of(one).0 < *first)
        };
        self.positions_in(sorted, &path_of)
            .chain(start_of("/")..start_of("0"))
    }

    /// The positions in `sorted` of this very path.
    pub(crate) fn positions_in<T>(
        &self,
        sorted: &[T],
        path_of: impl Fn(&T) -> &Self,
    ) -> Range<usize> {
        sorted.partition_point(|one| path_of(one) < self)
            ..sorted.partition_point(|one| path_of(one) <= self)
    }

    /// The way from the directory `start` to this path; `.` when they are the same.
    pub(crate) fn relative_to(&self, start: &Self) -> String {
        let shared = self
            .components()
            .zip(start.components())
            .take_while(|(ours, theirs)| ours == theirs)
            .count();
        let up = start.components().skip(shared).map(|_| "..");
        let parts: Vec<&str> = up.chain(self.components().skip(shared)).collect();
        if parts.is_empty() {
            ".".to_owned()
        } else {
            parts.join("/")
        }
    }
}

// A `char` pattern starts a search that pays off only on long text. Names are short, so these two avoid it.

fn names_in(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split(['/']).filter(|name| !name.is_empty())
}

fn last_slash(path: &str) -> Option<usize> {
    path.bytes().rposition(|byte| byte == b'/')
}

impl Borrow<str> for RepoPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if self.is_top() { "." } else { &self.0 })
    }
}

impl fmt::Debug for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.to_string())
    }
}

/// A line of a file, counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Site {
    pub(crate) file: RepoPath,
    pub(crate) line: u32,
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(text: &str) -> RepoPath {
        RepoPath::parse(text).unwrap()
    }

    #[test]
    fn joining_cleans_and_stays_inside() {
        assert_eq!(path("a/b").join("./../c//d/"), Some(path("a/c/d")));
        assert_eq!(path("a").join(".."), Some(RepoPath::top()));
        assert_eq!(path("a").join("../../a"), None);
    }

    #[test]
    fn containment_respects_components() {
        assert!(path("app").contains(&path("app/x")));
        assert!(path(".").contains(&path("app")));
        assert!(!path("app").contains(&path("app2")));
    }

    #[test]
    fn relative_paths_climb_only_as_far_as_needed() {
        assert_eq!(path("a/b/c").relative_to(&path("a/d")), "../b/c");
        assert_eq!(path("a").relative_to(&path("a")), ".");
        assert_eq!(path(".").relative_to(&path("a/b")), "../..");
    }
}
