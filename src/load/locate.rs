//! From the text of a path, perhaps with holes, to a place in the repository.

use std::sync::Arc;

use crate::eval::{CHECKOUT, HOLE, Value};
use crate::repo::{PathPattern, RepoPath};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Located {
    Exact(RepoPath),
    /// The files beneath the directory that match.
    Pattern(RepoPath, Arc<PathPattern>),
    Outside,
    /// No part of it is known. It is taken to lie in the root or outside the repository.
    Unknown,
}

/// The value that the real tools would have for `path` as an absolute path.
pub(super) fn absolute(path: &RepoPath) -> Value {
    Value::text(
        [
            CHECKOUT,
            if path.is_top() { "" } else { "/" },
            path.as_str(),
        ]
        .concat(),
    )
}

/// Where each alternative of `value` leads from the directory `start`.
pub(super) fn locate_each(start: &RepoPath, value: &Value) -> Vec<Located> {
    value
        .alternatives()
        .iter()
        .filter_map(Value::to_text)
        .map(|text| locate(start, &text, ""))
        .collect()
}

/// Cleans `path` as text, as the tools do. `glob`, when not empty, is a pattern that follows it.
pub(super) fn locate(start: &RepoPath, path: &str, glob: &str) -> Located {
    let path = if path.contains('\\') {
        path.replace('\\', "/").into()
    } else {
        std::borrow::Cow::Borrowed(path)
    };
    let (start, path) = match path.strip_prefix(CHECKOUT) {
        Some(rest) => (&RepoPath::top(), rest),
        None if path.starts_with(['/', '~']) || path.get(1..3) == Some(":/") => {
            return Located::Outside;
        }
        None => (start, &*path),
    };
    if glob.is_empty() && memchr::memchr2(0, 1, path.as_bytes()).is_none() {
        return start.join(path).map_or(Located::Outside, Located::Exact);
    }
    let path = path.replace('\u{1}', &HOLE.to_string());
    if path.starts_with(HOLE)
        && path
            .chars()
            .chain(glob.chars())
            .all(|c| matches!(c, HOLE | '/' | '.' | '*'))
    {
        return Located::Unknown;
    }
    // An unknown directory at the front may be any in the repository.
    let is_anywhere = path.split('/').next().is_some_and(|first| {
        first.starts_with(HOLE) && (first.len() < path.len() || !glob.is_empty())
    });
    let mut base = if is_anywhere {
        RepoPath::top()
    } else {
        start.clone()
    };
    let (mut pattern, mut is_hole_used_up) = (Vec::<String>::new(), false);
    for (name, is_glob) in path
        .split('/')
        .map(|name| (name, false))
        .chain(glob.split('/').map(|name| (name, true)))
    {
        let is_wild = name.contains(HOLE) || (is_glob && !PathPattern::is_plain(name));
        match name {
            "" | "." => {}
            _ if pattern.is_empty() && !is_wild => match base.join(name) {
                Some(next) => base = next,
                None => return Located::Outside,
            },
            ".." if pattern.pop_if(|last| !last.contains(HOLE)).is_some() => {}
            // A hole is one directory or more. It stays, and once it may be used up it takes in the one above.
            ".." => {
                pattern.pop();
                if std::mem::replace(&mut is_hole_used_up, true) && pattern.pop().is_none() {
                    base = base.dir();
                }
                pattern.push(HOLE.to_string());
            }
            _ => {
                is_hole_used_up &= !name.contains(HOLE);
                pattern.push(if is_glob {
                    name.to_owned()
                } else {
                    PathPattern::escape(name)
                });
            }
        }
    }
    if pattern.is_empty() {
        Located::Exact(base)
    } else {
        Located::Pattern(base, Arc::new(PathPattern::glob(pattern.join("/"))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(path: &str, glob: &str) -> String {
        match locate(&RepoPath::parse("live/app").unwrap(), path, glob) {
            Located::Exact(path) => path.to_string(),
            Located::Pattern(base, pattern) => {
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
        assert_eq!(shown(".", "../data/*.yaml"), "live/data *.yaml");
    }
}
