//! `extra_atlantis_dependencies`, the local in which terragrunt-atlantis-config is told of a unit's further inputs.

use super::config::Config;
use crate::eval::Value;
use crate::graph::{Aspect, FileGlob, Via};
use crate::load::location::Location;

const LOCAL: &str = "extra_atlantis_dependencies";

/// The paths start at the unit, also when an included file has them.
pub(super) fn record_extra_dependencies(config: &Config<'_>) {
    let view = config.view;
    for part in config.files.iter().flat_map(|file| file.parts_of("locals")) {
        let Some(attribute) = part.attribute(LOCAL) else {
            continue;
        };
        let origin = part.origin(Via::Watch, attribute.line);
        let lists = config.local(part.file, LOCAL);
        let rounds = lists.alternatives().iter().filter_map(Value::rounds);
        for round in rounds.flatten() {
            for location in locations(config, &round.value) {
                if let Location::Exact(path) = location {
                    // It may be a directory.
                    view.take_in(&origin, &FileGlob::all_of(path), Aspect::ContentAndMode);
                } else {
                    view.find(&origin, &location, Aspect::ContentAndMode, None);
                }
            }
        }
    }
}

fn locations(config: &Config<'_>, glob: &Value) -> Vec<Location> {
    let location = |glob: &Value| match glob {
        Value::Text(glob) => Some(Location::of_wildcards(&config.dir, glob)),
        other => Location::of(&config.dir, other),
    };
    glob.alternatives().iter().filter_map(location).collect()
}
