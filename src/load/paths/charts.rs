//! The local charts that a Helm chart depends on.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::eval::{Value, call_function};
use crate::graph::{Aspect, FileGlob};
use crate::load::location::Location;
use crate::load::view::{File, Origin, View};
use crate::repo::{PathPattern, RepoPath};

/// The second name is that of Helm 2.
const CHART_FILES: &str = "**/{Chart,requirements}.yaml";

/// Takes in the `file://` dependencies of every chart at or beneath `base`, to any depth.
///
/// With a `pattern`, only the charts in the directories that match it count.
pub(super) fn take_in_dependencies(
    view: &View<'_>,
    origin: &Origin,
    base: &RepoPath,
    pattern: Option<&PathPattern>,
) {
    let charts_in = |base: &RepoPath, glob: String| {
        let location = Location::Pattern(base.clone(), Arc::new(PathPattern::glob(glob)));
        view.find(&origin.incidental(), &location, Aspect::Content, None)
    };
    let mut pending = match pattern {
        Some(pattern) => charts_in(base, format!("{}/{CHART_FILES}", pattern.text())),
        None => charts_in(base, CHART_FILES.to_owned()),
    };
    let mut seen = FxHashSet::default();
    while let Some(chart) = pending.pop() {
        for dir in dependencies(view, origin, &chart) {
            if seen.insert(dir.clone()) {
                view.take_in(
                    origin,
                    &FileGlob::all_of(dir.clone()),
                    Aspect::ContentAndMode,
                );
                pending.extend(charts_in(&dir, CHART_FILES.to_owned()));
            }
        }
    }
}

fn dependencies(view: &View<'_>, origin: &Origin, chart: &File) -> Vec<RepoPath> {
    let listed = call_function("yamldecode", &[view.text(chart)]).get("dependencies");
    let mut dirs = Vec::new();
    for round in listed
        .alternatives()
        .iter()
        .filter_map(Value::rounds)
        .flatten()
    {
        let repository = round.value.get("repository");
        if let Some(loss) = repository.loss() {
            view.widen(loss, &origin.site);
        }
        let path = repository
            .as_exact()
            .and_then(|url| url.strip_prefix("file://"));
        if let Some(Location::Exact(dir)) =
            path.map(|path| Location::of_text(&chart.path.dir(), path))
        {
            dirs.push(dir);
        }
    }
    dirs
}
