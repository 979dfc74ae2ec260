//! How each system spells a glob.

use super::glob::{Glob, Segment, Token};
use crate::repo::{PathPattern, RepoPath};

/// Characters that mean something to at least one system. They differ on escapes, so `?` stands in for each.
fn is_awkward(c: char) -> bool {
    c.is_ascii_control() || "*?[]{}()!|^\"\\".contains(c)
}

fn without_awkward(name: &str) -> String {
    name.replace(is_awkward, "?")
}

impl Glob {
    /// As `.tfaffected.hcl` would have it.
    pub(crate) fn for_json(&self) -> String {
        shortened(self.names(PathPattern::escape)).join("/")
    }

    pub(crate) fn for_hcp(&self) -> String {
        format!("/{}", self.names(without_awkward).join("/"))
    }

    pub(crate) fn for_picomatch(&self) -> String {
        shortened(self.names(without_awkward)).join("/")
    }

    /// Atlantis joins the project's directory and the pattern as text, so the pattern climbs out of any awkward name.
    pub(crate) fn for_atlantis(&self, project: &RepoPath) -> String {
        let shared = project
            .components()
            .zip(self.base.components())
            .take_while(|(ours, theirs)| ours == theirs && !ours.contains(is_awkward))
            .count();
        let mut names = vec!["..".to_owned(); project.components().count() - shared];
        names.extend(
            shortened(self.names(without_awkward))
                .into_iter()
                .skip(shared),
        );
        if names.is_empty() {
            return ".".to_owned();
        }
        without_outer_space(names.join("/"))
    }

    /// The text of each segment, in which `literal` spells what is no wildcard.
    fn names(&self, literal: fn(&str) -> String) -> Vec<String> {
        let spell = |token: &Token| match token {
            Token::AnyText => "*".to_owned(),
            Token::AnyChar => "?".to_owned(),
            Token::Char(c) => literal(c.encode_utf8(&mut [0; 4])),
        };
        let rest = self.rest.iter().map(|segment| match segment {
            Segment::Directories => "**".to_owned(),
            Segment::Name(tokens) => tokens.iter().map(spell).collect(),
        });
        self.base.components().map(literal).chain(rest).collect()
    }
}

/// Atlantis trims white space from both ends of a pattern, so `?` stands in for it there.
fn without_outer_space(mut pattern: String) -> String {
    if let Some(rest) = pattern.strip_prefix(char::is_whitespace) {
        pattern = format!("?{rest}");
    }
    if let Some(rest) = pattern.strip_suffix(char::is_whitespace) {
        pattern = format!("{rest}?");
    }
    pattern
}

/// `dir/**/*` as `dir/**`.
fn shortened(mut names: Vec<String>) -> Vec<String> {
    if matches!(names.as_slice(), [.., directories, name] if directories == "**" && name == "*") {
        names.pop();
    }
    names
}
