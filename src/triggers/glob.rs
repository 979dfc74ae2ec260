//! The globs that every system has in common: `*` and `?` within a name, and `**` for any run of directories.

use crate::repo::{PathPattern, RepoPath};

/// A pattern that stands for more globs than this is widened to everything beneath its directory.
const MOST_EXPANSIONS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Glob {
    /// The names in front of the first wildcard.
    pub(crate) base: RepoPath,
    /// Never ends in [`Segment::Directories`].
    pub(super) rest: Vec<Segment>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Segment {
    Directories,
    Name(Vec<Token>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Token {
    Run,
    One,
    Char(char),
    /// A run that may cross `/`. None is left once a pattern is read.
    Unknown,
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
            rest: vec![Segment::Directories, Segment::Name(vec![Token::Run])],
        }
    }

    /// Globs that match at least what `pattern`, a [`PathPattern`]'s text, matches beneath `base`.
    pub(crate) fn covering(base: &RepoPath, pattern: &str) -> Vec<Self> {
        let expand = || {
            let mut globs = Vec::new();
            for text in without_braces(pattern)? {
                let mut ways = vec![Vec::new()];
                let names: Vec<Vec<Token>> = text
                    .split('/')
                    .filter(|name| !name.is_empty())
                    .map(tokens)
                    .collect();
                for (index, name) in names.iter().enumerate() {
                    let forms = segments(name, index + 1 == names.len());
                    ways = ways
                        .iter()
                        .flat_map(|way| forms.iter().map(move |form| [&way[..], form].concat()))
                        .collect();
                    (ways.len() + globs.len() <= MOST_EXPANSIONS).then_some(())?;
                }
                globs.extend(ways.into_iter().map(|way| Self::new(base.clone(), way)));
            }
            Some(globs)
        };
        expand().unwrap_or_else(|| vec![Self::beneath(base.clone())])
    }

    fn new(mut base: RepoPath, mut rest: Vec<Segment>) -> Self {
        rest.dedup_by(|a, b| *a == Segment::Directories && *b == Segment::Directories);
        let plain: Vec<String> = rest.iter().map_while(Segment::as_plain).collect();
        plain.iter().for_each(|name| base = base.child(name));
        Self {
            base,
            rest: rest.split_off(plain.len()),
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
        let names = between
            .split_terminator('/')
            .map(|name| Segment::Name(name.chars().map(Token::Char).collect()));
        let narrow: Vec<Segment> = names.chain(other.rest.iter().cloned()).collect();
        absorbs(
            &self.rest,
            &narrow,
            &Segment::Directories,
            |wide, narrow| match (wide, narrow) {
                (Segment::Name(wide), Segment::Name(narrow)) => {
                    absorbs(wide, narrow, &Token::Run, |wide, narrow| {
                        wide == narrow || matches!((wide, narrow), (Token::One, Token::Char(_)))
                    })
                }
                _ => false,
            },
        )
    }

    pub(crate) fn matches(&self, path: &RepoPath) -> bool {
        self.base.contains(path) && self.covers(&Self::exact(path.clone()))
    }

    /// Whether it may match something beneath `dir`.
    pub(super) fn may_enter(&self, dir: &RepoPath) -> bool {
        let reaches = |way: &str| {
            self.rest.contains(&Segment::Directories) || self.rest.len() > way.split('/').count()
        };
        dir.contains(&self.base) || self.base.strip_from(dir).is_some_and(reaches)
    }
}

impl Segment {
    fn as_plain(&self) -> Option<String> {
        let Self::Name(tokens) = self else {
            return None;
        };
        tokens
            .iter()
            .map(|token| {
                if let Token::Char(c) = token {
                    Some(*c)
                } else {
                    None
                }
            })
            .collect()
    }
}

/// Wildcard matching, in which `star` stands for any run of items and `fits` compares the others.
fn absorbs<T: PartialEq>(
    wide: &[T],
    narrow: &[T],
    star: &T,
    fits: impl Fn(&T, &T) -> bool,
) -> bool {
    let (mut at_wide, mut at_narrow, mut retry) = (0, 0, None);
    while let Some(item) = narrow.get(at_narrow) {
        match (wide.get(at_wide), retry) {
            (Some(next), _) if next == star => {
                (at_wide, retry) = (at_wide + 1, Some((at_wide + 1, at_narrow)))
            }
            (Some(next), _) if fits(next, item) => {
                (at_wide, at_narrow) = (at_wide + 1, at_narrow + 1)
            }
            (_, Some((after_star, taken))) => {
                (at_wide, at_narrow, retry) =
                    (after_star, taken + 1, Some((after_star, taken + 1)));
            }
            (_, None) => return false,
        }
    }
    wide.iter().skip(at_wide).all(|item| item == star)
}

/// Each text that the pattern's `{a,b}` groups spell out. `None` when there are too many, or they do not pair up.
fn without_braces(pattern: &str) -> Option<Vec<String>> {
    // For each open group: the texts in front of it, and its finished alternatives.
    let mut open: Vec<(Vec<String>, Vec<String>)> = Vec::new();
    let (mut texts, mut chars) = (vec![String::new()], pattern.chars());
    while let Some(c) = chars.next() {
        match (c, open.last_mut()) {
            ('{', _) => open.push((
                std::mem::replace(&mut texts, vec![String::new()]),
                Vec::new(),
            )),
            (',', Some((_, finished))) => {
                finished.extend(std::mem::replace(&mut texts, vec![String::new()]))
            }
            ('}', Some(_)) => {
                let (fronts, mut ends) = open.pop()?;
                ends.append(&mut texts);
                (fronts.len() * ends.len() <= MOST_EXPANSIONS).then_some(())?;
                texts = fronts
                    .iter()
                    .flat_map(|front| ends.iter().map(move |end| format!("{front}{end}")))
                    .collect();
            }
            // Not every system has classes, and any one character takes in the class.
            ('[', _) if let Some((_, after)) = chars.as_str().split_once(']') => {
                chars = after.chars();
                texts.iter_mut().for_each(|text| text.push('?'));
            }
            _ => {
                let escaped = if c == '\\' { chars.next() } else { None };
                texts
                    .iter_mut()
                    .for_each(|text| text.extend([c].into_iter().chain(escaped)));
            }
        }
    }
    open.is_empty().then_some(texts)
}

fn tokens(name: &str) -> Vec<Token> {
    let mut chars = name.chars();
    let next = || {
        Some(match chars.next()? {
            '*' => Token::Run,
            '?' => Token::One,
            PathPattern::ANYTHING => Token::Unknown,
            '\\' => Token::Char(chars.next().unwrap_or('\\')),
            c => Token::Char(c),
        })
    };
    std::iter::from_fn(next).collect()
}

/// The runs of segments that together cover one name of a pattern.
fn segments(name: &[Token], is_last: bool) -> Vec<Vec<Segment>> {
    let joined = |parts: &[&[Token]]| {
        let mut tokens = parts.concat();
        tokens.dedup_by(|a, b| *a == Token::Run && *b == Token::Run);
        Segment::Name(tokens)
    };
    let run = &[Token::Run][..];
    if matches!(name, [Token::Run, Token::Run] | [Token::Unknown]) {
        return vec![
            [Segment::Directories]
                .into_iter()
                .chain(is_last.then(|| joined(&[run])))
                .collect(),
        ];
    }
    let mut known = name.split(|token| *token == Token::Unknown);
    match (known.next().unwrap_or_default(), known.next_back()) {
        (whole, None) => vec![vec![joined(&[whole])]],
        ([], Some(end)) => vec![vec![Segment::Directories, joined(&[run, end])]],
        (start, Some(end)) => vec![
            vec![joined(&[start, run, end])],
            vec![
                joined(&[start, run]),
                Segment::Directories,
                joined(&[run, end]),
            ],
        ],
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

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
