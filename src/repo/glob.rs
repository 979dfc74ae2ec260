//! Patterns over repository paths: those that users give, and those that evaluation arrives at.

use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use regex::bytes::{Regex, RegexBuilder};

use super::RepoPath;

const SPECIAL: [char; 7] = ['*', '?', '[', ']', '{', '}', '\\'];

/// Globs from the top of the repository, in which `*` stops at `/` and `**` does not.
#[derive(Clone, Debug, Default)]
pub(crate) struct Globs {
    texts: Vec<String>,
    set: GlobSet,
}

impl Globs {
    pub(crate) fn new<S: AsRef<str>>(globs: impl IntoIterator<Item = S>) -> Result<Self> {
        let (mut texts, mut set) = (Vec::new(), GlobSetBuilder::new());
        for glob in globs {
            let given = glob.as_ref();
            let text = given.trim_start_matches("./").trim_matches('/');
            let text = if text == "." { "" } else { text };
            let built = GlobBuilder::new(text)
                .literal_separator(true)
                .backslash_escape(true)
                .build();
            set.add(
                built
                    .map_err(|error| anyhow!("{given:?} is not a valid glob: {}", error.kind()))?,
            );
            texts.push(text.to_owned());
        }
        Ok(Self {
            texts,
            set: set.build()?,
        })
    }

    pub(crate) fn texts(&self) -> &[String] {
        &self.texts
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    pub(crate) fn matches(&self, path: &RepoPath) -> bool {
        !self.is_empty() && self.set.is_match(path.as_str())
    }

    /// The globs that hold no wildcard.
    pub(crate) fn plain_paths(&self) -> impl Iterator<Item = RepoPath> {
        self.texts
            .iter()
            .filter(|text| !text.contains(SPECIAL))
            .filter_map(|text| RepoPath::parse(text))
    }

    /// Whether a glob matches the file, or a plain path names a directory above it.
    pub(crate) fn covers(&self, file: &RepoPath) -> bool {
        self.matches(file) || self.plain_paths().any(|dir| dir.contains(file))
    }

    /// Whether a glob names the directory `dir`. `live/**` names `live` too, and only `.` and `**` name the top.
    pub(crate) fn names_dir(&self, dir: &RepoPath) -> bool {
        match dir.is_top() {
            true => self.names_top(),
            false => {
                self.matches(dir)
                    || self
                        .texts
                        .iter()
                        .any(|text| text.strip_suffix("/**") == Some(dir.as_str()))
            }
        }
    }

    fn names_top(&self) -> bool {
        self.texts
            .iter()
            .any(|text| matches!(text.as_str(), "" | "**"))
    }
}

/// A glob, as Terraform's `fileset` has them, in which [`PathPattern::ANYTHING`] may stand too.
#[derive(Debug)]
pub(crate) struct PathPattern {
    text: String,
    /// Most patterns never meet a changed file, so none is compiled before it does.
    regex: OnceLock<Option<Regex>>,
}

impl PathPattern {
    /// Matches any run of characters, `/` included.
    pub(crate) const ANYTHING: char = '\0';

    pub(crate) fn glob(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            regex: OnceLock::new(),
        }
    }

    /// Makes `text` match only itself, apart from any [`Self::ANYTHING`].
    pub(crate) fn escape(text: &str) -> String {
        text.chars()
            .flat_map(|c| SPECIAL.contains(&c).then_some('\\').into_iter().chain([c]))
            .collect()
    }

    /// Whether `name` holds no wildcard.
    pub(crate) fn is_plain(name: &str) -> bool {
        !name.contains(SPECIAL) && !name.contains(Self::ANYTHING)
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

    /// A pattern that is malformed or too large to compile matches everything, so that it hides no change.
    pub(crate) fn matches(&self, relative: &str) -> bool {
        let compile = || {
            RegexBuilder::new(&translate(&self.text))
                .dot_matches_new_line(true)
                .build()
                .ok()
        };
        self.may_match(relative)
            && self
                .regex
                .get_or_init(compile)
                .as_ref()
                .is_none_or(|regex| regex.is_match(relative.as_bytes()))
    }

    /// Compares the literal ends, which rules out most paths without compiling anything.
    fn may_match(&self, relative: &str) -> bool {
        let is_special = |c| SPECIAL.contains(&c) || c == Self::ANYTHING;
        let start = self.text.split(is_special).next().unwrap_or_default();
        let end = self.text.rsplit(is_special).next().unwrap_or_default();
        relative.starts_with(start.trim_end_matches('/'))
            && relative.ends_with(end.trim_start_matches('/'))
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

/// globset has no wildcard that crosses `/` inside a name, so patterns become regular expressions here.
fn translate(glob: &str) -> String {
    let (mut regex, mut rest, mut braces) = (String::from("^"), glob, 0_usize);
    let mut at_name_start = true;
    while let Some(c) = rest.chars().next() {
        let mut taken = c.len_utf8();
        match c {
            // An unknown folder may be `.` or empty, and so not be there at all.
            '*' | PathPattern::ANYTHING
                if at_name_start && (rest.starts_with("**/") || rest.starts_with("\0/")) =>
            {
                regex.push_str("(?:.*/)?");
                taken = rest.find('/').unwrap_or(0) + 1;
            }
            '*' if at_name_start
                && rest
                    .strip_prefix("**")
                    .is_some_and(|after| after.is_empty() || after.starts_with([',', '}'])) =>
            {
                regex.push_str(".*");
                taken = 2;
            }
            PathPattern::ANYTHING => regex.push_str(".*"),
            '*' => regex.push_str("[^/]*"),
            '?' => regex.push_str("[^/]"),
            '{' => {
                braces += 1;
                regex.push_str("(?:");
            }
            ',' if braces > 0 => regex.push('|'),
            '}' if braces > 0 => {
                braces -= 1;
                regex.push(')');
            }
            '[' if let Some((class, _)) = rest[1..].split_once(']') => {
                let members = class.trim_start_matches(['!', '^']);
                regex.push_str(if members.len() < class.len() {
                    "[^/"
                } else {
                    "["
                });
                regex.push_str(&regex::escape(&members.replace('\\', "")).replace("\\-", "-"));
                regex.push(']');
                taken = class.len() + 2;
            }
            '\\' if let Some(escaped) = rest[1..].chars().next() => {
                regex.push_str(&regex::escape(escaped.encode_utf8(&mut [0; 4])));
                taken += escaped.len_utf8();
            }
            _ => regex.push_str(&regex::escape(&rest[..taken])),
        }
        at_name_start =
            rest[..taken].ends_with('/') || (at_name_start && c == '{') || (braces > 0 && c == ',');
        rest = &rest[taken..];
    }
    regex + "$"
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
