//! From the text of a path, perhaps with holes, to a place in the repository.

use std::borrow::Cow;
use std::sync::Arc;

use crate::eval::{CHECKOUT, HOLE, Lost, Value};
use crate::repo::{PathPattern, RepoPath};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Location {
    Exact(RepoPath),
    /// The files beneath the directory that match.
    Pattern(RepoPath, Arc<PathPattern>),
    Outside,
    /// All of it comes from outside. It is taken to lie in the root or outside the repository.
    Unknown,
    /// We gave up on a part of it, so it may lead anywhere.
    Lost(Arc<Lost>),
}

/// The value that the real tools would have for `path` as an absolute path.
pub(crate) fn absolute(path: &RepoPath) -> Value {
    if path.is_top() {
        Value::text(CHECKOUT)
    } else {
        Value::text([CHECKOUT, "/", path.as_str()].concat())
    }
}

impl Location {
    /// Where each alternative of `value` leads from the directory `start`.
    pub(crate) fn all(start: &RepoPath, value: &Value) -> Vec<Self> {
        let alternatives = value.alternatives().iter();
        alternatives
            .filter_map(|value| Self::of(start, value))
            .collect()
    }

    /// Where one alternative leads. `None` when it is no string.
    pub(crate) fn of(start: &RepoPath, value: &Value) -> Option<Self> {
        match value {
            Value::Lost(lost) => Some(Self::Lost(lost.clone())),
            _ => Some(Self::of_text(start, &value.to_text()?)),
        }
    }

    /// The path, or the directory in front of its first wildcard; the top when neither is known.
    pub(crate) fn base(&self) -> RepoPath {
        match self {
            Self::Exact(path) | Self::Pattern(path, _) => path.clone(),
            Self::Outside | Self::Unknown | Self::Lost(_) => RepoPath::top(),
        }
    }

    /// Cleans `path` as text, as the tools do.
    pub(crate) fn of_text(start: &RepoPath, path: &str) -> Self {
        Self::of_glob(start, path, "")
    }

    /// Where a path leads that may have wildcards in any of its names.
    pub(crate) fn of_wildcards(start: &RepoPath, glob: &str) -> Self {
        let (path, pattern) = split_at_wildcard(glob, &['*', '?', '[', '{']);
        Self::of_glob(start, path, pattern)
    }

    /// `glob` is a pattern that follows `path`, in which no character is special.
    pub(crate) fn of_glob(start: &RepoPath, path: &str, glob: &str) -> Self {
        let path: Cow<'_, str> = if path.contains('\\') {
            path.replace('\\', "/").into()
        } else {
            path.into()
        };
        let is_absolute = path.starts_with(['/', '~']) || path.get(1..3) == Some(":/");
        let (start, path) = match path.strip_prefix(CHECKOUT) {
            Some(rest) => (&RepoPath::top(), rest),
            None if is_absolute => return Self::Outside,
            None => (start, &*path),
        };
        // The checkout's place in the middle of a path is a part that we do not know.
        let checkout_name = CHECKOUT.trim_start_matches('/');
        if glob.is_empty() && !path.contains(HOLE) && !path.contains(checkout_name) {
            return start.join(path).map_or(Self::Outside, Self::Exact);
        }
        Self::with_wildcards(start, &path.replace(checkout_name, &HOLE.to_string()), glob)
    }

    fn with_wildcards(start: &RepoPath, path: &str, glob: &str) -> Self {
        let starts_unknown = path.starts_with(HOLE);
        let says_nothing = |c: char| matches!(c, HOLE | '/' | '.' | '*');
        if starts_unknown && path.chars().chain(glob.chars()).all(says_nothing) {
            return Self::Unknown;
        }
        // An unknown directory at the front may be any in the repository.
        let is_anywhere = starts_unknown && (path.contains('/') || !glob.is_empty());
        let mut builder = PatternBuilder {
            base: if is_anywhere {
                RepoPath::top()
            } else {
                start.clone()
            },
            names: Vec::new(),
            has_climbed_from_hole: false,
        };
        for name in path.split('/') {
            let pattern = name.contains(HOLE).then(|| PathPattern::escape(name));
            if builder.push(name, pattern).is_none() {
                return Self::Outside;
            }
        }
        for name in glob.split('/') {
            let pattern = (!PathPattern::is_plain(name)).then(|| name.to_owned());
            if builder.push(name, pattern).is_none() {
                return Self::Outside;
            }
        }
        if builder.names.is_empty() {
            return Self::Exact(builder.base);
        }
        Self::Pattern(
            builder.base,
            Arc::new(PathPattern::glob(builder.names.join("/"))),
        )
    }
}

/// Splits `glob` in front of the first name that has a wildcard.
pub(crate) fn split_at_wildcard<'a>(glob: &'a str, wildcards: &[char]) -> (&'a str, &'a str) {
    match glob.find(wildcards) {
        Some(at) => glob.split_at(glob[..at].rfind('/').map_or(0, |slash| slash + 1)),
        None => (glob, ""),
    }
}

struct PatternBuilder {
    /// The directory in front of the first wildcard.
    base: RepoPath,
    /// The names from the first wildcard on.
    names: Vec<String>,
    has_climbed_from_hole: bool,
}

impl PatternBuilder {
    /// `pattern` is given when `name` has a wildcard. `None` when the path leaves the repository.
    fn push(&mut self, name: &str, pattern: Option<String>) -> Option<()> {
        match (name, pattern) {
            ("" | ".", _) => {}
            (_, None) if self.names.is_empty() => self.base = self.base.join(name)?,
            ("..", _) => self.climb(),
            (_, pattern) => {
                if name.contains(HOLE) {
                    self.has_climbed_from_hole = false;
                }
                self.names
                    .push(pattern.unwrap_or_else(|| PathPattern::escape(name)));
            }
        }
        Some(())
    }

    /// A hole is one directory or more, so `..` after it leaves a hole, which may now be empty.
    /// A second `..` may therefore climb out of the directory in front of the hole.
    fn climb(&mut self) {
        if !self.names.pop().is_some_and(|last| last.contains(HOLE)) {
            return;
        }
        if self.has_climbed_from_hole && self.names.pop().is_none() {
            self.base = self.base.dir();
        }
        self.has_climbed_from_hole = true;
        self.names.push(HOLE.to_string());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(path: &str, glob: &str) -> String {
        match Location::of_glob(&RepoPath::parse("live/app").unwrap(), path, glob) {
            Location::Exact(path) => path.to_string(),
            Location::Pattern(base, pattern) => {
                format!("{base} {}", pattern.text().replace(HOLE, "_"))
            }
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn paths_are_placed_by_their_known_part() {
        assert_eq!(shown("..\\x/./y", ""), "live/x/y");
        assert_eq!(shown(&format!("{CHECKOUT}/a"), ""), "a");
        assert_eq!(shown("../../../x", ""), "Outside");
        assert_eq!(shown("/etc/passwd", ""), "Outside");
        assert_eq!(shown("\0/\0", ""), "Unknown");
        assert_eq!(shown("../[a]/\0.json", ""), "live/[a] _.json");
        assert_eq!(shown("\0/policy.json", ""), ". _/policy.json");
        assert_eq!(shown("../\0/../x", ""), "live _/x");
        assert_eq!(shown("../\0/../../x", ""), ". _/x");
        assert_eq!(shown(".", "../data/*.yaml"), "live/data *.yaml");
    }
}
