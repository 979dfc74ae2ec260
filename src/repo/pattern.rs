//! Patterns for the paths that a configuration may read.

use std::sync::OnceLock;

use super::glob::SPECIAL;
use super::wildcards::{self, Piece};

/// A glob, as Terraform's `fileset` has them, in which [`PathPattern::ANYTHING`] may stand too.
pub(crate) struct PathPattern {
    text: String,
    /// Most patterns never meet a changed file, so none is read before it does.
    pieces: OnceLock<Option<Vec<Piece>>>,
}

impl std::fmt::Debug for PathPattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.text.fmt(f)
    }
}

impl PathPattern {
    /// Matches any run of characters, `/` included.
    pub(crate) const ANYTHING: char = '\0';

    pub(crate) fn glob(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            pieces: OnceLock::new(),
        }
    }

    /// Makes `text` match only itself, apart from any [`Self::ANYTHING`].
    pub(crate) fn escape(text: &str) -> String {
        let mut escaped = String::with_capacity(text.len());
        for c in text.chars() {
            if SPECIAL.contains(&c) {
                escaped.push('\\');
            }
            escaped.push(c);
        }
        escaped
    }

    /// Whether `name` holds no wildcard.
    pub(crate) fn is_plain(name: &str) -> bool {
        !name.contains(is_wildcard)
    }

    /// How many directories down a match can lie.
    pub(crate) fn depth(&self) -> usize {
        let is_unbounded = self.text.contains("**") || self.text.contains(Self::ANYTHING);
        if is_unbounded {
            usize::MAX
        } else {
            self.text.matches('/').count()
        }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// A pattern that is malformed matches all that has its ending, so that it hides no change.
    pub(crate) fn matches(&self, relative: &str) -> bool {
        if !relative.ends_with(self.ending()) {
            return false;
        }
        let pieces = self.pieces.get_or_init(|| wildcards::parse(&self.text));
        pieces
            .as_ref()
            .is_none_or(|pieces| wildcards::matches(pieces, relative))
    }

    /// The text in which every match ends.
    pub(crate) fn ending(&self) -> &str {
        let end = self.text.rsplit(is_wildcard).next().unwrap_or_default();
        end.trim_start_matches('/')
    }
}

impl PartialEq for PathPattern {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for PathPattern {}

impl std::hash::Hash for PathPattern {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

fn is_wildcard(c: char) -> bool {
    SPECIAL.contains(&c) || c == PathPattern::ANYTHING
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_fileset_does() {
        for (glob, matched, unmatched) in [
            ("*.yaml", "a.yaml", "d/a.yaml"),
            ("**/*.{yml,yaml}", "a.yml", "a.json"),
            ("a/**", "a/b/c", "ab/c"),
            ("a/**/b", "a/b", "a/xb"),
            ("[!a-c]?.txt", "dé.txt", "ab.txt"),
            ("\\[x\\].txt", "[x].txt", "x.txt"),
            ("size-\0.json", "size-eu/large.json", "eu/size-large.json"),
            ("\0/main.py", "main.py", "domain.py"),
            ("app{,/**}", "app/a/b", "app2"),
            ("{a,b/{c,d*}}/e", "b/dx/e", "b/d/x/e"),
            ("*a*a*b", "xaxab", "a/ab"),
            ("[a-]é,}", "-é,}", "bé,}"),
            ("{*.json", "a/b.json", "b.yaml"),
            ("[z-a].json", "a/b.json", "b.yaml"),
        ] {
            let pattern = PathPattern::glob(glob);
            assert!(pattern.matches(matched), "{glob:?} should match {matched}");
            assert!(
                !pattern.matches(unmatched),
                "{glob:?} should not match {unmatched}"
            );
        }
    }
}
