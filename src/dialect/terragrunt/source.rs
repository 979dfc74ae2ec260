//! Where the `source` of a `terraform`, `unit` or `stack` block points. Unlike Terraform's, a local one needs no `./`.

use super::config::{Config, Part};
use crate::eval::syntax::Expr;
use crate::eval::{CHECKOUT, HOLE, Value, may_be};
use crate::graph::Via;
use crate::load::sources::{Callees, Expected, FoundBy, GitUrl, Source};
use crate::load::{SourceBlock, Use};
use crate::repo::RepoPath;

pub(super) struct SourceArgument<'a> {
    pub(super) config: &'a Config<'a>,
    pub(super) part: Part<'a>,
    /// The directory that holds the configuration's own files.
    pub(super) own_dir: &'a RepoPath,
    pub(super) via: Via,
    pub(super) expected: Expected,
}

impl SourceArgument<'_> {
    /// `start` is where a relative path starts.
    pub(super) fn follow(&self, start: &RepoPath) -> Callees {
        let (config, part) = (self.config, self.part);
        let view = config.view;
        let attribute = part.attribute("source");
        let origin = part.origin(self.via, attribute.map_or(0, |attribute| attribute.line));
        let value = config.argument(part, "source");
        // With this, Terragrunt resolves the path where the file is written, and not where a stack copies it to.
        let written_dir = part.file.real.dir();
        let with_cas = config.argument(part, "update_source_with_cas");
        let start = if with_cas.is_known() && with_cas != Value::Null && may_be(&with_cas, true) {
            &written_dir
        } else {
            start
        };
        let source = Source {
            view,
            origin: &origin,
            start,
            written: attribute.map_or(&Expr::Literal(Value::Null), |attribute| &attribute.value),
            expected: self.expected,
        };
        let callees = source.follow_with(&value, |text| {
            local_path(text, |name| view.exists(&origin, &start.child(name)))
        });
        self.note_uses(&value, &callees);
        callees
    }

    fn note_uses(&self, value: &Value, callees: &Callees) {
        let view = self.config.view;
        let (by_path, by_url) = match self.via {
            Via::Source => (Use::Source, Use::PinnedSource),
            _ => (Use::Template, Use::PinnedTemplate),
        };
        let usage = &mut view.record().usage;
        for callee in &callees.modules {
            let dir = callee.opened.module.dir.clone();
            match callee.found_by {
                FoundBy::Path => usage.uses.push((dir, by_path)),
                // A guess must not keep a real root from being one.
                FoundBy::Pattern => usage.uses.push((dir, Use::Called)),
                FoundBy::Url => {}
            }
        }
        // A URL may name a directory of this repository at any commit.
        for text in value.alternatives().iter().filter_map(Value::to_text) {
            if let Some(url) = GitUrl::parse(&text)
                && url.may_name_this_repository(view)
            {
                usage.uses.push((url.subdir, by_url));
            }
        }
        let caller = if self.part.file.real.dir() == *self.own_dir {
            self.own_dir
        } else {
            view.root
        };
        if let Some(block) = self.part.block() {
            usage.sources.extend(SourceBlock::new(
                self.via,
                caller,
                block,
                &self.part.site(0),
            ));
        }
    }
}

/// The path in `source`, if it is local. `is_there` tells a directory with a dot in its name from a host.
fn local_path(source: &str, is_there: impl Fn(&str) -> bool) -> Option<&str> {
    let source = source.strip_prefix("file::").unwrap_or(source);
    let source = source.strip_prefix("file://").unwrap_or(source);
    let address = source.split('?').next().unwrap_or_default();
    let first = address.split(['/', '\\']).next().unwrap_or_default();
    let is_explicit = matches!(first, "." | "..")
        || address.starts_with(CHECKOUT)
        || (first.starts_with(HOLE) && first.ends_with(".."));
    if is_explicit {
        return Some(address);
    }
    let has_query = address.len() < source.len();
    let is_remote = has_query
        || first.contains([':', '@'])
        || (first.contains('.') && !first.starts_with('.') && !is_there(first));
    (!is_remote).then_some(address)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paths_are_local() {
        for (source, expected) in [
            ("modules//vpc", Some("modules//vpc")),
            ("../modules//vpc?ref=v1", Some("../modules//vpc")),
            ("git::https://example.com/x.git//modules/vpc?ref=v1", None),
            ("git::../..//modules/vpc?ref=\0", None),
            ("git@example.com:us/x.git", None),
            ("example.com/us/x//vpc", None),
            ("tfr:///us/vpc/aws//modules/x?version=1", None),
            ("\0//vpc?ref=v1", None),
        ] {
            assert_eq!(local_path(source, |_| false), expected, "{source}");
        }
    }
}
