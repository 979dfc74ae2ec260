//! The files that manifests name with `!include` and `!include.raw`.
//!
//! A manifest may be a Go template, which is no YAML until it is rendered. So the tags are found in its text.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use crate::eval::{HOLE, Value};
use crate::graph::{Aspect, ScopeId, Via};
use crate::load::location::Location;
use crate::load::view::{File, Origin, View};
use crate::repo::{RepoPath, Site};

/// The endings of the files in which Atmos follows a tag.
pub(super) const MANIFEST_ENDINGS: [&str; 3] = [".yaml", ".yml", ".tmpl"];

/// Records what `manifests` include, and what those files include in their turn.
///
/// Atmos looks for a file beside the manifest, and then in each of `starts`.
pub(super) fn record(view: &View<'_>, manifests: Vec<File>, starts: [&RepoPath; 2]) {
    let mut seen = FxHashSet::default();
    let mut pending = manifests;
    while let Some(manifest) = pending.pop() {
        if !seen.insert(manifest.path.clone()) {
            continue;
        }
        let site = |line| Site {
            file: manifest.real.clone(),
            line,
        };
        let text = view.text(&manifest);
        if let Value::Lost(lost) = &text {
            view.widen(&lost.loss, &site(1));
        }
        for (line, path) in included_paths(text.as_exact().unwrap_or_default()) {
            let origin = Origin::new(ScopeId::ROOT, Via::Manifest, site(line));
            let origin = origin.guessed().optional();
            for start in [&manifest.path.dir()].into_iter().chain(starts) {
                let location = Location::of_text(start, &path);
                let files = view.find(&origin, &location, Aspect::Content, None);
                pending.extend(files.into_iter().filter(may_hold_tags));
            }
        }
    }
}

fn may_hold_tags(file: &File) -> bool {
    let name = file.path.name();
    MANIFEST_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Each local path with the line of its tag. What a template fills in is a hole.
fn included_paths(manifest: &str) -> Vec<(u32, String)> {
    static ACTION: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\{\{.*?\}\}").ok());
    // YAML may quote or fold the arguments, and Atmos takes a path in double quotes whole. A query may follow it.
    static TAG: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"!include(?:\.raw)?\s+(?:[>|][+-]?\s+)?'?(?:"([^"\n]+)"|([^\s'",\]}]+))"#).ok()
    });
    let (Some(action), Some(tag)) = (&*ACTION, &*TAG) else {
        return Vec::new();
    };

    let text = action.replace_all(manifest, HOLE.to_string());
    let mut paths = Vec::new();
    let (mut line, mut counted) = (1, 0);
    for found in tag.captures_iter(&text) {
        let start = found.get_match().start();
        line += text[counted..start].matches('\n').count();
        counted = start;
        let line = u32::try_from(line).unwrap_or(u32::MAX);

        let (_, [argument]) = found.extract();
        if argument.contains("://") {
            continue;
        }
        paths.push((line, argument.to_owned()));
        // The double quotes may be YAML's, around both a path and a query.
        if let Some((path, _query)) = argument.split_once(' ') {
            paths.push((line, path.to_owned()));
        }
    }
    paths
}
