//! What an `archive_file` packs.

use std::sync::Arc;

use super::instance::Instance;
use crate::eval::Value;
use crate::eval::syntax::Name;
use crate::graph::{Aspect, FileGlob, FileSet, Via};
use crate::load::location::Location;
use crate::load::module::Definition;
use crate::repo::PathPattern;

/// Records the sources of one instance of an archive, and gives them.
pub(crate) fn archive_sources(
    instance: &Instance<'_>,
    archive: &Definition<'_>,
    bindings: &[(Name, Value)],
) -> Vec<FileSet> {
    let view = instance.run.view;
    let argument = |name: &str| instance.argument(archive, name, bindings);
    let mode = argument("output_file_mode");
    let has_fixed_mode = mode
        .alternatives()
        .iter()
        .all(|mode| mode.as_exact().is_some_and(|mode| !mode.is_empty()));
    let aspect = if has_fixed_mode {
        Aspect::Content
    } else {
        Aspect::ContentAndMode
    };
    // Only what is certainly excluded is left out.
    let excludes: Arc<[PathPattern]> = match argument("excludes") {
        Value::List(items) | Value::Set(items) => items
            .iter()
            .filter_map(Value::as_exact)
            .map(PathPattern::glob)
            .collect(),
        _ => Arc::from([]),
    };
    let mut sources = Vec::new();
    for name in ["source_dir", "source_file"] {
        let Some(written) = archive.attribute(name) else {
            continue;
        };
        let origin = instance.origin(Via::Archive, written.site());
        for location in view.locations(&origin, instance.run.dir, &argument(name)) {
            let glob = match (&location, name) {
                (Location::Exact(base), "source_dir") => FileGlob {
                    excludes: excludes.clone(),
                    ..FileGlob::all_of(base.clone())
                },
                (Location::Pattern(base, pattern), "source_dir") => {
                    let beneath = PathPattern::glob(format!("{}/**", pattern.text()));
                    FileGlob::matching(base.clone(), Arc::new(beneath))
                }
                (Location::Pattern(base, pattern), _) => {
                    FileGlob::matching(base.clone(), pattern.clone())
                }
                (Location::Exact(path), _) => {
                    let file = view.open(&origin, path, aspect.clone());
                    sources.push(FileSet::File(file.map_or(path.clone(), |file| file.real)));
                    continue;
                }
                _ => {
                    view.find(&origin, &location, aspect.clone(), None);
                    continue;
                }
            };
            sources.extend(view.take_in(&origin, &glob, aspect.clone()));
        }
    }
    sources
}
