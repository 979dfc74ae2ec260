//! The globs that every system has in common: `*` and `?` within a name, and `**` for any run of directories.

use rustc_hash::FxHashMap;

use super::pattern;
use crate::repo::RepoPath;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Glob {
    /// The names in front of the first wildcard.
    pub(crate) base: RepoPath,
    /// Never ends in [`Segment::Directories`].
    pub(super) rest: Vec<Segment>,
}

/// What stands between two slashes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Segment {
    /// `**`
    Directories,
    Name(Vec<Token>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Token {
    /// `*`
    AnyText,
    /// `?`
    AnyChar,
    Char(char),
}

impl Glob {
    pub(crate) fn exact(path: RepoPath) -> Self {
        Self {
            base: path,
            rest: Vec::new(),
        }
    }

    pub(crate) fn beneath(dir: RepoPath) -> Self {
        Self {
            base: dir,
            rest: vec![Segment::Directories, Segment::Name(vec![Token::AnyText])],
        }
    }

    /// Globs that match at least what `pattern` matches beneath `base`. It is a [`crate::repo::PathPattern`]'s text.
    pub(crate) fn covering(base: &RepoPath, pattern: &str) -> Vec<Self> {
        match pattern::expand(pattern) {
            Some(expansions) => expansions
                .into_iter()
                .map(|segments| Self::new(base.clone(), segments))
                .collect(),
            None => vec![Self::beneath(base.clone())],
        }
    }

    fn new(mut base: RepoPath, mut segments: Vec<Segment>) -> Self {
        segments.dedup_by(|a, b| *a == Segment::Directories && *b == Segment::Directories);
        let plain_names: Vec<String> = segments.iter().map_while(Segment::as_plain).collect();
        for name in &plain_names {
            base = base.child(name);
        }
        Self {
            base,
            rest: segments.split_off(plain_names.len()),
        }
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.rest.is_empty()
    }

    /// Whether this matches all that `other` does.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        let Some(between) = self.base.strip_from(&other.base) else {
            return false;
        };
        let mut narrow: Vec<Segment> = between.split_terminator('/').map(Segment::plain).collect();
        narrow.extend_from_slice(&other.rest);
        covers_sequence(&self.rest, &narrow, &Segment::Directories, Segment::covers)
    }

    pub(crate) fn matches(&self, path: &RepoPath) -> bool {
        self.base.contains(path) && self.covers(&Self::exact(path.clone()))
    }

    /// Whether it may match something beneath `dir`.
    pub(super) fn may_enter(&self, dir: &RepoPath) -> bool {
        if dir.contains(&self.base) {
            return true;
        }
        let Some(between) = self.base.strip_from(dir) else {
            return false;
        };
        self.rest.contains(&Segment::Directories) || self.rest.len() > between.split('/').count()
    }

    /// Whether `other` is needless beside this. Of two spellings of the same thing, the first stays.
    fn replaces(&self, other: &Self) -> bool {
        self != other && self.covers(other) && (self < other || !other.covers(self))
    }
}

/// `globs` in order, without those that another covers.
pub(crate) fn fewest(mut globs: Vec<Glob>) -> Vec<Glob> {
    globs.sort_unstable();
    globs.dedup();
    let mut wildcards_at = FxHashMap::<&RepoPath, Vec<&Glob>>::default();
    for glob in globs.iter().filter(|glob| !glob.is_exact()) {
        wildcards_at.entry(&glob.base).or_default().push(glob);
    }
    let mut kept = Vec::new();
    for glob in &globs {
        let mut wider = glob
            .base
            .ancestors()
            .filter_map(|dir| wildcards_at.get(&dir))
            .flatten();
        if !wider.any(|wide| wide.replaces(glob)) {
            kept.push(glob.clone());
        }
    }
    kept
}

impl Segment {
    fn plain(name: &str) -> Self {
        Self::Name(name.chars().map(Token::Char).collect())
    }

    /// The name, if it has no wildcard.
    fn as_plain(&self) -> Option<String> {
        let Self::Name(tokens) = self else {
            return None;
        };
        let as_char = |token: &Token| match token {
            Token::Char(c) => Some(*c),
            Token::AnyText | Token::AnyChar => None,
        };
        tokens.iter().map(as_char).collect()
    }

    fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Name(wide), Self::Name(narrow)) => {
                covers_sequence(wide, narrow, &Token::AnyText, Token::covers)
            }
            _ => false,
        }
    }
}

impl Token {
    fn covers(&self, other: &Self) -> bool {
        self == other || matches!((self, other), (Self::AnyChar, Self::Char(_)))
    }
}

/// Wildcard matching, in which `star` stands for any run of items and `covers` compares the others.
fn covers_sequence<T: PartialEq>(
    wide: &[T],
    narrow: &[T],
    star: &T,
    covers: impl Fn(&T, &T) -> bool,
) -> bool {
    let mut at_wide = 0;
    let mut at_narrow = 0;
    // The positions just after the last star, and after all that it has taken so far.
    let mut last_star = None;
    while let Some(item) = narrow.get(at_narrow) {
        match wide.get(at_wide) {
            Some(next) if next == star => {
                at_wide += 1;
                last_star = Some((at_wide, at_narrow));
            }
            Some(next) if covers(next, item) => {
                at_wide += 1;
                at_narrow += 1;
            }
            _ => {
                // Let the last star take one more item, and try again from there.
                let Some((after_star, after_taken)) = last_star else {
                    return false;
                };
                at_wide = after_star;
                at_narrow = after_taken + 1;
                last_star = Some((at_wide, at_narrow));
            }
        }
    }
    wide.iter().skip(at_wide).all(|item| item == star)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::repo::PathPattern;

    fn glob(text: &str) -> Glob {
        Glob::covering(&RepoPath::top(), text).remove(0)
    }

    #[test]
    fn a_glob_covers_only_what_is_narrower() {
        for (wide, narrow) in [
            ("a/**", "a/b/*.tf"),
            ("a/*", "a/?.tf"),
            ("**/*.json", "a/**/x-*.json"),
            ("a/?", "a/b"),
        ] {
            assert!(
                glob(wide).covers(&glob(narrow)),
                "{wide} should cover {narrow}"
            );
            assert!(
                !glob(narrow).covers(&glob(wide)),
                "{narrow} should not cover {wide}"
            );
        }
        assert!(!glob("a/**").covers(&glob("ab/c")));
        assert!(!glob("a/**").covers(&glob("a")));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2_000, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_globs_match_whatever_the_pattern_does(
            names in prop::collection::vec(r"\*\*|(a|b|\*|\?|\x00|\[ab\]|\{a,b/a\}){1,3}", 1..3),
            paths in prop::collection::vec("[ab]{1,2}(/[ab]{1,2}){0,3}", 20),
        ) {
            let text = names.join("/");
            let (pattern, globs) = (PathPattern::glob(&text), Glob::covering(&RepoPath::top(), &text));
            for path in paths.iter().filter(|path| pattern.matches(path)) {
                let path = RepoPath::parse(path).unwrap();
                prop_assert!(globs.iter().any(|glob| glob.matches(&path)), "{:?} misses {}", globs, path);
            }
        }
    }
}
