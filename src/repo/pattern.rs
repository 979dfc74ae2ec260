//! Patterns for the paths that a configuration may read.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use super::glob::SPECIAL;

/// A glob, as Terraform's `fileset` has them, in which [`PathPattern::ANYTHING`] may stand too.
pub(crate) struct PathPattern {
    text: String,
    /// Most patterns never meet a changed file, so none is compiled before it does.
    regex: OnceLock<Option<Regex>>,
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
            regex: OnceLock::new(),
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

    /// A pattern that is malformed or too large to compile matches everything, so that it hides no change.
    pub(crate) fn matches(&self, relative: &str) -> bool {
        if !self.may_match(relative) {
            return false;
        }
        let regex = self.regex.get_or_init(|| {
            RegexBuilder::new(&translate(&self.text))
                .dot_matches_new_line(true)
                .build()
                .ok()
        });
        match regex {
            Some(regex) => regex.is_match(relative.as_bytes()),
            None => true,
        }
    }

    /// Compares the literal parts, which rules out most paths without compiling anything.
    fn may_match(&self, relative: &str) -> bool {
        let start = self.text.split(is_wildcard).next().unwrap_or_default();
        // From a choice or a class on, a run of plain characters need not be in a match.
        let certain = self.text.split(['{', '[', '\\']).next().unwrap_or_default();
        let mut runs = certain.split(is_wildcard).map(|run| run.trim_matches('/'));
        relative.starts_with(start.trim_end_matches('/'))
            && relative.ends_with(self.ending())
            && runs.all(|run| relative.contains(run))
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

/// Matches no directory, or any number of them.
const ANY_DIRECTORIES: &str = "(?:.*/)?";

/// globset has no wildcard that crosses `/` inside a name, so patterns become regular expressions here.
fn translate(glob: &str) -> String {
    let mut regex = String::from("^");
    let mut rest = glob;
    let mut braces = 0_usize;
    let mut at_name_start = true;
    while let Some(c) = rest.chars().next() {
        // How many bytes of `rest` this step translates.
        let mut taken = c.len_utf8();
        match c {
            '*' if at_name_start && rest.starts_with("**/") => {
                regex.push_str(ANY_DIRECTORIES);
                taken = "**/".len();
            }
            // An unknown directory may be `.` or empty, and so not be there at all.
            PathPattern::ANYTHING if at_name_start && rest[taken..].starts_with('/') => {
                regex.push_str(ANY_DIRECTORIES);
                taken += "/".len();
            }
            '*' if at_name_start && is_final_double_star(rest) => {
                regex.push_str(".*");
                taken = "**".len();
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
                regex.push_str(&translate_class(class));
                taken = class.len() + "[]".len();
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

/// Whether `rest` starts with a `**` that ends the glob, or one of its alternatives.
fn is_final_double_star(rest: &str) -> bool {
    rest.strip_prefix("**")
        .is_some_and(|after| after.is_empty() || after.starts_with([',', '}']))
}

/// `class` is what stands between `[` and `]`.
fn translate_class(class: &str) -> String {
    let members = class.trim_start_matches(['!', '^']).replace('\\', "");
    // A `-` keeps its meaning of a range.
    let members = regex::escape(&members).replace("\\-", "-");
    if class.starts_with(['!', '^']) {
        format!("[^/{members}]")
    } else {
        format!("[{members}]")
    }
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
