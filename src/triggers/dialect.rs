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

    /// Atlantis joins the project's directory and the pattern as text, so the way leaves behind any awkward name in it.
    pub(crate) fn for_atlantis(&self, project: &RepoPath) -> String {
        let pairs = project.components().zip(self.base.components());
        let shared = pairs
            .take_while(|(ours, theirs)| ours == theirs && !ours.contains(is_awkward))
            .count();
        let up = project.components().skip(shared).map(|_| "..".to_owned());
        let names: Vec<String> = up
            .chain(
                shortened(self.names(without_awkward))
                    .into_iter()
                    .skip(shared),
            )
            .collect();
        // It trims white space from both ends.
        let mut text = names.join("/");
        if text.starts_with(char::is_whitespace) {
            text.replace_range(..text.chars().next().map_or(0, char::len_utf8), "?");
        }
        if text.ends_with(char::is_whitespace) {
            text.pop();
            text.push('?');
        }
        if text.is_empty() {
            ".".to_owned()
        } else {
            text
        }
    }

    fn names(&self, literal: fn(&str) -> String) -> Vec<String> {
        let spell = |token: &Token| match token {
            Token::Run | Token::Unknown => "*".to_owned(),
            Token::One => "?".to_owned(),
            Token::Char(c) => literal(c.encode_utf8(&mut [0; 4])),
        };
        let rest = self.rest.iter().map(|segment| match segment {
            Segment::Directories => "**".to_owned(),
            Segment::Name(tokens) => tokens.iter().map(spell).collect(),
        });
        self.base.components().map(literal).chain(rest).collect()
    }
}

/// `dir/**/*` as `dir/**`.
fn shortened(mut names: Vec<String>) -> Vec<String> {
    if matches!(names.as_slice(), [.., directories, name] if directories == "**" && name == "*") {
        names.pop();
    }
    names
}
