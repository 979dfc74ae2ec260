//! Where a `source` points. Unlike Terraform's, a local one needs no `./`.

use crate::eval::syntax::Expr;
use crate::eval::{CHECKOUT, HOLE, Value};
use crate::load::locate::{Located, locate};
use crate::load::record::Use;
use crate::load::terraform::resolve_modules;
use crate::load::view::{Origin, View};
use crate::repo::RepoPath;

#[derive(Debug, PartialEq)]
enum Source<'a> {
    Local(&'a str),
    /// With the `//subdir` of a URL, which may name a directory of this repository at another commit.
    Remote(Option<&'a str>),
}

#[derive(Default)]
pub(super) struct Sources {
    pub(super) dirs: Vec<RepoPath>,
    /// It may also be a module that we cannot see.
    pub(super) is_opaque: bool,
}

/// What a source is used as, when it is local and when it is a git URL.
pub(super) type Uses = (Use, Use);

pub(super) fn resolve(
    view: &View<'_>,
    origin: &Origin,
    start: &RepoPath,
    value: &Value,
    written: &Expr,
    uses: Uses,
) -> Sources {
    let mut sources = Sources::default();
    view.record().usage.sources.push(origin.site.clone());
    for text in value
        .alternatives()
        .iter()
        .filter_map(Value::to_text)
        .filter(|text| !text.is_empty())
    {
        match classify(&text, |name| {
            view.store.snapshot.node(&start.child(name)).is_some()
        }) {
            Source::Local(path) => {
                let located = locate(start, path, "");
                let dirs = resolve_modules(view, origin, &located, written);
                // A guess must not keep a real root from being one.
                let used_as = if matches!(located, Located::Exact(_)) {
                    uses.0
                } else {
                    Use::Called
                };
                view.record()
                    .usage
                    .uses
                    .extend(dirs.iter().map(|dir| (dir.clone(), used_as)));
                sources.is_opaque |= dirs.is_empty() || dirs.iter().any(|dir| view.is_hidden(dir));
                sources.dirs.extend(dirs);
            }
            Source::Remote(subdir) => {
                sources.is_opaque = true;
                let named = subdir
                    .and_then(RepoPath::parse)
                    .filter(|dir| !dir.is_top() && view.store.snapshot.node(dir).is_some());
                view.record()
                    .usage
                    .uses
                    .extend(named.map(|dir| (dir, uses.1)));
            }
        }
    }
    sources
}

fn classify(source: &str, is_there: impl Fn(&str) -> bool) -> Source<'_> {
    let source = source.strip_prefix("file::").unwrap_or(source);
    let source = source.strip_prefix("file://").unwrap_or(source);
    let (address, has_query) = source
        .split_once('?')
        .map_or((source, false), |(address, _)| (address, true));
    let first = address.split(['/', '\\']).next().unwrap_or_default();
    let is_plain_path = matches!(first, "." | "..") || address.starts_with(CHECKOUT);
    let is_host = || first.contains('.') && !first.starts_with('.') && !is_there(first);
    if is_plain_path
        || !(has_query || first.contains([':', '@']) || is_host())
        || (first.starts_with(HOLE) && first.ends_with(".."))
    {
        return Source::Local(address);
    }
    let after_scheme = address.split_once("://").map_or(address, |(_, rest)| rest);
    Source::Remote(
        after_scheme
            .split_once("//")
            .map(|(_, subdir)| subdir)
            .filter(|_| !address.starts_with("tfr:")),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paths_are_local() {
        for (source, expected) in [
            ("modules//vpc", Source::Local("modules//vpc")),
            ("../modules//vpc?ref=v1", Source::Local("../modules//vpc")),
            (
                "git::https://example.com/x.git//modules/vpc?ref=v1",
                Source::Remote(Some("modules/vpc")),
            ),
            (
                "git::../..//modules/vpc?ref=\0",
                Source::Remote(Some("modules/vpc")),
            ),
            ("git@example.com:us/x.git", Source::Remote(None)),
            ("example.com/us/x//vpc", Source::Remote(Some("vpc"))),
            (
                "tfr:///us/vpc/aws//modules/x?version=1",
                Source::Remote(None),
            ),
            ("\0//vpc?ref=v1", Source::Remote(Some("vpc"))),
        ] {
            assert_eq!(classify(source, |_| false), expected, "{source}");
        }
    }
}
